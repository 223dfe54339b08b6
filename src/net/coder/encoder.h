// Writes symbols in the codes of their contexts, and plain bits between them.
#ifndef FK_NET_CODER_ENCODER_H
#define FK_NET_CODER_ENCODER_H

#include "net/coder/learner.h"

/// A number is a symbol for itself if it is small, or else for its length, and then its lower bits.
enum { FK_SMALL_NUMBERS = 8, FK_NUMBER_SYMBOLS = FK_SMALL_NUMBERS + 61 };
/// That of a number whose top bit is n is n plus this.
#define FK_LENGTH_SYMBOL (FK_SMALL_NUMBERS - 3)

/// What some bits were spent on.
typedef struct fk_charge {
    uint32_t account, bits;
} fk_charge;

#define FK_MOST_CHARGES 128

typedef struct fk_encoder {
    fk_bit_writer bits;
    const fk_model *model;
    fk_learner *learner; ///< Counts the symbols, unless it is NULL.
    fk_status status;    ///< The first failure, but for a lack of room.
    fk_charge *charges;  ///< Room for FK_MOST_CHARGES, or NULL.
    uint32_t charge_count;
    uint64_t charged; ///< The bits that have been accounted for.
} fk_encoder;

/// A symbol, and then the low `size` bits of `word`, which are fewer than 64.
FK_INLINE void fk_write_with_bits(fk_encoder *out, uint32_t context, unsigned symbol, uint64_t word,
                                  unsigned size) {
    const unsigned code = fk_code_of(out->model, context)->words[symbol], length = code & 15;
    if (FK_UNLIKELY(out->learner)) fk_learner_count(out->learner, context, symbol);
    word &= ((uint64_t)1 << size) - 1;
    if (FK_LIKELY(size <= FK_MOST_BITS - FK_LONGEST_WORD)) {
        fk_put_bits(&out->bits, code >> 4 | word << length, length + size);
    } else {
        fk_put_bits(&out->bits, code >> 4 | fk_low_bits(word, 32) << length, length + 32);
        fk_put_bits(&out->bits, word >> 32, size - 32);
    }
}

FK_INLINE void fk_write_symbol(fk_encoder *out, uint32_t context, unsigned symbol) {
    fk_write_with_bits(out, context, symbol, 0, 0);
}

FK_INLINE void fk_write_number(fk_encoder *out, uint32_t context, uint64_t number) {
    const unsigned below = fk_highest_bit(number | 1);
    if (number < FK_SMALL_NUMBERS)
        fk_write_symbol(out, context, (unsigned)number);
    else
        fk_write_with_bits(out, context, below + FK_LENGTH_SYMBOL, number, below);
}

/// A byte is its own symbol if it is small, and else shares one with 3 others.
enum { FK_SMALL_BYTES = 64, FK_BYTE_SYMBOLS = FK_SMALL_BYTES + (256 - FK_SMALL_BYTES) / 4 };

static inline void fk_write_byte(fk_encoder *out, uint32_t context, unsigned byte) {
    const bool is_small = byte < FK_SMALL_BYTES;
    fk_write_with_bits(out, context, is_small ? byte : FK_SMALL_BYTES + (byte - FK_SMALL_BYTES) / 4,
                       byte, is_small ? 0 : 2);
}

/// With its sign in the lowest bit, so that a small difference is a small number either way.
static inline uint64_t fk_zigzag(uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

/// Charges the bits since the last call to the account. Once the list is full, the last gets all.
FK_INLINE void fk_charge_bits(fk_encoder *out, uint32_t account) {
    const uint64_t bits = out->bits.size - out->charged;
    if (!out->charges || !bits) return;
    fk_charge *last = out->charges + out->charge_count;
    if (out->charge_count == 0 ||
        (last[-1].account != account && out->charge_count < FK_MOST_CHARGES))
        out->charges[out->charge_count++] = (fk_charge){account, (uint32_t)bits};
    else
        last[-1].bits += (uint32_t)bits;
    out->charged = out->bits.size;
}

/// The bits since the last charge belong to no account.
FK_INLINE void fk_skip_charge(fk_encoder *out) {
    out->charged = out->bits.size;
}

#endif
