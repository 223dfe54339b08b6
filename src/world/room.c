#include "world/room.h"

#include "world/storage.h"

// Until the live size changes by 1/128 of the world. One that does not help counts as several.
#define MOST_RECLAIMS 32
#define FAILURE_WEIGHT 4
#define MOST_EVICTIONS 4

static bool keeps_spare_rows(const fk_world *world, uint32_t index) {
    return index != FK_FAMILIES && world->preamble->reserved & fk_reserved_bit(index);
}

static size_t row_size_of(const fk_world *world, uint32_t index) {
    return world->registry->entries[index].cell_size + sizeof(uint32_t);
}

// The used part without its gaps and its spare rows.
static size_t live_size(const fk_world *world) {
    const fk_tlsf_state *state = fk_tlsf_state_of(&world->tlsf);
    size_t size = state->used - state->free_size - state->quarantine_size;
    for (size_t i = 0; i < 2; i++) {
        const fk_header *table = fk_entity_table_of(world, i);
        size -= (size_t)(table->slot_room - table->slot_counts.end) *
                (sizeof(fk_slot) + sizeof(fk_handle) + sizeof(uint64_t));
        size -= (size_t)(table->capacity - table->count) * sizeof(uint32_t);
    }
    for (uint32_t index = 0; index < world->registry->count; index++) {
        const size_t spare = fk_storage_capacity(world, index) - fk_storage_count(world, index);
        if (!keeps_spare_rows(world, index)) size -= spare * row_size_of(world, index);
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
    // The larger its share of the full world, the sooner that no longer fits beside the rest. This
    // holds from 39% full for a fifth or more, and from 49% for a small array. Any sooner would
    // lengthen the snapshots of worlds that never fill.
    const uint64_t percent = (uint64_t)last * row_size * 100 / world->tlsf.limit;
    return last * (100 - (percent < 20 ? percent : 20)) <= (uint64_t)ample * 160 ? last : ample;
}

static size_t final_size_of_structs(const fk_world *world, uint32_t index) {
    return fk_max_size(final_capacity(world, fk_storage_count(world, index)),
                       fk_storage_capacity(world, index)) *
           world->registry->entries[index].cell_size;
}

// Where a storage's structs should end, so that those which lie further on have room to grow back
// towards them.
static uint32_t final_end(const fk_world *world, uint32_t index) {
    const size_t size = final_size_of_structs(world, index);
    size_t end = world->tlsf.limit;
    for (uint32_t above = UINT32_MAX;;) {
        uint32_t next = 0, offset = 0;
        for (uint32_t other = 1; other < world->registry->count; other++) {
            const uint32_t cells = fk_storage_of(world, other)->cells;
            if (other != index && fk_options_of(world, other)->schema && cells > offset &&
                cells < above)
                next = other, offset = cells;
        }
        if (!next || offset + fk_tlsf_room(&world->tlsf, offset) + size <= end)
            return (uint32_t)end;
        end -= fk_min_size(final_size_of_structs(world, next), end - 1);
        above = offset;
    }
}

static bool may_reclaim(const fk_world *world, size_t size_class) {
    fk_preamble *state = world->preamble;
    const size_t live = live_size(world), step = world->tlsf.limit / 128;
    if (live - state->live_at_reclaim + step >= 2 * step) {
        state->live_at_reclaim = (uint32_t)live;
        memset(state->reclaims, 0, sizeof state->reclaims);
    }
    return live <= final_size(world) && state->reclaims[size_class] < MOST_RECLAIMS &&
           ++state->reclaims[size_class];
}

static void take_back_excess(fk_world *world) {
    const uint64_t room = final_size(world), live = live_size(world);
    for (uint32_t index = 0; index < world->registry->count; index++)
        if (!keeps_spare_rows(world, index))
            fk_storage_shorten(world, index, scaled(fk_storage_count(world, index), room, live));
}

// The arrays keep their shares of the room if they can, since they may not get them back.
fk_status fk_reclaim_and_retry(fk_world *world, fk_movable movable, uint64_t size,
                               fk_attempt attempt, void *context) {
    uint8_t *reclaims = world->preamble->reclaims;
    const size_t size_class =
        size ? fk_min_size(1 + fk_highest_bit(size) / 4, sizeof world->preamble->reclaims - 1) : 0;
    if (!may_reclaim(world, size_class)) return FK_FULL;
    fk_status status = FK_FULL;
    for (int pass = 0; pass < 2 && status == FK_FULL; pass++) {
        (pass == 0 ? take_back_excess : fk_world_trim_unreserved)(world);
        fk_world_close_gaps(world, movable);
        world->is_reclaiming = true;
        status = attempt(world, context);
        world->is_reclaiming = false;
    }
    if (status == FK_FULL) reclaims[size_class] += FAILURE_WEIGHT - 1;
    memset(reclaims, 0, size_class); // Smaller requests may need their arrays' spare rows again.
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
    const size_t had = fk_storage_capacity(world, index);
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

// The ways to give a capacity to a storage, or to the entity table of the shared (0) or the local
// (1) entities.
typedef fk_status (*grower)(fk_world *world, uint32_t which, size_t capacity);

static fk_status widen_storage(fk_world *world, uint32_t index, size_t capacity) {
    return fk_widen_storage(world, index, capacity, FK_MOVES_OWN);
}

static fk_status reserve_entities(fk_world *world, uint32_t is_local, size_t capacity) {
    return fk_world_reserve_entities(world, is_local, capacity);
}

static fk_status widen_entity_table(fk_world *world, uint32_t is_local, size_t capacity) {
    fk_header planned = *fk_entity_table_of(world, is_local);
    if (capacity <= planned.capacity) return FK_OK;
    if (capacity > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    fk_ops_of(&fk_entity_table_type)->plan(&planned, (uint32_t)capacity);
    return fk_widen_entity_table(world, is_local, &planned, FK_MOVES_OWN) == FK_OK
               ? FK_OK
               : fk_world_reserve_entities(world, is_local, planned.capacity);
}

// `largest` is where the offset of the largest array that is to grow is kept. Each widening takes
// linear time, so the rows to spare also follow those that a batch has reserved so far.
static fk_status grow_as_far_as_fits(fk_world *world, grower grow, uint32_t which, size_t count,
                                     size_t needed, const uint32_t *largest) {
    const size_t least = needed / 512;
    const size_t wanted = fk_max_size(final_capacity(world, count + 1),
                                      needed + fk_max_size((needed - count) / 16, least));
    for (int evictions = 0;; evictions++) {
        for (size_t spare = wanted - needed;; spare /= 2) {
            const fk_status status = grow(world, which, needed + spare);
            if (status != FK_FULL) return status;
            if (spare <= 2 * least) break;
        }
        if (evictions == MOST_EVICTIONS || !*largest || !fk_world_evict_neighbours(world, *largest))
            return FK_FULL;
    }
}

static fk_status grow_storage_for_good(fk_world *world, uint32_t index, size_t capacity) {
    world->last_growth_end = final_end(world, index);
    const fk_status status = fk_storage_reserve(world, index, capacity);
    world->last_growth_end = 0;
    return status;
}

static fk_status grow_amply(fk_world *world, grower grow, grower grow_for_good, uint32_t which,
                            size_t capacity, size_t needed, size_t row_size) {
    const size_t ample = fk_world_ample(capacity, needed),
                 next = next_capacity(world, ample, needed, row_size);
    if (next != ample && grow_for_good(world, which, next) == FK_OK) return FK_OK;
    return grow(world, which, fk_min_size(ample, next));
}

fk_status fk_grow_storage(fk_world *world, uint32_t index, size_t needed) {
    if (world->is_reclaiming)
        return grow_as_far_as_fits(world, widen_storage, index, fk_storage_count(world, index),
                                   needed, &fk_storage_of(world, index)->cells);
    return grow_amply(world, fk_storage_reserve, grow_storage_for_good, index,
                      fk_storage_capacity(world, index), needed, row_size_of(world, index));
}

fk_status fk_grow_entity_table(fk_world *world, bool is_local, size_t needed) {
    const fk_header *table = fk_entity_table_of(world, is_local);
    if (world->is_reclaiming)
        return grow_as_far_as_fits(world, widen_entity_table, is_local, table->count, needed,
                                   &world->roots->entity_tables[is_local]);
    return grow_amply(world, reserve_entities, reserve_entities, is_local, table->capacity, needed,
                      FK_ENTITY_SIZE);
}

typedef struct reservation {
    uint32_t index;
    size_t capacity;
} reservation;

static fk_status reserve(fk_world *world, void *context) {
    const reservation *r = context;
    const bool widens = world->is_reclaiming, is_local = world->client_count != 0;
    if (r->index)
        return (widens ? widen_storage : fk_storage_reserve)(world, r->index, r->capacity);
    // One is for the singleton.
    return (widens ? widen_entity_table : reserve_entities)(world, is_local, r->capacity + 1);
}

fk_status fk_world_reserve(fk_world *world, fk_component component, size_t capacity) {
    if (!world->is_writable || (component.index && !fk_is_registered(world, component)))
        return FK_INVALID;
    if (capacity > FK_MAX_ENTITIES) return FK_TOO_LARGE;
    const fk_status status =
        fk_attempt_with_reclaim(world, FK_MOVES_OWN, (uint64_t)capacity * FK_ENTITY_SIZE, reserve,
                                &(reservation){component.index, capacity});
    if (status == FK_OK) world->preamble->reserved |= fk_reserved_bit(component.index);
    return status;
}

static fk_status make_room_for_entity(fk_world *world, void *is_local) {
    return fk_world_make_room_to_spawn(world, *(const bool *)is_local, 1);
}

fk_status fk_room_for_entity(fk_world *world, bool is_local) {
    return fk_attempt_with_reclaim(world, FK_MOVES_OWN, 0, make_room_for_entity, &is_local);
}

typedef struct new_row {
    uint32_t index;
    fk_entity entity;
} new_row;

static fk_status make_room_for_row(fk_world *world, void *context) {
    const new_row *row = context;
    return fk_storage_make_room(world, row->index, row->entity, 1);
}

fk_status fk_room_for_row(fk_world *world, uint32_t index, fk_entity entity) {
    return fk_attempt_with_reclaim(world, FK_MOVES_OWN, 0, make_room_for_row,
                                   &(new_row){index, entity});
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
    world->front.host.refusal =
        fk_attempt_with_reclaim(world, FK_MOVES_OWN, new_size, resize_block, &r);
    return new_size && world->front.host.refusal == FK_OK ? r.block : NULL;
}

fk_allocator fk_reclaiming_allocator(fk_world *world) {
    return (fk_allocator){resize_with_reclaim, world};
}
