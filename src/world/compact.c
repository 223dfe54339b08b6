// Measures and compacts the block, both by visiting every offset in it.
#include "world/compact.h"

#include "world/room.h"
#include "world/runs.h"

// `type` is NULL for a page.
typedef void (*offset_visitor)(void *context, const fk_type *type, uint32_t *offset);

// An array comes after the offsets that it holds. The entity tables and the runs count with the
// families.
static void visit_offsets(const fk_world *world, uint32_t index, fk_movable movable,
                          offset_visitor visit, void *context) {
    if (index >= world->front.storage_count) return;
    fk_storage *storage = &world->roots->storages[index];
    const fk_type *type = movable == FK_MOVES_ALL ? fk_options_of(world, index)->type : NULL;
    const bool are_cells_pinned =
        movable == FK_MOVES_OWN && fk_key_of(world, (fk_component){index});
    const fk_type cells = fk_cells_type(world, index);
    for (uint32_t row = 0, count = fk_storage_count(world, index); type && row < count; row++)
        visit(context, type, fk_storage_cell(world, index, row));
    uint32_t *pages = fk_storage_pages(world, index).offsets;
    for (uint32_t i = 0, count = fk_length_at(world, storage->pages); i < count; i++)
        if (pages[i]) visit(context, NULL, &pages[i]);
    if (storage->row_slots) visit(context, &fk_words_type, &storage->row_slots);
    if (storage->cells && !are_cells_pinned) visit(context, &cells, &storage->cells);
    if (storage->pages) visit(context, &fk_words_type, &storage->pages);
    for (size_t i = 0; index == FK_FAMILIES && i < 2; i++) {
        visit(context, &fk_entity_table_type, &world->roots->entity_tables[i]);
        if (world->preamble && world->preamble->births[i])
            visit(context, &fk_long_words_type, &world->preamble->births[i]);
    }
    if (index != FK_FAMILIES || !fk_run_places(world)) return;
    uint32_t *sets = fk_run_offsets(world);
    for (uint32_t place = 0, count = fk_run_places(world); place < count; place++)
        if (sets[place]) visit(context, &fk_long_words_type, &sets[place]);
    visit(context, &fk_words_type, &world->preamble->runs);
}

typedef struct tally {
    const fk_world *world;
    size_t bytes;
} tally;

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static void add_size(void *context, const fk_type *type, uint32_t *offset) {
    tally *sum = context;
    sum->bytes +=
        type ? fk_bytes_of_block(type, fk_world_block(sum->world, *offset)).size : sizeof(fk_page);
}

size_t fk_world_size_of(const fk_world *world, fk_component component) {
    tally sum = {world, 0};
    if (component.index < world->registry->count)
        visit_offsets(world, component.index, FK_MOVES_ALL, add_size, &sum);
    return sum.bytes;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static void unpin(void *context, const fk_type *type, uint32_t *offset) {
    (void)type;
    fk_tlsf_unpin(context, *offset);
}

static void forward(void *context, const fk_type *type, uint32_t *offset) {
    (void)type;
    *offset = fk_tlsf_planned(context, *offset);
}

void fk_trim_entity_table(fk_world *world, bool is_local) {
    fk_container table =
        fk_world_attach(world, &fk_entity_table_type, world->roots->entity_tables[is_local]);
    (void)fk_container_shrink(&table);
    fk_mark(world, table.block, fk_container_bytes(&table).size);
    fk_world_shorten(world, &fk_long_words_type, &world->preamble->births[is_local],
                     table.block->slot_room);
}

static void trim(fk_world *world, uint64_t kept) {
    fk_tlsf_end_quarantine(&world->tlsf);
    for (size_t i = 0; i < 2 && !(kept & fk_reserved_bit(0)); i++) fk_trim_entity_table(world, i);
    for (uint32_t index = 0; index < world->registry->count; index++)
        (index != FK_FAMILIES && kept & fk_reserved_bit(index) ? fk_storage_trim_pages
                                                               : fk_storage_trim)(world, index);
    fk_runs_trim(world);
}

void fk_world_trim(fk_world *world) {
    trim(world, 0);
}

void fk_world_trim_unreserved(fk_world *world) {
    trim(world, world->preamble->reserved);
}

static void visit_all_offsets(fk_world *world, fk_movable movable, offset_visitor visit,
                              void *context) {
    for (uint32_t index = 0; index < world->registry->count; index++)
        visit_offsets(world, index, movable, visit, context);
    world->front.host.changes++;
}

void fk_world_close_gaps(fk_world *world, fk_movable movable) {
    fk_tlsf_end_quarantine(&world->tlsf);
    visit_all_offsets(world, movable, unpin, &world->tlsf);
    fk_tlsf_plan(&world->tlsf);
    visit_all_offsets(world, movable, forward, &world->tlsf);
    fk_tlsf_slide(&world->tlsf);
}

void fk_world_compact(fk_world *world) {
    if (!world->is_writable) return;
    world->preamble->reserved = 0;
    fk_world_compact_unreserved(world);
}

void fk_world_compact_unreserved(fk_world *world) {
    fk_world_trim_unreserved(world);
    fk_world_close_gaps(world, FK_MOVES_ALL);
    fk_world_discard_unused(world);
    memset(world->preamble->reclaims, 0, sizeof world->preamble->reclaims);
    world->preamble->peak_entities = (uint32_t)fk_world_entity_count(world);
}

typedef struct evicter {
    fk_world *world;
    uint32_t offset;
    bool has_moved;
} evicter;

static void evict(void *context, const fk_type *type, uint32_t *offset) {
    (void)type;
    evicter *e = context;
    const uint32_t moved = fk_tlsf_move_away(&e->world->tlsf, *offset, e->offset);
    if (moved == *offset) return;
    *offset = moved;
    fk_mark(e->world, offset, sizeof *offset);
    e->has_moved = true;
}

bool fk_world_evict_neighbours(fk_world *world, uint32_t offset) {
    evicter e = {world, offset, false};
    visit_all_offsets(world, FK_MOVES_OWN, evict, &e);
    return e.has_moved;
}

typedef struct widener {
    const fk_tlsf *tlsf;
    fk_widening plan;
    size_t movable_size; // Of the chunks that the plan moves.
} widener;

static bool is_moved(const widener *w, uint32_t offset) {
    return offset > w->plan.offset && offset <= w->plan.end;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static void count_if_moved(void *context, const fk_type *type, uint32_t *offset) {
    (void)type;
    widener *w = context;
    if (is_moved(w, *offset)) w->movable_size += fk_tlsf_room(w->tlsf, *offset);
}

static void move_along(void *context, const fk_type *type, uint32_t *offset) {
    (void)type;
    const widener *w = context;
    if (is_moved(w, *offset)) *offset += w->plan.distance;
}

static fk_status widen(fk_world *world, uint32_t offset, size_t size, fk_movable movable) {
    widener w = {&world->tlsf, fk_tlsf_plan_widening(&world->tlsf, offset, size), 0};
    if (!w.plan.distance) return world->tlsf.refusal;
    visit_all_offsets(world, movable, count_if_moved, &w);
    if (w.movable_size != w.plan.moved_size) return FK_FULL;
    visit_all_offsets(world, movable, move_along, &w);
    fk_tlsf_widen(&world->tlsf, w.plan);
    return FK_OK;
}

fk_status fk_world_grow_to_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                    const fk_header *planned, fk_movable movable) {
    const uint64_t size = fk_block_size(type, planned);
    if (size > world->tlsf.limit) return FK_FULL;
    fk_status status = size > fk_tlsf_room(&world->tlsf, *offset)
                           ? widen(world, *offset, (size_t)size, movable)
                           : FK_OK;
    if (status != FK_OK) return status;
    fk_container own = fk_world_attach(world, type, *offset);
    status = fk_container_grow_to(&own, planned, 0);
    *offset = fk_world_offset(world, own.block);
    return status;
}

fk_status fk_world_grow_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                 size_t capacity, fk_movable movable) {
    if (capacity <= fk_capacity_at(world, *offset)) return FK_OK;
    if (!*offset) return fk_world_grow(world, type, offset, capacity);
    fk_header planned = *fk_world_block(world, *offset);
    planned.capacity = (uint32_t)capacity;
    return fk_world_grow_to_in_place(world, type, offset, &planned, movable);
}
