// Reads a payload. The new state is built in scratch memory, where failing costs nothing, and is
// then copied in as one block.
#include "codec/free_list.h"
#include "codec/payload.h"
#include "codec/value.h"
#include "containers/fill.h"
#include "containers/room.h"
#include "containers/entry_span.h"

typedef struct decoder {
    const fk_codec *codec;
    const fk_container *target;
    uint64_t limit;
    uint32_t count;
    fk_reader in;
    fk_container staged;
} decoder;

static bool read_header(decoder *d) {
    fk_payload_header header;
    size_t size = fk_unread(&d->in);
    const unsigned char *bytes = fk_read_bytes(&d->in, sizeof header);
    if (!bytes) return false;
    memcpy(&header, bytes, sizeof header);
    d->count = header.count;
    uint64_t least = d->count * (d->codec->key.least + d->codec->value.least);
    return fk_require(&d->in,
                      header.version == FK_PAYLOAD_VERSION &&
                          header.flags == fk_payload_flags(d->codec),
                      FK_MISMATCH) &&
           fk_require(&d->in,
                      header.reserved_word == 0 && header.reserved_byte == 0 &&
                          header.size == size && least <= fk_unread(&d->in),
                      FK_CORRUPT);
}

static bool stage(decoder *d, fk_room room) {
    fk_allocator allocator = fk_workspace_allocator(d->in.memory);
    return d->in.status == FK_OK &&
           fk_require_ok(&d->in,
                         fk_container_stage(&d->staged, allocator, d->target, room, d->limit));
}

static bool is_all_read(decoder *d) {
    return fk_require(&d->in, fk_unread(&d->in) == 0, FK_CORRUPT);
}

static void read_dense(decoder *d) {
    const fk_type *type = d->codec->type;
    if (!stage(d, (fk_room){.entries = d->count})) return;
    fk_read_values_to(&d->in, &d->codec->value, fk_body(type, d->staged.block), d->count);
    d->staged.block->count = d->count;
}

static void read_slots(decoder *d) {
    const fk_type *type = d->codec->type;
    uint32_t free_count;
    const fk_handle *free_slots = fk_read_free_slots(&d->in, type, &free_count);
    uint64_t end = (uint64_t)d->count + free_count;
    if (!free_slots || !stage(d, (fk_room){.entries = d->count, .slots = end})) return;

    fk_header *block = d->staged.block;
    fk_free_slots_begin(block, d->count, (uint32_t)end, 0);
    for (uint32_t place = 0; !d->codec->ops->has_generations && place < end; place++)
        fk_set_used_slot(type, block, place, (fk_handle){0}, 0);
    for (uint32_t depth = 0; depth < free_count; depth++) {
        if (!fk_require(&d->in, fk_handle_slot(free_slots[depth]) < end, FK_CORRUPT)) return;
        fk_set_free_slot(type, block, depth, free_slots[depth]);
    }
    for (uint32_t place = 0, next; d->codec->ops->has_generations && place < d->count; place++) {
        fk_handle handle = fk_read_used_slot(&d->in, &next);
        if (!fk_require(&d->in, fk_handle_slot(handle) < end, FK_CORRUPT)) return;
        fk_set_used_slot(type, block, place, handle, next);
    }
    if (!fk_require(&d->in, fk_slots_are_sound(type, block), FK_CORRUPT)) return;
    fk_entry_span span = fk_entry_span_of(type, block);
    for (size_t first = 0, place = 0; place <= span.end; place++) {
        if (fk_entry_span_has(&span, place)) continue;
        fk_read_values_to(&d->in, &d->codec->value, fk_entry_span_entry(&span, first),
                          place - first);
        first = place + 1;
    }
    if (d->in.status == FK_OK && d->codec->ops->reindex) d->codec->ops->reindex(type, block);
}

static fk_status put_entries(decoder *d, const unsigned char *keys, const unsigned char *values) {
    const fk_codec *codec = d->codec;
    fk_room room = {.entries = d->count};
    for (size_t i = 0; codec->type->keying == FK_KEYING_SPAN && i < d->count; i++) {
        const void *key = keys + i * codec->key.size, *value = values + i * codec->value.size;
        if (!fk_require_storable(&d->in, codec->type, fk_block_of(d->target), key, value))
            return d->in.status;
        room.bytes += fk_entry_weight(codec->type, key, value);
    }
    if (!stage(d, room)) return d->in.status;
    return fk_container_fill(
        &d->staged, &(fk_entry_arrays){keys, values, codec->key.size, codec->value.size, d->count});
}

static void read_hashed(decoder *d) {
    const fk_type *type = d->codec->type;
    const unsigned char *keys = fk_read_values(&d->in, &d->codec->key, d->count);
    const unsigned char *values = fk_read_values(&d->in, &d->codec->value, d->count);
    if (!keys || !values || !is_all_read(d)) return;
    fk_allocator allocator = fk_workspace_allocator(d->in.memory);
    fk_status status =
        d->codec->ops->build
            ? d->codec->ops->build(&d->staged, type, allocator, allocator, keys, values, d->count)
            : put_entries(d, keys, values);
    fk_require_ok(&d->in, status == FK_EXISTS ? FK_CORRUPT : status);
}

fk_status fk_read_payload(const fk_codec *codec, fk_container *container, fk_bytes payload,
                          fk_allocator scratch) {
    if (!payload.data || payload.size == 0) return FK_CORRUPT;

    fk_workspace memory;
    uint64_t limit = fk_codec_allowance(codec, payload);
    decoder d = {codec, container, limit, .in = fk_reader_of(payload, &memory, limit)};
    if (!read_header(&d)) return d.in.status;
    fk_workspace_begin(&memory, scratch, d.limit);
    if (codec->ops->is_hashed || codec->ops->is_sorted)
        read_hashed(&d);
    else if (codec->family == FK_FAMILY_SLOTS)
        read_slots(&d);
    else
        read_dense(&d);
    if (is_all_read(&d)) d.in.status = fk_container_overwrite(container, &d.staged, d.limit);
    return fk_workspace_end(&memory, d.in.status);
}

fk_status fk_decode(fk_container *container, fk_bytes payload, fk_allocator scratch,
                    const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init_for(&codec, container, scratch, options);
    return status == FK_OK ? fk_read_payload(&codec, container, payload, scratch) : status;
}
