// Works out from two descriptions alone how a value is to be converted.
#include "codec/convert/value.h"

#include "base/errors/problem.h"
#include "codec/print.h"

#include <inttypes.h>

static bool is_text(const fk_field *field) {
    return field->element ? field->element->kind == FK_DATA_CHAR : field->kind == FK_DATA_TEXT;
}

static bool can_become(const fk_field *from, const fk_field *to, const fk_planner *planner) {
    if (!from->element != !to->element) return planner->lists && is_text(from) && is_text(to);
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
    const fk_path path = {parent, .name = to->name};
    if (!from) {
        fk_plan_change(planner, FK_LOAD_DEFAULTED, &path, "");
        return FK_OK;
    }
    if (!from->count_size && fk_member_length(from) > fk_member_length(to))
        return fk_fail(planner->problem, FK_MISMATCH,
                       ": %" PRIu32 " elements do not fit in %" PRIu32, from->length,
                       fk_member_length(to));
    if (from->length != to->length || !from->count_size != !to->count_size)
        fk_plan_change(planner, FK_LOAD_CONVERTED, &path,
                       from->length       ? "array"
                       : from->count_size ? "optional"
                                          : "one value");
    return plan(own, fk_name_is_shown(to->name) ? &path : parent, planner);
}

// Such a case is lost only in a value whose tag selects it, and that tag then says so.
static bool goes_with_its_enumerator(const fk_conversion *whole, const fk_field *member) {
    const fk_field *tag = fk_tag_of(member);
    const fk_enumerator *named =
        tag->enumeration ? fk_enumerator_of(tag, &member->tag_value) : NULL;
    for (const fk_step *m = NULL; named && (m = fk_next_member(whole->to, m, NULL));) {
        const fk_conversion *own = fk_conversion_of(whole, m);
        if (own->from == tag && own->enumerators)
            return own->enumerators[named - tag->enumeration->enumerators] >= FK_RETIRED_NAME;
    }
    return false;
}

static void add_unknown_members(const fk_conversion *whole, const bool *is_taken, bool are_cases,
                                const fk_path *path, const fk_planner *planner) {
    const fk_schema *from = whole->from->schema;
    for (uint32_t i = 0; is_taken && planner->unknown && i < from->field_count; i++) {
        const fk_field *member = &from->fields[i];
        if (is_taken[i] || (member->tag_size != 0) != are_cases) continue;
        if (!are_cases || !goes_with_its_enumerator(whole, member))
            fk_unknown_add(planner->unknown, &(fk_path){path, .name = member->name});
    }
}

static fk_status plan_members(fk_conversion *whole, const fk_path *path,
                              const fk_planner *planner) {
    const fk_schema *from = whole->from->schema, *to = whole->to->field->schema;
    fk_pairs pairs = {NULL, NULL};
    fk_status status =
        from == to
            ? FK_OK
            : fk_pair_names(&pairs, FK_NAMES_OF(fk_field, from->fields, from->field_count),
                            FK_NAMES_OF(fk_field, to->fields, to->field_count), path, planner);
    if (status != FK_OK)
        return status == FK_MISMATCH ? fk_fail_within(planner->problem, status, ".") : status;
    add_unknown_members(whole, pairs.is_taken, false, path, planner);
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
                               !old->count_size == !member->count_size &&
                               !old->tag_size == !member->tag_size;
        whole->is_identity &= is_in_step && own->is_identity && fk_fields_lie_alike(old, member);
    }
    add_unknown_members(whole, pairs.is_taken, true, path, planner);
    return FK_OK;
}

static fk_status plan_enumerators(fk_conversion *conversion, const fk_path *path,
                                  const fk_planner *planner) {
    const fk_enum *from = conversion->from->enumeration, *to = conversion->to->field->enumeration;
    const fk_path whole = {.name = to->name};
    uint32_t *targets =
        fk_workspace_take(planner->memory, from->count * sizeof *targets, sizeof *targets);
    if (!targets) return planner->memory->refusal;
    fk_pairs pairs;
    const fk_status status =
        fk_pair_names(&pairs, FK_NAMES_OF(fk_enumerator, from->enumerators, from->count),
                      FK_NAMES_OF(fk_enumerator, to->enumerators, to->count), &whole, planner);
    if (status != FK_OK)
        return status == FK_MISMATCH ? fk_fail_within(planner->problem, status, ": ") : status;
    // Of several with one alias, the first gets its values.
    for (uint32_t i = to->count; i-- > 0;)
        if (pairs.sources[i] != FK_NO_NAME) targets[pairs.sources[i]] = i;
    bool keeps_numbers = true;
    for (uint32_t i = 0; i < from->count; i++) {
        const fk_path own = {&whole, .name = from->enumerators[i].name};
        const bool is_retired = planner->unknown && fk_is_retired(planner->unknown->retired, &own);
        if (!pairs.is_taken[i]) targets[i] = is_retired ? FK_RETIRED_NAME : FK_NO_NAME;
        if (targets[i] == FK_RETIRED_NAME) fk_plan_change(planner, FK_LOAD_RETIRED, &own, "");
        keeps_numbers &=
            pairs.is_taken[i] && to->enumerators[targets[i]].value == from->enumerators[i].value;
    }
    if (!keeps_numbers) fk_plan_change(planner, FK_LOAD_CONVERTED, path, from->name);
    conversion->enumerators = targets;
    conversion->is_identity = conversion->keeps_values &= keeps_numbers;
    return FK_OK;
}

// A list is always made anew, so that the new world has only those that its values name.
static fk_status plan_list(fk_conversion *conversion, const fk_path *path,
                           const fk_planner *planner) {
    const fk_field *from = conversion->from->element, *to = conversion->to->field->element;
    conversion->lists = planner->lists;
    conversion->keeps_values = conversion->is_identity = false;
    if (!from || !to) return FK_OK;
    conversion->members =
        fk_workspace_take(planner->memory, sizeof(fk_conversion), FK_ALIGNOF(fk_conversion));
    return conversion->members ? fk_conversion_init(conversion->members, from, to, path, planner)
                               : planner->memory->refusal;
}

static fk_status plan(fk_conversion *conversion, const fk_path *path, const fk_planner *planner) {
    const fk_field *from = conversion->from, *to = conversion->to->field;
    if (!can_become(from, to, planner))
        return fk_fail(planner->problem, FK_MISMATCH, ": %s cannot become %s",
                       fk_name_of_kind(from).text, fk_name_of_kind(to).text);
    conversion->is_in_key = planner->is_in_key;
    conversion->keeps_values = from->kind == to->kind && from->size == to->size;
    conversion->is_identity = conversion->keeps_values && !fk_field_narrows(from, to);
    if (to->kind != FK_DATA_STRUCT &&
        (!conversion->keeps_values || !from->enumeration != !to->enumeration))
        fk_plan_change(planner, FK_LOAD_CONVERTED, path,
                       from->enumeration ? from->enumeration->name : fk_name_of_kind(from).text);
    fk_status status = FK_OK;
    if (to->kind == FK_DATA_STRUCT)
        status = plan_members(conversion, path, planner);
    else if (planner->lists && (from->element || to->element))
        status = plan_list(conversion, path, planner);
    else if (from->enumeration && to->enumeration && from->enumeration != to->enumeration)
        status = plan_enumerators(conversion, path, planner);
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
