// Converts one value as its plan says.
#include "codec/convert/value.h"

#include "base/errors/problem.h"
#include "codec/lists.h"
#include "codec/print.h"

#include <float.h>
#include <inttypes.h>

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
    return fk_step_allows(to, word) && is_negative == (to->is_signed && word >> 63) &&
           (!to->field->enumeration || word == 0 || fk_enumerator_of(to->field, out));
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
    if (field->enumeration)
        return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " is no enumerator of %s", sign,
                       magnitude, field->enumeration->name);
    if (field->choices)
        return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " is not one of %" PRIu32 " choices",
                       sign, magnitude, field->choices);
    if (fk_field_is_integer(field) && field->bits)
        return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " does not fit %" PRIu32 " bits", sign,
                       magnitude, field->bits);
    return fk_fail(problem, FK_MISMATCH, ": %s%" PRIu64 " does not fit %s", sign, magnitude,
                   fk_name_of_kind(field).text);
}

// A retired enumerator becomes the default.
static fk_status convert_enumerator(const fk_conversion *conversion, const void *from, void *to,
                                    const void *defaults, fk_problem *problem) {
    const fk_enumerator *old = fk_enumerator_of(conversion->from, from);
    if (!old) return convert_integer(conversion, from, to, problem);
    const fk_enum *names = conversion->to->field->enumeration;
    const uint32_t place =
        conversion->enumerators[old - conversion->from->enumeration->enumerators];
    if (place == FK_NO_NAME)
        return fk_fail(problem, FK_MISMATCH, ": the program neither knows nor has retired %s.%s",
                       names->name, old->name);
    if (place != FK_RETIRED_NAME)
        fk_store(to, (uint64_t)names->enumerators[place].value, conversion->to->size);
    else if (defaults)
        memcpy(to, defaults, conversion->to->size);
    return place == FK_RETIRED_NAME && conversion->is_in_key ? FK_NOT_FOUND : FK_OK;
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

static fk_status store_text(const fk_conversion *conversion, fk_text text, void *to,
                            fk_problem *problem) {
    if (memchr(text.data, 0, text.size))
        return fk_fail(problem, FK_MISMATCH, ": text with a NUL does not fit a fixed string");
    if (text.size >= conversion->to->size)
        return fk_fail(problem, FK_MISMATCH, ": text of %lu bytes does not fit in %" PRIu32,
                       (unsigned long)text.size, conversion->to->size - 1);
    memcpy(to, text.data, text.size);
    return FK_OK;
}

static fk_status follow(const fk_conversion *conversion, const void *from, void *to,
                        const void *defaults, fk_problem *problem);

static fk_status convert_elements(const fk_conversion *element, fk_bytes *list,
                                  fk_workspace *memory, fk_problem *problem) {
    const size_t old_size = element->from->size, size = element->to->size;
    const size_t count = list->size / old_size;
    if (count > FK_MAX_BYTE_CAPACITY / size) return FK_TOO_LARGE;
    char *made = fk_workspace_take(memory, count * size, FK_MAX_LIST_ALIGN);
    fk_status status = made ? FK_OK : memory->refusal;
    for (size_t i = 0; i < count && status == FK_OK; i++)
        status = follow(element, (const char *)list->data + i * old_size,
                        memset(made + i * size, 0, size), NULL, problem);
    *list = (fk_bytes){made, count * size};
    return status;
}

static fk_status convert_list(const fk_conversion *conversion, const void *from, void *to,
                              fk_problem *problem) {
    const fk_field *old = conversion->from->element, *element = conversion->to->field->element;
    fk_list_stores *stores = conversion->lists;
    fk_bytes list = {from, fk_text_in(from, conversion->from->size).size};
    if (old) list = fk_list_find(stores->source, fk_load(from, sizeof(uint64_t)));
    if (old && !fk_list_is_sound(old, list))
        return fk_fail(problem, FK_MISMATCH, ": " FK_MISSING_LIST);
    if (!element) return store_text(conversion, (fk_text){list.data, list.size}, to, problem);
    fk_workspace memory;
    fk_workspace_begin(&memory, stores->scratch, UINT64_MAX);
    fk_status status = old && !conversion->members->is_identity
                           ? convert_elements(conversion->members, &list, &memory, problem)
                           : FK_OK;
    uint64_t id = 0;
    if (status == FK_OK)
        status = fk_list_intern(&id, &stores->target, element, list.data, list.size / element->size,
                                &memory);
    fk_store(to, id, sizeof id);
    return fk_workspace_end(&memory, status);
}

// The three pointers are to the structs that hold the member.
static fk_status convert_member(const fk_conversion *own, const void *from, void *to,
                                const void *defaults, fk_problem *problem) {
    const fk_field *member = own->to->field;
    const size_t kept = own->from ? fk_elements_in_use(own->from, from) : 0;
    size_t count = fk_member_length(member);
    if (member->tag_size && fk_member_count(member, to) == 0)
        return kept ? fk_fail(problem, FK_MISMATCH, ": its tag no longer selects it") : FK_OK;
    if (member->tag_size && defaults && fk_member_count(member, defaults) == 0) defaults = NULL;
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
    if (conversion->lists) return convert_list(conversion, from, to, problem);
    if (conversion->enumerators) return convert_enumerator(conversion, from, to, defaults, problem);
    if (field->kind == FK_DATA_TEXT)
        return store_text(conversion, fk_text_in(from, conversion->from->size), to, problem);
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
            status = convert_member(
                fk_conversion_of(conversion, m), from, to,
                m->field->has_own_defaults && field->schema->defaults ? NULL : defaults, problem);
        if (status != FK_OK) return fk_fail_below(problem, status, m->field->name, true);
    }
    return FK_OK;
}

fk_status fk_convert_value(const fk_conversion *conversion, const void *from, void *to,
                           fk_problem *problem) {
    return follow(conversion, from, to, NULL, problem);
}
