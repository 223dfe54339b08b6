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

/// A run takes no branch if it ends within so many bytes of the writer's last.
#define FK_SHORT_RUN_SIZE 22

/// The bytes that fk_put_run() reads for so many bits. It writes no more than that.
static inline uint64_t fk_run_size(uint64_t count) {
    const uint64_t size = (count + 7) / 8 + sizeof(uint64_t);
    return 1 + (size > FK_SHORT_RUN_SIZE ? size : FK_SHORT_RUN_SIZE);
}

/// Appends bits that are followed by zeros, to a writer that has the room.
FK_INLINE void fk_put_run(fk_bit_writer *out, const unsigned char *bits, uint64_t count) {
    unsigned char *to = out->bytes + out->size / 8;
    const unsigned shift = out->size % 8;
    const size_t last = (size_t)((shift + count) / 8);
    // Past the first word, each gives seven bytes and waits for no other.
    fk_store(to, out->pending | fk_load(bits, 8) << shift, 8);
    fk_store(to + 8, fk_load(bits + 7, 8) >> (8 - shift), 8);
    fk_store(to + 15, fk_load(bits + 14, 8) >> (8 - shift), 8);
    for (size_t at = FK_SHORT_RUN_SIZE; FK_UNLIKELY(at <= last); at += 7)
        fk_store(to + at, fk_load(bits + at - 1, 8) >> (8 - shift), 8);
    out->pending = to[last];
    out->size += count;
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
