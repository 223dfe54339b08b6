#include "world/changes.h"

#include "world/births.h"
#include "world/storage.h"

fk_status fk_changes_init(fk_changes *changes, const fk_world *world, fk_allocator allocator) {
    changes->world = world;
    fk_status status = fk_watched_list_init(&changes->watched, allocator, 0);
    if (status == FK_OK) status = fk_seen_list_init(&changes->entities, allocator, 0);
    if (status == FK_OK) status = fk_words64_init(&changes->suspects, allocator, 0);
    return status == FK_OK ? fk_words64_init(&changes->replaced, allocator, 0) : status;
}

void fk_changes_free(fk_changes *changes) {
    const fk_allocator allocator = changes->watched.base.allocator;
    for (fk_watched own; allocator.resize && fk_watched_list_pop(&changes->watched, &own);) {
        fk_deallocate(allocator, own.slots, own.slots_room, 8);
        fk_deallocate(allocator, own.cells, own.cells_room, 8);
    }
    fk_watched_list_free(&changes->watched);
    fk_seen_list_free(&changes->entities);
    fk_words64_free(&changes->suspects);
    fk_words64_free(&changes->replaced);
}

fk_status fk_changes_watch(fk_changes *changes, fk_component component) {
    return fk_watched_list_push(&changes->watched, (fk_watched){.component = component});
}

static size_t copied_size(const fk_world *world, uint32_t index) {
    return fk_options_of(world, index)->type ? 0 : world->registry->entries[index].cell_size;
}

static bool grow(fk_allocator allocator, unsigned char **bytes, size_t *room, size_t needed) {
    if (needed <= *room) return true;
    const size_t ample = fk_world_ample(*room, needed);
    unsigned char *grown = allocator.resize(allocator.context, *bytes, *room, ample, 8);
    if (!grown) return false;
    *bytes = grown;
    *room = ample;
    return true;
}

fk_status fk_changes_prepare(fk_changes *changes) {
    const fk_world *world = changes->world;
    const fk_allocator allocator = changes->watched.base.allocator;
    for (size_t i = 0; i < fk_watched_list_count(&changes->watched); i++) {
        fk_watched *own = fk_watched_list_at(&changes->watched, i);
        const size_t count = fk_storage_count(world, own->component.index);
        if (!grow(allocator, &own->slots, &own->slots_room, count * sizeof(uint32_t)) ||
            !grow(allocator, &own->cells, &own->cells_room,
                  count * copied_size(world, own->component.index)))
            return FK_NO_MEMORY;
    }
    const size_t end = fk_entity_table_of(world, false)->slot_counts.end;
    if (end <= fk_seen_list_count(&changes->entities)) return FK_OK;
    fk_status status = fk_slot_set_reach(&changes->suspects, end);
    if (status == FK_OK) status = fk_slot_set_reach(&changes->replaced, end);
    return status == FK_OK ? fk_seen_list_resize(&changes->entities, end) : status;
}

static void compare_entities(fk_changes *changes) {
    const fk_world *world = changes->world;
    const fk_header *table = fk_entity_table_of(world, false);
    const fk_slot *slots = fk_generations_of(world, false);
    const uint32_t *owners = (const void *)fk_body(&fk_entity_table_type, table);
    // Only a restore, a load or a copy can give an id to another entity.
    const bool checks_births = !world->is_writable || world->renewals != changes->renewals;
    changes->renewals = world->renewals;
    fk_seen_entity *seen = fk_seen_list_data(&changes->entities);
    for (uint32_t slot = 0, end = (uint32_t)fk_seen_list_count(&changes->entities); slot < end;
         slot++) {
        const bool is_alive = slot < table->slot_counts.end && slots[slot].place < table->count;
        const uint32_t generation = is_alive ? slots[slot].generation : 0;
        const uint32_t owner = is_alive ? owners[slots[slot].place] : 0;
        const bool looks_alike = seen[slot].generation == generation && seen[slot].owner == owner;
        if (looks_alike && !checks_births) continue;
        const uint64_t birth = is_alive && world->preamble ? *fk_birth_in(world, slot) : 0;
        if (seen[slot].generation != generation) fk_slot_set_add(&changes->replaced, slot);
        if (!looks_alike || seen[slot].birth != birth) fk_slot_set_add(&changes->suspects, slot);
        seen[slot] = (fk_seen_entity){birth, generation, owner};
    }
}

static void suspect(fk_slot_set *suspects, const void *slots, size_t row) {
    const uint32_t slot = (uint32_t)fk_load((const char *)slots + 4 * row, sizeof slot);
    if (!(slot & FK_ENTITY_LOCAL)) fk_slot_set_add(suspects, slot);
}

FK_INLINE uint64_t word_difference(const unsigned char *a, const unsigned char *b, size_t at) {
    return fk_load(a + at, 8) ^ fk_load(b + at, 8);
}

// The first byte from `at` on that differs, or `end`.
static size_t find_difference(const unsigned char *a, const unsigned char *b, size_t at,
                              size_t end) {
    while (at + 32 <= end && !(word_difference(a, b, at) | word_difference(a, b, at + 8) |
                               word_difference(a, b, at + 16) | word_difference(a, b, at + 24)))
        at += 32;
    for (; at + 8 <= end; at += 8) {
        const uint64_t difference = word_difference(a, b, at);
        if (difference) return at + fk_lowest_bit(difference) / 8;
    }
    while (at < end && a[at] == b[at]) at++;
    return at;
}

// Brings one array of a copy up to date. Whoever had or has a row that differs is suspect.
static void compare_rows(fk_slot_set *suspects, const fk_watched *copy, const uint32_t *slots,
                         uint32_t count, unsigned char *old, const unsigned char *now,
                         size_t size) {
    const size_t end = fk_min_size(count, copy->count) * size;
    for (size_t at = 0; (at = find_difference(old, now, at, end)) < end; at += size) {
        const uint32_t row = (uint32_t)at / (uint32_t)size;
        at = row * size;
        suspect(suspects, copy->slots, row);
        suspect(suspects, slots, row);
        memcpy(old + at, now + at, size);
    }
    memcpy(old + end, now + end, count * size - end);
}

static void compare_storage(fk_changes *changes, fk_watched *copy) {
    const fk_world *world = changes->world;
    fk_slot_set *suspects = &changes->suspects;
    const uint32_t index = copy->component.index, count = fk_storage_count(world, index);
    const uint32_t *slots = fk_storage_slots(world, index);
    const size_t size = copied_size(world, index);
    FK_ASSERT(count * sizeof *slots <= copy->slots_room, "the search has been prepared");
    for (size_t row = count; row < copy->count; row++) suspect(suspects, copy->slots, row);
    for (size_t row = copy->count; row < count; row++) suspect(suspects, slots, row);
    if (count)
        compare_rows(suspects, copy, slots, count, copy->slots, (const void *)slots, sizeof *slots);
    if (count && size)
        compare_rows(suspects, copy, slots, count, copy->cells, fk_storage_cell(world, index, 0),
                     size);
    copy->count = count;
}

void fk_changes_find(fk_changes *changes, fk_container_test differs, void *context) {
    const fk_world *world = changes->world;
    fk_watched *watched = fk_watched_list_data(&changes->watched);
    const uint32_t count = (uint32_t)fk_watched_list_count(&changes->watched);
    fk_slot_set_clear(&changes->replaced);
    compare_entities(changes);
    for (uint32_t i = 0; i < count; i++) compare_storage(changes, &watched[i]);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = watched[i].component.index;
        for (uint32_t row = 0; fk_options_of(world, index)->type && row < watched[i].count; row++) {
            const uint32_t slot = fk_storage_slots(world, index)[row];
            if (!(slot & FK_ENTITY_LOCAL) && !fk_slot_set_has(&changes->suspects, slot) &&
                differs(context, i, slot, fk_storage_block(world, index, row)))
                fk_slot_set_add(&changes->suspects, slot);
        }
    }
}
