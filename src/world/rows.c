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
                  fk_elements_at(world, storage->cells, known->cell_align),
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

// The row `last` is no local one that has to stay after the gap.
FK_INLINE void close_gap(const rows *r, fk_page *page, uint32_t slot, uint32_t gap, uint32_t last) {
    set_count(r, last);
    toggle_presence(r, page, slot);
    set_page_row(r, page, slot, 0);
    mark_row(r, last);
    move_row(r, last, gap);
}

FK_NOINLINE static void erase_slowly(const fk_world *world, uint32_t index, fk_page *page,
                                     uint32_t slot) {
    const rows r = rows_of(world, index, false);
    const uint32_t last = r.slots_header->count - 1;
    uint32_t gap = page->rows[slot % FK_PAGE_SLOTS];
    leave_run(&r, slot);
    if (r.known->options.type)
        fk_tlsf_free(&world->tlsf, *(uint32_t *)(void *)(r.cells + gap * r.cell_size));
    if (has_locals_after(&r, slot, last + 1)) {
        const uint32_t last_shared = first_local_row(r.slots, last + 1) - 1;
        move_row(&r, last_shared, gap);
        gap = last_shared;
    }
    close_gap(&r, page, slot, gap, last);
}

// The common case makes no call before its last step, and so keeps all that it needs in registers.
FK_NOINLINE static void erase_plainly(const fk_world *world, uint32_t index, fk_page *page,
                                      uint32_t slot) {
    const rows r = rows_of(world, index, true);
    const uint32_t last = r.slots_header->count - 1;
    if (FK_UNLIKELY(r.known->options.type || r.slots[last] & ~slot & FK_ENTITY_LOCAL))
        erase_slowly(world, index, page, slot);
    else
        close_gap(&r, page, slot, page->rows[slot % FK_PAGE_SLOTS], last);
}

FK_NOINLINE static void erase_from_runs(const fk_world *world, uint32_t index, fk_page *page,
                                        uint32_t slot) {
    const rows r = rows_of(world, index, false);
    leave_run(&r, slot);
    leave_run(&r, r.slots[r.slots_header->count - 1]);
    (world->tlsf.marks ? erase_slowly : erase_plainly)(world, index, page, slot);
}

FK_INLINE void erase(const fk_world *world, uint32_t index, fk_page *page, uint32_t slot) {
    (world->front.is_plain ? erase_plainly : erase_from_runs)(world, index, page, slot);
}

bool fk_storage_remove(fk_world *world, uint32_t index, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    fk_page *page = fk_storage_page(world, index, fk_page_number(slot));
    if (!fk_page_has(page, slot) || fk_generation_in(world, slot) != entity.bits >> 32)
        return false;
    erase(world, index, page, slot);
    return true;
}

void fk_storage_remove_all(fk_world *world, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    FK_EACH_HOLDER (index, world, slot)
        erase(world, index, fk_page_of_holder(world, index, slot), slot);
}
