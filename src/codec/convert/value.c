#include "codec/convert/value.h"

#include "base/problem.h"
#include "codec/print.h"
#include "codec/word.h"
#include "world/layout.h"

#include <float.h>
#include <inttypes.h>

static bool can_become(const fk_field *from, const fk_field *to) {
    if (fk_field_is_integer(from) || from->kind == FK_DATA_BOOL)
        return fk_field_is_integer(to) || to->kind == FK_DATA_FLOAT || to->kind == from->kind;
    return from->kind == to->kind;
}

fk_status fk_fail_below(fk_problem *problem, fk_status status, const char *name, bool is_field) {
    if (status != FK_MISMATCH || strcmp(name, FK_ROW_VALUE_NAME) == 0) return status;
    return fk_fail_within(problem, status, is_field ? ".%s" : ".(%s)", name);
}

static fk_status init_member(fk_conversion *own, const fk_field *from, const fk_field *to,
                             const fk_path *parent, const fk_planner *planner) {
    *own = (fk_conversion){.to = to};
    if (!from) return FK_OK;
    if (!from->count_size && fk_member_length(from) > fk_member_length(to))
        return fk_fail(planner->problem, FK_MISMATCH,
                       ": %" PRIu32 " elements do not fit in %" PRIu32, from->length,
                       fk_member_length(to));
    const fk_path path = {parent, .name = to->name};
    return fk_conversion_init(own, from, to,
                              strcmp(to->name, FK_ROW_VALUE_NAME) == 0 ? parent : &path, planner);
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

static fk_status init_members(fk_conversion *conversion, const fk_path *path,
                              const fk_planner *planner) {
    const fk_schema *from = conversion->from->schema, *to = conversion->to->schema;
    conversion->members = fk_workspace_take(
        planner->memory, to->field_count * sizeof(fk_conversion), FK_ALIGNOF(fk_conversion));
    if (!conversion->members) return planner->memory->refusal;
    fk_pairs pairs = {NULL, NULL};
    fk_status status = from == to ? FK_OK : pair_members(&pairs, from, to, path, planner);
    if (status != FK_OK) return status;
    conversion->keeps_values = from->field_count == to->field_count;
    conversion->is_identity = conversion->keeps_values && from->size == to->size;
    uint64_t verbatim_bytes = 0;
    for (uint32_t i = 0; i < to->field_count; i++) {
        const uint32_t found = pairs.sources ? pairs.sources[i] : i;
        const fk_field *old = found == FK_NO_NAME ? NULL : &from->fields[found],
                       *member = &to->fields[i];
        fk_conversion *own = &conversion->members[i];
        status = init_member(own, old, member, path, planner);
        if (status != FK_OK) return fk_fail_below(planner->problem, status, member->name, true);
        bool is_in_step = old && found == i;
        conversion->keeps_values &= is_in_step && own->keeps_values &&
                                    old->length == member->length &&
                                    !old->count_size == !member->count_size;
        conversion->is_identity &=
            is_in_step && own->is_identity && fk_fields_lie_alike(old, member);
        if (own->is_verbatim && !member->count_size)
            verbatim_bytes += fk_member_end(member) - member->offset;
    }
    conversion->is_verbatim = conversion->is_identity && verbatim_bytes == to->size;
    return FK_OK;
}

fk_status fk_conversion_init(fk_conversion *conversion, const fk_field *from, const fk_field *to,
                             const fk_path *path, const fk_planner *planner) {
    *conversion = (fk_conversion){.from = from, .to = to};
    if (!can_become(from, to))
        return fk_fail(planner->problem, FK_MISMATCH, ": %s cannot become %s",
                       fk_name_of_kind(from).text, fk_name_of_kind(to).text);
    if (to->kind == FK_DATA_STRUCT) return init_members(conversion, path, planner);
    conversion->keeps_values = from->kind == to->kind && from->size == to->size;
    conversion->is_identity = conversion->keeps_values && !fk_field_narrows(from, to);
    conversion->is_verbatim = conversion->is_identity && to->kind != FK_DATA_TEXT;
    return FK_OK;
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

static bool store_as_integer(uint64_t word, bool is_negative, const fk_field *to, void *out) {
    fk_store(out, word, to->size);
    return fk_field_word(to, out) == word && fk_word_is_allowed(to, word) &&
           is_negative == (to->kind == FK_DATA_SIGNED && word >> 63);
}

static fk_status convert_integer(const fk_conversion *conversion, const void *from, void *to,
                                 fk_problem *problem) {
    const uint64_t word = fk_field_word(conversion->from, from);
    const bool is_negative = conversion->from->kind == FK_DATA_SIGNED && word >> 63;
    const uint64_t magnitude = is_negative ? 0 - word : word;
    const fk_field *field = conversion->to;
    if (field->kind == FK_DATA_FLOAT ? store_as_float(magnitude, is_negative, field, to)
                                     : store_as_integer(word, is_negative, field, to))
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
    const fk_field *member = own->to;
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
    const fk_field *field = conversion->to;
    if (conversion->is_verbatim) {
        memcpy(to, from, field->size);
        return FK_OK;
    }
    if (field->kind == FK_DATA_TEXT) return convert_text(conversion, from, to, problem);
    if (conversion->from->kind == FK_DATA_FLOAT)
        return convert_float(conversion, from, to, problem);
    if (field->kind != FK_DATA_STRUCT) return convert_integer(conversion, from, to, problem);
    if (field->schema->defaults) defaults = field->schema->defaults;
    for (const fk_conversion *own = conversion->members;
         own < conversion->members + field->schema->field_count; own++) {
        fk_status status = convert_member(own, from, to, defaults, problem);
        if (status != FK_OK) return fk_fail_below(problem, status, own->to->name, true);
    }
    return FK_OK;
}

fk_status fk_convert_value(const fk_conversion *conversion, const void *from, void *to,
                           fk_problem *problem) {
    return follow(conversion, from, to, NULL, problem);
}
