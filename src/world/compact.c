// Measures and compacts the block, both by visiting every offset in it.
#include "world/storage.h"

// `type` is NULL for a page.
typedef void (*offset_visitor)(void *context, const fk_type *type, uint32_t *offset);

// An array comes after the offsets that it holds. The rosters count with the families.
static void visit_offsets(const fk_world *world, uint32_t index, offset_visitor visit,
                          void *context) {
    if (index >= world->storage_count) return;
    fk_storage *storage = &world->roots->storages[index];
    const fk_type *type = fk_options_of(world, index)->type;
    const fk_type cells = fk_cells_type(world, index);
    for (uint32_t row = 0, count = fk_storage_count(world, index); type && row < count; row++)
        visit(context, type, fk_storage_cell(world, index, row));
    uint32_t *pages = fk_storage_pages(world, index);
    for (uint32_t i = 0, count = fk_length_at(world, storage->pages); i < count; i++)
        if (pages[i]) visit(context, NULL, &pages[i]);
    if (storage->slots) visit(context, &fk_words_type, &storage->slots);
    if (storage->cells) visit(context, &cells, &storage->cells);
    if (storage->pages) visit(context, &fk_words_type, &storage->pages);
    for (size_t i = 0; index == FK_FAMILIES && i < 2; i++)
        visit(context, &fk_roster_type, &world->roots->rosters[i]);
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

size_t fk_world_bytes_of(const fk_world *world, fk_component component) {
    tally sum = {world, 0};
    if (component.index < world->registry->count)
        visit_offsets(world, component.index, add_size, &sum);
    return sum.bytes;
}

static void shrink(fk_world *world, const fk_type *type, uint32_t *offset) {
    if (!*offset) return;
    fk_container own = fk_world_attach(world, type, *offset);
    (void)fk_container_shrink(&own);
    if (own.block->count != 0 || type->kind != FK_KIND_ARRAY) return;
    fk_container_free(&own);
    *offset = 0;
}

static void free_empty_pages(fk_world *world, uint32_t index) {
    const uint32_t offset = fk_storage_of(world, index)->pages;
    uint32_t *pages = fk_storage_pages(world, index), end = 0;
    for (uint32_t i = 0; i < fk_length_at(world, offset); i++) {
        if (pages[i] && fk_page_is_empty((const void *)fk_world_block(world, pages[i]))) {
            fk_tlsf_free(&world->tlsf, pages[i]);
            pages[i] = 0;
        }
        if (pages[i]) end = i + 1;
    }
    if (offset) fk_world_block(world, offset)->count = end;
}

static void forward(void *context, const fk_type *type, uint32_t *offset) {
    (void)type;
    *offset = fk_tlsf_planned(context, *offset);
}

void fk_world_compact(fk_world *world) {
    if (!world->is_writable) return;
    for (size_t i = 0; i < 2; i++) shrink(world, &fk_roster_type, &world->roots->rosters[i]);
    for (uint32_t index = 0; index < world->registry->count; index++) {
        fk_storage *storage = &world->roots->storages[index];
        const fk_type cells = fk_cells_type(world, index);
        free_empty_pages(world, index);
        shrink(world, &fk_words_type, &storage->slots);
        shrink(world, &cells, &storage->cells);
        shrink(world, &fk_words_type, &storage->pages);
    }
    fk_tlsf_plan(&world->tlsf);
    for (uint32_t index = 0; index < world->registry->count; index++)
        visit_offsets(world, index, forward, &world->tlsf);
    fk_tlsf_slide(&world->tlsf);
    world->changes++;
}
