#include "schema/values.h"

#include "base/errors/problem.h"

#include <inttypes.h>

bool fk_members_same(const fk_step *member, const void *a, const void *b) {
    const fk_field *field = member->field;
    if (fk_member_count(field, a) != fk_member_count(field, b)) return false;
    const size_t count = fk_elements_in_use(field, a);
    if (fk_bytes_same(fk_element(field, a, 0), fk_element(field, b, 0), count * member->size))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!fk_elements_same(member, fk_element(field, a, i), fk_element(field, b, i)))
            return false;
    return true;
}

bool fk_elements_same(const fk_step *step, const void *a, const void *b) {
    if (step->kind == FK_STEP_VIEW) return fk_field_compare(step->field, a, b) == 0;
    if (step->kind == FK_STEP_TEXT) return strncmp(a, b, step->size) == 0;
    if (step->kind != FK_STEP_STRUCT) {
        if (step->size == 0 || fk_bytes_same(a, b, step->size)) return true;
        if (step->kind != FK_STEP_LEVEL) return false;
        const fk_level x = fk_level_of(step->quantizer, a), y = fk_level_of(step->quantizer, b);
        return x.fits && y.fits && x.number == y.number;
    }
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_run(step, m, &spare));)
        if (m->run_size ? !fk_bytes_same((const char *)a + m->offset, (const char *)b + m->offset,
                                         m->run_size)
                        : !fk_members_same(m, a, b))
            return false;
    return true;
}

bool fk_field_same(const fk_field *field, const void *a, const void *b) {
    fk_lone_step lone;
    return fk_elements_same(fk_compile_alone(field, FK_FORM_EXACT | FK_FORM_UNCHECKED, &lone), a,
                            b);
}

static fk_status check_element(const fk_step *step, const unsigned char *element,
                               fk_problem *problem);

static fk_status check_member(const fk_step *member, const void *whole, fk_problem *problem) {
    const fk_field *field = member->field;
    const uint64_t count = fk_member_count(field, whole);
    if (count > fk_member_length(field))
        return fk_fail(problem, FK_CORRUPT,
                       ": its count is %" PRIu64 ", but it has room for %" PRIu32, count,
                       fk_member_length(field));
    for (uint32_t i = 0; i < count && member->traits & FK_MAY_BE_UNREADABLE; i++)
        if (check_element(member, fk_element(field, whole, i), problem) != FK_OK)
            return field->length ? fk_fail_within(problem, FK_CORRUPT, "[%" PRIu32 "]", i)
                                 : FK_CORRUPT;
    return FK_OK;
}

static fk_status check_element(const fk_step *step, const unsigned char *element,
                               fk_problem *problem) {
    if (step->traits == FK_HAS_BOOLS && step->kind == FK_STEP_WORD && *element > 1)
        return fk_fail(problem, FK_CORRUPT, ": the bool is %d, not 0 or 1", *element);
    if (step->field->enumeration && !fk_enumerator_of(step->field, element) &&
        fk_load(element, step->size) != 0)
        return fk_fail(problem, FK_CORRUPT, ": %" PRId64 " is no enumerator of %s",
                       (int64_t)fk_field_word(step->field, element),
                       step->field->enumeration->name);
    if (step->kind == FK_STEP_TEXT && !memchr(element, 0, step->size))
        return fk_fail(problem, FK_CORRUPT, ": the text has no NUL in its %" PRIu32 " bytes",
                       step->size);
    if (step->kind != FK_STEP_STRUCT) return FK_OK;
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_run(step, m, &spare));) {
        if (m->run_size || check_member(m, element, problem) == FK_OK) continue;
        const char *name = m->field->name;
        return fk_name_is_shown(name) ? fk_fail_within(problem, FK_CORRUPT, ".%s", name)
                                      : FK_CORRUPT;
    }
    return FK_OK;
}

bool fk_is_readable(const fk_step *step, const void *element, fk_problem *problem) {
    return check_element(step, element, problem) == FK_OK;
}

bool fk_field_is_readable(const fk_field *field, const void *element, fk_problem *problem) {
    fk_lone_step lone;
    return fk_is_readable(fk_compile_alone(field, FK_FORM_EXACT, &lone), element, problem);
}

bool fk_floats_are_finite(const fk_schema *schema, const void *value) {
    for (const fk_field *m = schema->fields; m < schema->fields + schema->field_count; m++) {
        if (m->is_unsent || (m->kind != FK_DATA_FLOAT && m->kind != FK_DATA_STRUCT)) continue;
        for (uint32_t i = 0; i < fk_elements_in_use(m, value); i++) {
            const void *element = fk_element(m, value, i);
            if (m->kind == FK_DATA_STRUCT ? !fk_floats_are_finite(m->schema, element)
                                          : fk_exponent_of(fk_load_float(element, m->size)) == 1024)
                return false;
        }
    }
    return true;
}

static bool visit_member(const fk_step *member, const void *whole, unsigned trait,
                         fk_element_visitor visitor, void *context) {
    const size_t count = member->traits & trait ? fk_elements_in_use(member->field, whole) : 0;
    for (size_t i = 0; i < count; i++)
        if (!fk_visit_elements(member, fk_element(member->field, whole, i), trait, visitor,
                               context))
            return false;
    return true;
}

bool fk_visit_elements(const fk_step *step, const void *element, unsigned trait,
                       fk_element_visitor visitor, void *context) {
    if (!(step->traits & trait)) return true;
    if (step->kind != FK_STEP_STRUCT) return visitor(context, step, (unsigned char *)element);
    fk_lone_step spare;
    for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));)
        if (!visit_member(m, element, trait, visitor, context)) return false;
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static bool has_a_level(void *context, const fk_step *step, unsigned char *element) {
    (void)context;
    return fk_level_of(step->quantizer, element).fits;
}

static bool round_to_level(void *context, const fk_step *step, unsigned char *element) {
    (void)context;
    return fk_store_level(step->quantizer, fk_level_of(step->quantizer, element).number, element);
}

fk_status fk_field_quantize(const fk_field *field, void *value) {
    fk_field one = *field;
    one.length = one.count_offset = one.count_size = one.tag_size = 0;
    one.is_unsent = false;
    const fk_status status = fk_field_check_layout(&one);
    if (status != FK_OK) return status;
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *step = fk_compile(&one, 0, &room);
    if (!fk_visit_elements(step, value, FK_HAS_LEVELS, has_a_level, NULL)) return FK_TOO_LARGE;
    (void)fk_visit_elements(step, value, FK_HAS_LEVELS, round_to_level, NULL);
    return FK_OK;
}

fk_status fk_quantize(const fk_schema *schema, void *value) {
    const fk_field whole = fk_field_of_schema(schema);
    return fk_field_quantize(&whole, value);
}
