#include "world/storage.h"

#include "schema/field.h"

const fk_type fk_words_type = {.kind = FK_KIND_ARRAY,
                               .value = {"value", FK_DATA_UNSIGNED, .size = sizeof(uint32_t)},
                               .entry_size = sizeof(uint32_t),
                               .entry_align = sizeof(uint32_t),
                               .ops = fk_array_kind};

fk_type fk_cells_type_of(const fk_schema *schema) {
    fk_type type = fk_words_type;
    if (schema) type.value = fk_field_of_schema(schema);
    fk_type_lay_out(&type, fk_field_align(&type.value));
    return type;
}

static bool has_cells(const fk_world *world, uint32_t index) {
    return world->registry->entries[index].cell_size != 0;
}

static void free_page(fk_world *world, uint32_t index, size_t number) {
    uint32_t *offset = &fk_storage_pages(world, index).offsets[number];
    fk_tlsf_free(&world->tlsf, *offset);
    *offset = 0;
}

uint32_t fk_storage_page_end(const fk_world *world, uint32_t index) {
    uint32_t end = fk_length_at(world, fk_storage_of(world, index)->pages);
    for (; end > 0; end--) {
        const fk_page *page = fk_storage_page(world, index, end - 1);
        if (page && !fk_page_is_empty(page)) break;
    }
    return end;
}

void fk_storage_trim(fk_world *world, uint32_t index) {
    fk_storage *storage = &world->roots->storages[index];
    const fk_type cells = fk_cells_type(world, index);
    const uint32_t count = fk_storage_count(world, index), end = fk_storage_page_end(world, index);
    for (uint32_t number = 0; number < fk_length_at(world, storage->pages); number++) {
        const fk_page *page = fk_storage_page(world, index, number);
        if (page && fk_page_is_empty(page)) free_page(world, index, number);
    }
    if (storage->pages) fk_world_block(world, storage->pages)->count = end;
    fk_world_shorten(world, &fk_words_type, &storage->pages, end);
    fk_world_shorten(world, &fk_words_type, &storage->row_slots, count);
    fk_world_shorten(world, &cells, &storage->cells, count);
    world->front.host.changes++;
}

// The cells move last, so that a failure leaves pointers to them as they were.
fk_status fk_storage_reserve(fk_world *world, uint32_t index, size_t capacity) {
    fk_storage *storage = &world->roots->storages[index];
    const size_t had = fk_capacity_at(world, storage->row_slots);
    fk_status status = fk_world_grow(world, &fk_words_type, &storage->row_slots, capacity);
    if (status != FK_OK || !has_cells(world, index)) return status;
    fk_type type = fk_cells_type(world, index);
    world->is_growing_structs = index != FK_FAMILIES && fk_options_of(world, index)->schema;
    status = fk_world_grow(world, &type, &storage->cells, capacity);
    world->is_growing_structs = false;
    if (status != FK_OK) fk_world_shorten(world, &fk_words_type, &storage->row_slots, had);
    return status;
}

static fk_status add_page(fk_world *world, uint32_t index, size_t number) {
    uint32_t *pages = &world->roots->storages[index].pages;
    fk_status status = fk_world_grow(world, &fk_words_type, pages,
                                     fk_world_ample(fk_capacity_at(world, *pages), number + 1));
    if (status != FK_OK) return status;
    fk_page *page = fk_allocate(fk_world_allocator(world), sizeof *page, sizeof(uint64_t));
    if (!page) return world->front.host.refusal;
    memset(page, 0, sizeof *page);
    uint32_t *offsets = fk_storage_pages(world, index).offsets;
    for (fk_header *array = fk_world_block(world, *pages); array->count <= number;)
        offsets[array->count++] = 0;
    offsets[number] = fk_world_offset(world, page);
    return FK_OK;
}

fk_status fk_storage_make_room(fk_world *world, uint32_t index, fk_entity entity, size_t extra) {
    const uint32_t number = fk_page_number((uint32_t)entity.bits);
    const bool lacks_page = !fk_storage_page(world, index, number);
    fk_status status = lacks_page ? add_page(world, index, number) : FK_OK;
    const size_t capacity = fk_capacity_at(world, fk_storage_of(world, index)->row_slots);
    const size_t needed = fk_storage_count(world, index) + extra;
    if (status != FK_OK || needed <= capacity) return status;
    status = fk_storage_reserve(world, index, fk_world_ample(capacity, needed));
    if (status != FK_OK && lacks_page) free_page(world, index, number);
    return status;
}

static void set_count(fk_world *world, uint32_t index, uint32_t count) {
    FK_ASSERT(count <= fk_capacity_at(world, fk_storage_of(world, index)->row_slots),
              "room is made before a row is added");
    const fk_storage *storage = fk_storage_of(world, index);
    fk_world_block(world, storage->row_slots)->count = count;
    if (storage->cells) fk_world_block(world, storage->cells)->count = count;
    world->front.host.changes++;
}

// Gives the slot a row, or takes it away with FK_NO_INDEX.
static void set_row(const fk_world *world, uint32_t index, uint32_t slot, uint32_t row) {
    FK_ASSERT(fk_storage_page(world, index, fk_page_number(slot)),
              "a page is made before a row is added");
    fk_page *page =
        (void *)fk_world_block(world, fk_storage_pages(world, index).offsets[fk_page_number(slot)]);
    uint64_t *word = &page->present[slot % FK_PAGE_SLOTS / 64], bit = (uint64_t)1 << slot % 64;
    *word = row == FK_NO_INDEX ? *word & ~bit : *word | bit;
    page->rows[slot % FK_PAGE_SLOTS] = row == FK_NO_INDEX ? 0 : row;
    if (row != FK_NO_INDEX) fk_storage_slots(world, index)[row] = slot;
}

static void move_row(const fk_world *world, uint32_t index, uint32_t from, uint32_t to) {
    if (from == to) return;
    memcpy(fk_storage_cell(world, index, to), fk_storage_cell(world, index, from),
           world->registry->entries[index].cell_size);
    set_row(world, index, fk_storage_slots(world, index)[from], to);
}

// The first local row that has to make way for the entity, or else `count`. The families keep
// their own order, and remove only rows that are not shared.
static uint32_t first_in_the_way(const fk_world *world, uint32_t index, fk_entity entity,
                                 uint32_t count) {
    const uint32_t *slots = fk_storage_slots(world, index);
    if (count == 0 || !(slots[count - 1] & FK_ENTITY_LOCAL) || fk_entity_is_local(entity) ||
        index == FK_FAMILIES)
        return count;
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

uint32_t fk_storage_append(fk_world *world, uint32_t index, fk_entity entity) {
    const uint32_t row = fk_storage_count(world, index);
    set_row(world, index, (uint32_t)entity.bits, row);
    set_count(world, index, row + 1);
    return row;
}

uint32_t fk_storage_insert(fk_world *world, uint32_t index, fk_entity entity) {
    FK_ASSERT(fk_storage_row(world, index, entity) == FK_NO_INDEX, "an entity has one row at most");
    const uint32_t count = fk_storage_count(world, index);
    const uint32_t row = first_in_the_way(world, index, entity, count);
    move_row(world, index, row, count);
    set_row(world, index, (uint32_t)entity.bits, row);
    set_count(world, index, count + 1);
    return row;
}

void fk_storage_exchange(fk_world *world, uint32_t index, uint32_t a, uint32_t b) {
    FK_ASSERT(fk_max_size(a, b) < fk_storage_count(world, index), "both rows are in use");
    if (a == b) return;
    unsigned char *x = fk_storage_cell(world, index, a), *y = fk_storage_cell(world, index, b);
    for (size_t i = 0, size = world->registry->entries[index].cell_size; i < size; i++) {
        const unsigned char byte = x[i];
        x[i] = y[i];
        y[i] = byte;
    }
    const uint32_t was_in_a = fk_storage_slots(world, index)[a];
    set_row(world, index, fk_storage_slots(world, index)[b], a);
    set_row(world, index, was_in_a, b);
    world->front.host.changes++;
}

bool fk_storage_remove(fk_world *world, uint32_t index, fk_entity entity) {
    const uint32_t row = fk_storage_row(world, index, entity);
    if (row == FK_NO_INDEX) return false;
    const fk_registration *known = &world->registry->entries[index];
    const uint32_t last = fk_storage_count(world, index) - 1;
    void *cell = fk_storage_cell(world, index, row);
    if (known->options.type) fk_tlsf_free(&world->tlsf, *(uint32_t *)cell);
    const uint32_t last_alike = first_in_the_way(world, index, entity, last + 1) - 1;
    move_row(world, index, last_alike, row);
    move_row(world, index, last, last_alike);
    set_row(world, index, (uint32_t)entity.bits, FK_NO_INDEX);
    set_count(world, index, last);
    return true;
}

uint32_t *fk_world_find_block(const fk_host *host, fk_entity entity, uint32_t component) {
    const fk_world *world = (const void *)host;
    uint32_t row = fk_storage_row(world, component, entity);
    if (row == FK_NO_INDEX) return NULL;
    return (uint32_t *)fk_elements_at(world, world->front.storages[component].cells,
                                      sizeof(uint32_t)) +
           row;
}
