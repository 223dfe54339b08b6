// The number in a cell, read exactly.
#ifndef TOOLS_REPLAY_NUMBER_H
#define TOOLS_REPLAY_NUMBER_H

#include <firkin/schema.h>

#define MAX_NUMBER_LENGTH 400

typedef struct number {
    bool is_negative;
    bool is_whole;   ///< `12`, `12.0` and `1.2e1` all are.
    bool is_huge;    ///< Whole, but of more than 64 bits.
    bool is_special; ///< Infinity or NaN, by name.
    bool is_boolean; ///< `true` or `false`, which are 1 and 0.
    bool is_hexadecimal;
    uint64_t magnitude;  ///< If whole and not huge.
    int digits;          ///< Significant ones.
    char mark;           ///< The decimal point or comma, or 0.
    bool may_be_grouped; ///< Like `1,234`, where the mark could be a thousands separator.
    char text[MAX_NUMBER_LENGTH + 1]; ///< As strtod() reads it.
} number;

/// False if `cell` is not a number.
bool number_parse(fk_text cell, number *out);

/// The same, but it takes `true` and `false` too.
bool number_parse_cell(fk_text cell, number *out);

/// Whether it is a number with thousands separators, like `1,234.5` or `1 000`.
bool number_is_grouped(fk_text cell);

/// The fewest bits of an integer field that hold a whole number that is not huge.
unsigned number_bits(const number *value, bool is_signed);

/// Whether a 32-bit float keeps all the digits that were written.
bool number_fits_f32(const number *value);

/// Writes the field's member of `record`. False if the number does not fit the field.
bool number_store(const number *value, const fk_field *field, unsigned char *record);

#endif
