#include "world/changes.h"

#include "world/storage.h"

// A copy may have this much room however little it needs.
#define KEPT_ROOM 4096

// One component's rows, or the entity table's, as they are now. Each id starts with its slot.
typedef struct rows {
    const unsigned char *ids, *cells;
    size_t id_size, cell_size;
    uint32_t count;
} rows;

fk_status fk_changes_init(fk_changes *changes, const fk_world *world, fk_allocator allocator) {
    changes->world = world;
    const fk_status status = fk_watched_list_init(&changes->watched, allocator, 0);
    return status == FK_OK ? fk_words64_init(&changes->suspects, allocator, 0) : status;
}

static void free_copy(fk_allocator allocator, const fk_watched *copy) {
    fk_deallocate(allocator, copy->slots, copy->slots_room, 8);
    fk_deallocate(allocator, copy->cells, copy->cells_room, 8);
}

void fk_changes_free(fk_changes *changes) {
    const fk_allocator allocator = changes->watched.base.allocator;
    for (fk_watched own; allocator.resize && fk_watched_list_pop(&changes->watched, &own);)
        free_copy(allocator, &own);
    free_copy(allocator, &changes->entities);
    fk_watched_list_free(&changes->watched);
    fk_words64_free(&changes->suspects);
}

fk_status fk_changes_watch(fk_changes *changes, fk_component component) {
    return fk_watched_list_push(&changes->watched, (fk_watched){.component = component});
}

// Containers are not copied.
static rows rows_of_component(const fk_world *world, uint32_t index) {
    const uint32_t count = fk_storage_count(world, index);
    const size_t size =
        fk_options_of(world, index)->type ? 0 : world->registry->entries[index].cell_size;
    return (rows){(const void *)fk_storage_slots(world, index),
                  count && size ? fk_storage_cell(world, index, 0) : NULL, sizeof(uint32_t), size,
                  count};
}

static rows rows_of_entities(const fk_world *world) {
    const fk_header *table = fk_entity_table_of(world, false);
    return (rows){(const void *)fk_slots_of(&fk_entity_table_type, table).by_place,
                  fk_body(&fk_entity_table_type, table), sizeof(fk_handle), sizeof(uint32_t),
                  table->count};
}

static bool fit(fk_allocator allocator, unsigned char **bytes, size_t *room, size_t needed) {
    if (needed <= *room && *room <= 4 * needed + KEPT_ROOM) return true;
    const size_t ample = needed > *room ? fk_world_ample(*room, needed) : needed + KEPT_ROOM / 2;
    unsigned char *moved = allocator.resize(allocator.context, *bytes, *room, ample, 8);
    if (!moved) return false;
    *bytes = moved;
    *room = ample;
    return true;
}

static bool fit_copy(fk_allocator allocator, fk_watched *copy, rows now) {
    const size_t count = fk_max_size(now.count, copy->count);
    return fit(allocator, &copy->slots, &copy->slots_room, count * now.id_size) &&
           fit(allocator, &copy->cells, &copy->cells_room, count * now.cell_size);
}

fk_status fk_changes_prepare(fk_changes *changes) {
    const fk_world *world = changes->world;
    const fk_allocator allocator = changes->watched.base.allocator;
    for (fk_watched_list_iter it = fk_watched_list_iterate(&changes->watched);
         fk_watched_list_next(&it);)
        if (!fit_copy(allocator, it.value, rows_of_component(world, it.value->component.index)))
            return FK_NO_MEMORY;
    if (!fit_copy(allocator, &changes->entities, rows_of_entities(world))) return FK_NO_MEMORY;
    return fk_slot_set_reach(&changes->suspects, fk_entity_table_of(world, false)->slot_counts.end);
}

static void suspect(fk_slot_set *suspects, const unsigned char *ids, size_t id_size, size_t row) {
    const uint32_t slot = (uint32_t)fk_load(ids + id_size * row, sizeof slot);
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
static void compare_array(fk_slot_set *suspects, const fk_watched *copy, const rows *now,
                          unsigned char *old_bytes, const unsigned char *bytes, size_t size) {
    const size_t end = fk_min_size(now->count, copy->count) * size;
    for (size_t at = 0; (at = find_difference(old_bytes, bytes, at, end)) < end; at += size) {
        const uint32_t row = (uint32_t)at / (uint32_t)size;
        at = row * size;
        suspect(suspects, copy->slots, now->id_size, row);
        suspect(suspects, now->ids, now->id_size, row);
        memcpy(old_bytes + at, bytes + at, size);
    }
    memcpy(old_bytes + end, bytes + end, now->count * size - end);
}

static void compare_rows(fk_slot_set *suspects, fk_watched *copy, rows now) {
    FK_ASSERT(now.count * now.id_size <= copy->slots_room, "the search has been prepared");
    for (size_t row = now.count; row < copy->count; row++)
        suspect(suspects, copy->slots, now.id_size, row);
    for (size_t row = copy->count; row < now.count; row++)
        suspect(suspects, now.ids, now.id_size, row);
    if (now.count) compare_array(suspects, copy, &now, copy->slots, now.ids, now.id_size);
    if (now.cells) compare_array(suspects, copy, &now, copy->cells, now.cells, now.cell_size);
    copy->count = now.count;
}

void fk_changes_find(fk_changes *changes, fk_container_test differs, void *context) {
    const fk_world *world = changes->world;
    fk_watched *watched = fk_watched_list_data(&changes->watched);
    const uint32_t count = (uint32_t)fk_watched_list_count(&changes->watched);
    // Only a restore, a load or a copy can give an id to another entity.
    changes->has_renewals = !world->is_writable || world->renewals != changes->renewals;
    changes->renewals = world->renewals;
    compare_rows(&changes->suspects, &changes->entities, rows_of_entities(world));
    for (uint32_t i = 0; i < count; i++)
        compare_rows(&changes->suspects, &watched[i],
                     rows_of_component(world, watched[i].component.index));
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
