// The compact payload.
//
//   offset  size  meaning
//   0       4     count of entries
//   4       4     0
//   8       4     size of the payload, this header included
//   12      1     0
//   13      1     version: 1
//   14      2     flags: 0
//   16            all keys, then all values in the same order (wire.h)
#include <firkin/codec.h>
#include <firkin/detail/bits.h>

#include "codec/wire.h"

#define PAYLOAD_VERSION 1

typedef struct payload_header {
    uint32_t count;
    uint32_t reserved_word;
    uint32_t size;
    uint8_t reserved_byte;
    uint8_t version;
    uint16_t flags;
} payload_header;

FK_STATIC_ASSERT(sizeof(payload_header) == FK_PAYLOAD_HEADER_SIZE, "no hidden padding");

static bool can_encode(const fk_type *type) {
    bool is_map_or_set = type->kind >= FK_KIND_MAP && type->kind <= FK_KIND_ORDERED_SET;
    return is_map_or_set && fk_wire_can_carry(&type->key) && fk_wire_can_carry(&type->value);
}

static uint64_t payload_size(const fk_type *type, uint64_t count) {
    return sizeof(payload_header) + count * (fk_wire_size(&type->key) + fk_wire_size(&type->value));
}

fk_status fk_encoded_size(const fk_type *type, fk_bytes block, size_t *size) {
    if (!can_encode(type)) return FK_INVALID;
    fk_status status = fk_block_verify_header(type, block);
    if (status != FK_OK) return status;
    uint64_t needed = payload_size(type, fk_block_count(block));
    if (needed > UINT32_MAX) return FK_TOO_LARGE;
    *size = (size_t)needed;
    return FK_OK;
}

fk_status fk_encode(const fk_type *type, fk_bytes block, void *out, size_t out_size, size_t *size) {
    fk_status status = fk_encoded_size(type, block, size);
    if (status != FK_OK) return status;
    if (*size > out_size) return FK_FULL;

    // The header goes in last, so that a failure leaves nothing that looks like a payload.
    size_t count = fk_block_count(block), left = count;
    unsigned char *keys = (unsigned char *)memset(out, 0, sizeof(payload_header));
    keys += sizeof(payload_header);
    unsigned char *values = keys + count * (size_t)fk_wire_size(&type->key);
    for (fk_walk walk = fk_block_walk(type, block); fk_walk_next(&walk); left--) {
        if (left == 0) return FK_CORRUPT;
        keys = fk_wire_write(&type->key, walk.key, keys);
        values = fk_wire_write(&type->value, walk.value, values);
        if (!keys || !values) return FK_TOO_LARGE;
    }
    if (left != 0) return FK_CORRUPT;
    payload_header header = {
        .count = (uint32_t)count, .size = (uint32_t)*size, .version = PAYLOAD_VERSION};
    memcpy(out, &header, sizeof header);
    return FK_OK;
}

static fk_status read_count(const fk_type *type, fk_bytes payload, size_t *count) {
    payload_header header;
    if (!payload.data || payload.size < sizeof header) return FK_CORRUPT;
    memcpy(&header, payload.data, sizeof header);
    if (header.version != PAYLOAD_VERSION || header.flags != 0) return FK_MISMATCH;
    if (header.reserved_word != 0 || header.reserved_byte != 0 || header.size != payload.size ||
        payload_size(type, header.count) != payload.size)
        return FK_CORRUPT;
    *count = header.count;
    return FK_OK;
}

// Reads each entry into `entry`, and puts it in `target`: the container, or a set of its keys.
static fk_status read_entries(const fk_type *type, fk_bytes payload, size_t count,
                              unsigned char *entry, fk_container *target) {
    const unsigned char *keys = (const unsigned char *)payload.data + sizeof(payload_header);
    const unsigned char *values = keys + count * (size_t)fk_wire_size(&type->key);
    unsigned char *value = entry + type->value.offset;
    for (size_t i = 0; i < count; i++) {
        keys = fk_wire_read(&type->key, keys, entry);
        values = fk_wire_read(&type->value, values, value);
        if (!keys || !values) return FK_CORRUPT;
        fk_status status = fk_container_put(target, entry, value);
        if (status != FK_OK) return status;
    }
    return fk_block_count(fk_container_bytes(target)) == count ? FK_OK : FK_CORRUPT;
}

static fk_status validate_entries(const fk_container *container, fk_bytes payload, size_t count,
                                  unsigned char *entry, fk_allocator scratch) {
    fk_type set_type = fk_type_of_keys(container->type);
    // The container's own seed, or colliding keys could stall this set though not the container.
    fk_options options = {.capacity = count, .seed = fk_block_seed(fk_container_bytes(container))};
    fk_container seen;
    fk_status status = fk_container_init_with(&seen, &set_type, scratch, &options);
    if (status != FK_OK) return status == FK_FULL ? FK_NO_MEMORY : status;
    status = read_entries(container->type, payload, count, entry, &seen);
    fk_container_free(&seen);
    return status;
}

fk_status fk_decode(fk_container *container, fk_bytes payload, fk_allocator scratch) {
    const fk_type *type = container->type;
    if (!type || !can_encode(type) || !scratch.resize) return FK_INVALID;
    size_t count = 0;
    fk_status status = read_count(type, payload, &count);
    if (status != FK_OK) return status;
    if (count == 0) return fk_container_clear(container);

    unsigned char *entry = fk_allocate(scratch, type->entry_size, type->entry_align);
    if (!entry) return FK_NO_MEMORY;
    memset(entry, 0, type->entry_size);
    status = validate_entries(container, payload, count, entry, scratch);
    if (status == FK_OK) status = fk_container_reserve(container, count);
    // Nothing fails from here on: the bytes are valid and the room is there.
    if (status == FK_OK) status = fk_container_clear(container);
    if (status == FK_OK) status = read_entries(type, payload, count, entry, container);
    fk_deallocate(scratch, entry, type->entry_size, type->entry_align);
    return status;
}
