// The life of a world, and its block as a whole.
#include "world/world.h"

#include "base/os/pages.h"
#include "base/poison.h"
#include "world/births.h"

#define DEFAULT_SIZE ((size_t)256 << 20)
#define DEFAULT_COMPONENTS 256

FK_STATIC_ASSERT(sizeof(fk_world) <= FK_HANDLE_ROOM,
                 "a world of one size holds as much everywhere");

static void *resize_in_world(void *context, void *block, size_t old_size, size_t new_size,
                             size_t align) {
    (void)old_size;
    fk_world *world = context;
    uint32_t offset = 0;
    // A last growth may need the room that it leaves, so that is not put in quarantine.
    if (new_size && block && world->is_growing_structs && world->last_growth_end)
        offset = fk_tlsf_grow_towards(&world->tlsf, fk_world_offset(world, block), new_size,
                                      world->last_growth_end);
    else if (new_size && block && world->is_growing_structs)
        offset =
            fk_tlsf_grow_with_quarantine(&world->tlsf, fk_world_offset(world, block), new_size);
    else if (new_size)
        offset = block ? fk_tlsf_resize(&world->tlsf, fk_world_offset(world, block), new_size)
                       : fk_tlsf_allocate(&world->tlsf, new_size, align);
    else if (block)
        fk_tlsf_free(&world->tlsf, fk_world_offset(world, block));
    world->front.host.changes++;
    world->front.host.refusal = new_size && !offset ? world->tlsf.refusal : FK_OK;
    return offset ? world->front.host.base + offset : NULL;
}

fk_allocator fk_world_allocator(fk_world *world) {
    return (fk_allocator){resize_in_world, world};
}

fk_container fk_world_attach(fk_world *world, const fk_type *type, uint32_t offset) {
    return (fk_container){.block = fk_world_block(world, offset),
                          .type = type,
                          .allocator = fk_world_allocator(world)};
}

fk_status fk_world_grow(fk_world *world, const fk_type *type, uint32_t *offset, size_t capacity) {
    fk_container own = fk_world_attach(world, type, *offset);
    fk_status status = *offset ? fk_container_reserve(&own, capacity)
                               : fk_container_init(&own, type, own.allocator, capacity);
    if (status == FK_OK) *offset = fk_world_offset(world, own.block);
    fk_mark(world, offset, sizeof *offset);
    world->front.host.changes++;
    return fk_world_refusal(world, status);
}

void fk_world_shorten(fk_world *world, const fk_type *type, uint32_t *offset, size_t capacity) {
    if (!*offset) return;
    fk_mark(world, offset, sizeof *offset);
    fk_header *array = fk_world_block(world, *offset);
    FK_ASSERT(array->count <= capacity, "shortening loses no element");
    array->capacity = (uint32_t)capacity;
    if (capacity) {
        (void)fk_tlsf_resize(&world->tlsf, *offset, fk_bytes_of_block(type, array).size);
    } else {
        fk_tlsf_free(&world->tlsf, *offset);
        *offset = 0;
    }
}

fk_world fk_world_over(fk_bytes block, const fk_roots *roots, uint32_t storage_count,
                       fk_registry *registry) {
    unsigned char *base = (unsigned char *)block.data;
    return (fk_world){.front = {{base, fk_world_find_block, .note_edit = fk_world_mark_block},
                                roots->entity_tables,
                                roots->storages,
                                fk_registry_keys(registry),
                                .storage_count = storage_count},
                      .roots = (fk_roots *)roots,
                      .registry = registry,
                      .problem = "",
                      .size = block.size};
}

static uint32_t reserved_size(uint32_t storage_count) {
    return (uint32_t)fk_align_up(
        sizeof(fk_tlsf_state) + sizeof(fk_preamble) + fk_roots_size(storage_count), 8);
}

void fk_world_wipe(fk_world *world) {
    fk_tlsf_reset(&world->tlsf, reserved_size(world->front.storage_count));
    world->replacements++;
    fk_world_update_front(world);
    world->preamble->origin = world->origin;
    world->preamble->signature = fk_registry_signature(world->registry);
    world->front.host.changes++;
}

static size_t front_size(uint32_t storage_count) {
    return FK_HANDLE_ROOM + FK_PROBLEM_ROOM + fk_registry_size(storage_count);
}

static fk_status begin(fk_world *world, size_t size, size_t usable, uint32_t storage_count) {
    const size_t front = front_size(storage_count);
    unsigned char *base = (unsigned char *)world + front;
    fk_registry *registry = (void *)(fk_problem_of(world) + FK_PROBLEM_ROOM);
    fk_preamble *preamble = (void *)(base + sizeof(fk_tlsf_state));
    fk_registry_init(registry, storage_count);
    *world = fk_world_over((fk_bytes){base, 0}, (void *)(preamble + 1), storage_count, registry);
    world->preamble = preamble;
    world->origin = fk_new_origin(world);
    world->is_writable = true;
    world->tlsf = (fk_tlsf){base, size - front, usable - front, FK_OK, false, NULL};
    world->full_size = size;
    fk_world_wipe(world);
    for (size_t i = 0; i < 2; i++) {
        fk_status status =
            fk_world_grow(world, &fk_entity_table_type, &world->roots->entity_tables[i], 0);
        if (status != FK_OK) return status;
    }
    return fk_world_spawn(world).bits == fk_singleton().bits ? FK_OK : FK_FULL;
}

static void release(void *memory, size_t size, fk_allocator allocator) {
    if (allocator.resize)
        fk_deallocate(allocator, memory, size, FK_MAX_ALIGN);
    else if (size)
        fk_pages_release(memory, size);
}

fk_status fk_world_create(fk_world **world, const fk_world_options *options) {
    fk_world_options chosen = options ? *options : (fk_world_options){0};
    if (chosen.buffer && (chosen.allocator.resize || !chosen.size)) return FK_INVALID;
    if (chosen.migration_count > (chosen.migrations ? UINT32_MAX : 0)) return FK_INVALID;
    size_t size = chosen.size ? chosen.size : DEFAULT_SIZE, components = chosen.max_components;
    if (!components) components = fk_min_size(size / 1024, DEFAULT_COMPONENTS);
    if (size > FK_MAX_WORLD_SIZE || components > FK_MAX_COMPONENTS) return FK_TOO_LARGE;
    const uint32_t storage_count = (uint32_t)components + 1;
    const size_t least = front_size(storage_count) + reserved_size(storage_count);
    if (size < least + FK_MAX_ALIGN) return FK_FULL;

    unsigned char *memory = chosen.buffer;
    size_t owned = 0, usable = size;
    if (memory) {
        // The same at any address, so that peers become full at the same step.
        memory += (0 - (uintptr_t)memory) & (FK_MAX_ALIGN - 1);
        usable = size -= FK_MAX_ALIGN;
    } else if (chosen.allocator.resize) {
        memory = fk_allocate(chosen.allocator, owned = size, FK_MAX_ALIGN);
    } else {
        memory = fk_pages_reserve(owned = (size_t)fk_align_up(size, FK_PAGE_STEP));
        usable = (size_t)fk_align_up(least, FK_PAGE_STEP);
    }
    if (!memory) return FK_NO_MEMORY;

    bool is_usable = chosen.buffer || chosen.allocator.resize || fk_pages_commit(memory, usable);
    fk_status status =
        is_usable ? begin((void *)memory, size, usable, storage_count) : FK_NO_MEMORY;
    if (status != FK_OK) {
        release(memory, owned, chosen.allocator);
        return status;
    }
    *world = (void *)memory;
    // A buffer need not be freed, so its poison would outlast the world.
    (*world)->tlsf.poisons = fk_is_poisoning() && !chosen.buffer;
    (*world)->allocator = chosen.allocator;
    (*world)->owned_size = owned;
    fk_registry *registry = (*world)->registry;
    registry->retired = chosen.retired;
    registry->game_version = chosen.game_version;
    registry->migrations = chosen.migrations;
    registry->migration_count = (uint32_t)chosen.migration_count;
    registry->reporter = chosen.reporter;
    return FK_OK;
}

fk_status fk_world_create_like(fk_world **world, const fk_world *model, fk_allocator allocator) {
    const fk_world_options options = {model->full_size,
                                      fk_lies_in_pages(model) ? (fk_allocator){0} : allocator,
                                      .max_components = model->front.storage_count - 1};
    fk_world *made = NULL;
    fk_status status = fk_world_create(&made, &options);
    for (uint32_t index = 1; index < model->registry->count && status == FK_OK; index++)
        if (fk_is_users_storage(model, index))
            status = fk_world_add_component(made, fk_options_of(model, index), NULL);
    if (status == FK_OK)
        (*world = made)->alarm = model->alarm;
    else
        fk_world_free(made);
    return status;
}

fk_status fk_world_begin_marks(fk_world *world) {
    fk_tlsf *tlsf = &world->tlsf;
    if (tlsf->marks) return FK_OK;
    const uint32_t count = world->front.storage_count;
    // They take about an eighth of what they cover.
    const size_t covered = tlsf->limit - tlsf->limit / 10, size = fk_marks_size(covered, count);
    if (size > tlsf->limit) return FK_FULL;
    const size_t limit = fk_min_size(covered, tlsf->limit - size) / FK_LINE * FK_LINE;
    if (limit < fk_world_used(world)) return FK_FULL;
    unsigned char *memory = tlsf->base + limit;
    const size_t committed = fk_min_size(tlsf->committed, tlsf->limit);
    if (committed < tlsf->limit) {
        const size_t from = front_size(count) + fk_max_size(limit, committed);
        const size_t start = from / FK_PAGE_STEP * FK_PAGE_STEP;
        if (!fk_pages_commit((char *)world + start, world->owned_size - start)) return FK_NO_MEMORY;
    }
    if (committed > limit) {
        if (tlsf->poisons) fk_unpoison(memory, committed - limit);
        memset(memory, 0, committed - limit);
    }
    tlsf->marks = fk_marks_init(memory, covered, count);
    tlsf->limit = limit;
    fk_world_update_front(world);
    return FK_OK;
}

void fk_world_discard_unused(fk_world *world) {
    const size_t front = front_size(world->front.storage_count);
    const size_t start = (size_t)fk_align_up(front + fk_world_used(world), FK_PAGE_STEP);
    const size_t end = (front + fk_min_size(world->tlsf.committed, world->tlsf.limit)) /
                       FK_PAGE_STEP * FK_PAGE_STEP;
    if (!fk_lies_in_pages(world) || start >= end) return;
    fk_tlsf_mark(&world->tlsf, start - front, end - start);
    fk_pages_discard((char *)world + start, end - start);
}

fk_epochs fk_take_epochs(const fk_world *world, uint64_t *first) {
    const uint64_t old = *first;
    *first = fk_end_epoch(world->tlsf.marks);
    return fk_epochs_between(world->tlsf.marks, old, *first);
}

void fk_world_free(fk_world *world) {
    if (!world) return;
    fk_tlsf_unpoison(&world->tlsf, world->tlsf.committed);
    release(world, world->owned_size, world->allocator);
}

fk_bytes fk_world_bytes(const fk_world *world) {
    fk_tlsf_unpoison(&world->tlsf, fk_world_used(world));
    return (fk_bytes){world->front.host.base, fk_world_used(world)};
}

void fk_world_take_block(fk_world *world, fk_bytes snapshot, bool skips_free_chunks) {
    FK_ASSERT(snapshot.size <= world->tlsf.committed, "there are pages for the snapshot");
    unsigned char *base = world->front.host.base;
    const size_t touched = fk_max_size(fk_world_used(world), snapshot.size);
    fk_tlsf_unpoison(&world->tlsf, touched);
    if (skips_free_chunks)
        fk_tlsf_copy(base, snapshot.data);
    else if (snapshot.data != base)
        memcpy(base, snapshot.data, snapshot.size);
    fk_tlsf_poison(&world->tlsf, touched);
    fk_tlsf_mark(&world->tlsf, 0, touched);
    fk_world_note_replacement(world);
}

void fk_world_note_replacement(fk_world *world) {
    if (world->preamble->origin != world->origin) fk_renew_births(world);
    world->renewals++;
    world->replacements++;
    fk_world_update_front(world);
    world->preamble->signature = fk_registry_signature(world->registry);
    world->front.host.changes++;
}

fk_world_backup fk_world_back_up(const fk_world *world, void *memory) {
    const fk_bytes block = fk_world_bytes(world);
    return (fk_world_backup){{memcpy(memory, block.data, block.size), block.size},
                             world->replacements};
}

void fk_world_undo(fk_world *world, fk_world_backup backup) {
    fk_world_take_block(world, backup.bytes, false);
    world->replacements = backup.replacements;
}

// The snapshot may be from before the last few registrations.
static bool has_components_of(const fk_world *world, const unsigned char *snapshot) {
    fk_preamble preamble;
    memcpy(&preamble, snapshot + sizeof(fk_tlsf_state), sizeof preamble);
    for (uint32_t index = world->registry->count; index-- > 0;)
        if (world->registry->entries[index].signature == preamble.signature) return true;
    return false;
}

fk_status fk_world_restore(fk_world *world, fk_bytes snapshot) {
    fk_tlsf_state state;
    if (!world->is_writable) return FK_INVALID;
    if (!snapshot.data || snapshot.size < sizeof state + sizeof(fk_preamble)) return FK_MISMATCH;
    memcpy(&state, snapshot.data, offsetof(fk_tlsf_state, last_size));
    if (state.used != snapshot.size || state.first != reserved_size(world->front.storage_count) ||
        !has_components_of(world, snapshot.data))
        return FK_MISMATCH;
    if (!fk_tlsf_reach(&world->tlsf, snapshot.size)) return world->tlsf.refusal;
    fk_world_take_block(world, snapshot, false);
    return FK_OK;
}
