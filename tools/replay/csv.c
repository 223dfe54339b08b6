#include "replay/csv.h"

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

static bool starts_with(fk_text text, const char *start) {
    return same_name(fk_text_slice(text, 0, strlen(start)), fk_text_of(start));
}

bool csv_is_no_name(fk_text name) {
    return name.size == 0 || starts_with(name, "Unnamed: ");
}

fk_text csv_name(const csv *table, size_t column) {
    const fk_text name = csv_row_cell(&table->header, column);
    return csv_is_no_name(name) ? fk_text_of("") : name;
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

bool csv_is_error_value(fk_text cell) {
    static const char *const starts[] = {"#N/A",  "#DIV/0!", "#NAME?",  "#NULL!",
                                         "#NUM!", "#REF!",   "#VALUE!", "####"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(cell, starts[i])) return true;
    return false;
}

// What follows the `#` if the raw row starts with one. Otherwise its `data` is NULL.
static fk_text comment_of(const csv *table) {
    const char *start = fk_string_c_str(&table->raw);
    const size_t indent = strspn(start, table->separator == '\t' ? " " : " \t");
    if (start[indent] != '#') return (fk_text){0};
    return fk_text_slice(fk_string_text(&table->raw), indent + 1, SIZE_MAX);
}

// Reads up to a line end that is outside quotes. False at the end of the file, or with a problem.
static bool read_raw_row(csv *table, problem *why) {
    fk_string *raw = &table->raw;
    fk_string_clear(raw);
    table->line = table->raw_line = table->lines_read + 1;
    quoting state = CELL_START;
    for (int byte; (byte = input_next(&table->in, why)) != EOF;) {
        table->lines_read += byte == '\n';
        if (byte == '\n' && (state != QUOTED || comment_of(table).data)) return true;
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

static bool has_required_names(const csv *table) {
    return has_cell(&table->row, table->required[0]) && has_cell(&table->row, table->required[1]);
}

// If the raw row is a header, splits it into `row` and returns its separator. Otherwise 0.
static char split_as_header(csv *table, problem *why) {
    fk_text raw = comment_of(table); // NumPy writes headers so.
    if (!raw.data) raw = fk_string_text(&table->raw);
    for (const char *separator = separators; *separator; separator++)
        if (csv_row_split(raw, *separator, &table->row, why) && has_required_names(table))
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
        if (separator && !(header_line && comment_of(table).data)) {
            csv_row spare = table->header;
            table->header = table->row;
            table->row = spare;
            table->separator = separator;
            table->is_header_a_comment = comment_of(table).data != NULL;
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
        // pandas and R number their rows in a first column with no name, which pandas keeps.
        if (!is_named && cell.size > 0 && column > 0 &&
            !starts_with(csv_row_cell(&table->header, column), "Unnamed: 0"))
            return csv_fail(table, column, why,
                            "\"%s\" is in a column that the header does not name",
                            excerpt_of(cell).text);
    }
    return true;
}

static bool has_digit(fk_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (isdigit((unsigned char)text.data[i])) return true;
    return false;
}

// A text in the first column can start with `#`, and so can a spreadsheet's error.
static bool is_comment(const csv *table, fk_text comment) {
    if (text_list_count(&table->row.cells) < csv_column_count(table) ||
        csv_name(table, 0).size == 0 || has_required_names(table))
        return true;
    const size_t key = csv_find(table, fk_text_of(table->required[0]));
    const size_t other = csv_find(table, fk_text_of(table->required[1]));
    if (csv_cell(table, key).size == 0 || csv_cell(table, other).size == 0) return true;
    if (key == 0) return !csv_is_error_value(csv_cell(table, 0));
    return !has_digit(csv_cell(table, key)) || (other == 0 && starts_with(comment, " "));
}

// Excel's `sep=;`, which comes before a header.
static bool is_separator_hint(fk_text raw) {
    return raw.size == strlen("sep=;") && starts_with(raw, "sep=");
}

// Files that were joined have a header each.
static bool check_repeated_header(const csv *table, problem *why) {
    const size_t cells = text_list_count(&table->row.cells);
    for (size_t column = 0; column < fk_max_size(cells, csv_column_count(table)); column++) {
        const fk_text name = csv_cell(table, column);
        if (!same_name(csv_is_no_name(name) ? fk_text_of("") : name, csv_name(table, column)))
            return csv_fail(table, column, why,
                            "this header has \"%s\" here; joined files need the same columns in "
                            "the same order",
                            excerpt_of(name).text);
    }
    return true;
}

// Whether the raw row, which it splits, is data. False with a problem too.
static bool split_as_data(csv *table, problem *why) {
    const fk_text raw = fk_string_text(&table->raw), comment = comment_of(table);
    if (!csv_row_split(raw, table->separator, &table->row, why)) return false;
    if (csv_row_is_blank(&table->row) || is_separator_hint(raw)) return false;
    if (comment.data ? !is_comment(table, comment) : !has_required_names(table)) return true;
    if (!comment.data ||
        (table->is_header_a_comment && csv_row_split(comment, table->separator, &table->row, why) &&
         has_required_names(table)))
        (void)check_repeated_header(table, why);
    return false;
}

bool csv_next(csv *table, problem *why) {
    while (!has_failed(why) && (table->is_raw_unread || read_raw_row(table, why))) {
        table->is_raw_unread = false;
        table->line = table->raw_line;
        if (split_as_data(table, why)) return check_row(table, why);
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
