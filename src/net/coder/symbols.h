// An update as symbols with their contexts, and as plain bits. That form does not depend on any
// odds, so all peers with the same baseline share it, and only the range coding is done for each.
#ifndef FK_NET_SYMBOLS_H
#define FK_NET_SYMBOLS_H

#include "net/coder/model.h"

#define FK_MOST_CONTEXTS (1U << 22)

/// A number is a symbol for itself if it is small, or else for its length, and then its lower bits.
enum { FK_SMALL_NUMBERS = 4, FK_LONG_NUMBER = FK_SYMBOLS - 1, FK_LENGTH_BITS = 6 };

typedef struct fk_token {
    uint32_t code; ///< From the top: the context, the symbol, and in 6 bits the size of `plain`.
    uint32_t plain;
} fk_token;

/// It starts zeroed but for its memory. It keeps its first failure, so callers check once at the
/// end.
typedef struct fk_symbols {
    fk_recycler *memory;
    fk_token *tokens;
    size_t count, room;
    fk_status status;
} fk_symbols;

/// It lasts until its symbol list grows.
typedef struct fk_symbol_span {
    const fk_token *tokens;
    size_t count;
} fk_symbol_span;

/// False if there is no memory.
bool fk_symbols_grow(fk_symbols *symbols);

/// It can be used again.
void fk_symbols_free(fk_symbols *symbols);

FK_INLINE unsigned fk_bit_length(uint64_t word) {
    return fk_highest_bit(word | 1) + (word != 0);
}

FK_INLINE void fk_write_token(fk_symbols *symbols, uint32_t context, unsigned symbol,
                              uint32_t plain, unsigned size) {
    if (FK_LIKELY(symbols->count < symbols->room) || fk_symbols_grow(symbols))
        symbols->tokens[symbols->count++] = (fk_token){context << 10 | symbol << 6 | size, plain};
}

FK_INLINE void fk_write_symbol(fk_symbols *symbols, uint32_t context, unsigned symbol) {
    fk_write_token(symbols, context, symbol, 0, 0);
}

/// A symbol, and then the low `size` bits of `word`, which are fewer than 64.
FK_INLINE void fk_write_with_bits(fk_symbols *symbols, uint32_t context, unsigned symbol,
                                  uint64_t word, unsigned size) {
    word &= ((uint64_t)1 << size) - 1;
    fk_write_token(symbols, context, symbol, (uint32_t)word, size < 32 ? size : 32);
    if (FK_UNLIKELY(size > 32))
        fk_write_token(symbols, FK_NO_SYMBOL, 0, (uint32_t)(word >> 32), size - 32);
}

static inline void fk_write_number(fk_symbols *symbols, uint32_t context, uint64_t number) {
    const unsigned below = fk_highest_bit(number | 1);
    if (number < FK_SMALL_NUMBERS) {
        fk_write_symbol(symbols, context, (unsigned)number);
    } else if (below + 2 < FK_LONG_NUMBER) {
        fk_write_with_bits(symbols, context, below + 2, number, below);
    } else {
        fk_write_with_bits(symbols, context, FK_LONG_NUMBER, below, FK_LENGTH_BITS);
        fk_write_with_bits(symbols, FK_NO_SYMBOL, 0, number, below);
    }
}

static inline void fk_write_plain_bytes(fk_symbols *symbols, const unsigned char *bytes,
                                        size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        const size_t step = fk_min_size(size - at, 4);
        fk_write_token(symbols, FK_NO_SYMBOL, 0, (uint32_t)fk_load(bytes + at, step),
                       8 * (unsigned)step);
    }
}

static inline fk_symbol_span fk_symbol_span_of(const fk_symbols *symbols) {
    return (fk_symbol_span){symbols->tokens, symbols->count};
}

static inline void fk_symbols_truncate(fk_symbols *symbols, size_t count) {
    symbols->count = count;
    symbols->status = FK_OK;
}

#endif
