#include "replay/trace.h"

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

bool trace_note_mark(trace *in, size_t column, const number *value, problem *why) {
    if (!value->mark) return true;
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

static bool read_text(const csv *table, size_t column, const fk_field *field, char *record,
                      problem *why) {
    const fk_text cell = csv_cell(table, column);
    return fk_text_store(record + field->offset, field->size, cell) == FK_OK ||
           csv_fail(table, column, why,
                    "\"%s\" is longer than %" PRIu32 " bytes; --fields can leave the column out",
                    excerpt_of(cell).text, field->size - 1);
}

bool trace_read_field(trace *in, size_t column, const fk_field *field, void *record, problem *why) {
    const fk_text text = csv_cell(&in->table, column);
    if (text.size == 0) return true;
    if (field->kind == FK_DATA_TEXT) return read_text(&in->table, column, field, record, why);
    number value;
    if (!number_parse_cell(text, &value))
        return csv_fail(&in->table, column, why, "\"%s\" is not a plain number%s",
                        excerpt_of(text).text,
                        number_is_grouped(text)     ? "; save the file without thousands separators"
                        : column == in->tick_column ? ""
                                                    : "; for text, --fields has the type text");
    if (!trace_note_mark(in, column, &value, why)) return false;
    bool is_float = field->kind == FK_DATA_FLOAT;
    if (!is_float && !is_surely_decimal(in, &value, why)) return false;
    if (number_store(&value, field, record)) return true;

    excerpt cell = excerpt_of(text);
    if (is_float)
        return csv_fail(&in->table, column, why, "%s does not fit in f%" PRIu32, cell.text,
                        8 * field->size);
    if (!value.is_whole)
        return csv_fail(&in->table, column, why, "\"%s\" is not a whole number", cell.text);
    return csv_fail(&in->table, column, why, "%s does not fit in %" PRIu32 " %s bits", cell.text,
                    field->bits, field->kind == FK_DATA_SIGNED ? "signed" : "unsigned");
}

static bool is_filled(const csv *table, size_t column, problem *why) {
    return csv_cell(table, column).size > 0 || csv_fail(table, column, why, "the cell is empty");
}

// Among numbers, `7`, `7.0` and `0x7` are one entity. Among texts, `7` and `007` are two.
static bool read_entity(trace *in, problem *why) {
    const size_t column = in->entity_column;
    in->entity = csv_cell(&in->table, column);
    if (in->has_text_ids) return true;
    number id;
    if (number_parse(in->entity, &id) && id.is_whole && !id.is_huge) {
        (void)snprintf(in->decimal_entity, sizeof in->decimal_entity, "%s%" PRIu64,
                       id.is_negative && id.magnitude > 0 ? "-" : "", id.magnitude);
        return trace_note_mark(in, column, &id, why) && is_surely_decimal(in, &id, why);
    }
    in->has_text_ids = true;
    in->decimal_entity[0] = 0;
    if (in->rows == 0 || in->entity.data[0] != '#') return true;
    return csv_fail(&in->table, column, why, "\"%s\" is unlike the ids before it%s",
                    excerpt_of(in->entity).text,
                    column == 0 ? "; for a comment, put a space after the #" : "");
}

static bool is_label_of_totals(fk_text id) {
    return same_name(id, fk_text_of("total")) || same_name(id, fk_text_of("grand total")) ||
           same_name(id, fk_text_of("sum"));
}

bool trace_next(trace *in, problem *why) {
    static const fk_field tick_field = {.kind = FK_DATA_SIGNED, .size = 8, .bits = 64};
    if (!csv_next(&in->table, why)) {
        if (has_failed(why)) return false;
        if (in->rows == 0) return fail(why, "%s has a header but no rows", in->table.in.name);
        if (in->total_line)
            return fail(why, "%s, line %zu: the last row holds totals; remove it",
                        in->table.in.name, in->total_line);
        (void)marks_are_clear(in, why);
        return false;
    }
    int64_t previous = in->tick;
    if (!is_filled(&in->table, in->tick_column, why) ||
        !trace_read_field(in, in->tick_column, &tick_field, &in->tick, why) ||
        !is_filled(&in->table, in->entity_column, why) || !read_entity(in, why))
        return false;
    if (in->rows > 0 && in->tick < previous)
        return csv_fail(&in->table, in->tick_column, why,
                        "tick %" PRId64 " comes after tick %" PRId64 "; sort the rows by tick",
                        in->tick, previous);
    in->has_new_tick = in->rows++ > 0 && in->tick != previous;
    in->total_line = in->has_new_tick && is_label_of_totals(in->entity) ? in->table.line : 0;
    return true;
}
