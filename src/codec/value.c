#include "codec/value.h"

#include "codec/any.h"
#include "codec/rows.h"
#include "codec/word.h"

void fk_write_text(fk_writer *out, fk_text text) {
    fk_write_varint(out, text.size);
    fk_write_bytes(out, text.data, text.size);
}

fk_text fk_read_text(fk_reader *in) {
    size_t size = (size_t)fk_read_varint(in, FK_MAX_BYTE_CAPACITY);
    const unsigned char *bytes = fk_read_bytes(in, size);
    return bytes ? (fk_text){(const char *)bytes, size} : fk_text_of(NULL);
}

uint32_t fk_write_count(fk_writer *out, const fk_field *member, const void *whole) {
    if (!member->count_size) return fk_member_length(member);
    uint32_t count = fk_elements_in_use(member, whole);
    if (count != fk_member_count(member, whole)) out->status = FK_TOO_LARGE;
    fk_write_varint(out, count);
    return count;
}

uint32_t fk_read_count(fk_reader *in, const fk_field *member, void *whole) {
    if (!member->count_size) return fk_member_length(member);
    uint64_t most = fk_low_bits(UINT64_MAX, 8U * member->count_size);
    uint64_t count = fk_read_varint(in, member->length < most ? member->length : most);
    fk_store((char *)whole + member->count_offset, count, member->count_size);
    return (uint32_t)count;
}

FK_INLINE void write_words(fk_writer *out, const fk_part *part, const fk_field *field,
                           const unsigned char *element, size_t count) {
    size_t size = fk_part_word_size(part, field);
    for (; count > 0; count--, element += field->size)
        if (!fk_word_to_wire(field, element, fk_write_space(out, size), size))
            out->status = FK_TOO_LARGE;
}

FK_INLINE void read_words(fk_reader *in, const fk_part *part, const fk_field *field,
                          unsigned char *element, size_t count) {
    size_t size = fk_part_word_size(part, field);
    const unsigned char *wire = fk_read_bytes(in, (uint64_t)size * count);
    for (; wire && count > 0; count--, element += field->size, wire += size)
        fk_require(in, fk_word_from_wire(field, wire, size, element), FK_CORRUPT);
}

static void write_levels(fk_writer *out, const fk_part *part, const fk_field *field,
                         const unsigned char *element, size_t count) {
    fk_quantizer quantizer = fk_quantizer_of(field);
    size_t size = fk_part_word_size(part, field);
    for (; count > 0; count--, element += field->size)
        if (!fk_level_to_wire(&quantizer, element, fk_write_space(out, size), size))
            out->status = FK_TOO_LARGE;
}

static void read_levels(fk_reader *in, const fk_part *part, const fk_field *field,
                        unsigned char *element, size_t count) {
    fk_quantizer quantizer = fk_quantizer_of(field);
    size_t size = fk_part_word_size(part, field);
    const unsigned char *wire = fk_read_bytes(in, (uint64_t)size * count);
    for (; wire && count > 0; count--, element += field->size, wire += size)
        fk_require(in, fk_level_from_wire(&quantizer, wire, size, element), FK_CORRUPT);
}

static void write_members(fk_writer *out, const fk_part *part, const fk_field *field,
                          const unsigned char *whole) {
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (!fk_part_has(part, m)) continue;
        if (!m->length && fk_part_sees_a_word(part, m))
            write_words(out, part, m, whole + m->offset, 1);
        else
            fk_write_elements(out, part, m, whole + m->offset, fk_write_count(out, m, whole));
    }
}

static void read_members(fk_reader *in, const fk_part *part, const fk_field *field,
                         unsigned char *whole) {
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (!fk_part_has(part, m)) continue;
        if (!m->length && fk_part_sees_a_word(part, m))
            read_words(in, part, m, whole + m->offset, 1);
        else
            fk_read_elements(in, part, m, whole + m->offset, fk_read_count(in, m, whole));
    }
}

static void write_one(fk_writer *out, const fk_part *part, const fk_field *field,
                      const void *element) {
    if (field->kind == FK_DATA_STRUCT) {
        write_members(out, part, field, element);
    } else if (field->kind == FK_DATA_ANY) {
        fk_write_any(out, part, element);
    } else if (field->kind == FK_DATA_TEXT_VIEW) {
        fk_write_text(out, *(const fk_text *)element);
    } else {
        fk_text text = fk_text_in(element, field->size);
        if (text.size == field->size) out->status = FK_TOO_LARGE;
        fk_write_text(out, text);
    }
}

static void read_one(fk_reader *in, const fk_part *part, const fk_field *field, void *element) {
    if (field->kind == FK_DATA_STRUCT)
        read_members(in, part, field, element);
    else if (field->kind == FK_DATA_ANY)
        *(fk_any *)element = fk_read_any(in, part);
    else if (field->kind == FK_DATA_TEXT_VIEW)
        *(fk_text *)element = fk_read_text(in);
    else
        fk_require(in, fk_text_store(element, field->size, fk_read_text(in)) == FK_OK, FK_CORRUPT);
}

static size_t stride_of(const fk_part *part, const fk_field *field) {
    return fk_field_is_view(field) ? part->size : field->size;
}

void fk_write_elements(fk_writer *out, const fk_part *part, const fk_field *field,
                       const void *elements, size_t count) {
    if (fk_part_sees_a_word(part, field))
        write_words(out, part, field, elements, count);
    else if (field->kind == FK_DATA_FLOAT)
        write_levels(out, part, field, elements, count);
    else
        for (size_t i = 0; i < count; i++)
            write_one(out, part, field, (const char *)elements + i * stride_of(part, field));
}

void fk_read_elements(fk_reader *in, const fk_part *part, const fk_field *field, void *elements,
                      size_t count) {
    if (fk_part_sees_a_word(part, field))
        read_words(in, part, field, elements, count);
    else if (field->kind == FK_DATA_FLOAT)
        read_levels(in, part, field, elements, count);
    else
        for (size_t i = 0; i < count && in->status == FK_OK; i++)
            read_one(in, part, field, (char *)elements + i * stride_of(part, field));
}

void fk_read_values_to(fk_reader *in, const fk_part *part, void *values, size_t count) {
    if (part->is_verbatim && fk_field_takes_any_bytes(part->field)) {
        const unsigned char *wire = fk_read_bytes(in, part->least * count);
        if (wire) memcpy(values, wire, part->size * count);
    } else if (part->is_fixed) {
        fk_rows rows;
        for (size_t done = 0; done < count; fk_read_rows(in, part, &rows))
            for (rows.count = 0; rows.count < FK_MOST_ROWS && done < count; done++)
                rows.at[rows.count++] = (unsigned char *)values + done * part->size;
    } else {
        fk_read_elements(in, part, part->field, values, count);
    }
}

void *fk_read_values(fk_reader *in, const fk_part *part, size_t count) {
    fk_require(in, part->least * count <= fk_unread(in), FK_CORRUPT);
    fk_require_allowance(in, (uint64_t)part->size * count);
    void *values = fk_reader_space(in, (uint64_t)part->size * count, part->align);
    if (values) fk_read_values_to(in, part, values, count);
    return in->status == FK_OK ? values : NULL;
}

bool fk_require_storable(fk_reader *in, const fk_header *header, const void *key,
                         const void *value) {
    if (header->kind != FK_KIND_ANY_MAP) return true;
    const fk_text *text = key;
    return fk_require(in, !memchr(text->data, 0, text->size), FK_CORRUPT) &&
           fk_require(in, ((const fk_any *)value)->align <= header->entry_align, FK_TOO_LARGE);
}
