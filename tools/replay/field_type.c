#include "replay/field_type.h"

#include "replay/number.h"

typedef struct type_name {
    const char *name;
    fk_data_kind kind;
    unsigned bits;  // If none are given. 0 means that they must be.
    bool has_width; // A width may follow the name, as in `u16`, and `bits` may be wider.
} type_name;

static const type_name names[] = {
    {"u", FK_DATA_UNSIGNED, 0, true},
    {"uint", FK_DATA_UNSIGNED, 32, true},
    {"unsigned", FK_DATA_UNSIGNED, 32, true},
    {"unsigned int", FK_DATA_UNSIGNED, 32, true},
    {"bool", FK_DATA_UNSIGNED, 1, true},
    {"boolean", FK_DATA_UNSIGNED, 1, true},
    {"byte", FK_DATA_UNSIGNED, 8, false},
    {"unsigned char", FK_DATA_UNSIGNED, 8, false},
    {"ushort", FK_DATA_UNSIGNED, 16, false},
    {"unsigned short", FK_DATA_UNSIGNED, 16, false},
    {"ulong", FK_DATA_UNSIGNED, 64, false},
    {"unsigned long", FK_DATA_UNSIGNED, 64, false},
    {"unsigned long long", FK_DATA_UNSIGNED, 64, false},
    {"size_t", FK_DATA_UNSIGNED, 64, false},
    {"usize", FK_DATA_UNSIGNED, 64, false},
    {"i", FK_DATA_SIGNED, 0, true},
    {"s", FK_DATA_SIGNED, 0, true},
    {"int", FK_DATA_SIGNED, 32, true},
    {"integer", FK_DATA_SIGNED, 32, true},
    {"signed", FK_DATA_SIGNED, 32, true},
    {"sbyte", FK_DATA_SIGNED, 8, false},
    {"signed char", FK_DATA_SIGNED, 8, false},
    {"short", FK_DATA_SIGNED, 16, false},
    {"long", FK_DATA_SIGNED, 64, false},
    {"long long", FK_DATA_SIGNED, 64, false},
    {"isize", FK_DATA_SIGNED, 64, false},
    {"f", FK_DATA_FLOAT, 0, true},
    {"float", FK_DATA_FLOAT, 32, true},
    {"single", FK_DATA_FLOAT, 32, false},
    {"double", FK_DATA_FLOAT, 64, false},
    {"text", FK_DATA_TEXT, 8 * 255, true},
    {"string", FK_DATA_TEXT, 8 * 255, true},
    {"str", FK_DATA_TEXT, 8 * 255, true},
    {"object", FK_DATA_TEXT, 8 * 255, true},
};

void field_set_type(fk_field *field, fk_data_kind kind, unsigned bits) {
    field->kind = kind;
    field->bits = kind == FK_DATA_FLOAT || kind == FK_DATA_TEXT ? 0 : bits;
    field->size = kind == FK_DATA_TEXT ? bits / 8 + 1 : 1;
    while (8 * field->size < bits) field->size *= 2;
}

// 0 unless it is a whole number that some type could have for its bits.
static unsigned width_in(fk_text text) {
    number width;
    const bool is_width = number_parse(text, &width) && width.is_whole && !width.is_huge &&
                          !width.is_negative && width.magnitude / 8 <= MAX_TEXT_SIZE;
    return is_width ? (unsigned)width.magnitude : 0;
}

static bool is_width_of(fk_data_kind kind, unsigned bits) {
    if (kind == FK_DATA_FLOAT) return bits == 32 || bits == 64;
    return bits > 0 && (kind == FK_DATA_TEXT ? bits % 8 == 0 : bits <= 64);
}

// Its kind is FK_DATA_NONE if there is no such type.
static type_name type_named(fk_text name) {
    size_t start = name.size; // After the prefix of `std::uint16_t` or `np.float32`.
    while (start > 0 && name.data[start - 1] != ':' && name.data[start - 1] != '.') start--;
    name = fk_text_slice(name, start, SIZE_MAX);
    fk_text bare = name;
    if (bare.size > 2 && same_name(fk_text_slice(bare, bare.size - 2, 2), fk_text_of("_t")))
        bare.size -= 2;
    for (const type_name *type = names; type < names + sizeof names / sizeof *names; type++) {
        const fk_text stem = fk_text_of(type->name);
        if (same_name(name, stem)) return *type;
        const unsigned width = width_in(fk_text_slice(bare, stem.size, SIZE_MAX));
        if (type->has_width && type->kind != FK_DATA_TEXT && is_width_of(type->kind, width) &&
            same_name(fk_text_slice(bare, 0, stem.size), stem))
            return (type_name){type->name, type->kind, width, false};
    }
    return (type_name){0};
}

bool field_read_type(fk_field *field, const csv *table, problem *why) {
    const size_t type_column = csv_find(table, fk_text_of("type"));
    const size_t bits_column = csv_find(table, fk_text_of("bits"));
    const fk_text name = csv_cell(table, type_column), width = csv_cell(table, bits_column);
    const type_name type = type_named(name);
    if (type.kind == FK_DATA_NONE)
        return csv_fail(table, type_column, why,
                        "\"%s\" is not a type like u16, i32, f32, f64, bool or text",
                        excerpt_of(name).text);

    const unsigned bits = width.size > 0 ? width_in(width) : type.bits;
    if (!type.has_width && (type.kind == FK_DATA_FLOAT ? bits != type.bits : bits > type.bits))
        return csv_fail(table, bits_column, why, "%s has %u bits, not \"%s\"",
                        excerpt_of(name).text, type.bits, excerpt_of(width).text);
    if (!is_width_of(type.kind, bits))
        return csv_fail(table, bits_column, why, "%s `bits`, not \"%s\"",
                        type.kind == FK_DATA_TEXT    ? "a text needs 8 to 32760, in eights, for its"
                        : type.kind == FK_DATA_FLOAT ? "a float needs 32 or 64"
                                                     : "an integer needs 1 to 64",
                        excerpt_of(width).text);
    field_set_type(field, type.kind, bits);
    return true;
}
