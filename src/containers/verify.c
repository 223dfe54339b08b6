// Checks a block of any kind, whose bytes may be anything.
#include "containers/host.h"
#include "containers/kind.h"
#include "schema/values.h"

static bool is_of_type(const fk_type *type, const fk_kind_ops *ops, const fk_header *found) {
    // Each any map has an alignment of its own.
    const bool is_aligned =
        found->entry_align == type->entry_align ||
        (fk_type_holds_any(type) && fk_is_power_of_two(found->entry_align) &&
         found->entry_align > type->entry_align && found->entry_align <= FK_MAX_ALIGN);
    fk_header own = *found;
    fk_describe_entries(&own, type);
    return found->kind == type->kind && found->version >= 1 && found->version <= ops->version &&
           found->keying == type->keying && found->key_size == own.key_size && is_aligned &&
           found->value_size == own.value_size;
}

fk_status fk_block_verify_header(const fk_type *type, fk_bytes block) {
    if (!block.data || block.size < sizeof(fk_header)) return FK_CORRUPT;
    if ((uintptr_t)block.data & 7) return FK_INVALID;
    if (block.size == fk_gone.size && memcmp(block.data, fk_gone.data, block.size) == 0)
        return FK_OK;
    const fk_header *found = block.data;
    const fk_kind_ops *ops = fk_ops_of(type);
    if (!is_of_type(type, ops, found)) return FK_MISMATCH;
    if ((uintptr_t)block.data & (fk_block_align(found) - 1)) return FK_INVALID;
    if (found->flags & ~(FK_FLAG_FIXED | FK_FLAG_CROWDED) || found->capacity > FK_MAX_CAPACITY ||
        found->count > found->capacity)
        return FK_CORRUPT;
    fk_header planned = *found;
    ops->plan(&planned, found->capacity);
    if (planned.flags != found->flags || planned.capacity != found->capacity ||
        planned.slot_count != found->slot_count || planned.hash_shift != found->hash_shift)
        return FK_CORRUPT;
    return fk_block_size(type, found) == block.size ? FK_OK : FK_CORRUPT;
}

fk_status fk_block_verify_body(const fk_type *type, const fk_header *block) {
    // It is no stored layout, so a copy of it is refused.
    if (fk_is_gone(block)) return block == fk_gone.data ? FK_OK : FK_MISMATCH;
    if (!fk_ops_of(type)->is_sound(type, block)) return FK_CORRUPT;
    // A save may have many empty blocks of a type that is far larger than they are.
    if (block->count == 0) return FK_OK;
    // A world has many small blocks, and compiling for each would show.
    if (fk_takes_any_bytes(&type->key) && fk_takes_any_bytes(&type->value)) return FK_OK;
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *key = fk_compile(&type->key, FK_FORM_EXACT, &room);
    const fk_step *value = fk_compile(&type->value, FK_FORM_EXACT, &room);
    if (!((key->traits | value->traits) & FK_MAY_BE_UNREADABLE)) return FK_OK;
    for (fk_walk walk = fk_block_walk(type, (fk_bytes){block, 0}); fk_walk_next(&walk);)
        if (!fk_is_readable(key, walk.key, NULL) || !fk_is_readable(value, walk.value, NULL))
            return FK_CORRUPT;
    return FK_OK;
}

fk_status fk_block_verify(const fk_type *type, fk_bytes block) {
    if (!fk_type_is_pointer_free(type) || !fk_type_fits_its_schemas(type)) return FK_INVALID;
    fk_status status = fk_block_verify_header(type, block);
    return status == FK_OK ? fk_block_verify_body(type, block.data) : status;
}

fk_status fk_container_open(fk_container *container, const fk_type *type, fk_allocator allocator,
                            void *block, size_t size) {
    if (!allocator.resize) return FK_INVALID;
    fk_status status = fk_block_verify(type, (fk_bytes){block, size});
    if (status == FK_OK) fk_container_attach(container, type, allocator, block, size);
    return status;
}

fk_status fk_container_open_const(fk_container *container, const fk_type *type, fk_bytes block) {
    fk_status status =
        fk_container_open(container, type, fk_no_allocator(), (void *)block.data, block.size);
    if (status == FK_OK) container->read_only = true;
    return status;
}

static bool finds_each_key(const fk_type *type, fk_bytes bytes) {
    fk_walk found;
    for (fk_walk walk = fk_block_walk(type, bytes); fk_walk_next(&walk);)
        if (!fk_block_find(type, bytes, walk.key, &found) || found.value != walk.value)
            return false;
    return true;
}

fk_status fk_container_check(const fk_container *container) {
    const fk_bytes bytes = fk_container_bytes(container);
    if (!bytes.data) return FK_INVALID;
    const fk_type *type = container->type;
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_status status = fk_block_verify_header(type, bytes);
    if (status == FK_OK) status = fk_block_verify_body(type, fk_block_of(container));
    if (status != FK_OK || !(ops->is_hashed || ops->is_sorted) || fk_is_gone(bytes.data))
        return status;
    bool is_consistent = ops->is_consistent ? ops->is_consistent(type, fk_block_of(container))
                                            : finds_each_key(type, bytes);
    return is_consistent ? FK_OK : FK_CORRUPT;
}
