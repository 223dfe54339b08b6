// Adds, moves and removes the rows of a storage, which has room for them.
#include "containers/swap.h"
#include "world/runs.h"

// A storage's arrays, looked up once. They last until it grows or is trimmed.
typedef struct rows {
    const fk_world *world;
    fk_registration *known;
    fk_header *slots_header, *cells_header;
    uint32_t *slots;
    unsigned char *cells;
    const uint32_t *pages;
    size_t cell_size;
    bool is_plain; // Marks and runs are no concern. Where it is a constant, their code drops out.
} rows;

FK_INLINE rows rows_of(const fk_world *world, uint32_t index, bool plain) {
    const fk_storage *storage = &world->front.storages[index];
    fk_registration *known = &world->registry->entries[index];
    fk_header *slots = fk_world_block(world, storage->row_slots);
    return (rows){world,
                  known,
                  slots,
                  storage->cells ? fk_world_block(world, storage->cells) : slots,
                  (void *)(slots + 1),
                  (unsigned char *)fk_world_block(world, storage->cells) + known->cell_start,
                  fk_elements_at(world, storage->pages, sizeof(uint32_t)),
                  known->cell_size,
                  plain};
}

FK_INLINE void mark_bytes(const rows *r, const void *bytes, size_t size) {
    if (!r->is_plain) fk_mark(r->world, bytes, size);
}

FK_INLINE void mark_row(const rows *r, uint32_t row) {
    mark_bytes(r, &r->slots[row], sizeof *r->slots);
    if (r->cell_size) mark_bytes(r, r->cells + row * r->cell_size, r->cell_size);
}

// The rows of the families and of the lists are in no runs.
FK_INLINE void leave_run(const rows *r, uint32_t slot) {
    if (!r->is_plain &&
        fk_is_users_storage(r->world, (uint32_t)(r->known - r->world->registry->entries)))
        fk_leave_run(r->world, slot);
}

FK_INLINE fk_page *page_of(const rows *r, uint32_t slot) {
    return (void *)fk_world_block(r->world, r->pages[fk_page_number(slot)]);
}

FK_INLINE void set_count(const rows *r, uint32_t count) {
    FK_ASSERT(count <= r->slots_header->capacity, "room is made before a row is added");
    r->slots_header->count = r->cells_header->count = count;
    mark_bytes(r, r->slots_header, sizeof(fk_header));
    mark_bytes(r, r->cells_header, sizeof(fk_header));
    r->known->revision++;
    ((fk_world *)r->world)->front.host.changes++;
}

FK_INLINE void set_page_row(const rows *r, fk_page *page, uint32_t slot, uint32_t row) {
    page->rows[slot % FK_PAGE_SLOTS] = row;
    mark_bytes(r, &page->rows[slot % FK_PAGE_SLOTS], sizeof row);
}

FK_INLINE void toggle_presence(const rows *r, fk_page *page, uint32_t slot) {
    uint64_t *word = &page->present[slot % FK_PAGE_SLOTS / 64];
    *word ^= (uint64_t)1 << slot % 64;
    mark_bytes(r, word, sizeof *word);
}

FK_INLINE void set_row(const rows *r, fk_page *page, uint32_t slot, uint32_t row) {
    r->slots[row] = slot;
    set_page_row(r, page, slot, row);
    mark_row(r, row);
}

FK_INLINE void move_row(const rows *r, uint32_t from, uint32_t to) {
    if (from == to) return;
    const uint32_t slot = r->slots[from];
    leave_run(r, slot);
    set_row(r, page_of(r, slot), slot, to);
    fk_copy_element(r->cells + to * r->cell_size, r->cells + from * r->cell_size, r->cell_size);
}

static uint32_t first_local_row(const uint32_t *slots, uint32_t count) {
    if (count == 0 || !(slots[count - 1] & FK_ENTITY_LOCAL)) return count;
    uint32_t low = 0;
    for (uint32_t high = count - 1; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (slots[middle] & FK_ENTITY_LOCAL)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint32_t fk_storage_shared_count(const fk_world *world, uint32_t index) {
    return first_local_row(fk_storage_slots(world, index), fk_storage_count(world, index));
}

// Whether local rows have to make way for the slot, or close up after it. The families keep their
// own order, and remove only rows that are not shared.
FK_INLINE bool has_locals_after(const rows *r, uint32_t slot, uint32_t count) {
    return FK_UNLIKELY(count && r->slots[count - 1] & ~slot & FK_ENTITY_LOCAL) &&
           r->known != &r->world->registry->entries[FK_FAMILIES];
}

uint32_t fk_storage_insert(fk_world *world, uint32_t index, fk_entity entity) {
    const rows r = rows_of(world, index, false);
    const uint32_t slot = (uint32_t)entity.bits, count = r.slots_header->count;
    const uint32_t row =
        has_locals_after(&r, slot, count) ? first_local_row(r.slots, count) : count;
    fk_page *page = page_of(&r, slot);
    FK_ASSERT(r.pages[fk_page_number(slot)], "a page is made before a row is added");
    FK_ASSERT(!fk_page_has(page, slot), "an entity has one row at most");
    leave_run(&r, slot);
    move_row(&r, row, count);
    toggle_presence(&r, page, slot);
    set_row(&r, page, slot, row);
    set_count(&r, count + 1);
    return row;
}

// The cells wait in `transit` until all have left their old rows.
FK_INLINE void rearrange(const rows *r, const fk_row_move *moves, size_t count,
                         unsigned char *transit, size_t size) {
    unsigned char *const base = r->world->front.host.base, *at = transit;
    for (const fk_row_move *move = moves; move < moves + count; move++) {
        const uint32_t *from = move->slots;
        for (uint32_t row = move->row, end = row + move->count; row < end; row++, at += size) {
            const uint32_t slot = r->slots[row] = *from++;
            fk_page *page = (void *)(base + r->pages[fk_page_number(slot)]);
            if (size) fk_copy_element(at, r->cells + page->rows[slot % FK_PAGE_SLOTS] * size, size);
            page->rows[slot % FK_PAGE_SLOTS] = row;
        }
    }
    for (const fk_row_move *move = moves; size && move < moves + count; move++) {
        fk_copy_element(r->cells + move->row * size, transit, move->count * size);
        transit += move->count * size;
    }
}

void fk_storage_rearrange(const fk_world *world, uint32_t index, const fk_row_move *moves,
                          size_t count, void *transit) {
    const rows r = rows_of(world, index, false);
    r.known->revision++;
    switch (r.cell_size) {
    case 4: rearrange(&r, moves, count, transit, 4); break;
    case 8: rearrange(&r, moves, count, transit, 8); break;
    case 12: rearrange(&r, moves, count, transit, 12); break;
    case 16: rearrange(&r, moves, count, transit, 16); break;
    default: rearrange(&r, moves, count, transit, r.cell_size);
    }
    for (const fk_row_move *move = moves; world->tlsf.marks && move < moves + count; move++)
        for (uint32_t row = move->row; row < move->row + move->count; row++)
            set_row(&r, page_of(&r, r.slots[row]), r.slots[row], row);
}

void fk_storage_exchange(fk_world *world, uint32_t index, uint32_t a, uint32_t b) {
    FK_ASSERT(fk_max_size(a, b) < fk_storage_count(world, index), "both rows are in use");
    if (a == b) return;
    const rows r = rows_of(world, index, false);
    const uint32_t was_in_a = r.slots[a], was_in_b = r.slots[b];
    leave_run(&r, was_in_a);
    leave_run(&r, was_in_b);
    fk_swap(r.cells + a * r.cell_size, r.cells + b * r.cell_size, r.cell_size);
    set_row(&r, page_of(&r, was_in_b), was_in_b, a);
    set_row(&r, page_of(&r, was_in_a), was_in_a, b);
    world->front.host.changes++;
}

// The ways to erase a row that is in no run. Each returns true, so that a call can end with it.

FK_NOINLINE static bool erase_slowly(const fk_world *world, uint32_t index, uint32_t slot) {
    const rows r = rows_of(world, index, false);
    const uint32_t last = r.slots_header->count - 1;
    fk_page *page = page_of(&r, slot);
    uint32_t gap = page->rows[slot % FK_PAGE_SLOTS];
    if (r.known->options.type)
        fk_tlsf_free(&world->tlsf, *(uint32_t *)(void *)(r.cells + gap * r.cell_size));
    if (has_locals_after(&r, slot, last + 1)) {
        const uint32_t last_shared = first_local_row(r.slots, last + 1) - 1;
        move_row(&r, last_shared, gap);
        gap = last_shared;
    }
    set_count(&r, last);
    toggle_presence(&r, page, slot);
    mark_row(&r, last);
    move_row(&r, last, gap);
    set_page_row(&r, page, slot, 0);
    return true;
}

FK_NOINLINE static bool move_cell(void *to, const void *from, size_t size) {
    if (to != from) fk_copy_element(to, from, size);
    return true;
}

// For a world with no marks, in which neither this entity nor that of the last row is in a run.
// Each value is loaded where it is needed, since all of `rows` would not fit in the registers.
FK_INLINE bool erase_plainly(const fk_world *world, uint32_t index, fk_page *page, uint32_t slot) {
    unsigned char *const base = world->front.host.base;
    const fk_storage *storage = &world->front.storages[index];
    fk_registration *known = &world->registry->entries[index];
    fk_header *header = (void *)(base + storage->row_slots);
    const size_t last = header->count - 1;
    const uint32_t moved = ((uint32_t *)(header + 1))[last];
    const bool mixes_parts = moved > (slot | ~FK_ENTITY_LOCAL); // Only `moved` is local.
    if (FK_UNLIKELY(known->options.type || mixes_parts)) return erase_slowly(world, index, slot);
    known->revision++;
    header->count = (uint32_t)last;
    page->present[slot % FK_PAGE_SLOTS / 64] ^= (uint64_t)1 << slot % 64;
    uint32_t *row = &page->rows[slot % FK_PAGE_SLOTS];
    const size_t gap = *row;
    ((uint32_t *)(header + 1))[gap] = moved;
    fk_page_of_holder(world, index, moved)->rows[moved % FK_PAGE_SLOTS] = (uint32_t)gap;
    *row = 0;
    const size_t size = known->cell_size;
    if (size == 0) return true;
    header = (void *)(base + storage->cells);
    header->count = (uint32_t)last;
    unsigned char *cells = (unsigned char *)header + known->cell_start;
    unsigned char *to = cells + gap * size, *from = cells + last * size;
    fk_prefetch(from - (size_t)4 * FK_LINE); // The next removals go on down the array.
    if (size < 8 || size > 16) return move_cell(to, from, size);
    const uint64_t head = fk_load(from, 8), tail = fk_load(from + size - 8, 8);
    fk_store(to, head, 8);
    fk_store(to + size - 8, tail, 8);
    return true;
}

FK_INLINE bool erase(const fk_world *world, uint32_t index, fk_page *page, uint32_t slot) {
    const fk_header *header = fk_world_block(world, world->front.storages[index].row_slots);
    const uint32_t moved = ((const uint32_t *)(header + 1))[header->count - 1];
    return world->tlsf.marks || fk_is_in_run(world, moved)
               ? erase_slowly(world, index, slot)
               : erase_plainly(world, index, page, slot);
}

FK_NOINLINE static bool erase_one(const fk_world *world, uint32_t index, fk_page *page,
                                  uint32_t slot) {
    return erase_plainly(world, index, page, slot);
}

FK_NOINLINE static bool erase_one_with_upkeep(const fk_world *world, uint32_t index, fk_page *page,
                                              uint32_t slot) {
    if (fk_is_users_storage(world, index)) fk_leave_run(world, slot);
    return erase(world, index, page, slot);
}

bool fk_storage_remove(fk_world *world, uint32_t index, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    fk_page *page = fk_storage_page(world, index, fk_page_number(slot));
    if (!fk_page_has(page, slot) || fk_generation_in(world, slot) != entity.bits >> 32)
        return false;
    world->front.host.changes++;
    return world->front.is_plain ? erase_one(world, index, page, slot)
                                 : erase_one_with_upkeep(world, index, page, slot);
}

FK_NOINLINE static void erase_all_with_upkeep(const fk_world *world, uint32_t slot) {
    const bool was_in_run = fk_note_leaving(world, slot);
    FK_EACH_HOLDER (index, page, world, slot) {
        if (was_in_run) fk_cut_row(world, index, page->rows[slot % FK_PAGE_SLOTS]);
        (void)erase(world, index, page, slot);
    }
}

void fk_storage_remove_all(fk_world *world, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    if (!world->front.is_plain)
        erase_all_with_upkeep(world, slot);
    else
        FK_EACH_HOLDER (index, page, world, slot) (void)erase_plainly(world, index, page, slot);
}
