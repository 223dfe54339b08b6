// Finds the mistakes in a schema.
#include "base/field.h"

#include <firkin/detail/bits.h>

static bool is_integer(const fk_field *field) {
    return field->kind == FK_DATA_UNSIGNED || field->kind == FK_DATA_SIGNED;
}

static bool size_fits_kind(const fk_field *field) {
    switch (field->kind) {
    case FK_DATA_NONE: return field->size == 0;
    case FK_DATA_UNSIGNED:
    case FK_DATA_SIGNED: return fk_is_power_of_two(field->size) && field->size <= 8;
    case FK_DATA_FLOAT: return field->size == 4 || field->size == 8;
    case FK_DATA_BOOL:
    case FK_DATA_CHAR: return field->size == 1;
    case FK_DATA_HANDLE:
    case FK_DATA_ENTITY: return field->size == 8;
    case FK_DATA_STRUCT: return field->schema && field->schema->size == field->size;
    case FK_DATA_C_STRING: return field->size == sizeof(const char *);
    case FK_DATA_TEXT:
    case FK_DATA_OPAQUE:
    case FK_DATA_POINTER: return field->size > 0;
    case FK_DATA_TEXT_VIEW:
    case FK_DATA_ANY: break;
    }
    return false;
}

// Each of these returns the reason, or NULL if nothing is wrong.

static const char *shape_fault(const fk_field *field) {
    if (!size_fits_kind(field)) return "its size does not fit its kind";
    if (field->bits && !is_integer(field)) return "only an integer has a bit width";
    if (field->bits && field->bits > 8 * field->size) return "it has more bits than its size holds";
    return NULL;
}

static const char *member_fault(const fk_schema *schema, const fk_field *member) {
    if (!member->name || !member->name[0]) return "it has no name";
    if (member->kind == FK_DATA_NONE || member->kind == FK_DATA_OPAQUE ||
        fk_field_is_pointer(member) || fk_field_is_view(member))
        return "its kind cannot be described by a schema";
    if (member->offset > schema->size || member->size > schema->size - member->offset)
        return "it lies outside the struct";
    for (const fk_field *earlier = schema->fields; earlier < member; earlier++) {
        if (strcmp(earlier->name, member->name) == 0) return "an earlier field has the same name";
        if (member->offset < earlier->offset + earlier->size &&
            earlier->offset < member->offset + member->size)
            return "it overlaps an earlier field";
    }
    return shape_fault(member);
}

static const char *struct_fault(const fk_schema *schema) {
    if (!schema->fields || schema->field_count == 0) return "it has no fields";
    if (schema->align && (!fk_is_power_of_two(schema->align) || schema->size % schema->align != 0))
        return "its alignment is not a power of two that divides its size";
    return NULL;
}

static fk_status check_at_depth(const fk_schema *schema, int depth, fk_schema_problem *problem) {
    *problem = (fk_schema_problem){schema->name, NULL, struct_fault(schema)};
    if (problem->reason) return FK_INVALID;
    if (schema->field_count > FK_MAX_FIELDS) {
        problem->reason = "it has too many fields";
        return FK_TOO_LARGE;
    }
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const fk_field *member = &schema->fields[i];
        *problem = (fk_schema_problem){schema->name, member->name, member_fault(schema, member)};
        if (problem->reason) return FK_INVALID;
        if (member->kind != FK_DATA_STRUCT) continue;
        if (depth == FK_MAX_SCHEMA_DEPTH) {
            problem->reason = "it is nested too deeply";
            return FK_TOO_LARGE;
        }
        fk_status status = check_at_depth(member->schema, depth + 1, problem);
        if (status != FK_OK) return status;
    }
    return FK_OK;
}

fk_status fk_schema_check(const fk_schema *schema, fk_schema_problem *problem) {
    fk_schema_problem found;
    fk_status status = check_at_depth(schema, 1, &found);
    if (status != FK_OK && problem) *problem = found;
    return status;
}

fk_status fk_field_check(const fk_field *field) {
    if (shape_fault(field)) return FK_INVALID;
    return field->kind == FK_DATA_STRUCT ? fk_schema_check(field->schema, NULL) : FK_OK;
}
