// The entities that have one component: a sparse set, made of three arrays.
//
//   array      element
//   row_slots  an entity's slot, with the local bit; its generation is in the entity table
//   cells      in the same row, a struct or the offset of a container's block; a tag has none
//   pages      the offset of an fk_page, or 0. A page covers 256 slots, shared and local by turns.
//
// The rows of shared entities come first, so that local ones have no effect on their order.
// An array is not there until it is needed, and an empty page stays until it is trimmed.
// Finding a row is in <firkin/detail/storage.h>.
#ifndef FK_WORLD_STORAGE_H
#define FK_WORLD_STORAGE_H

#include "world/entities.h"

extern const fk_page fk_empty_page;

static inline fk_type fk_cells_type(const fk_world *world, uint32_t index) {
    return fk_cells_type_of(fk_options_of(world, index)->schema);
}

/// A rank numbers the shared and the local slots together, in the order of the pages.
static inline uint32_t fk_slot_at_rank(uint32_t rank) {
    return (rank >> 8 & 1) << 31 | rank >> 9 << 8 | (rank & 0xFF);
}

static inline uint32_t fk_rank_of_slot(uint32_t slot) {
    return fk_page_number(slot) * FK_PAGE_SLOTS + slot % FK_PAGE_SLOTS;
}

/// That of a registered component, and otherwise one that is empty.
static inline uint32_t fk_index_of(fk_component component) {
    return component.index ? component.index : UINT32_MAX;
}

static inline const fk_storage *fk_storage_of(const fk_world *world, uint32_t index) {
    static const fk_storage empty = {0};
    const fk_world_front *front = &world->front;
    return FK_LIKELY(index < front->storage_count) ? &front->storages[index] : &empty;
}

/// Of an array that may not be there.
static inline uint32_t fk_length_at(const fk_world *world, uint32_t offset) {
    return offset ? fk_world_block(world, offset)->count : 0;
}

static inline uint32_t fk_storage_count(const fk_world *world, uint32_t index) {
    return fk_length_at(world, fk_storage_of(world, index)->row_slots);
}

static inline size_t fk_storage_capacity(const fk_world *world, uint32_t index) {
    return fk_capacity_at(world, fk_storage_of(world, index)->row_slots);
}

// Each pointer lasts until the storage changes.

static inline uint32_t *fk_storage_slots(const fk_world *world, uint32_t index) {
    return (void *)(fk_world_block(world, fk_storage_of(world, index)->row_slots) + 1);
}

static inline fk_pages fk_storage_pages(const fk_world *world, uint32_t index) {
    const uint32_t offset = fk_storage_of(world, index)->pages;
    return (fk_pages){fk_elements_at(world, offset, sizeof(uint32_t)), fk_length_at(world, offset)};
}

static inline void *fk_storage_cell(const fk_world *world, uint32_t index, size_t row) {
    const fk_registration *known = &world->registry->entries[index];
    return (char *)fk_world_block(world, fk_storage_of(world, index)->cells) + known->cell_start +
           row * known->cell_size;
}

/// The same, marked as written.
static inline void *fk_storage_edit_cell(const fk_world *world, uint32_t index, size_t row) {
    void *cell = fk_storage_cell(world, index, row);
    fk_mark(world, cell, world->registry->entries[index].cell_size);
    return cell;
}

/// Marks the struct or the container in a row as written.
void fk_storage_mark_value(const fk_world *world, uint32_t index, size_t row);

/// The container in a row.
static inline fk_bytes fk_storage_block(const fk_world *world, uint32_t index, size_t row) {
    const uint32_t *offset = fk_storage_cell(world, index, row);
    return fk_bytes_of_block(fk_options_of(world, index)->type, fk_world_block(world, *offset));
}

/// That, or the struct in a row. A tag has no size.
static inline fk_bytes fk_storage_value(const fk_world *world, uint32_t index, size_t row) {
    if (fk_options_of(world, index)->type) return fk_storage_block(world, index, row);
    return (fk_bytes){fk_storage_cell(world, index, row),
                      world->registry->entries[index].cell_size};
}

/// NULL if it is not there.
static inline fk_page *fk_storage_page(const fk_world *world, uint32_t index, uint32_t number) {
    return fk_page_in(world, fk_storage_pages(world, index), number);
}

// These two are for loops in which it is random what an entity has, and a branch would be slow.

FK_INLINE const fk_page *fk_page_or_empty(const fk_world *world, fk_pages pages, uint32_t number) {
    const uint32_t offset = FK_LIKELY(number < pages.count) ? pages.offsets[number] : 0;
    return offset ? (const void *)fk_world_block(world, offset) : &fk_empty_page;
}

FK_INLINE uint32_t fk_page_bit(const fk_page *page, uint32_t slot) {
    return page->present[slot % FK_PAGE_SLOTS / 64] >> slot % 64 & 1;
}

/// The page of a storage if that has a row for the slot, and otherwise NULL.
FK_INLINE fk_page *fk_page_holding(const fk_world *world, uint32_t index, uint32_t slot) {
    const uint32_t offset = world->front.storages[index].pages;
    if (!offset) return NULL;
    const fk_pages pages = {fk_elements_at(world, offset, sizeof(uint32_t)),
                            fk_world_block(world, offset)->count};
    fk_page *page = fk_page_in(world, pages, fk_page_number(slot));
    return fk_page_has(page, slot) ? page : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first two arguments are names.
/// Each storage, but for the families, that has a row for the slot. The others are plain variables.
#define FK_EACH_HOLDER(index, page, world, slot)                                                   \
    for (uint32_t index = 1; index < (world)->registry->count; index++)                            \
        for (fk_page *page = fk_page_holding(world, index, slot); page; page = NULL)
// NOLINTEND(bugprone-macro-parentheses)

/// Of a slot that has a row there.
FK_INLINE fk_page *fk_page_of_holder(const fk_world *world, uint32_t index, uint32_t slot) {
    const uint32_t *pages = fk_elements_at(world, world->front.storages[index].pages, 4);
    return (void *)fk_world_block(world, pages[fk_page_number(slot)]);
}

static inline bool fk_page_is_empty(const fk_page *page) {
    return !(page->present[0] | page->present[1] | page->present[2] | page->present[3]);
}

static inline fk_entity fk_storage_entity(const fk_world *world, uint32_t index, size_t row) {
    return fk_latest_in_slot(world, fk_storage_slots(world, index)[row]);
}

/// FK_NO_INDEX if the entity is not there.
FK_INLINE uint32_t fk_storage_row(const fk_world *world, uint32_t index, fk_entity entity) {
    return fk_row_in(world, fk_storage_pages(world, index), entity);
}

/// How many rows come before those of the local entities. Not for the families or a save's.
uint32_t fk_storage_shared_count(const fk_world *world, uint32_t index);

/// How many pages there are up to the last that has an entity.
uint32_t fk_storage_page_end(const fk_world *world, uint32_t index);

/// Gives the slots and the cells that capacity.
fk_status fk_storage_reserve(fk_world *world, uint32_t index, size_t capacity);

/// Makes room for the entity, and for `extra` rows more than there are.
fk_status fk_storage_make_room(fk_world *world, uint32_t index, fk_entity entity, size_t extra);

/// Gives the slots and the cells at most that capacity, which holds the rows. Nothing moves.
void fk_storage_shorten(fk_world *world, uint32_t index, size_t capacity);

/// Frees those that are empty.
void fk_storage_trim_pages(fk_world *world, uint32_t index);

/// Gives up the spare room of one storage, or of all and of the entity tables. Nothing moves.
void fk_storage_trim(fk_world *world, uint32_t index);
void fk_world_trim(fk_world *world);

/// Adds an entity for which there is room, and returns its row. The caller writes the cell.
/// A local entity may give up that row, which then still holds its bytes. A family's row is
/// always the last.
uint32_t fk_storage_insert(fk_world *world, uint32_t index, fk_entity entity);

/// The entities in `count` slots are to have the rows from `row` on.
typedef struct fk_row_move {
    const uint32_t *slots;
    uint32_t row, count;
} fk_row_move;

/// The moves take just the rows that their entities leave. `transit` has room for those cells.
void fk_storage_rearrange(const fk_world *world, uint32_t index, const fk_row_move *moves,
                          size_t count, void *transit);

void fk_storage_exchange(fk_world *world, uint32_t index, uint32_t a, uint32_t b);

/// Also frees a container. Returns whether the entity was there.
bool fk_storage_remove(fk_world *world, uint32_t index, fk_entity entity);

/// The same in every storage but that of the families, for a living entity.
void fk_storage_remove_all(fk_world *world, fk_entity entity);

#endif
