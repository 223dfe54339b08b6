#include "csv.h"

#include <ctype.h>

#define MAX_ROW_BYTES ((size_t)1 << 20)
#define MAX_COLUMNS 16384
#define MAX_TITLE_ROWS 1000

static const char separators[] = ",;\t|";

static int folded(char byte) {
    return byte == ' ' ? '_' : tolower((unsigned char)byte);
}

bool same_name(fk_text a, fk_text b) {
    if (a.size != b.size) return false;
    for (size_t i = 0; i < a.size; i++)
        if (folded(a.data[i]) != folded(b.data[i])) return false;
    return true;
}

uint64_t hash_name(const fk_text *name) {
    uint64_t hash = 0;
    for (size_t i = 0; i < name->size; i++)
        hash = fk_hash_u64((uint64_t)folded(name->data[i]), hash);
    return hash;
}

size_t csv_column_count(const csv *table) {
    return text_list_count(&table->header.cells);
}

fk_text csv_name(const csv *table, size_t column) {
    return csv_row_cell(&table->header, column);
}

fk_text csv_cell(const csv *table, size_t column) {
    return csv_row_cell(&table->row, column);
}

size_t csv_find(const csv *table, fk_text name) {
    return column_map_get_or(&table->columns, name, FK_NO_POSITION);
}

bool csv_fail(const csv *table, size_t column, problem *why, const char *format, ...) {
    fail(why, "%s, line %zu", table->in.name, table->line);
    if (column != FK_NO_POSITION) fail(why, ", column %zu", column + 1);
    if (csv_name(table, column).size > 0)
        fail(why, " (%s)", excerpt_of(csv_name(table, column)).text);
    fail(why, ": ");
    va_list args;
    va_start(args, format);
    vfail(why, format, args);
    va_end(args);
    return false;
}

// A spreadsheet's `#N/A` or `####` in the first cell is a bad cell, and no comment.
static bool is_comment(fk_text raw) {
    return raw.size > 0 && raw.data[0] == '#' && (raw.size == 1 || raw.data[1] == ' ');
}

// Reads up to a line end that is outside quotes. False at the end of the file, or with a problem.
static bool read_raw_row(csv *table, problem *why) {
    fk_string *raw = &table->raw;
    fk_string_clear(raw);
    table->line = table->raw_line = table->lines_read + 1;
    quoting state = CELL_START;
    for (int byte; (byte = input_next(&table->in, why)) != EOF;) {
        table->lines_read += byte == '\n';
        if (byte == '\n' && (state != QUOTED || is_comment(fk_string_text(raw)))) return true;
        if (byte == 0) return csv_fail(table, FK_NO_POSITION, why, "a NUL byte; this is not text");
        if (fk_string_count(raw) == MAX_ROW_BYTES) break;
        if (!succeeded(why, fk_string_push(raw, (char)byte))) return false;
        bool is_separator =
            table->separator ? byte == table->separator : !!strchr(separators, byte);
        state = quoting_after(state, (char)byte, is_separator);
        // Drops a byte order mark, which joined files have on later lines too.
        if (byte == 0xBF && fk_text_equal(fk_string_text(raw), fk_text_of("\xEF\xBB\xBF"))) {
            fk_string_clear(raw);
            state = CELL_START;
        }
    }
    if (has_failed(why)) return false;
    if (state == QUOTED) return csv_fail(table, FK_NO_POSITION, why, "a quote is never closed");
    if (fk_string_count(raw) == MAX_ROW_BYTES)
        return csv_fail(table, FK_NO_POSITION, why, "the row is 1 MiB or longer");
    return !fk_string_is_empty(raw);
}

static bool has_cell(const csv_row *row, const char *name) {
    for (text_list_iter it = text_list_iterate(&row->cells); text_list_next(&it);)
        if (same_name(*it.value, fk_text_of(name))) return true;
    return false;
}

// If the raw row is a header, splits it into `row` and returns its separator. Otherwise 0.
static char split_as_header(csv *table, problem *why) {
    fk_text raw = fk_string_text(&table->raw);
    if (is_comment(raw)) raw = fk_text_slice(raw, 1, SIZE_MAX); // NumPy writes headers so.
    for (const char *separator = separators; *separator; separator++)
        if (csv_row_split(raw, *separator, &table->row, why) &&
            has_cell(&table->row, table->required[0]) && has_cell(&table->row, table->required[1]))
            return *separator;
    return 0;
}

static bool index_header(csv *table, problem *why) {
    if (csv_column_count(table) > MAX_COLUMNS)
        return csv_fail(table, FK_NO_POSITION, why, "more than %d columns", MAX_COLUMNS);
    column_map_clear(&table->columns);
    for (size_t column = 0; column < csv_column_count(table); column++) {
        fk_text name = csv_name(table, column);
        fk_status status = name.size > 0 ? column_map_add(&table->columns, name, column) : FK_OK;
        if (status == FK_EXISTS)
            return csv_fail(table, column, why, "column %zu has the same name",
                            csv_find(table, name) + 1);
        if (!succeeded(why, status)) return false;
    }
    return true;
}

// A title can name the columns too, so the header is the last such row before the data.
static bool find_header(csv *table, problem *why) {
    size_t header_line = 0;
    table->lines_read = 0;
    table->separator = 0;
    table->is_raw_unread = false;
    text_list_clear(&table->header.cells);
    for (int rows = 0; rows < MAX_TITLE_ROWS && !table->is_raw_unread && read_raw_row(table, why);
         rows++) {
        char separator = split_as_header(table, why);
        if (separator && !(header_line && is_comment(fk_string_text(&table->raw)))) {
            csv_row spare = table->header;
            table->header = table->row;
            table->row = spare;
            table->separator = separator;
            header_line = table->line;
        } else if (header_line) {
            table->is_raw_unread = !fk_string_is_empty(&table->raw);
        }
    }
    if (has_failed(why)) return false;
    if (!header_line)
        return fail(why,
                    "%s has no header row with the columns `%s` and `%s`, separated by commas, "
                    "semicolons, tabs or bars",
                    table->in.name, table->required[0], table->required[1]);
    table->line = header_line;
    return index_header(table, why);
}

bool csv_open(csv *table, const char *path, const char *const required[2], bool read_twice,
              problem *why) {
    *table = (csv){.required = required};
    return succeeded(why, fk_string_init(&table->raw, fk_heap(), 0)) &&
           succeeded(why, column_map_init(&table->columns, fk_heap(), 0)) &&
           csv_row_init(&table->header, why) && csv_row_init(&table->row, why) &&
           input_open(&table->in, path, read_twice, why) && find_header(table, why);
}

bool csv_rewind(csv *table, problem *why) {
    return input_rewind(&table->in, why) && find_header(table, why);
}

// A lone quote in a note would otherwise take the rows up to the next one for part of that note.
static bool swallows_a_row(const csv *table, fk_text cell) {
    const char *at = memchr(cell.data, '\n', cell.size);
    if (!at) return false;
    size_t found = 0;
    for (; at < cell.data + cell.size; at++) found += *at == table->separator;
    return found + 1 >= csv_column_count(table);
}

static bool check_row(const csv *table, problem *why) {
    size_t cells = text_list_count(&table->row.cells);
    for (size_t column = 0; column < fk_max_size(cells, csv_column_count(table)); column++) {
        fk_text cell = csv_cell(table, column);
        bool is_named = csv_name(table, column).size > 0;
        if (column == table->row.misquoted || swallows_a_row(table, cell))
            return csv_fail(table, column, why,
                            "the cell's opening quote is not closed at its end");
        if (is_named && column >= cells)
            return csv_fail(table, column, why, "the row ends before it");
        // pandas and R number their rows in a first column with no name.
        if (!is_named && cell.size > 0 && column > 0)
            return csv_fail(table, column, why,
                            "\"%s\" is in a column that the header does not name",
                            excerpt_of(cell).text);
    }
    return true;
}

// A note in the first column can start like a comment.
static bool is_whole_row(const csv *table) {
    for (int i = 0; i < 2; i++) {
        size_t column = csv_find(table, fk_text_of(table->required[i]));
        if (column == 0 || csv_cell(table, column).size == 0) return false;
    }
    return text_list_count(&table->row.cells) >= csv_column_count(table);
}

bool csv_next(csv *table, problem *why) {
    while (table->is_raw_unread || read_raw_row(table, why)) {
        table->is_raw_unread = false;
        table->line = table->raw_line;
        fk_text raw = fk_string_text(&table->raw);
        if (!csv_row_split(raw, table->separator, &table->row, why)) return false;
        if (is_comment(raw) ? is_whole_row(table) : !csv_row_is_blank(&table->row))
            return check_row(table, why);
    }
    return false;
}

void csv_close(csv *table) {
    input_close(&table->in);
    fk_string_free(&table->raw);
    column_map_free(&table->columns);
    csv_row_free(&table->header);
    csv_row_free(&table->row);
}
