// Finds the types of a trace's fields from its values.
#include "fields.h"

// What the values of one field have shown so far.
typedef struct evidence {
    unsigned unsigned_bits, signed_bits;
    bool has_negative, needs_float, exceeds_f32;
} evidence;

#define FK_NAME evidence_list
#define FK_VALUE evidence
#include <firkin/array.h>

static void weigh(evidence *seen, const number *value) {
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

static bool weigh_row(const fields *all, trace *in, evidence *seen, problem *why) {
    for (column_list_iter it = column_list_iterate(&all->columns); column_list_next(&it);) {
        number value;
        if (!trace_read_number(in, *it.value, &value, why)) {
            if (in->rows == 1) fail(why, "; --fields can leave out a column of notes");
            return false;
        }
        weigh(&seen[it.index], &value);
    }
    return true;
}

static void conclude(fk_field *field, const evidence *seen) {
    if (seen->needs_float)
        field_set_type(field, FK_DATA_FLOAT, seen->exceeds_f32 ? 64 : 32);
    else if (seen->has_negative) // The second pass names any value that 64 bits cannot hold.
        field_set_type(field, FK_DATA_SIGNED, (unsigned)fk_min_size(seen->signed_bits, 64));
    else
        field_set_type(field, FK_DATA_UNSIGNED, seen->unsigned_bits);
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
