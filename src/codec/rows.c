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

static void copy_words(const transfer *t, size_t offset, size_t size) {
    switch (size) {
    case 1: copy_field(t, offset, 1); break;
    case 2: copy_field(t, offset, 2); break;
    case 4: copy_field(t, offset, 4); break;
    default: copy_field(t, offset, 8);
    }
}

// The field is a copy, which the compiler knows that no store changes.
static bool convert_words(const transfer *t, fk_field field, size_t offset, size_t size) {
    bool is_valid = true;
    unsigned char *wire = t->wire;
    for (size_t i = 0; i < t->rows->count; i++, wire += t->part->least)
        is_valid &= t->is_reading ? fk_word_from_wire(&field, wire, size, t->rows->at[i] + offset)
                                  : fk_word_to_wire(&field, t->rows->at[i] + offset, wire, size);
    return is_valid;
}

static bool convert_levels(const transfer *t, const fk_field *field, size_t offset, size_t size) {
    const fk_quantizer quantizer = fk_quantizer_of(field);
    bool is_valid = true;
    unsigned char *wire = t->wire;
    for (size_t i = 0; i < t->rows->count; i++, wire += t->part->least) {
        if (t->is_reading)
            is_valid &= fk_level_from_wire(&quantizer, wire, size, t->rows->at[i] + offset);
        else
            is_valid &= fk_level_to_wire(&quantizer, t->rows->at[i] + offset, wire, size);
    }
    return is_valid;
}

static void transfer_element(transfer *t, const fk_field *field, size_t offset) {
    if (field->kind == FK_DATA_STRUCT) {
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
            for (size_t i = 0; fk_part_has(t->part, m) && i < fk_member_length(m); i++)
                transfer_element(t, m, offset + m->offset + i * m->size);
        return;
    }
    size_t size = fk_part_word_size(t->part, field);
    if (fk_part_quantizes(t->part, field))
        t->is_valid &= convert_levels(t, field, offset, size);
    else if (fk_word_is_limited(field))
        t->is_valid &= convert_words(t, *field, offset, size);
    else
        copy_words(t, offset, size);
    t->wire += size;
}

static bool transfer_all(transfer t) {
    if (t.wire && t.part->least != 0) transfer_element(&t, t.part->field, 0);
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
