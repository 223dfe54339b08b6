// Writes a payload.
#include "codec/free_list.h"
#include "codec/payload.h"
#include "codec/rows.h"
#include "codec/value.h"
#include "containers/entry_span.h"

FK_STATIC_ASSERT(FK_SPAN_STEP <= FK_MOST_ROWS, "a step of an entry span fits one set of rows");

typedef struct columns {
    unsigned char *keys, *values;
} columns;

FK_INLINE columns copy_entry(columns to, const unsigned char *entry, size_t value_offset,
                             size_t key_size, size_t value_size) {
    memcpy(to.keys, entry, key_size);
    memcpy(to.values, entry + value_offset, value_size);
    return (columns){to.keys + key_size, to.values + value_size};
}

// With constant sizes this is a loop as tight as a user's own.
FK_INLINE void copy_entries(const fk_entry_span *span, columns to, size_t key_size,
                            size_t value_size, size_t value_offset, size_t stride) {
    for (size_t from = span->first; from < span->end; from += FK_SPAN_STEP) {
        const unsigned char *entries = span->entries + from * stride;
        uint64_t used = fk_entry_span_in_use(span, from);
        if (used == UINT64_MAX)
            for (size_t i = 0; i < FK_SPAN_STEP; i++)
                to = copy_entry(to, entries + i * stride, value_offset, key_size, value_size);
        else
            for (; used; used &= used - 1)
                to = copy_entry(to, entries + fk_lowest_bit(used) * stride, value_offset, key_size,
                                value_size);
    }
}

// Whether the entries are a key and a value of these sizes, aligned as numbers are.
FK_INLINE bool copies_as(const fk_entry_span *span, columns to, size_t key_size,
                         size_t value_size) {
    const fk_type *type = span->type;
    size_t align = fk_max_size(key_size, value_size), offset = key_size ? align : 0;
    size_t stride = value_size ? offset + align : offset;
    if (type->key.size != key_size || type->value.size != value_size ||
        type->entry_size != stride || type->value.offset != offset)
        return false;
    copy_entries(span, to, key_size, value_size, offset, stride);
    return true;
}

FK_INLINE bool copies_with_key(const fk_entry_span *span, columns to, size_t key_size) {
    return (key_size != 0 && copies_as(span, to, key_size, 0)) ||
           copies_as(span, to, key_size, 1) || copies_as(span, to, key_size, 2) ||
           copies_as(span, to, key_size, 4) || copies_as(span, to, key_size, 8);
}

static void write_verbatim(fk_writer *out, const fk_entry_span *span) {
    const fk_type *type = span->type;
    const uint64_t count = span->count;
    unsigned char *keys = fk_write_space(out, count * (type->key.size + type->value.size));
    if (!keys) return;
    columns to = {keys, keys + count * type->key.size};
    bool is_one_column = type->entry_size == type->key.size || type->entry_size == type->value.size;
    if (is_one_column && count == span->end - span->first)
        memcpy(keys, fk_entry_span_entry(span, span->first), (size_t)count * type->entry_size);
    else if (!copies_with_key(span, to, 4) && !copies_with_key(span, to, 8) &&
             !copies_with_key(span, to, 0) && !copies_with_key(span, to, 2) &&
             !copies_with_key(span, to, 1))
        copy_entries(span, to, type->key.size, type->value.size, type->value.offset,
                     type->entry_size);
}

static void write_fixed(fk_writer *out, const fk_entry_span *span, const fk_part *part) {
    fk_rows rows;
    for (size_t from = span->first; from < span->end; from += FK_SPAN_STEP) {
        unsigned char *first = fk_entry_span_entry(span, from) + part->field->offset;
        rows.count = 0;
        for (uint64_t used = fk_entry_span_in_use(span, from); used; used &= used - 1)
            rows.at[rows.count++] = first + (size_t)fk_lowest_bit(used) * span->type->entry_size;
        fk_write_rows(out, part, &rows);
    }
}

static void write_column(fk_writer *out, const fk_entry_span *span, const fk_part *part,
                         bool of_keys) {
    uint64_t least = span->count * part->least;
    if (part->is_fixed && (least == 0 || out->size + least > out->room))
        out->size += least;
    else if (part->is_fixed)
        write_fixed(out, span, part);
    else
        for (fk_scan scan = {.span = span}; fk_scan_next(&scan);)
            fk_write_value(out, part, of_keys ? scan.at.key : scan.at.value);
}

static void write_body(fk_writer *out, const fk_codec *codec, const fk_header *block) {
    if (codec->family == FK_FAMILY_SLOTS) fk_write_free_slots(out, codec->type, block, 0);
    for (uint32_t place = 0; codec->ops->has_generations && place < block->count; place++)
        fk_write_used_slot(out, codec->type, block, place);

    fk_entry_span span = fk_entry_span_of(codec->type, block);
    do {
        if (codec->key.is_verbatim && codec->value.is_verbatim) {
            write_verbatim(out, &span);
        } else {
            write_column(out, &span, &codec->key, true);
            write_column(out, &span, &codec->value, false);
        }
    } while (fk_entry_span_wrap(&span));
}

fk_status fk_write_payload(const fk_codec *codec, fk_bytes block, void *out, size_t out_size,
                           size_t *size) {
    fk_writer writer = fk_writer_to(out, out_size);
    unsigned char *space = fk_write_space(&writer, sizeof(fk_payload_header));
    write_body(&writer, codec, block.data);
    fk_payload_header header = {.count = (uint32_t)fk_block_count(block),
                                .size = (uint32_t)writer.size,
                                .version = FK_PAYLOAD_VERSION,
                                .flags = fk_payload_flags(codec)};
    if (space) memcpy(space, &header, sizeof header);
    return fk_writer_finish(&writer, sizeof header, size);
}

fk_status fk_encode(const fk_type *type, fk_bytes block, void *out, size_t out_size, size_t *size,
                    const fk_codec_options *options) {
    fk_codec codec;
    fk_writer failed = fk_writer_to(out, out_size);
    failed.status = fk_codec_init_on(&codec, type, block, options, FK_TO_SEND);
    return failed.status == FK_OK ? fk_write_payload(&codec, block, out, out_size, size)
                                  : fk_writer_finish(&failed, sizeof(fk_payload_header), size);
}
