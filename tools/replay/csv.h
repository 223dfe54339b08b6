// A table with a header row, as programs, people and spreadsheets save it.
#ifndef TOOLS_REPLAY_CSV_H
#define TOOLS_REPLAY_CSV_H

#include "replay/csv_row.h"
#include "replay/input.h"

/// Whether two names are the same apart from the case of ASCII letters, and spaces for `_`.
bool same_name(fk_text a, fk_text b);

uint64_t hash_name(const fk_text *name);

static inline bool names_match(const fk_text *a, const fk_text *b) {
    return same_name(*a, *b);
}

#define FK_NAME column_map
#define FK_KEY fk_text
#define FK_VALUE size_t
#define FK_HASH hash_name
#define FK_EQUAL names_match
#include <firkin/map.h>

typedef struct csv {
    input in;
    const char *const *required; ///< Two names by which the header is known.
    char separator;
    size_t line; ///< Where the current row starts, from 1.
    size_t raw_line, lines_read;
    fk_string raw;
    bool is_raw_unread; ///< The search for the header has read one row too far.
    bool is_header_a_comment;
    column_map columns;
    csv_row header;
    csv_row row;
} csv;

/// Reads up to the header: the first row that has both `required` names, under any separator, and
/// is not followed by another such.
/// Call csv_close() whether or not it succeeds.
bool csv_open(csv *table, const char *path, const char *const required[2], bool read_twice,
              problem *why);

bool csv_rewind(csv *table, problem *why);

/// Moves to the next row that is not blank, a `#` comment or the header again. It has a cell under
/// every name. False at the end, or with a problem.
bool csv_next(csv *table, problem *why);

/// Safe on a zeroed table.
void csv_close(csv *table);

size_t csv_column_count(const csv *table);

/// Whether it is blank, or what pandas makes of that, like `Unnamed: 0`.
bool csv_is_no_name(fk_text name);

/// Whether it is like a spreadsheet's `#N/A`.
bool csv_is_error_value(fk_text cell);

/// Empty for a column that has no name. It lasts until the table is rewound or closed.
fk_text csv_name(const csv *table, size_t column);

/// The column of that name, or FK_NO_POSITION.
size_t csv_find(const csv *table, fk_text name);

/// The text lasts until the next row.
fk_text csv_cell(const csv *table, size_t column);

/// Fails with the file, line and column before the message. `column` may be FK_NO_POSITION.
FK_PRINTF(4, 5)
bool csv_fail(const csv *table, size_t column, problem *why, const char *format, ...);

#endif
