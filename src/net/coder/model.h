// The prefix codes that packets are written with, one for each context. A model never changes, so
// all peers that have it share the bits of an update. Both sides start with the built-in one.
#ifndef FK_NET_CODER_MODEL_H
#define FK_NET_CODER_MODEL_H

#include "net/coder/prefix_code.h"

#define FK_MOST_CONTEXTS (1U << 22)

/// The contexts of the protocol itself. Those of the components follow.
enum {
    FK_CONTEXT_TICK,
    FK_CONTEXT_TICK_ERROR,
    FK_CONTEXT_WHOLE,
    FK_CONTEXT_LAG,
    FK_CONTEXT_GAP,
    FK_CONTEXT_SLOT = FK_CONTEXT_GAP + 2,
    FK_CONTEXT_KIND,
    FK_CONTEXT_MORE_CHANGES,
    FK_CONTEXT_GENERATION,
    FK_CONTEXT_LENDER,
    FK_CONTEXT_STRUCTURE,
    FK_CONTEXT_SPAWN_STRUCTURE,
    FK_CONTEXT_OWNER,
    FK_CONTEXT_PARENT_SLOT,
    FK_CONTEXT_PARENT_GENERATION,
    FK_CONTEXT_ORDER,
    FK_CONTEXT_FIRST_TOGGLE,
    FK_FIXED_CONTEXTS
};

typedef struct fk_model {
    uint32_t context_count;
    fk_prefix_code codes[];
} fk_model;

/// These give NULL if there is no memory.
fk_model *fk_model_create(fk_allocator allocator, uint32_t context_count);
fk_model *fk_model_copy(fk_allocator allocator, const fk_model *model);

/// `model` may be NULL.
void fk_model_free(fk_allocator allocator, fk_model *model);

/// Writes how a model differs from another.
void fk_model_write(fk_bit_writer *out, const fk_model *model, const fk_model *base);

/// Reads that into a copy of `base`.
fk_status fk_model_read(fk_bytes bytes, const fk_model *base, fk_allocator allocator,
                        fk_model **out);

#endif
