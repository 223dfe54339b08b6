// Reads, writes and moves the elements of an array or a deque by their indexes.
#ifndef FK_CONTAINERS_SEQUENCE_H
#define FK_CONTAINERS_SEQUENCE_H

#include "containers/kind.h"

#include <firkin/detail/deque_core.h>

/// It lasts until the capacity changes. Any index below that may be used.
typedef struct fk_sequence {
    unsigned char *elements;
    size_t size, capacity;
    size_t head; ///< The place of index 0.
} fk_sequence;

static inline fk_sequence fk_sequence_of(const fk_type *type, const fk_header *block) {
    return (fk_sequence){fk_body(type, block), type->entry_size, block->capacity,
                         fk_ops_of(type)->is_circular ? block->head : 0};
}

static inline size_t fk_sequence_place(const fk_sequence *sequence, size_t index) {
    return fk_wrap(sequence->head + index, sequence->capacity);
}

static inline unsigned char *fk_sequence_at(const fk_sequence *sequence, size_t index) {
    return sequence->elements + fk_sequence_place(sequence, index) * sequence->size;
}

/// How many of `most` elements from `index` on lie side by side.
static inline size_t fk_sequence_adjacent(const fk_sequence *sequence, size_t index, size_t most) {
    return fk_min_size(most, sequence->capacity - fk_sequence_place(sequence, index));
}

void fk_sequence_read(const fk_sequence *sequence, size_t index, size_t count, void *out);
void fk_sequence_write(const fk_sequence *sequence, size_t index, size_t count, const void *values);

/// The two ranges may overlap.
void fk_sequence_move(const fk_sequence *sequence, size_t to, size_t from, size_t count);

#endif
