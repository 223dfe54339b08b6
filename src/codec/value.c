#include "codec/value.h"

#include "base/quantize.h"
#include "codec/any.h"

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

// `word` is extended as fk_field_word() does.
FK_INLINE bool is_in_range(const fk_field *field, uint64_t word) {
    if (field->choices) return word < field->choices;
    if (field->kind == FK_DATA_BOOL) return word <= 1;
    if (!field->bits || field->kind == FK_DATA_FLOAT) return true;
    return word == (field->kind == FK_DATA_SIGNED ? fk_sign_extend(word, field->bits)
                                                  : fk_low_bits(word, field->bits));
}

FK_INLINE void write_words(fk_writer *out, const fk_part *part, const fk_field *field,
                           const unsigned char *element, size_t count) {
    size_t size = fk_part_word_size(part, field);
    for (; count > 0; count--, element += field->size) {
        uint64_t word = fk_field_word(field, element);
        if (!is_in_range(field, word)) out->status = FK_TOO_LARGE;
        fk_write_word(out, word, size);
    }
}

FK_INLINE void read_words(fk_reader *in, const fk_part *part, const fk_field *field,
                          unsigned char *element, size_t count) {
    size_t size = fk_part_word_size(part, field);
    const unsigned char *bytes = fk_read_bytes(in, (uint64_t)size * count);
    for (; bytes && count > 0; count--, element += field->size, bytes += size) {
        uint64_t word = fk_load(bytes, size);
        if (field->kind == FK_DATA_SIGNED) word = fk_sign_extend(word, 8 * (unsigned)size);
        fk_require(in, is_in_range(field, word), FK_CORRUPT);
        fk_store(element, word, field->size);
    }
}

static void write_levels(fk_writer *out, const fk_part *part, const fk_field *field,
                         const unsigned char *element, size_t count) {
    fk_quantizer quantizer = fk_quantizer_of(field);
    for (; count > 0; count--, element += field->size)
        fk_write_word(out, fk_level_of(&quantizer, element), fk_part_word_size(part, field));
}

static void read_levels(fk_reader *in, const fk_part *part, const fk_field *field,
                        unsigned char *element, size_t count) {
    fk_quantizer quantizer = fk_quantizer_of(field);
    for (; count > 0; count--, element += field->size) {
        uint64_t level = fk_read_word(in, fk_part_word_size(part, field));
        if (!fk_require(in, level <= fk_top_level(&quantizer), FK_CORRUPT)) return;
        fk_store_level(&quantizer, (uint32_t)level, element);
    }
}

static bool is_word(const fk_part *part, const fk_field *field) {
    return field->kind < FK_DATA_STRUCT && field->kind != FK_DATA_TEXT &&
           !fk_part_quantizes(part, field);
}

static void write_members(fk_writer *out, const fk_part *part, const fk_field *field,
                          const unsigned char *whole) {
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (!fk_part_has(part, m)) continue;
        if (!m->length && is_word(part, m))
            write_words(out, part, m, whole + m->offset, 1);
        else
            fk_write_elements(out, part, m, whole + m->offset, fk_write_count(out, m, whole));
    }
}

static void read_members(fk_reader *in, const fk_part *part, const fk_field *field,
                         unsigned char *whole) {
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (!fk_part_has(part, m)) continue;
        if (!m->length && is_word(part, m))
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
    if (is_word(part, field))
        write_words(out, part, field, elements, count);
    else if (field->kind == FK_DATA_FLOAT)
        write_levels(out, part, field, elements, count);
    else
        for (size_t i = 0; i < count; i++)
            write_one(out, part, field, (const char *)elements + i * stride_of(part, field));
}

void fk_read_elements(fk_reader *in, const fk_part *part, const fk_field *field, void *elements,
                      size_t count) {
    if (is_word(part, field))
        read_words(in, part, field, elements, count);
    else if (field->kind == FK_DATA_FLOAT)
        read_levels(in, part, field, elements, count);
    else
        for (size_t i = 0; i < count && in->status == FK_OK; i++)
            read_one(in, part, field, (char *)elements + i * stride_of(part, field));
}

void fk_read_values_to(fk_reader *in, const fk_part *part, void *values, size_t count) {
    if (!part->is_verbatim || !fk_field_takes_any_bytes(part->field)) {
        fk_read_elements(in, part, part->field, values, count);
        return;
    }
    const unsigned char *bytes = fk_read_bytes(in, part->least * count);
    if (bytes) memcpy(values, bytes, part->size * count);
}

void *fk_read_values(fk_reader *in, const fk_part *part, size_t count) {
    fk_require(in, part->least * count <= fk_unread(in), FK_CORRUPT);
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
