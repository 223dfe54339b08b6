// A recording of a game: one row per entity per tick.
#ifndef TOOLS_REPLAY_TRACE_H
#define TOOLS_REPLAY_TRACE_H

#include "replay/csv.h"
#include "replay/number.h"

/// What the numbers so far have shown of a possible decimal mark.
typedef struct mark_use {
    bool is_proven; ///< By a number like `1,5`.
    problem doubt;  ///< Names the first number like `1,234`, which could be in thousands.
} mark_use;

typedef struct trace {
    csv table;
    size_t tick_column, entity_column;
    int64_t tick;   ///< Of the current row.
    fk_text entity; ///< Its id, as written.
    /// The same in plain decimal digits. Empty from the first id on that is no whole number.
    char decimal_entity[sizeof "-18446744073709551615"];
    bool has_text_ids;
    size_t rows;
    size_t total_line; ///< If the row could be a spreadsheet's sums. Otherwise 0.
    bool has_new_tick; ///< The row before was of an earlier tick.

    char given_mark;   ///< From the command line, or 0.
    mark_use marks[2]; ///< The point and the comma.
} trace;

/// `decimal_mark` is '.' or ',', or 0 to find out. Call trace_close() whether or not it succeeds.
bool trace_open(trace *in, const char *path, char decimal_mark, bool read_twice, problem *why);

bool trace_rewind(trace *in, problem *why);

/// Moves to the next row, and reads its tick and entity. False at the end, or with a problem.
bool trace_next(trace *in, problem *why);

/// Takes in what a cell's number shows of the decimal mark. It fails if a doubt cannot be settled.
bool trace_note_mark(trace *in, size_t column, const number *value, problem *why);

/// Reads a cell into the field's member of `record`, which an empty cell leaves as it is.
bool trace_read_field(trace *in, size_t column, const fk_field *field, void *record, problem *why);

void trace_close(trace *in);

#endif
