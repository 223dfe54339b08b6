#include "net/coder/bits.h"

#define STEP (FK_MOST_BITS / 8)

void fk_bit_writer_free(fk_bit_writer *out) {
    if (out->has_grown) fk_deallocate(*out->allocator, out->bytes, out->room, 1);
}

// After a failure it only counts, so that no bits are missing from one that fits.
static void grow(fk_bit_writer *out, uint64_t needed) {
    if (!out->allocator || !fk_bits_fit(out) || needed > SIZE_MAX / 4) return;
    const size_t room = fk_max_size((size_t)needed, 2 * out->room);
    unsigned char *grown = fk_allocate(*out->allocator, room, 1);
    if (!grown) return;
    memcpy(grown, out->bytes, (size_t)(out->size / 8));
    fk_bit_writer_free(out);
    out->bytes = grown;
    out->room = room;
    out->has_grown = true;
}

void fk_store_last_bits(fk_bit_writer *out, uint64_t word) {
    const uint64_t at = out->size / 8;
    grow(out, at + 8);
    for (uint64_t i = 0; i < 8 && at + i < out->room; i++)
        out->bytes[at + i] = (unsigned char)(word >> 8 * i);
}

void fk_put_bytes(fk_bit_writer *out, const unsigned char *bytes, size_t size) {
    const uint64_t needed = out->size / 8 + size + 16;
    if (needed > out->room) grow(out, needed);
    for (; size > STEP; size -= STEP, bytes += STEP)
        fk_put_bits(out, fk_low_bits(fk_load(bytes, 8), FK_MOST_BITS), FK_MOST_BITS);
    for (; size > 0; size--) fk_put_bits(out, *bytes++, 8);
}

uint64_t fk_load_last_bits(const fk_bit_reader *in) {
    uint64_t word = 0;
    for (uint64_t at = in->size; at > in->at / 8; at--) word = word << 8 | in->bytes[at - 1];
    return word;
}

void fk_take_bytes(fk_bit_reader *in, unsigned char *bytes, size_t size) {
    for (; size > STEP; size -= STEP, bytes += STEP)
        fk_store(bytes, fk_take_bits(in, FK_MOST_BITS), 8);
    for (; size > 0; size--) *bytes++ = (unsigned char)fk_take_bits(in, 8);
}
