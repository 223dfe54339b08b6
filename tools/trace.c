#include "trace.h"

#include <inttypes.h>

bool trace_open(trace *in, const char *path, char decimal_mark, bool read_twice, problem *why) {
    static const char *const required[] = {"tick", "entity"};
    *in = (trace){.given_mark = decimal_mark};
    if (!csv_open(&in->table, path, required, read_twice, why)) return false;
    in->tick_column = csv_find(&in->table, fk_text_of(required[0]));
    in->entity_column = csv_find(&in->table, fk_text_of(required[1]));
    return true;
}

bool trace_rewind(trace *in, problem *why) {
    in->rows = 0;
    // The first pass has accepted the marks.
    for (int i = 0; i < 2; i++) in->marks[i].is_proven |= has_failed(&in->marks[i].doubt);
    return csv_rewind(&in->table, why);
}

void trace_close(trace *in) {
    csv_close(&in->table);
}

static bool note_mark(trace *in, size_t column, const number *value, problem *why) {
    const char *name = value->mark == ',' ? "comma" : "point";
    mark_use *own = &in->marks[value->mark == ','], *other = &in->marks[value->mark != ','];
    own->is_proven |= !value->may_be_grouped;
    if (value->may_be_grouped && value->mark != in->given_mark && !has_failed(&own->doubt))
        csv_fail(&in->table, column, &own->doubt,
                 "the %s in \"%s\" may mark decimals or thousands; save the file without "
                 "thousands separators, or pass --decimal %s if it has none",
                 name, excerpt_of(csv_cell(&in->table, column)).text, name);
    // Once both marks are in use, no later number can settle a doubt.
    if (has_failed(&own->doubt) && (in->given_mark || other->is_proven))
        return fail(why, "%s", own->doubt.text);
    return !has_failed(&other->doubt) || fail(why, "%s", other->doubt.text);
}

static bool is_settled(const mark_use *mark, problem *why) {
    return mark->is_proven || !has_failed(&mark->doubt) || fail(why, "%s", mark->doubt.text);
}

// `1,234` has decimals if other numbers prove the mark, or if the separator makes it the usual one:
// spreadsheets that write decimal commas separate with semicolons.
static bool marks_are_clear(const trace *in, problem *why) {
    return is_settled(&in->marks[in->table.separator != ';'], why);
}

// In an integer `70.000` is more likely thousands, except between commas, where nobody groups so.
static bool is_surely_decimal(const trace *in, const number *value, problem *why) {
    return !value->may_be_grouped || (value->mark == '.' && in->table.separator == ',') ||
           is_settled(&in->marks[value->mark == ','], why);
}

bool trace_read_number(trace *in, size_t column, number *out, problem *why) {
    fk_text cell = csv_cell(&in->table, column);
    if (number_parse(cell, out)) return !out->mark || note_mark(in, column, out, why);
    if (cell.size == 0) return csv_fail(&in->table, column, why, "the cell is empty");
    return csv_fail(&in->table, column, why, "\"%s\" is not a plain number", excerpt_of(cell).text);
}

bool trace_read_field(trace *in, size_t column, const fk_field *field, void *record, problem *why) {
    number value;
    if (!trace_read_number(in, column, &value, why)) return false;
    bool is_float = field->kind == FK_DATA_FLOAT;
    if (!is_float && !is_surely_decimal(in, &value, why)) return false;
    if (number_store(&value, field, record)) return true;

    excerpt cell = excerpt_of(csv_cell(&in->table, column));
    if (is_float)
        return csv_fail(&in->table, column, why, "%s does not fit in f%" PRIu32, cell.text,
                        8 * field->size);
    if (!value.is_whole)
        return csv_fail(&in->table, column, why, "\"%s\" is not a whole number", cell.text);
    return csv_fail(&in->table, column, why, "%s does not fit in %" PRIu32 " %s bits", cell.text,
                    field->bits, field->kind == FK_DATA_SIGNED ? "signed" : "unsigned");
}

bool trace_next(trace *in, problem *why) {
    static const fk_field tick_field = {.kind = FK_DATA_SIGNED, .size = 8, .bits = 64};
    static const fk_field entity_field = {.kind = FK_DATA_UNSIGNED, .size = 4, .bits = 32};
    if (!csv_next(&in->table, why)) {
        if (has_failed(why)) return false;
        if (in->rows == 0) return fail(why, "%s has a header but no rows", in->table.in.name);
        (void)marks_are_clear(in, why);
        return false;
    }
    int64_t previous = in->tick;
    if (!trace_read_field(in, in->tick_column, &tick_field, &in->tick, why) ||
        !trace_read_field(in, in->entity_column, &entity_field, &in->entity, why))
        return false;
    if (in->rows > 0 && in->tick < previous)
        return csv_fail(&in->table, in->tick_column, why,
                        "tick %" PRId64 " comes after tick %" PRId64 "; sort the rows by tick",
                        in->tick, previous);
    in->has_new_tick = in->rows++ > 0 && in->tick != previous;
    return true;
}
