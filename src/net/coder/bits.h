// Writes and reads a run of bits, the lowest of each byte first.
#ifndef FK_NET_CODER_BITS_H
#define FK_NET_CODER_BITS_H

#include <firkin/allocator.h>
#include <firkin/detail/bits.h>

/// The most bits that one call takes.
#define FK_MOST_BITS 56

/// Past its room it grows if it has an allocator, and otherwise only counts. A copy of one that
/// cannot grow goes back to where the copy was made.
typedef struct fk_bit_writer {
    unsigned char *bytes;
    size_t room;
    uint64_t size;    ///< In bits.
    uint64_t pending; ///< The bits of the last byte, if that is not full.
    const fk_allocator *allocator;
    bool has_grown; ///< The bytes are the allocator's.
} fk_bit_writer;

static inline fk_bit_writer fk_bit_writer_to(void *bytes, size_t room,
                                             const fk_allocator *allocator) {
    return (fk_bit_writer){bytes, room, .allocator = allocator};
}

void fk_bit_writer_free(fk_bit_writer *out);

/// The rare part of fk_put_bits().
FK_COLD void fk_store_last_bits(fk_bit_writer *out, uint64_t word);

/// `word` has no other bits.
FK_INLINE void fk_put_bits(fk_bit_writer *out, uint64_t word, unsigned count) {
    const uint64_t at = out->size / 8, size = out->size + count;
    const unsigned shift = out->size % 8;
    word = out->pending | word << shift;
    if (FK_LIKELY(at + 8 <= out->room)) {
        fk_store(out->bytes + at, word, 8);
    } else {
        fk_bit_writer copy = *out; // So that a local writer can stay in registers.
        fk_store_last_bits(&copy, word);
        *out = copy;
    }
    out->pending = word >> (shift + count) / 8 * 8;
    out->size = size;
}

#define FK_LEAST_RUN_SIZE 16

/// The bytes that fk_put_run() reads for so many bits.
static inline uint64_t fk_run_size(uint64_t count) {
    const uint64_t size = (count + 7) / 8 + FK_MOST_BITS / 8;
    return size > FK_LEAST_RUN_SIZE ? size : FK_LEAST_RUN_SIZE;
}

/// Appends bits that are followed by zeros. Up to two words' worth take no branch.
FK_INLINE void fk_put_run(fk_bit_writer *out, const unsigned char *bits, uint64_t count) {
    for (; count > (uint64_t)2 * FK_MOST_BITS; count -= FK_MOST_BITS, bits += FK_MOST_BITS / 8)
        fk_put_bits(out, fk_low_bits(fk_load(bits, 8), FK_MOST_BITS), FK_MOST_BITS);
    const unsigned first = count < FK_MOST_BITS ? (unsigned)count : FK_MOST_BITS;
    fk_put_bits(out, fk_low_bits(fk_load(bits, 8), FK_MOST_BITS), first);
    fk_put_bits(out, fk_low_bits(fk_load(bits + FK_MOST_BITS / 8, 8), FK_MOST_BITS),
                (unsigned)count - first);
}

void fk_put_bytes(fk_bit_writer *out, const unsigned char *bytes, size_t size);

/// Whether all that was put has been stored.
static inline bool fk_bits_fit(const fk_bit_writer *out) {
    return (out->size + 7) / 8 <= out->room;
}

/// All that was put, with zeros to fill the last byte. It fits.
static inline fk_bytes fk_bits_of(const fk_bit_writer *out) {
    if (out->size % 8) out->bytes[out->size / 8] = (unsigned char)out->pending;
    return (fk_bytes){out->bytes, (size_t)((out->size + 7) / 8)};
}

/// Past its end it gives zeros, so that callers can check `at` now and then.
typedef struct fk_bit_reader {
    const unsigned char *bytes;
    size_t size;
    uint64_t at; ///< In bits.
} fk_bit_reader;

/// The rare part of fk_peek_bits().
uint64_t fk_load_last_bits(const fk_bit_reader *in);

/// At least the next FK_MOST_BITS.
FK_INLINE uint64_t fk_peek_bits(const fk_bit_reader *in) {
    const uint64_t word = FK_LIKELY(in->at / 8 + 8 <= in->size) ? fk_load(in->bytes + in->at / 8, 8)
                                                                : fk_load_last_bits(in);
    return word >> in->at % 8;
}

FK_INLINE uint64_t fk_take_bits(fk_bit_reader *in, unsigned count) {
    const uint64_t word = fk_peek_bits(in) & (((uint64_t)1 << count) - 1);
    in->at += count;
    return word;
}

void fk_take_bytes(fk_bit_reader *in, unsigned char *bytes, size_t size);

FK_INLINE unsigned fk_bit_length(uint64_t word) {
    return fk_highest_bit(word | 1) + (word != 0);
}

#endif
