// What the layers above need to know about a field and the values that it describes.
// A function that takes a field and a value is about one element, even if the field is an array.
#ifndef FK_SCHEMA_FIELD_H
#define FK_SCHEMA_FIELD_H

#include <firkin/detail/rank.h>

/// fk_schema_check() for a key or a value, which may also be opaque or a pointer.
fk_status fk_field_check(const fk_field *field);

/// The same without the names, in time linear in the fields if they are listed by offset.
fk_status fk_field_check_layout(const fk_field *field);

/// Whether it is a number, a bool, a char or an id, of a size that fits its kind.
bool fk_field_is_scalar(const fk_field *field);

size_t fk_field_align(const fk_field *field);

typedef bool (*fk_field_test)(const fk_field *field);

/// The field itself, a member at any depth or a list's element that passes the test, or NULL.
const fk_field *fk_find_field(const fk_field *field, fk_field_test test);

const fk_field *fk_first_unsent(const fk_field *field);
const fk_field *fk_first_list(const fk_field *field);

/// The enumerator that the value of a named enum is, or NULL.
const fk_enumerator *fk_enumerator_of(const fk_field *field, const void *value);

/// The member that the case depends on.
const fk_field *fk_tag_of(const fk_field *member);

/// What fk_schema_id() takes from a field's type.
uint64_t fk_element_id(const fk_field *field);

/// NULL is the empty name.
uint64_t fk_hash_name(const char *name, uint64_t seed);

/// Whether they have the same kind and size and, if they are members, the same place.
bool fk_fields_lie_alike(const fk_field *a, const fk_field *b);

/// Whether an integer of the same kind and size has fewer bits or choices, or has gained, lost or
/// changed names in such a way that its values have to be converted.
bool fk_field_narrows(const fk_field *from, const fk_field *to);

/// False for a column map's value, which has no name of its own in a path.
static inline bool fk_name_is_shown(const char *name) {
    return strcmp(name, FK_ROW_VALUE_NAME) != 0;
}

/// Whether it is a number, a bool, a char or an id.
static inline bool fk_kind_is_word(fk_data_kind kind) {
    return kind == FK_DATA_UNSIGNED || kind == FK_DATA_SIGNED || kind == FK_DATA_FLOAT ||
           kind == FK_DATA_BOOL || kind == FK_DATA_CHAR || kind == FK_DATA_HANDLE ||
           kind == FK_DATA_ENTITY;
}

/// How many bits the values of a number, a bool, a char or an id take when they are sent.
static inline unsigned fk_field_bits(const fk_field *field) {
    if (field->bits) return field->bits;
    if (field->kind == FK_DATA_BOOL) return 1;
    return field->choices ? fk_highest_bit((field->choices - 1) | 1) + 1 : 8 * field->size;
}

static inline bool fk_field_is_integer(const fk_field *field) {
    return field->kind == FK_DATA_UNSIGNED || field->kind == FK_DATA_SIGNED;
}

static inline bool fk_field_is_quantized(const fk_field *field) {
    return field->quantizing || (field->kind == FK_DATA_FLOAT && field->bits != 0);
}

/// A number, a bool, a char or an id as a word, extended by its sign if it is a signed integer.
FK_INLINE uint64_t fk_field_word(const fk_field *field, const void *value) {
    uint64_t word = fk_load(value, field->size);
    return field->kind == FK_DATA_SIGNED ? fk_sign_extend(word, 8 * field->size) : word;
}

static inline double fk_load_float(const void *value, size_t size) {
    float single;
    double number;
    if (size == sizeof single) return *(float *)memcpy(&single, value, sizeof single);
    return *(double *)memcpy(&number, value, sizeof number);
}

static inline void fk_store_float(void *to, double number, size_t size) {
    float single = (float)number;
    memcpy(to, size == sizeof single ? (const void *)&single : &number, size);
}

static inline bool fk_is_nan(const void *value, size_t size) {
    return fk_canonical_float(fk_load(value, size), size) == fk_canonical_float(UINT64_MAX, size);
}

static inline bool fk_field_is_pointer(const fk_field *field) {
    return field->kind == FK_DATA_C_STRING || field->kind == FK_DATA_POINTER;
}

static inline bool fk_field_is_view(const fk_field *field) {
    return field->kind == FK_DATA_TEXT_VIEW || field->kind == FK_DATA_ANY;
}

/// A struct's fields, as a range.
static inline const fk_field *fk_first_member(const fk_field *field) {
    return field->schema->fields;
}

static inline const fk_field *fk_members_end(const fk_field *field) {
    return field->schema->fields + field->schema->field_count;
}

/// 1 for a member that is no array.
static inline uint32_t fk_member_length(const fk_field *member) {
    return member->length ? member->length : 1;
}

static inline uint64_t fk_member_end(const fk_field *member) {
    return member->offset + (uint64_t)member->size * fk_member_length(member);
}

/// Whether the struct that holds it decides how many of its elements are in use.
static inline bool fk_member_varies(const fk_field *member) {
    return (member->count_size | member->tag_size) != 0;
}

/// Only the tag's own bytes of the word count.
static inline bool fk_tag_selects(const fk_field *member, uint64_t tag) {
    return fk_low_bits(tag ^ (uint64_t)member->tag_value, 8U * member->tag_size) == 0;
}

/// What a count or a flag says in the struct at `whole`. Otherwise it is the member's length, or 0
/// for a case that is not in use.
static inline uint64_t fk_member_count(const fk_field *member, const void *whole) {
    if (!fk_member_varies(member)) return fk_member_length(member);
    if (member->count_size)
        return fk_load((const char *)whole + member->count_offset, member->count_size);
    const uint64_t tag = fk_load((const char *)whole + member->tag_offset, member->tag_size);
    return fk_tag_selects(member, tag) ? fk_member_length(member) : 0;
}

/// The same, but never more than there is room for.
static inline uint32_t fk_elements_in_use(const fk_field *member, const void *whole) {
    uint64_t count = fk_member_count(member, whole);
    return count < fk_member_length(member) ? (uint32_t)count : fk_member_length(member);
}

/// The pointer lasts as long as `whole`.
static inline unsigned char *fk_element(const fk_field *member, const void *whole, size_t index) {
    return (unsigned char *)whole + member->offset + index * member->size;
}

#endif
