// Runs seeded random operations on a container beside a plain model of it.
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "support/support.h"

#include <firkin/container.h>

typedef struct model_subject {
    const fk_type *type;
    size_t model_size; ///< A zeroed model is an empty container.
    /// Does one operation of the container's own and, if it succeeds, the same to the model.
    /// `growing` asks for more additions than removals. It returns FK_OK, FK_NO_MEMORY or FK_FULL.
    fk_status (*step)(fk_container *container, void *model, dice *rng, bool growing);
    /// Asserts that the two hold the same.
    void (*compare)(fk_container *container, const void *model);
} model_subject;

/// Mixes in the shared verbs, and runs on the heap, in an arena, at a fixed capacity, in a host's
/// single buffer, and under an allocator that fails at every possible point.
void run_model(const model_subject *subject);

#endif
