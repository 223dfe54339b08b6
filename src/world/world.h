// A world's handle, which has all the pointers, and the roots of its block, which has none.
//
//   size                     meaning
//   928                      the allocator's state (tlsf.h)
//   64                       the preamble, which a save lacks
//   4 + 4                    the roots: the entity tables of the shared and of the local entities,
//   12 * (1 + components)    and the storages of the families and of each component (storage.h)
//                            the chunks
//
// An entity table is a slot map of owners, whose handles are the entities' ids without the local
// bit. All are offsets from the start of the block, and 0 is none.
#ifndef FK_WORLD_WORLD_H
#define FK_WORLD_WORLD_H

#include "codec/convert/container.h"
#include "containers/host.h"
#include "containers/kind.h"
#include "world/tlsf.h"

#include <firkin/codec.h>
#include <firkin/world.h>

/// The storage that comes before those of the registered components.
#define FK_FAMILIES 0

typedef struct fk_roots {
    uint32_t entity_tables[2];
    fk_storage storages[];
} fk_roots;

typedef struct fk_preamble {
    uint64_t origin;          ///< Of the world that gave out the births.
    uint64_t signature;       ///< That of the last registration.
    uint32_t births[2];       ///< The arrays for the shared and the local slots (births.h).
    uint32_t shared_families; ///< How many of the families' rows are shared (family.h).
    uint32_t runs;            ///< The array of their sets of bits (runs.h).
    uint32_t is_tidy[2];      ///< No shared, or no local, row has changed since the last tidying.
    uint64_t reserved;        ///< What the game has reserved room for (room.h).
    uint32_t peak_entities; ///< Since the last compaction, as far as a spawn or a tidying has seen.
    uint32_t live_at_reclaim;
    uint8_t reclaims[8]; ///< At about that live size, by the size of the request (room.h).
} fk_preamble;

typedef struct fk_registration {
    fk_component_options options;
    uint32_t cell_size; ///< Of a struct, or of a container's offset. 0 for a tag.
    uint16_t cell_align;
    uint16_t cell_start; ///< The offset of the first cell in its array.
    uint64_t signature;  ///< A hash of its name and layout, and of those before it.
    uint64_t name_hash;
    uint32_t revision;     ///< Moves on when a row goes or moves, in a writable world.
    uint32_t additions;    ///< The rows that the current batch has reserved (edit.h).
    uint32_t old_capacity; ///< Before that batch.
    uint16_t ids;          ///< FK_HAS_ENTITIES and FK_HAS_LISTS, if its values may have those.
    bool is_unsaved;       ///< In a migration's world: the save had no such component.
} fk_registration;

typedef struct fk_registry {
    uint32_t count, room; ///< With the families.
    uint32_t lists;       ///< The storage of the entities' lists (lists.h), or 0.
    uint32_t game_version;
    const char *retired;
    const struct fk_migration *migrations;
    uint32_t migration_count;
    fk_load_reporter reporter;
    bool has_left_parts; ///< fk_world_load_file() has read a header or named containers.
    fk_registration entries[];
} fk_registry;

struct fk_world {
    fk_world_front front;
    fk_roots *roots;
    fk_preamble *preamble; ///< NULL for a save's.
    uint64_t origin, last_birth;
    uint64_t renewals;     ///< Moves on whenever a birth may have changed but for a spawn.
    uint64_t replacements; ///< Moves on whenever the whole block is replaced.
    bool is_writable;      ///< False for a past tick and for a save's.
    bool is_growing_structs;
    bool is_reclaiming;       ///< A call is being attempted again (room.h).
    uint32_t last_growth_end; ///< Where growing structs should end (room.h), or 0.
    uint32_t client_count;    ///< While it has one, the shared ids are a server's to give out.
    bool is_partial;          ///< A view that leaves out saved components which are not retired.
    fk_registry *registry;
    const char *problem;
    fk_alarm alarm; ///< In a debug build, for a write that has no mark.
    fk_tlsf tlsf;
    size_t full_size; ///< With the marks.
    size_t size;      ///< Of a world that is not writable.
    /// What fk_world_free() gives back, to the system if there is no allocator.
    fk_allocator allocator;
    size_t owned_size;
};

/// Arrays of `uint32_t` and of `uint64_t`.
extern const fk_type fk_words_type, fk_long_words_type;

/// A writable world's memory has its handle, a problem, its registry and then its block.
#define FK_HANDLE_ROOM 448
#define FK_PROBLEM_ROOM 512

static inline char *fk_problem_of(fk_world *world) {
    return (char *)world + FK_HANDLE_ROOM;
}

static inline size_t fk_roots_size(size_t storage_count) {
    return sizeof(fk_roots) + storage_count * sizeof(fk_storage);
}

/// A world that is only read, in bytes that have the layout of a block from its roots on.
fk_world fk_world_over(fk_bytes block, const fk_roots *roots, uint32_t storage_count,
                       fk_registry *registry);

/// Whether it has reserved address space, and neither an allocator nor a buffer.
static inline bool fk_lies_in_pages(const fk_world *world) {
    return world->owned_size && !world->allocator.resize;
}

/// Makes an empty world with the size and the components of `model`. It reserves pages if that one
/// does, and otherwise takes its memory from `allocator`.
fk_status fk_world_create_like(fk_world **world, const fk_world *model, fk_allocator allocator);

/// Leaves a block with no entity tables and no storages.
void fk_world_wipe(fk_world *world);

/// The size of fk_world_bytes().
static inline size_t fk_world_used(const fk_world *world) {
    return world->is_writable ? fk_tlsf_state_of(&world->tlsf)->used : world->size;
}

/// Replaces the whole block with a snapshot, for which there are pages. Only an aligned one can
/// have its free chunks skipped.
void fk_world_take_block(fk_world *world, fk_bytes snapshot, bool skips_free_chunks);

/// A copy of the block, from which a long operation that fails can undo all that it has done.
typedef struct fk_world_backup {
    fk_bytes bytes;
    uint64_t replacements;
} fk_world_backup;

/// `memory` has room for fk_world_used() bytes.
fk_world_backup fk_world_back_up(const fk_world *world, void *memory);
void fk_world_undo(fk_world *world, fk_world_backup backup);

/// Allocates in the block. NULL leaves the reason in the host.
fk_allocator fk_world_allocator(fk_world *world);

/// The cause of a status that came from using that allocator.
static inline fk_status fk_world_refusal(const fk_world *world, fk_status status) {
    return status == FK_NO_MEMORY && world->front.host.refusal != FK_OK ? world->front.host.refusal
                                                                        : status;
}

static inline uint32_t fk_world_offset(const fk_world *world, const void *block) {
    return (uint32_t)((const unsigned char *)block - world->front.host.base);
}

static inline void fk_mark(const fk_world *world, const void *bytes, size_t size) {
    fk_tlsf_mark(&world->tlsf, fk_world_offset(world, bytes), size);
}

/// Gives the system the reserved pages that lie past the used part.
void fk_world_discard_unused(fk_world *world);

/// Takes the end of the world's memory for its marks, unless it has them.
fk_status fk_world_begin_marks(fk_world *world);

/// The epochs from `*first` on, which then becomes the next.
fk_epochs fk_take_epochs(const fk_world *world, uint64_t *first);

/// Comes after a change to the marks or the runs of a writable world.
static inline void fk_world_update_front(fk_world *world) {
    world->front.is_plain = !world->tlsf.marks && !world->preamble->runs;
    world->front.newest.bits = 0;
}

/// Tells the world that the whole of its block is now another state.
void fk_world_note_replacement(fk_world *world);

/// A handle to one of the world's own blocks, whose offset has to be stored again if it moves.
fk_container fk_world_attach(fk_world *world, const fk_type *type, uint32_t offset);

/// Gives one of the world's own arrays or entity tables that capacity, and makes it if it is not
/// there.
fk_status fk_world_grow(fk_world *world, const fk_type *type, uint32_t *offset, size_t capacity);

/// Takes an array down to a capacity that holds its elements, and frees it if that is none.
void fk_world_shorten(fk_world *world, const fk_type *type, uint32_t *offset, size_t capacity);

/// Of an array that may not be there.
static inline size_t fk_capacity_at(const fk_world *world, uint32_t offset) {
    return offset ? fk_world_block(world, offset)->capacity : 0;
}

/// The capacity to grow to. Steps are small, since snapshots copy the spare room too.
static inline size_t fk_world_ample(size_t capacity, size_t needed) {
    if (needed <= capacity) return capacity;
    return fk_max_size(needed, fk_min_size(capacity + capacity / 4 + 4, FK_MAX_CAPACITY));
}

/// Whether printing to the string would change the world.
static inline bool fk_lies_in(const fk_string *string, const fk_world *world) {
    return string->base.host == &world->front.host;
}

static inline bool fk_is_registered(const fk_world *world, fk_component component) {
    return component.index - 1 < world->registry->count - 1;
}

static inline const fk_component_options *fk_options_of(const fk_world *world, uint32_t index) {
    return &world->registry->entries[index].options;
}

/// Whether a registered component is a container of that type.
bool fk_is_of_type(const fk_world *world, fk_component component, const fk_type *type);

/// Whether it holds what a user sees, and neither the families nor the lists.
static inline bool fk_is_users_storage(const fk_world *world, uint32_t index) {
    return index != FK_FAMILIES && index != world->registry->lists;
}

/// Whether the game may write its values with no mark.
static inline bool fk_is_untracked(const fk_world *world, uint32_t index) {
    const fk_registration *known = &world->registry->entries[index];
    return fk_is_users_storage(world, index) && known->cell_size && !known->options.is_tracked;
}

/// The epochs by which to look for changes of its values.
static inline fk_epochs fk_epochs_of_values(const fk_world *world, uint32_t index,
                                            fk_epochs epochs) {
    return fk_is_untracked(world, index) ? FK_ALL_EPOCHS : epochs;
}

static inline fk_named_type fk_named_type_of(const fk_component_options *options) {
    return (fk_named_type){options->name, options->type, options->schemas, options->schema_count};
}

static inline fk_codec_options fk_codec_options_of(const fk_component_options *options) {
    return (fk_codec_options){.schemas = options->schemas, .schema_count = options->schema_count};
}

/// The same, to see a container as its receivers do.
static inline fk_codec_options fk_sending_options_of(const fk_component_options *options) {
    fk_codec_options sending = fk_codec_options_of(options);
    sending.mode = options->mode;
    sending.as_quantized = true;
    sending.sends_list_ids = true;
    sending.skips_state_check = true; // Acknowledgements say which state a client has.
    return sending;
}

/// The bytes that a registry with that room takes, the same on every platform.
static inline size_t fk_registry_size(size_t room) {
    return 64 + 128 * room;
}

/// Its last bytes hold the table that fk_world_front points at.
static inline uint64_t *fk_registry_keys(const fk_registry *registry) {
    return (uint64_t *)(void *)((char *)registry + fk_registry_size(registry->room)) -
           registry->room;
}

static inline uint64_t fk_registry_signature(const fk_registry *registry) {
    return registry->entries[registry->count - 1].signature;
}

void fk_registry_init(fk_registry *registry, uint32_t room);

/// The part of fk_component_check() that the library itself relies on: all but the gaps.
fk_status fk_check_types(const fk_component_options *options, fk_problem *problem);

/// Adds options that pass that check. FK_EXISTS for a name that is taken, or FK_TOO_LARGE.
fk_status fk_registry_add(fk_registry *registry, const fk_component_options *options);

/// fk_world_register() for options that pass that check.
fk_status fk_world_add_component(fk_world *world, const fk_component_options *options,
                                 fk_problem *problem);

/// Whether its values may have lists.
static inline bool fk_has_lists(const fk_world *world, uint32_t index) {
    return world->registry->entries[index].ids & FK_HAS_LISTS;
}

/// FK_HAS_ENTITIES and FK_HAS_LISTS, for options that pass that check.
unsigned fk_ids_in(const fk_component_options *options);

/// The component of `other` with the name of this one, or 0.
uint32_t fk_namesake(const fk_world *other, const fk_world *world, uint32_t index);

/// An array of those structs or, with no schema, of offsets.
fk_type fk_cells_type_of(const fk_schema *schema);

/// The entity's struct or its container's block. A tag has no size, and what is absent no data.
fk_bytes fk_component_bytes(const fk_world *world, fk_entity entity, fk_component component);

/// The same, marked as written.
fk_bytes fk_edit_component_bytes(fk_world *world, fk_entity entity, fk_component component);

/// The calls of a host.
uint32_t *fk_world_find_block(const fk_host *host, fk_entity entity, uint32_t component);
void fk_world_mark_block(const fk_host *host, const uint32_t *cell);

#endif
