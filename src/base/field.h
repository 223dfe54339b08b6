// What the layers above need to know about a field and the values that it describes.
#ifndef FK_BASE_FIELD_H
#define FK_BASE_FIELD_H

#include <firkin/detail/bits.h>
#include <firkin/schema.h>

/// fk_schema_check() for a key or a value, which may also be opaque or a pointer.
fk_status fk_field_check(const fk_field *field);

size_t fk_field_align(const fk_field *field);

/// Whether every byte pattern is a value that C code can safely read.
bool fk_field_takes_any_bytes(const fk_field *field);

/// Whether bools are 0 or 1 and fixed strings end in time.
bool fk_field_is_readable(const fk_field *field, const unsigned char *value);

static inline unsigned fk_field_bits(const fk_field *field) {
    return field->bits ? field->bits : 8 * field->size;
}

static inline bool fk_field_is_pointer(const fk_field *field) {
    return field->kind == FK_DATA_C_STRING || field->kind == FK_DATA_POINTER;
}

static inline bool fk_field_is_view(const fk_field *field) {
    return field->kind == FK_DATA_TEXT_VIEW || field->kind == FK_DATA_ANY;
}

/// For a number, a bool, a char or an id: a word that sorts, as unsigned, where the value does.
FK_INLINE uint64_t fk_field_rank(const fk_field *field, const void *value) {
    uint64_t bits = fk_load(value, field->size);
    uint64_t sign = (uint64_t)1 << ((8 * field->size - 1) & 63);
    if (field->kind == FK_DATA_SIGNED) return bits ^ sign;
    if (field->kind != FK_DATA_FLOAT) return bits;
    bits = fk_canonical_float(bits, field->size);
    return bits & sign ? ~bits & (sign - 1) : bits | sign;
}

/// A struct's fields, as a range.
static inline const fk_field *fk_first_member(const fk_field *field) {
    return field->schema->fields;
}

static inline const fk_field *fk_members_end(const fk_field *field) {
    return field->schema->fields + field->schema->field_count;
}

#endif
