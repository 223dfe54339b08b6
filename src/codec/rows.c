#include "codec/rows.h"

#include "codec/word.h"

typedef struct transfer {
    const fk_part *part;
    const fk_rows *rows;
    unsigned char *wire; // The next field of the first row.
    bool is_reading;
    bool is_valid;
} transfer;

FK_INLINE void copy_field(const transfer *t, size_t offset, size_t size) {
    const size_t stride = (size_t)t->part->least, count = t->rows->count;
    unsigned char *const *rows = t->rows->at, *wire = t->wire;
    if (t->is_reading)
        for (size_t i = 0; i < count; i++) memcpy(rows[i] + offset, wire + i * stride, size);
    else
        for (size_t i = 0; i < count; i++) memcpy(wire + i * stride, rows[i] + offset, size);
}

// In pieces of constant sizes, unless it is long enough to be worth a call for each row.
static void copy_run(transfer *t, size_t offset, size_t size) {
    for (size_t piece; size > 0; size -= piece, offset += piece, t->wire += piece) {
        piece = size > 32 ? size : (size_t)1 << fk_highest_bit(fk_min_size(size, 16));
        switch (piece) {
        case 1: copy_field(t, offset, 1); break;
        case 2: copy_field(t, offset, 2); break;
        case 4: copy_field(t, offset, 4); break;
        case 8: copy_field(t, offset, 8); break;
        case 16: copy_field(t, offset, 16); break;
        default: copy_field(t, offset, piece);
        }
    }
}

// The step is a copy, which the compiler knows that no store changes.
static void convert_words(transfer *t, fk_step step, size_t offset) {
    const size_t stride = (size_t)t->part->least, count = t->rows->count;
    unsigned char *const *rows = t->rows->at, *wire = t->wire;
    bool is_valid = true;
    if (t->is_reading)
        for (size_t i = 0; i < count; i++)
            is_valid &= fk_word_from_wire(&step, wire + i * stride, rows[i] + offset);
    else
        for (size_t i = 0; i < count; i++)
            is_valid &= fk_word_to_wire(&step, rows[i] + offset, wire + i * stride);
    t->is_valid &= is_valid;
    t->wire += step.least;
}

static void transfer_step(transfer *t, const fk_step *step, size_t offset) {
    if (step->run_size) {
        copy_run(t, offset, step->run_size);
        return;
    }
    fk_lone_step spare;
    for (size_t i = 0; i < fk_member_length(step->field); i++, offset += step->size)
        if (step->kind != FK_STEP_STRUCT)
            convert_words(t, *step, offset);
        else
            for (const fk_step *m = NULL; (m = fk_next_run(step, m, &spare));)
                transfer_step(t, m, offset + m->offset);
}

static bool transfer_all(transfer t) {
    FK_ASSERT(t.part->is_fixed && t.rows->count <= FK_MOST_ROWS,
              "rows are of one size, and fit their list");
    if (t.wire && t.part->least != 0) transfer_step(&t, t.part->step, 0);
    return t.is_valid;
}

void fk_write_rows(fk_writer *out, const fk_part *part, const fk_rows *rows) {
    unsigned char *wire = fk_write_space(out, part->least * rows->count);
    if (!transfer_all((transfer){part, rows, wire, false, true})) out->status = FK_TOO_LARGE;
}

void fk_read_rows(fk_reader *in, const fk_part *part, const fk_rows *rows) {
    unsigned char *wire = (unsigned char *)fk_read_bytes(in, part->least * rows->count);
    fk_require(in, transfer_all((transfer){part, rows, wire, true, true}), FK_CORRUPT);
}
