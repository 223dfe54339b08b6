// Runs a schema's steps over values in memory.
#ifndef FK_SCHEMA_VALUES_H
#define FK_SCHEMA_VALUES_H

#include "schema/steps.h"

/// memcmp() without the call, for the sizes of most entries.
static inline bool fk_bytes_same(const void *a, const void *b, size_t size) {
    if (size == 4 || size == 8) return fk_load(a, size) == fk_load(b, size);
    return size == 1 ? *(const char *)a == *(const char *)b : memcmp(a, b, size) == 0;
}

/// Whether two elements look alike in the step's form.
bool fk_elements_same(const fk_step *step, const void *a, const void *b);

/// The same for all of a member of the structs at `a` and `b`.
bool fk_members_same(const fk_step *member, const void *a, const void *b);

/// Whether every value is readable, going by what shows without compiling.
static inline bool fk_takes_any_bytes(const fk_field *field) {
    return field->kind == FK_DATA_NONE ||
           (fk_kind_is_word(field->kind) && field->kind != FK_DATA_BOOL && !field->enumeration);
}

/// Whether bools are 0 or 1, enums have names, and fixed strings and bounded arrays end in time. If
/// not, the problem reads like `.path[2].is_open: the bool is 7, not 0 or 1`. It may be NULL.
bool fk_is_readable(const fk_step *step, const void *element, fk_problem *problem);
bool fk_field_is_readable(const fk_field *field, const void *element, fk_problem *problem);

/// Whether the struct has no NaN and no infinity in a member that is sent and in use.
bool fk_floats_are_finite(const fk_schema *schema, const void *value);

/// Returns whether to go on.
typedef bool (*fk_element_visitor)(void *context, const fk_step *step, unsigned char *element);

/// Visits each element in use that has the trait and is no struct. False if the visitor stopped.
bool fk_visit_elements(const fk_step *step, const void *element, unsigned trait,
                       fk_element_visitor visitor, void *context);

#endif
