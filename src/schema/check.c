// Finds the mistakes in a schema.
#include "schema/field.h"
#include "schema/quantize.h"

#include <firkin/detail/bits.h>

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

bool fk_field_is_scalar(const fk_field *field) {
    return fk_kind_is_word(field->kind) && size_fits_kind(field);
}

// Each of these returns the reason, or NULL if nothing is wrong.

static const char *enum_fault(const fk_field *field) {
    const fk_enum *names = field->enumeration;
    if (!fk_field_is_integer(field) || field->bits || field->choices)
        return "a named enum is an integer, and its names decide its bits";
    if (!names->enumerators || names->count == 0) return "its enum has no enumerators";
    return names->count > FK_MAX_ENUMERATORS ? "its enum has too many enumerators" : NULL;
}

static const char *enumerator_fault(const fk_field *field) {
    const fk_enumerator *first = field->enumeration->enumerators;
    if (!field->enumeration->name) return "its enum has no name";
    for (const fk_enumerator *one = first; one < first + field->enumeration->count; one++) {
        if (!one->name || !one->name[0]) return "an enumerator has no name";
        if (fk_field_word(field, &one->value) != (uint64_t)one->value)
            return "an enumerator does not fit its size";
        for (const fk_enumerator *earlier = first; earlier < one; earlier++) {
            if (earlier->value == one->value) return "two enumerators have the same value";
            if (strcmp(earlier->name, one->name) == 0) return "two enumerators have the same name";
        }
    }
    return NULL;
}

static bool is_one_element(const fk_field *field) {
    return !field->length && !fk_member_varies(field) && !field->is_unsent;
}

static const char *list_fault(const fk_field *field) {
    const fk_field *element = field->element;
    if (field->kind != FK_DATA_HANDLE) return "only a handle can be a list";
    const bool is_described = fk_kind_is_word(element->kind) || element->kind == FK_DATA_TEXT ||
                              element->kind == FK_DATA_STRUCT;
    return is_described && is_one_element(element) && !element->element
               ? NULL
               : "a list's element is one number, id, fixed string or struct";
}

static const char *element_fault(const fk_field *field, bool checks_names) {
    if (!size_fits_kind(field)) return "its size does not fit its kind";
    if (field->choices && (field->kind != FK_DATA_UNSIGNED || field->bits))
        return "an enum is unsigned, and its choices decide its bits";
    const char *reason = field->enumeration ? enum_fault(field) : NULL;
    if (!reason && field->enumeration && checks_names) reason = enumerator_fault(field);
    if (!reason && field->element) reason = list_fault(field);
    if (!reason && field->element) reason = element_fault(field->element, checks_names);
    if (reason) return reason;
    if (fk_field_is_quantized(field)) return fk_quantizing_fault(field);
    if (field->min != 0 || field->max != 0) return "only a quantized float has a range";
    if (field->is_clamped) return "only a quantized float can be clamped";
    if (field->bits && !fk_field_is_integer(field)) return "only a number has a bit width";
    if (fk_field_is_integer(field) && fk_field_bits(field) > 8 * field->size)
        return "it has more bits than its size holds";
    return NULL;
}

static uint64_t count_end(const fk_field *member) {
    return member->count_size ? (uint64_t)member->count_offset + member->count_size : 0;
}

// Whether the member, or its count, has a byte from `start` up to `end`.
static bool touches(const fk_field *member, uint64_t start, uint64_t end) {
    return (start < fk_member_end(member) && member->offset < end) ||
           (start < count_end(member) && member->count_offset < end);
}

static const char *count_fault(const fk_schema *schema, const fk_field *member) {
    if (!member->count_size) return NULL;
    if (!member->length && member->count_size != sizeof(bool)) return "only an array has a count";
    if (!fk_is_power_of_two(member->count_size) || member->count_size > 8)
        return "its count does not have the size of an integer";
    if (count_end(member) > schema->size) return "its count lies outside the struct";
    if (member->count_offset < fk_member_end(member) && member->offset < count_end(member))
        return "its count overlaps its elements";
    return NULL;
}

static const char *case_fault(const fk_schema *schema, const fk_field *member) {
    if (!member->tag_size) return NULL;
    if (member == schema->fields) return "a case is listed after its tag";
    if (member->count_size) return "a case cannot have a count";
    const fk_field *before = member - 1;
    if (before->tag_size
            ? before->tag_offset != member->tag_offset || before->tag_size != member->tag_size
            : before->offset != member->tag_offset || before->size != member->tag_size)
        return "a case is listed after its tag";
    if (!before->tag_size && (before->length || before->count_size ||
                              !(fk_field_is_integer(before) || before->kind == FK_DATA_BOOL)))
        return "its tag is not one integer, enum or bool";
    return before->is_unsent == member->is_unsent ? NULL : "a case is sent only if its tag is";
}

static bool are_never_both_in_use(const fk_field *a, const fk_field *b) {
    return a->tag_size && a->tag_size == b->tag_size && a->tag_offset == b->tag_offset &&
           !fk_tag_selects(a, (uint64_t)b->tag_value);
}

// No earlier field reaches past `*reach`.
static const char *overlap_fault(const fk_schema *schema, const fk_field *member, uint64_t *reach) {
    bool lies_beyond =
        member->offset >= *reach && (!member->count_size || member->count_offset >= *reach);
    for (const fk_field *earlier = schema->fields; earlier < member && !lies_beyond; earlier++) {
        if (are_never_both_in_use(earlier, member)) continue;
        if (touches(earlier, member->offset, fk_member_end(member)))
            return "it overlaps an earlier field";
        if (touches(earlier, member->count_offset, count_end(member)))
            return "its count overlaps an earlier field";
    }
    *reach = fk_max_size((size_t)*reach,
                         fk_max_size((size_t)fk_member_end(member), (size_t)count_end(member)));
    return NULL;
}

static const char *name_fault(const fk_schema *schema, const fk_field *member) {
    for (const fk_field *earlier = schema->fields; earlier < member; earlier++)
        if (strcmp(earlier->name, member->name) == 0) return "an earlier field has the same name";
    return NULL;
}

static const char *member_fault(const fk_schema *schema, const fk_field *member,
                                bool checks_names) {
    if (!member->name || !member->name[0]) return "it has no name";
    if (member->kind == FK_DATA_NONE || member->kind == FK_DATA_OPAQUE ||
        fk_field_is_pointer(member) || fk_field_is_view(member))
        return "its kind cannot be described by a schema";
    if (fk_member_end(member) > schema->size) return "it lies outside the struct";
    const char *reason = count_fault(schema, member);
    if (!reason) reason = case_fault(schema, member);
    return reason ? reason : element_fault(member, checks_names);
}

static const char *struct_fault(const fk_schema *schema) {
    return schema->fields && schema->field_count > 0 ? NULL : "it has no fields";
}

// The fields are sound.
static const char *align_fault(const fk_schema *schema) {
    fk_field whole = fk_field_of_schema(schema);
    size_t align = fk_field_align(&whole);
    if (fk_is_power_of_two(align) && (schema->size & (align - 1)) == 0) return NULL;
    return "its alignment is not a power of two that divides its size";
}

static fk_status check_at_depth(const fk_schema *schema, int depth, bool checks_names,
                                fk_schema_problem *problem);

// For a field whose own description is sound. The problem already says where that is.
static fk_status check_inside(const fk_field *field, int depth, bool checks_names,
                              fk_schema_problem *problem) {
    const fk_field *inner = field->element ? field->element : field;
    if (inner->kind != FK_DATA_STRUCT) return FK_OK;
    if (depth == FK_MAX_SCHEMA_DEPTH) {
        problem->reason = "it is nested too deeply";
        return FK_TOO_LARGE;
    }
    const fk_schema_problem here = *problem;
    const fk_status status = check_at_depth(inner->schema, depth + 1, checks_names, problem);
    if (status != FK_OK) return status;
    *problem = here;
    if (field->quantizing == FK_QUANTIZE_ROTATION && !fk_is_quaternion(field->schema))
        problem->reason = "a rotation is a struct of four floats or four doubles, and no more";
    if (field->element && fk_first_list(inner))
        problem->reason = "a list's elements cannot have lists or long text";
    if (field->element && fk_first_unsent(inner))
        problem->reason = "a list's elements are sent whole or not at all";
    return problem->reason ? FK_INVALID : FK_OK;
}

static fk_status check_at_depth(const fk_schema *schema, int depth, bool checks_names,
                                fk_schema_problem *problem) {
    *problem = (fk_schema_problem){schema->name, NULL, struct_fault(schema)};
    if (problem->reason) return FK_INVALID;
    if (schema->field_count > FK_MAX_FIELDS) {
        problem->reason = "it has too many fields";
        return FK_TOO_LARGE;
    }
    uint64_t reach = 0;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const fk_field *member = &schema->fields[i];
        *problem = (fk_schema_problem){schema->name, member->name,
                                       member_fault(schema, member, checks_names)};
        if (!problem->reason && checks_names) problem->reason = name_fault(schema, member);
        if (!problem->reason) problem->reason = overlap_fault(schema, member, &reach);
        if (problem->reason) return FK_INVALID;
        const fk_status status = check_inside(member, depth, checks_names, problem);
        if (status != FK_OK) return status;
    }
    *problem = (fk_schema_problem){schema->name, NULL, align_fault(schema)};
    return problem->reason ? FK_INVALID : FK_OK;
}

fk_status fk_schema_check(const fk_schema *schema, fk_schema_problem *problem) {
    fk_schema_problem found;
    fk_status status = check_at_depth(schema, 1, true, &found);
    if (status != FK_OK && problem) *problem = found;
    return status;
}

static fk_status check_field(const fk_field *field, bool checks_names) {
    if (!is_one_element(field) || element_fault(field, checks_names)) return FK_INVALID;
    fk_schema_problem unread = {NULL, NULL, NULL};
    return check_inside(field, 0, checks_names, &unread);
}

fk_status fk_field_check(const fk_field *field) {
    return check_field(field, true);
}

fk_status fk_field_check_layout(const fk_field *field) {
    return check_field(field, false);
}
