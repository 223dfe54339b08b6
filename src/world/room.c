#include "world/room.h"

#include "world/storage.h"

// At about one size of the world. A reclaim that does not help counts as several.
#define MOST_RECLAIMS 32
#define FAILURE_WEIGHT 4
#define MOST_EVICTIONS 4

static bool keeps_spare_rows(const fk_world *world, uint32_t index) {
    return index != FK_FAMILIES && fk_is_reserved(world, index);
}

// The used part without its gaps and its spare rows.
static size_t live_size(const fk_world *world) {
    const fk_tlsf_state *state = fk_tlsf_state_of(&world->tlsf);
    size_t size = state->used - state->free_size;
    for (size_t i = 0; i < 2; i++) {
        const fk_header *table = fk_entity_table_of(world, i);
        size -= (size_t)(table->slot_room - table->slot_counts.end) *
                (sizeof(fk_slot) + sizeof(fk_handle) + sizeof(uint64_t));
    }
    for (uint32_t index = 0; index < world->registry->count; index++) {
        const fk_registration *known = &world->registry->entries[index];
        const size_t spare = fk_capacity_at(world, fk_storage_of(world, index)->row_slots) -
                             fk_storage_count(world, index);
        if (!keeps_spare_rows(world, index)) size -= spare * (known->cell_size + sizeof(uint32_t));
    }
    return size;
}

// The rest is for small things.
static size_t final_size(const fk_world *world) {
    return world->tlsf.limit - world->tlsf.limit / 32;
}

static size_t scaled(size_t count, uint64_t to, uint64_t from) {
    return to <= from ? count
                      : (size_t)(count * to / from < FK_MAX_CAPACITY ? count * to / from
                                                                     : FK_MAX_CAPACITY);
}

static size_t final_capacity(const fk_world *world, size_t needed) {
    return scaled(needed, final_size(world), live_size(world));
}

static size_t next_capacity(const fk_world *world, size_t ample, size_t needed, size_t row_size) {
    if (fk_world_used(world) < world->tlsf.limit / 4 || needed < world->tlsf.limit / 256 / row_size)
        return ample;
    const size_t last = final_capacity(world, needed);
    // The larger its share of the full world, the sooner that no longer fits beside the rest.
    const uint64_t percent = (uint64_t)last * row_size * 100 / world->tlsf.limit;
    return last * (100 - (percent < 50 ? percent : 50)) <= (uint64_t)ample * 160 ? last : ample;
}

fk_status fk_grow_to_hold(fk_world *world, fk_grower grow, uint32_t which, size_t capacity,
                          size_t needed, size_t row_size) {
    const size_t ample = fk_world_ample(capacity, needed),
                 next = next_capacity(world, ample, needed, row_size);
    world->is_last_growth = next != ample;
    const fk_status status = grow(world, which, next);
    world->is_last_growth = false;
    return status != FK_OK && next != ample ? grow(world, which, fk_min_size(ample, next)) : status;
}

static bool may_reclaim(const fk_world *world) {
    fk_preamble *state = world->preamble;
    const size_t live = live_size(world), step = world->tlsf.limit / 128;
    if (live - state->live_at_reclaim + step >= 2 * step) {
        state->live_at_reclaim = (uint32_t)live;
        state->reclaims = 0;
    }
    return live <= final_size(world) && state->reclaims < MOST_RECLAIMS && ++state->reclaims;
}

static void take_back_excess(fk_world *world) {
    const uint64_t room = final_size(world), live = live_size(world);
    for (uint32_t index = 0; index < world->registry->count; index++)
        if (!keeps_spare_rows(world, index))
            fk_storage_shorten(world, index, scaled(fk_storage_count(world, index), room, live));
}

// The arrays keep their shares of the room if they can, since they may not get them back.
fk_status fk_reclaim_and_retry(fk_world *world, fk_movable movable, fk_attempt attempt,
                               void *context) {
    if (!may_reclaim(world)) return FK_FULL;
    fk_status status = FK_FULL;
    for (int pass = 0; pass < 2 && status == FK_FULL; pass++) {
        (pass == 0 ? take_back_excess : fk_world_trim_unreserved)(world);
        fk_world_close_gaps(world, movable);
        status = attempt(world, context);
    }
    if (status == FK_FULL) world->preamble->reclaims += FAILURE_WEIGHT - 1;
    return status;
}

static fk_status widen_array(fk_world *world, const fk_type *type, uint32_t *offset,
                             size_t capacity, fk_movable movable) {
    return fk_world_grow_in_place(world, type, offset, capacity, movable) == FK_OK
               ? FK_OK
               : fk_world_grow(world, type, offset, capacity);
}

// The cells move last, so that a failure leaves pointers to them as they were.
fk_status fk_widen_storage(fk_world *world, uint32_t index, size_t capacity, fk_movable movable) {
    fk_storage *storage = &world->roots->storages[index];
    const fk_type cells = fk_cells_type(world, index);
    const size_t had = fk_capacity_at(world, storage->row_slots);
    fk_status status = widen_array(world, &fk_words_type, &storage->row_slots, capacity, movable);
    if (status == FK_OK && world->registry->entries[index].cell_size)
        status = widen_array(world, &cells, &storage->cells, capacity, movable);
    if (status != FK_OK) fk_world_shorten(world, &fk_words_type, &storage->row_slots, had);
    return status;
}

fk_status fk_widen_entity_table(fk_world *world, bool is_local, const fk_header *planned,
                                fk_movable movable) {
    uint32_t *births = &world->preamble->births[is_local];
    const size_t had = fk_capacity_at(world, *births);
    fk_status status = widen_array(world, &fk_long_words_type, births, planned->slot_room, movable);
    if (status == FK_OK)
        status = fk_world_grow_to_in_place(
            world, &fk_entity_table_type, &world->roots->entity_tables[is_local], planned, movable);
    if (status != FK_OK) fk_world_shorten(world, &fk_long_words_type, births, had);
    return status;
}

// `largest` is where the offset of the largest array that is to grow is kept.
static fk_status grow_as_far_as_fits(fk_world *world, fk_grower grow, uint32_t which, size_t needed,
                                     const uint32_t *largest) {
    for (int evictions = 0;; evictions++) {
        for (size_t spare = final_capacity(world, needed) - needed;; spare /= 2) {
            const fk_status status = grow(world, which, needed + spare);
            if (status != FK_FULL) return status;
            if (spare <= needed / 256) break;
        }
        if (evictions == MOST_EVICTIONS || !*largest || !fk_world_evict_neighbours(world, *largest))
            return FK_FULL;
    }
}

static fk_status grow_entity_table(fk_world *world, uint32_t is_local, size_t capacity) {
    fk_header planned = *fk_entity_table_of(world, is_local);
    fk_ops_of(&fk_entity_table_type)
        ->plan(&planned, (uint32_t)fk_max_size(capacity, planned.capacity + 1));
    return fk_widen_entity_table(world, is_local, &planned, FK_MOVES_OWN) == FK_OK
               ? FK_OK
               : fk_world_reserve_entities(world, is_local, planned.capacity);
}

fk_status fk_squeeze_in_entities(fk_world *world, bool is_local, size_t extra) {
    const fk_header *table = fk_entity_table_of(world, is_local);
    const size_t needed = table->count + extra;
    if (needed <= table->capacity && needed + table->slot_counts.retired <= table->slot_room)
        return FK_OK;
    return grow_as_far_as_fits(world, grow_entity_table, is_local, needed,
                               &world->roots->entity_tables[is_local]);
}

static fk_status squeeze_in_entity(fk_world *world, void *is_local) {
    return fk_squeeze_in_entities(world, *(const bool *)is_local, 1);
}

fk_status fk_room_for_entity(fk_world *world, bool is_local) {
    const fk_status status = fk_world_make_room_to_spawn(world, is_local, 1);
    return status == FK_FULL
               ? fk_reclaim_and_retry(world, FK_MOVES_OWN, squeeze_in_entity, &is_local)
               : status;
}

static fk_status grow_storage(fk_world *world, uint32_t index, size_t capacity) {
    return fk_widen_storage(world, index, capacity, FK_MOVES_OWN);
}

fk_status fk_squeeze_in_rows(fk_world *world, uint32_t index, size_t extra) {
    const size_t needed = fk_storage_count(world, index) + extra;
    if (needed <= fk_capacity_at(world, fk_storage_of(world, index)->row_slots)) return FK_OK;
    return grow_as_far_as_fits(world, grow_storage, index, needed,
                               &world->roots->storages[index].cells);
}

typedef struct new_row {
    uint32_t index;
    fk_entity entity;
} new_row;

static fk_status squeeze_in_row(fk_world *world, void *context) {
    const new_row *row = context;
    const fk_status status = fk_storage_make_room(world, row->index, row->entity, 0);
    return status == FK_OK ? fk_squeeze_in_rows(world, row->index, 1) : status;
}

fk_status fk_room_for_row(fk_world *world, uint32_t index, fk_entity entity) {
    const fk_status status = fk_storage_make_room(world, index, entity, 1);
    return status == FK_FULL ? fk_reclaim_and_retry(world, FK_MOVES_OWN, squeeze_in_row,
                                                    &(new_row){index, entity})
                             : status;
}

typedef struct request {
    void *block;
    size_t old_size, new_size, align;
} request;

static fk_status resize_block(fk_world *world, void *context) {
    request *r = context;
    void *moved =
        fk_world_allocator(world).resize(world, r->block, r->old_size, r->new_size, r->align);
    if (moved) r->block = moved;
    return world->front.host.refusal;
}

static void *resize_with_reclaim(void *context, void *block, size_t old_size, size_t new_size,
                                 size_t align) {
    fk_world *world = context;
    request r = {block, old_size, new_size, align};
    world->front.host.refusal = fk_attempt_with_reclaim(world, FK_MOVES_OWN, resize_block, &r);
    return new_size && world->front.host.refusal == FK_OK ? r.block : NULL;
}

fk_allocator fk_reclaiming_allocator(fk_world *world) {
    return (fk_allocator){resize_with_reclaim, world};
}
