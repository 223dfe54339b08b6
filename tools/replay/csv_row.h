// One row of a table, split into its cells.
#ifndef TOOLS_REPLAY_CSV_ROW_H
#define TOOLS_REPLAY_CSV_ROW_H

#include "common/problem.h"

#include <firkin/string.h>

#define FK_NAME text_list
#define FK_VALUE fk_text
#include <firkin/array.h>

/// A row, split. Cells are unquoted and trimmed, and point into `characters`.
typedef struct csv_row {
    fk_string characters;
    text_list cells;
    size_t misquoted; ///< The first cell that goes on after its closing quote, or FK_NO_POSITION.
} csv_row;

/// Follows the quotes of a row. One counts only at the start of a cell, so `a 5" disk` is plain.
typedef enum quoting { CELL_START, UNQUOTED, QUOTED, AFTER_QUOTE } quoting;

/// Inline, since it runs for every byte of a file.
static inline quoting quoting_after(quoting before, char byte, bool is_separator) {
    if (before == QUOTED) return byte == '"' ? AFTER_QUOTE : QUOTED;
    if (is_separator) return CELL_START;
    if (byte == '"' && before != UNQUOTED) return QUOTED;
    return before == CELL_START && (byte == ' ' || byte == '\t') ? CELL_START : UNQUOTED;
}

bool csv_row_init(csv_row *row, problem *why);

/// Safe on a zeroed row.
void csv_row_free(csv_row *row);

bool csv_row_split(fk_text raw, char separator, csv_row *row, problem *why);
bool csv_row_is_blank(const csv_row *row);

/// Empty past the row's end.
fk_text csv_row_cell(const csv_row *row, size_t column);

#endif
