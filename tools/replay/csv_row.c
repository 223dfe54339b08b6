#include "replay/csv_row.h"

bool csv_row_init(csv_row *row, problem *why) {
    return succeeded(why, fk_string_init(&row->characters, fk_heap(), 0)) &&
           succeeded(why, text_list_init(&row->cells, fk_heap(), 0));
}

void csv_row_free(csv_row *row) {
    fk_string_free(&row->characters);
    text_list_free(&row->cells);
}

// The size of the space, no-break space or DOS end mark that `text` has at `at`, or 0.
static size_t blank_at(fk_text text, size_t at) {
    char byte = text.data[at];
    if (byte == ' ' || byte == '\t' || byte == 0x1A) return 1;
    return byte == '\xC2' && at + 1 < text.size && text.data[at + 1] == '\xA0' ? 2 : 0;
}

static fk_text trimmed(fk_text text) {
    size_t start = 0, end = 0;
    for (size_t at = 0; at < text.size;) {
        size_t blank = blank_at(text, at);
        if (!blank && end == 0) start = at;
        at += blank ? blank : 1;
        if (!blank) end = at;
    }
    return (fk_text){text.data + start, end - start};
}

bool csv_row_split(fk_text raw, char separator, csv_row *row, problem *why) {
    fk_string_clear(&row->characters);
    text_list_clear(&row->cells);
    row->misquoted = FK_NO_POSITION;
    // With the room reserved, the cells' views stay put.
    fk_status status = fk_string_reserve(&row->characters, raw.size);
    quoting state = CELL_START;
    for (size_t at = 0, start = 0; at <= raw.size && status == FK_OK; at++) {
        if (at == raw.size || (raw.data[at] == separator && state != QUOTED)) {
            fk_text cell = fk_text_slice(fk_string_text(&row->characters), start, SIZE_MAX);
            status = text_list_push(&row->cells, trimmed(cell));
            start += cell.size;
            state = CELL_START;
            continue;
        }
        if (state == AFTER_QUOTE && !strchr("\" \t", raw.data[at]))
            row->misquoted = fk_min_size(row->misquoted, text_list_count(&row->cells));
        // Of a doubled quote, the second is the character.
        if (raw.data[at] != '"' || state == UNQUOTED || state == AFTER_QUOTE)
            status = fk_string_push(&row->characters, raw.data[at]);
        state = quoting_after(state, raw.data[at], false);
    }
    return succeeded(why, status);
}

bool csv_row_is_blank(const csv_row *row) {
    for (text_list_iter it = text_list_iterate(&row->cells); text_list_next(&it);)
        if (it.value->size > 0) return false;
    return true;
}

fk_text csv_row_cell(const csv_row *row, size_t column) {
    bool exists = column < text_list_count(&row->cells);
    return exists ? *text_list_at(&row->cells, column) : fk_text_of("");
}
