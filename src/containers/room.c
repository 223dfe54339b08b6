#include "containers/room.h"

#include "containers/spans.h"

uint64_t fk_entry_weight(const fk_type *type, const void *key, const void *value) {
    if (type->keying != FK_KEYING_SPAN) return 0;
    bool is_any = fk_type_holds_any(type);
    const fk_any *any = value;
    fk_any_entry entry = {.key.size = (uint32_t)fk_load_text(type->key.size ? key : value).size,
                          .size = is_any ? (uint32_t)any->size : 0,
                          .align = is_any ? (uint8_t)any->align : 0};
    return fk_chunk_weight(type, &entry);
}

// In the terms of a header: the capacity, the slot room and the byte capacity.
static fk_room in_header_terms(const fk_type *type, fk_room room) {
    const fk_kind_ops *ops = fk_ops_of(type);
    return (fk_room){
        ops->family == FK_FAMILY_SLOTS && !ops->has_generations ? room.slots : room.entries,
        ops->has_generations ? room.slots : 0, type->keying == FK_KEYING_SPAN ? room.bytes : 0};
}

static fk_room room_of(const fk_type *type, const fk_header *header) {
    return (fk_room){header->capacity, fk_ops_of(type)->has_generations ? header->slot_room : 0,
                     type->keying == FK_KEYING_SPAN ? header->byte_capacity : 0};
}

static bool holds(fk_room outer, fk_room inner) {
    return inner.entries <= outer.entries && inner.slots <= outer.slots &&
           inner.bytes <= outer.bytes;
}

static fk_header widened(const fk_type *type, fk_header header, fk_room room) {
    fk_room had = room_of(type, &header);
    if (room.entries > had.entries) fk_ops_of(type)->plan(&header, (uint32_t)room.entries);
    if (fk_ops_of(type)->has_generations)
        header.slot_room = (uint32_t)fk_max_size(
            header.capacity, fk_max_size((size_t)had.slots, (size_t)room.slots));
    if (room.bytes > had.bytes) header.byte_capacity = (uint32_t)room.bytes;
    return header;
}

static fk_status may_grow(const fk_container *container, fk_room room, uint64_t limit) {
    const fk_type *type = container->type;
    if (fk_ops_of(type)->has_bits && room.entries > FK_MAX_BITS / 64) return FK_TOO_LARGE;
    if (holds(room_of(type, fk_block_of(container)), room)) return FK_OK;
    if (!holds((fk_room){FK_MAX_CAPACITY, FK_MAX_CAPACITY, FK_MAX_BYTE_CAPACITY}, room))
        return FK_TOO_LARGE;
    if (!fk_container_can_resize(container)) return FK_FULL;
    fk_header planned = widened(type, *fk_block_of(container), room);
    return fk_block_size(type, &planned) > limit ? FK_TOO_LARGE : FK_OK;
}

static uint64_t amply(uint64_t had, uint64_t needed) {
    return needed > had ? fk_doubled((size_t)had, (size_t)needed) : had;
}

fk_status fk_container_make_room(fk_container *container, fk_room room, uint64_t limit) {
    const fk_type *type = container->type;
    fk_room had = room_of(type, fk_block_of(container)), needed = in_header_terms(type, room);
    fk_status status = may_grow(container, needed, limit);
    if (status != FK_OK || holds(had, needed)) return status;
    fk_room ample = {amply(had.entries, needed.entries), amply(had.slots, needed.slots),
                     amply(had.bytes, needed.bytes)};
    fk_header planned = widened(type, *fk_block_of(container), ample);
    if (fk_block_size(type, &planned) <= limit &&
        fk_container_grow_to(container, &planned, 0) == FK_OK)
        return FK_OK;
    planned = widened(type, *fk_block_of(container), needed);
    return fk_container_grow_to(container, &planned, 0);
}

fk_status fk_container_stage(fk_container *staged, fk_allocator allocator,
                             const fk_container *target, fk_room room, uint64_t limit) {
    const fk_type *type = target->type;
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_room needed = in_header_terms(type, room);
    fk_status status = may_grow(target, needed, limit);
    if (status != FK_OK) return status;

    const fk_header *own = fk_block_of(target);
    fk_header tight = fk_header_for(type, own->flags & FK_FLAG_FIXED, 0);
    if (fk_type_holds_any(type)) tight.entry_align = own->entry_align;
    if (ops->is_hashed) tight.seed = own->seed;
    if (ops->bytes_per_entry) tight.byte_capacity = 0;
    tight = widened(type, tight, needed);
    // With the target's own plan nothing has to be rehashed later, which is worth some scratch.
    fk_header same = widened(type, tight, room_of(type, own));
    bool is_near = ops->is_hashed && fk_block_size(type, &same) / 3 <= fk_block_size(type, &tight);
    return fk_container_create_empty(staged, type, allocator, is_near ? &same : &tight);
}

fk_status fk_container_overwrite(fk_container *target, const fk_container *staged, uint64_t limit) {
    const fk_type *type = target->type;
    fk_header planned = *staged->block;
    if (fk_is_gone(fk_block_of(target))) return planned.count ? FK_FULL : FK_OK;
    if (fk_ops_of(type)->clear)
        planned = widened(type, planned, room_of(type, fk_block_of(target)));
    uint64_t size = fk_block_size(type, &planned);
    if (size > limit && size > fk_container_bytes(target).size) return FK_TOO_LARGE;
    return fk_container_copy_in(target, fk_container_bytes(staged), &planned);
}

// It goes by counts and not by sizes, which differ between platforms.
bool fk_block_is_sparse(const fk_type *type, const fk_header *block) {
    const fk_header tight = fk_tightest_plan(type, block);
    const fk_room had = room_of(type, block);
    fk_room needed = room_of(type, &tight);
    // A pool's free slots are part of its state.
    if (fk_ops_of(type)->family == FK_FAMILY_SLOTS)
        needed = in_header_terms(type, (fk_room){block->count, block->slot_counts.end, 0});
    return !holds(
        (fk_room){4 * needed.entries + 64, 4 * needed.slots + 64, 4 * needed.bytes + 4096}, had);
}
