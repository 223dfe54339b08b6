// Finds an entity's row among those that have a component. It is inline, so that a loop over
// entities looks up the component's arrays only once. src/world/storage.h has the layout.
#ifndef FK_DETAIL_STORAGE_H
#define FK_DETAIL_STORAGE_H

#include <firkin/detail/slot_map_core.h>
#include <firkin/hash.h>

FK_BEGIN_C

#define FK_PAGE_SLOTS 256

/// The offsets of three arrays from the start of the block. 0 is none.
typedef struct fk_storage {
    uint32_t row_slots, cells, pages;
} fk_storage;

typedef struct fk_page {
    uint64_t present[FK_PAGE_SLOTS / 64];
    uint32_t rows[FK_PAGE_SLOTS]; ///< 0 where the slot is not present.
} fk_page;

/// What a world's handle starts with.
typedef struct fk_world_front {
    fk_host host;
    const uint32_t *entity_tables;
    const fk_storage *storages;
    const uint64_t *keys; ///< For each storage, the fk_struct_key() of its struct, or 0.
    uint32_t storage_count;
    /// A row can be added with nothing else to keep up: for any entity, or else for that one.
    bool is_plain;
    fk_entity newest;
} fk_world_front;

// In each file, so that the slot map's inline core folds.
static const FK_UNUSED fk_type fk_entity_table_type = {
    FK_KIND_SLOT_MAP,
    FK_KEYING_NONE,
    FK_PLAIN_FIELD(NULL, FK_DATA_NONE, 0, 0, NULL),
    FK_PLAIN_FIELD("owner", FK_DATA_UNSIGNED, 0, sizeof(uint32_t), NULL),
    sizeof(uint32_t),
    sizeof(uint32_t),
    0,
    NULL,
    NULL,
    NULL,
    fk_slot_map_kind,
    NULL};

FK_INLINE const fk_world_front *fk_front_of(const fk_world *world) {
    return (const fk_world_front *)(const void *)world;
}

FK_INLINE fk_header *fk_world_block(const fk_world *world, uint32_t offset) {
    return (fk_header *)(void *)(fk_front_of(world)->host.base + offset);
}

FK_INLINE fk_header *fk_entity_table_of(const fk_world *world, bool is_local) {
    return fk_world_block(world, fk_front_of(world)->entity_tables[is_local]);
}

/// NULL unless the entity is alive.
FK_INLINE uint32_t *fk_owner_of(const fk_world *world, fk_entity entity) {
    const fk_handle handle = {entity.bits & ~(uint64_t)FK_ENTITY_LOCAL};
    return (uint32_t *)fk_slot_map_get(&fk_entity_table_type,
                                       fk_entity_table_of(world, entity.bits >> 31 & 1), handle);
}

/// The generations of the shared or of the local slots. The pointer lasts until the entity table
/// grows.
FK_INLINE const fk_slot *fk_generations_of(const fk_world *world, bool is_local) {
    return fk_slots_of(&fk_entity_table_type, fk_entity_table_of(world, is_local)).by_slot;
}

/// Of the entity that has or last had a slot which was ever used.
FK_INLINE uint32_t fk_generation_in(const fk_world *world, uint32_t slot) {
    return fk_generations_of(world, slot >> 31)[slot & ~FK_ENTITY_LOCAL].generation;
}

/// The pages take 256 shared and 256 local slots by turns.
FK_INLINE uint32_t fk_page_number(uint32_t slot) {
    return (slot << 1 >> 9) * 2 + (slot >> 31);
}

/// A storage's array of pages.
typedef struct fk_pages {
    uint32_t *offsets;
    uint32_t count;
} fk_pages;

/// NULL if it is not there.
FK_INLINE fk_page *fk_page_in(const fk_world *world, fk_pages pages, uint32_t number) {
    if (FK_UNLIKELY(number >= pages.count || !pages.offsets[number])) return NULL;
    fk_page *page = (fk_page *)(void *)fk_world_block(world, pages.offsets[number]);
    FK_ASSUME(page != NULL);
    return page;
}

FK_INLINE bool fk_page_has(const fk_page *page, uint32_t slot) {
    return page && page->present[slot % FK_PAGE_SLOTS / 64] >> slot % 64 & 1;
}

/// FK_NO_INDEX if the entity is not there.
FK_INLINE uint32_t fk_row_in(const fk_world *world, fk_pages pages, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    const fk_page *page = fk_page_in(world, pages, fk_page_number(slot));
    if (FK_UNLIKELY(!fk_page_has(page, slot) || fk_generation_in(world, slot) != entity.bits >> 32))
        return FK_NO_INDEX;
    uint32_t row = page->rows[slot % FK_PAGE_SLOTS];
    FK_ASSUME(row != FK_NO_INDEX);
    return row;
}

/// The elements of the array at `offset`, which have that alignment.
FK_INLINE void *fk_elements_at(const fk_world *world, uint32_t offset, size_t align) {
    return fk_front_of(world)->host.base + offset + fk_max_size(align, sizeof(fk_header));
}

/// Is in the key of a tracked component, so that only the verbs which mark their writes take it.
#define FK_TRACKED_KEY 2U

/// Stands for a type of struct, and is never 0. Each file has its own copy of a schema, so an
/// address would not do. For a constant schema, a compiler works this out.
FK_INLINE uint64_t fk_struct_key(const fk_schema *schema, size_t size, size_t align) {
    const uint64_t place = fk_max_size(align, sizeof(fk_header));
    const char *name = schema->name ? schema->name : "";
    const uint64_t shape = (uint64_t)size << 32 | schema->field_count << 8 | place;
    return fk_hash_bytes(name, strlen(name), shape) << 2 | 1;
}

/// A verb's key has FK_TRACKED_KEY if it takes a struct whether that is tracked or not.
FK_INLINE bool fk_key_takes(uint64_t of_verb, uint64_t key) {
    return (key | (of_verb & FK_TRACKED_KEY)) == of_verb;
}

/// 0 unless the component is a struct.
FK_INLINE uint64_t fk_key_of(const fk_world *world, fk_component component) {
    const fk_world_front *front = fk_front_of(world);
    return front->keys[component.index & (0 - (uint32_t)(component.index < front->storage_count))];
}

/// fk_world_get(), or NULL unless the component is a struct of that key, size and alignment.
FK_INLINE void *fk_storage_get(const fk_world *world, fk_entity entity, fk_component component,
                               uint64_t key, size_t size, size_t align) {
    // Masks take the place of branches, since a load under a condition would stay in its loop.
    const fk_world_front *front = fk_front_of(world);
    const uint32_t is_known = 0 - (uint32_t)fk_key_takes(key, fk_key_of(world, component));
    const fk_storage *storage = &front->storages[component.index & is_known];
    const uint32_t has_pages = is_known & (0 - (uint32_t)(storage->pages != 0));
    const fk_pages pages = {(uint32_t *)fk_elements_at(world, storage->pages, 4),
                            (uint32_t)fk_load(&fk_world_block(world, storage->pages)->count, 4) &
                                has_pages};
    unsigned char *cells = (unsigned char *)fk_elements_at(world, storage->cells, align);
    uint32_t row = fk_row_in(world, pages, entity);
    return row == FK_NO_INDEX ? NULL : cells + row * size;
}

/// Adds the next row for a struct of that size and alignment, and returns its cell. NULL in any
/// case that needs more than that.
FK_INLINE void *fk_storage_push(fk_world *world, fk_entity entity, fk_component component,
                                size_t size, size_t align) {
    fk_world_front *front = (fk_world_front *)(void *)world;
    const uint32_t slot = (uint32_t)entity.bits;
    const fk_storage storage = front->storages[component.index];
    if (FK_UNLIKELY(!storage.pages || !storage.row_slots)) return NULL;
    if (entity.bits != front->newest.bits && !(front->is_plain && fk_owner_of(world, entity)))
        return NULL;
    const fk_pages pages = {(uint32_t *)fk_elements_at(world, storage.pages, 4),
                            fk_world_block(world, storage.pages)->count};
    fk_page *page = fk_page_in(world, pages, fk_page_number(slot));
    fk_header *rows = fk_world_block(world, storage.row_slots);
    uint32_t *slot_of_row = (uint32_t *)(void *)(rows + 1);
    const uint32_t row = rows->count;
    // The rows of shared entities come first.
    if (FK_UNLIKELY(!page || fk_page_has(page, slot) || row == rows->capacity || !entity.bits ||
                    (row && slot_of_row[row - 1] & ~slot & FK_ENTITY_LOCAL)))
        return NULL;
    unsigned char *cell = (unsigned char *)fk_elements_at(world, storage.cells, align) + row * size;
    page->present[slot % FK_PAGE_SLOTS / 64] |= (uint64_t)1 << slot % 64;
    page->rows[slot % FK_PAGE_SLOTS] = row;
    slot_of_row[row] = slot;
    rows->count = row + 1;
    if (size) fk_world_block(world, storage.cells)->count = row + 1;
    front->host.changes++;
    FK_ASSUME(cell != NULL);
    return cell;
}

/// Marks bytes of the world, if any, as edited, and returns them. NULL if it is only to be read.
FK_API void *fk_mark_edit(const fk_world *world, const void *bytes, size_t size);

/// The world that it was in.
FK_API FK_PURE const fk_world *fk_world_of_destroyed(const fk_destroyed *destroyed);

FK_END_C

#define FK_STRUCT_KEY(type, schema) fk_struct_key(&(schema), sizeof(type), FK_ALIGNOF(type))

#define FK_ASSERT_HOLDS(world, component, key)                                                     \
    FK_ASSERT(fk_key_takes(key, fk_key_of(world, component)),                                      \
              "the component is of another type, or is tracked and needs FK_TRACKED_COMPONENT")

#endif
