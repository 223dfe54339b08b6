#include "world/storage.h"

#include "schema/field.h"
#include "world/room.h"

const fk_type fk_words_type = {.kind = FK_KIND_ARRAY,
                               .value = {"value", FK_DATA_UNSIGNED, .size = sizeof(uint32_t)},
                               .entry_size = sizeof(uint32_t),
                               .entry_align = sizeof(uint32_t),
                               .ops = fk_array_kind};

const fk_type fk_long_words_type = {.kind = FK_KIND_ARRAY,
                                    .value = {"value", FK_DATA_UNSIGNED, .size = sizeof(uint64_t)},
                                    .entry_size = sizeof(uint64_t),
                                    .entry_align = sizeof(uint64_t),
                                    .ops = fk_array_kind};

const fk_page fk_empty_page = {{0}, {0}};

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
    fk_mark(world, offset, sizeof *offset);
}

uint32_t fk_storage_page_end(const fk_world *world, uint32_t index) {
    uint32_t end = fk_length_at(world, fk_storage_of(world, index)->pages);
    for (; end > 0; end--) {
        const fk_page *page = fk_storage_page(world, index, end - 1);
        if (page && !fk_page_is_empty(page)) break;
    }
    return end;
}

void fk_storage_shorten(fk_world *world, uint32_t index, size_t capacity) {
    fk_storage *storage = &world->roots->storages[index];
    const fk_type cells = fk_cells_type(world, index);
    capacity = fk_min_size(capacity, fk_storage_capacity(world, index));
    fk_world_shorten(world, &fk_words_type, &storage->row_slots, capacity);
    fk_world_shorten(world, &cells, &storage->cells, capacity);
    world->front.host.changes++;
}

void fk_storage_trim_pages(fk_world *world, uint32_t index) {
    fk_storage *storage = &world->roots->storages[index];
    const uint32_t end = fk_storage_page_end(world, index);
    for (uint32_t number = 0; number < fk_length_at(world, storage->pages); number++) {
        const fk_page *page = fk_storage_page(world, index, number);
        if (page && fk_page_is_empty(page)) free_page(world, index, number);
    }
    if (storage->pages) fk_world_block(world, storage->pages)->count = end;
    fk_world_shorten(world, &fk_words_type, &storage->pages, end);
}

void fk_storage_trim(fk_world *world, uint32_t index) {
    fk_storage_trim_pages(world, index);
    fk_storage_shorten(world, index, fk_storage_count(world, index));
}

// The cells move last, so that a failure leaves pointers to them as they were.
fk_status fk_storage_reserve(fk_world *world, uint32_t index, size_t capacity) {
    fk_storage *storage = &world->roots->storages[index];
    const size_t had = fk_storage_capacity(world, index);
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
    fk_header *array = fk_world_block(world, *pages);
    const size_t first = fk_min_size(array->count, number);
    while (array->count <= number) offsets[array->count++] = 0;
    offsets[number] = fk_world_offset(world, page);
    fk_mark(world, array, sizeof *array);
    fk_mark(world, offsets + first, (number + 1 - first) * sizeof *offsets);
    return FK_OK;
}

fk_status fk_storage_make_room(fk_world *world, uint32_t index, fk_entity entity, size_t extra) {
    const uint32_t number = fk_page_number((uint32_t)entity.bits);
    const bool lacks_page = !fk_storage_page(world, index, number);
    fk_status status = lacks_page ? add_page(world, index, number) : FK_OK;
    const size_t capacity = fk_storage_capacity(world, index);
    const size_t needed = fk_storage_count(world, index) + extra;
    if (status != FK_OK || needed <= capacity) return status;
    status = fk_grow_storage(world, index, needed);
    if (status != FK_OK && lacks_page) free_page(world, index, number);
    return status;
}

uint32_t *fk_world_find_block(const fk_host *host, fk_entity entity, uint32_t component) {
    const fk_world *world = (const void *)host;
    uint32_t row = fk_storage_row(world, component, entity);
    if (row == FK_NO_INDEX) return NULL;
    return (uint32_t *)fk_elements_at(world, world->front.storages[component].cells,
                                      sizeof(uint32_t)) +
           row;
}

// Within an epoch a container's lines are marked together, so one that is its alone tells of all.
void fk_world_mark_block(const fk_host *host, const uint32_t *cell) {
    const fk_world *world = (const void *)host;
    const fk_mark_table *marks = world->tlsf.marks;
    const size_t size = fk_tlsf_room(&world->tlsf, *cell);
    fk_mark(world, cell, sizeof *cell);
    if (size < (size_t)2 * FK_LINE ||
        fk_atomic_get_word(&marks->lines[*cell / FK_LINE + 1]) != (uint32_t)marks->epoch)
        fk_mark_bytes(marks, *cell, size);
}

void fk_storage_mark_value(const fk_world *world, uint32_t index, size_t row) {
    const void *cell = fk_storage_edit_cell(world, index, row);
    if (world->tlsf.marks && fk_options_of(world, index)->type)
        fk_world_mark_block(&world->front.host, cell);
}
