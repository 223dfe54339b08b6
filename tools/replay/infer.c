// Finds the types of a trace's fields from its values.
#include "replay/field_type.h"
#include "replay/fields.h"

#include <ctype.h>

// What the values of one field have shown so far.
typedef struct evidence {
    unsigned unsigned_bits, signed_bits;
    bool has_negative, needs_float, exceeds_f32;
    bool has_text, starts_with_text;
    uint64_t numbers, texts; // Neither counts a cell that both kinds of column may have.
    size_t longest;
} evidence;

#define FK_NAME evidence_list
#define FK_VALUE evidence
#include <firkin/array.h>

static void weigh_number(evidence *seen, const number *value) {
    seen->numbers += !value->is_special && !value->is_boolean;
    seen->exceeds_f32 = seen->exceeds_f32 || !number_fits_f32(value);
    // Only a float has a negative zero.
    if (!value->is_whole || value->is_huge || (value->is_negative && value->magnitude == 0)) {
        seen->needs_float = true;
        return;
    }
    seen->has_negative |= value->is_negative;
    seen->unsigned_bits = (unsigned)fk_max_size(seen->unsigned_bits, number_bits(value, false));
    seen->signed_bits = (unsigned)fk_max_size(seen->signed_bits, number_bits(value, true));
}

static bool may_be_missing_number(fk_text cell) {
    static const char *const words[] = {"NA", "N/A", "<NA>", "null", "None", "-"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (same_name(cell, fk_text_of(words[i]))) return true;
    return csv_is_error_value(cell);
}

// Like `(1.5)`, `12%` or `1.2.3`.
static bool has_digits_and_no_letters(fk_text cell) {
    bool has_digit = false;
    for (size_t i = 0; i < cell.size; i++) {
        if (isalpha((unsigned char)cell.data[i])) return false;
        has_digit = has_digit || isdigit((unsigned char)cell.data[i]);
    }
    return has_digit;
}

static void weigh_text(evidence *seen, fk_text cell) {
    seen->has_text = true;
    if (number_is_grouped(cell)) {
        seen->numbers++;
    } else if (!may_be_missing_number(cell) && !has_digits_and_no_letters(cell)) {
        seen->starts_with_text |= seen->numbers == 0;
        seen->texts++;
    }
}

static bool weigh_row(const fields *all, trace *in, evidence *seen, problem *why) {
    for (column_list_iter it = column_list_iterate(&all->columns); column_list_next(&it); seen++) {
        const fk_text cell = csv_cell(&in->table, *it.value);
        number value;
        seen->longest = fk_max_size(seen->longest, cell.size);
        if (cell.size == 0) continue;
        if (!number_parse_cell(cell, &value))
            weigh_text(seen, cell);
        else if (trace_note_mark(in, *it.value, &value, why))
            weigh_number(seen, &value);
        else
            return false;
    }
    return true;
}

// A few bad cells must not turn a column of numbers into text.
static bool is_text(const evidence *seen) {
    return seen->has_text &&
           (seen->numbers == 0 || seen->texts + seen->starts_with_text > seen->numbers);
}

// The second pass names any value that the type cannot hold.
static void conclude(fk_field *field, const evidence *seen) {
    if (is_text(seen))
        field_set_type(field, FK_DATA_TEXT,
                       8 * (unsigned)fk_min_size(seen->longest, MAX_TEXT_SIZE));
    else if (seen->needs_float)
        field_set_type(field, FK_DATA_FLOAT, seen->exceeds_f32 ? 64 : 32);
    else if (seen->has_negative)
        field_set_type(field, FK_DATA_SIGNED, (unsigned)fk_min_size(seen->signed_bits, 64));
    else
        field_set_type(field, FK_DATA_UNSIGNED, (unsigned)fk_max_size(seen->unsigned_bits, 1));
}

bool fields_infer(fields *all, trace *in, problem *why) {
    size_t count = field_list_count(&all->list);
    evidence_list seen = {0};
    bool is_fine = succeeded(why, evidence_list_init(&seen, fk_heap(), count)) &&
                   succeeded(why, evidence_list_resize(&seen, count));
    while (is_fine && trace_next(in, why))
        is_fine = weigh_row(all, in, evidence_list_data(&seen), why);
    for (size_t i = 0; i < count && is_fine; i++)
        conclude(field_list_at(&all->list, i), evidence_list_at(&seen, i));
    evidence_list_free(&seen);
    return !has_failed(why) && trace_rewind(in, why);
}
