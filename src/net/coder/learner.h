// Counts the symbols of some of the updates that are sent, and now and then makes a better model.
#ifndef FK_NET_CODER_LEARNER_H
#define FK_NET_CODER_LEARNER_H

#include "net/coder/model.h"

/// A zeroed one is safe to free.
typedef struct fk_learner {
    uint32_t (*counts)[FK_SYMBOLS]; ///< By context.
    uint32_t context_count;
    uint64_t ticks, next_review; ///< It counts only the ticks with a sample.
} fk_learner;

fk_status fk_learner_init(fk_learner *learner, fk_allocator allocator, const fk_model *built_in);
void fk_learner_free(fk_learner *learner, fk_allocator allocator);

/// The most updates that the coming tick should count.
uint32_t fk_learner_appetite(const fk_learner *learner);

/// Call it after each tick that had a sample. Returns a model that is worth sending, or NULL.
fk_model *fk_learner_tick(fk_learner *learner, const fk_model *present, fk_allocator allocator);

#endif
