#include "containers/sequence.h"

void fk_sequence_read(const fk_sequence *sequence, size_t index, size_t count, void *out) {
    const size_t size = sequence->size, first = fk_sequence_adjacent(sequence, index, count);
    memcpy(out, fk_sequence_at(sequence, index), first * size);
    memcpy((char *)out + first * size, sequence->elements, (count - first) * size);
}

void fk_sequence_write(const fk_sequence *sequence, size_t index, size_t count,
                       const void *values) {
    const size_t size = sequence->size, first = fk_sequence_adjacent(sequence, index, count);
    memcpy(fk_sequence_at(sequence, index), values, first * size);
    memcpy(sequence->elements, (const char *)values + first * size, (count - first) * size);
}

// Splits the move where either range wraps, and takes the parts in the order that an overlap needs.
void fk_sequence_move(const fk_sequence *sequence, size_t to, size_t from, size_t count) {
    if (to == from || count == 0) return;
    const size_t first =
        fk_sequence_adjacent(sequence, to, fk_sequence_adjacent(sequence, from, count));
    if (to > from) fk_sequence_move(sequence, to + first, from + first, count - first);
    memmove(fk_sequence_at(sequence, to), fk_sequence_at(sequence, from), first * sequence->size);
    if (to < from) fk_sequence_move(sequence, to + first, from + first, count - first);
}
