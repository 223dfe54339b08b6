#include "codec/convert/value.h"

#include "base/errors/problem.h"
#include "codec/print.h"

#include <float.h>
#include <inttypes.h>

static bool can_become(const fk_field *from, const fk_field *to) {
    if (fk_field_is_integer(from) || from->kind == FK_DATA_BOOL)
        return fk_field_is_integer(to) || to->kind == FK_DATA_FLOAT || to->kind == from->kind;
    return from->kind == to->kind;
}

fk_status fk_fail_below(fk_problem *problem, fk_status status, const char *name, bool is_field) {
    if (status != FK_MISMATCH || !fk_name_is_shown(name)) return status;
    return fk_fail_within(problem, status, is_field ? ".%s" : ".(%s)", name);
}

static fk_status plan(fk_conversion *conversion, const fk_path *path, const fk_planner *planner);

static fk_status plan_member(fk_conversion *own, const fk_path *parent, const fk_planner *planner) {
    const fk_field *from = own->from, *to = own->to->field;
    if (!from) return FK_OK;
    if (!from->count_size && fk_member_length(from) > fk_member_length(to))
        return fk_fail(planner->problem, FK_MISMATCH,
                       ": %" PRIu32 " elements do not fit in %" PRIu32, from->length,
                       fk_member_length(to));
    const fk_path path = {parent, .name = to->name};
    return plan(own, fk_name_is_shown(to->name) ? &path : parent, planner);
}

static fk_status pair_members(fk_pairs *pairs, const fk_schema *from, const fk_schema *to,
                              const fk_path *path, const fk_planner *planner) {
    fk_status status =
        fk_pair_names(pairs, FK_NAMES_OF(fk_field, from->fields, from->field_count),
                      FK_NAMES_OF(fk_field, to->fields, to->field_count), path, planner);
    if (status == FK_MISMATCH) return fk_fail_within(planner->problem, status, ".");
    for (size_t i = 0; status == FK_OK && planner->unknown && i < from->field_count; i++)
        if (!pairs->is_taken[i])
            fk_unknown_add(planner->unknown, &(fk_path){path, .name = from->fields[i].name});
    return status;
}

static fk_status plan_members(fk_conversion *whole, const fk_path *path,
                              const fk_planner *planner) {
    const fk_schema *from = whole->from->schema, *to = whole->to->field->schema;
    fk_pairs pairs = {NULL, NULL};
    fk_status status = from == to ? FK_OK : pair_members(&pairs, from, to, path, planner);
    if (status != FK_OK) return status;
    whole->keeps_values = from->field_count == to->field_count;
    whole->is_identity = whole->keeps_values && from->size == to->size;
    uint32_t i = 0;
    for (const fk_step *m = NULL; (m = fk_next_member(whole->to, m, NULL)); i++) {
        const uint32_t found = pairs.sources ? pairs.sources[i] : i;
        const fk_field *old = found == FK_NO_NAME ? NULL : &from->fields[found], *member = m->field;
        fk_conversion *own = fk_conversion_of(whole, m);
        *own = (fk_conversion){old, m, .members = own + 1};
        status = plan_member(own, path, planner);
        if (status != FK_OK) return fk_fail_below(planner->problem, status, member->name, true);
        bool is_in_step = old && found == i;
        whole->keeps_values &= is_in_step && own->keeps_values && old->length == member->length &&
                               !old->count_size == !member->count_size;
        whole->is_identity &= is_in_step && own->is_identity && fk_fields_lie_alike(old, member);
    }
    return FK_OK;
}

static fk_status plan(fk_conversion *conversion, const fk_path *path, const fk_planner *planner) {
    const fk_field *from = conversion->from, *to = conversion->to->field;
    if (!can_become(from, to))
        return fk_fail(planner->problem, FK_MISMATCH, ": %s cannot become %s",
                       fk_name_of_kind(from).text, fk_name_of_kind(to).text);
    conversion->keeps_values = from->kind == to->kind && from->size == to->size;
    conversion->is_identity = conversion->keeps_values && !fk_field_narrows(from, to);
    const fk_status status =
        to->kind == FK_DATA_STRUCT ? plan_members(conversion, path, planner) : FK_OK;
    conversion->is_verbatim = conversion->is_identity && fk_step_is_plain(conversion->to);
    return status;
}

fk_status fk_conversion_init(fk_conversion *conversion, const fk_field *from, const fk_field *to,
                             const fk_path *path, const fk_planner *planner) {
    const uint64_t count = fk_step_count(to), size = count * sizeof(fk_step) + sizeof(fk_lone_step);
    char *steps = fk_workspace_take(planner->memory, size, FK_ALIGNOF(fk_step));
    fk_conversion *members = fk_workspace_take(planner->memory, (count - 1) * sizeof *members,
                                               FK_ALIGNOF(fk_conversion));
    *conversion = (fk_conversion){from, .members = members};
    if (!steps || !members) return planner->memory->refusal;
    fk_step_room room = {(void *)steps, (void *)(steps + size)};
    conversion->to = fk_compile(to, FK_FORM_EXACT | FK_FORM_UNCHECKED, &room);
    FK_ASSERT(conversion->to->extent == count - 1, "every member has its step");
    return plan(conversion, path, planner);
}

// Whether the integer's significant bits are no more than the float has.
static bool store_as_float(uint64_t magnitude, bool is_negative, const fk_field *to, void *out) {
    const bool is_single = to->size == sizeof(float);
    if (magnitude &&
        magnitude >> fk_lowest_bit(magnitude) >> (is_single ? FLT_MANT_DIG : DBL_MANT_DIG))
        return false;
    fk_store_float(out, is_negative ? -(double)magnitude : (double)magnitude, to->size);
    return true;
}

static bool store_as_integer(uint64_t word, bool is_negative, const fk_step *to, void *out) {
    fk_store(out, word, to->size);
    return fk_step_allows(to, word) && is_negative == (to->is_signed && word >> 63);
}

static fk_status convert_integer(const fk_conversion *conversion, const void *from, void *to,
                                 fk_problem *problem) {
    const uint64_t word = fk_field_word(conversion->from, from);
    const bool is_negative = conversion->from->kind == FK_DATA_SIGNED && word >> 63;
    const uint64_t magnitude = is_negative ? 0 - word : word;
    const fk_field *field = conversion->to->field;
    if (field->kind == FK_DATA_FLOAT ? store_as_float(magnitude, is_negative, field, to)
                                     : store_as_integer(word, is_negative, conversion->to, to))
        return FK_OK;
    const char *sign = is_negative ? "-" : "";
    if (field->choices)
        return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " is not one of %" PRIu32 " choices",
                       sign, magnitude, field->choices);
    if (fk_field_is_integer(field) && field->bits)
        return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " does not fit %" PRIu32 " bits", sign,
                       magnitude, field->bits);
    return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " does not fit %s", sign, magnitude,
                   fk_name_of_kind(field).text);
}

static fk_status convert_float(const fk_conversion *conversion, const void *from, void *to,
                               fk_problem *problem) {
    const double number = fk_load_float(from, conversion->from->size);
    fk_store_float(to, number, conversion->to->size);
    if (conversion->to->size == sizeof number) return FK_OK;
    const double back = fk_load_float(to, sizeof(float));
    if (fk_load(&back, sizeof back) == fk_load(from, sizeof back) || fk_is_nan(from, sizeof back))
        return FK_OK;
    return fk_fail(problem, FK_MISMATCH, ": %.17g does not fit f32 exactly", number);
}

static fk_status convert_text(const fk_conversion *conversion, const void *from, void *to,
                              fk_problem *problem) {
    fk_text text = fk_text_in(from, conversion->from->size);
    if (text.size >= conversion->to->size)
        return fk_fail(problem, FK_MISMATCH, ": text of %lu bytes does not fit in %" PRIu32,
                       (unsigned long)text.size, conversion->to->size - 1);
    memcpy(to, text.data, text.size);
    return FK_OK;
}

static fk_status follow(const fk_conversion *conversion, const void *from, void *to,
                        const void *defaults, fk_problem *problem);

// The three pointers are to the structs that hold the member.
static fk_status convert_member(const fk_conversion *own, const void *from, void *to,
                                const void *defaults, fk_problem *problem) {
    const fk_field *member = own->to->field;
    const size_t kept = own->from ? fk_elements_in_use(own->from, from) : 0;
    size_t count = fk_member_length(member);
    if (kept > count ||
        (member->count_size && kept > fk_low_bits(UINT64_MAX, 8U * member->count_size)))
        return fk_fail(problem, FK_MISMATCH, ": %lu elements do not fit in %lu",
                       (unsigned long)kept, (unsigned long)count);
    if (own->from && own->from->count_size && !member->count_size && kept < count)
        return fk_fail(problem, FK_MISMATCH, ": %lu elements do not fill %lu, which have no count",
                       (unsigned long)kept, (unsigned long)count);
    if (member->count_size) {
        count = own->from || !defaults ? kept : fk_elements_in_use(member, defaults);
        fk_store((char *)to + member->count_offset, count, member->count_size);
    }
    if (kept && own->is_verbatim)
        memcpy(fk_element(member, to, 0), fk_element(own->from, from, 0), kept * member->size);
    for (size_t i = own->is_verbatim ? kept : 0; i < count; i++) {
        const void *usual = defaults ? fk_element(member, defaults, i) : NULL;
        void *element = fk_element(member, to, i);
        fk_status status = FK_OK;
        if (i < kept)
            status = follow(own, fk_element(own->from, from, i), element, usual, problem);
        else if (usual)
            memcpy(element, usual, member->size);
        else if (member->kind == FK_DATA_STRUCT)
            fk_schema_write_defaults(member->schema, element);
        if (status != FK_OK) return status;
    }
    return FK_OK;
}

static fk_status follow(const fk_conversion *conversion, const void *from, void *to,
                        const void *defaults, fk_problem *problem) {
    const fk_field *field = conversion->to->field;
    if (conversion->is_verbatim) {
        memcpy(to, from, field->size);
        return FK_OK;
    }
    if (field->kind == FK_DATA_TEXT) return convert_text(conversion, from, to, problem);
    if (conversion->from->kind == FK_DATA_FLOAT)
        return convert_float(conversion, from, to, problem);
    if (field->kind != FK_DATA_STRUCT) return convert_integer(conversion, from, to, problem);
    if (field->schema->defaults) defaults = field->schema->defaults;
    const fk_step *whole = conversion->to;
    const bool has_runs = conversion->is_identity;
    for (const fk_step *m = NULL;
         (m = has_runs ? fk_next_run(whole, m, NULL) : fk_next_member(whole, m, NULL));) {
        fk_status status = FK_OK;
        if (has_runs && m->run_size)
            memcpy((char *)to + m->offset, (const char *)from + m->offset, m->run_size);
        else
            status = convert_member(fk_conversion_of(conversion, m), from, to, defaults, problem);
        if (status != FK_OK) return fk_fail_below(problem, status, m->field->name, true);
    }
    return FK_OK;
}

fk_status fk_convert_value(const fk_conversion *conversion, const void *from, void *to,
                           fk_problem *problem) {
    return follow(conversion, from, to, NULL, problem);
}
