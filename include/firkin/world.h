/// @file
/// A world: entities that carry structs and containers, all in one pointer-free block.
///
///     FK_STRUCT(position, (float, x), (float, y));
///     FK_COMPONENT(position);
///
///     fk_component_options options = {FK_STRUCT_COMPONENT(position)};
///     fk_world_register(world, &options, &position_id);
///     fk_entity hero = fk_world_spawn(world);
///     position_add_to(world, hero, position_id, (position){1, 2});
///     position_on(world, hero, position_id)->x += 1;
///
/// A container is added and viewed by its stamp's `add_to` and `on`. A pointer to a struct lasts
/// until any entity gains or loses that component, and no pointer outlasts a restore, a load, a
/// copy, a tidying or a compaction. Any number of threads may read a world; a writer needs it
/// alone.
#ifndef FK_WORLD_H
#define FK_WORLD_H

#include <firkin/batch.h>
#include <firkin/codec.h>
#include <firkin/commands.h>
#include <firkin/load_report.h>
#include <firkin/query.h>

FK_BEGIN_C

#define FK_MAX_WORLD_SIZE 0xFFFF0000U
/// No world has room for more.
#define FK_MAX_ENTITIES (FK_MAX_WORLD_SIZE / 20)
#define FK_MAX_COMPONENTS 4095
/// The most structs that one any map can list.
#define FK_MAX_LISTED_SCHEMAS 256

/// Owners are player numbers, from 1.
#define FK_NO_OWNER 0

typedef struct fk_world_options {
    /// All the memory that the world ever takes. 0 means 256 MiB, unless there is a buffer.
    size_t size;
    /// With neither of these, the world reserves address space and commits pages as it grows.
    fk_allocator allocator;
    void *buffer;
    /// How many components can be registered. 0 means one for each KiB, up to 256.
    size_t max_components;
    /// The saved components, fields and enumerators that a load may drop, with commas between, as
    /// its problem names them: "mana, stats.luck, weapon.BOW". "*" stands for all. The text must
    /// outlive the world.
    const char *retired;
    /// Goes into each save. A load refuses a higher one, and runs the migrations past a lower one.
    uint32_t game_version;
    /// By ascending version; see save.h. They must outlive the world.
    const struct fk_migration *migrations;
    size_t migration_count;
    fk_load_reporter reporter; ///< Is told what each load has changed.
} fk_world_options;

/// Which clients get a component.
typedef enum fk_send {
    FK_SEND_NOBODY = 0,
    FK_SEND_ALL,
    FK_SEND_OWNER,
    FK_SEND_OTHERS, ///< All but the entity's owner.
    FK_SEND_TEAM    ///< The owner, and those whom fk_server_set_team() has put in the owner's team.
} fk_send;

/// What these point at must outlive the world. With no schema and no type, a component is a tag.
typedef struct fk_component_options { // NOLINT(*.Padding): programs rely on the order.
    const char *name;
    const fk_schema *schema; ///< Of a plain struct.
    const fk_type *type;     ///< Of a container.
    fk_send send;
    fk_mode mode;    ///< How a container is sent.
    bool roots_only; ///< It is not sent for an entity that has a parent.
    /// fk_singleton() gets the default at registration, and from a save that has none for it.
    bool is_singleton;
    const char *alias; ///< The names that it has in older saves, with commas between.
    /// If a save lacks this component, the entities that have the one of this name get the
    /// default. "*" stands for all entities.
    const char *added_to;
    const fk_schema *const *schemas; ///< The structs that an any map may hold.
    size_t schema_count;
    /// While a change of it travels in fragments, the entity's other components wait for it.
    bool is_atomic;
    /// It is written only through the `edit` verbs, so that a history, a server and a checksum
    /// need look only at what they have marked. The first takes a ninth of the world's size.
    bool is_tracked;
} fk_component_options;

/// `options` may be NULL. FK_FULL if the size is too small for an empty world.
FK_API fk_status fk_world_create(fk_world **world, const fk_world_options *options);

/// `world` may be NULL.
FK_API void fk_world_free(fk_world *world);

/// FK_EXISTS if the name is taken, FK_TOO_LARGE past `max_components`, and otherwise it fails as
/// fk_component_check() does. fk_world_problem() then names the component and the cause.
/// Components are numbered in the order of their registration, from 1. The first that has a list or
/// a long text is followed by one named "(lists)", in which entities keep those.
FK_API fk_status fk_world_register(fk_world *world, const fk_component_options *options,
                                   fk_component *component);

/// Why the latest registration that failed did so, or "". The text lasts until the next one fails.
FK_API FK_PURE const char *fk_world_problem(const fk_world *world);

/// FK_INVALID unless schemas describe every member, which they cannot do for a pointer.
FK_API fk_status fk_component_check(const fk_component_options *options, fk_problem *problem);

/// Null if there is none of that name.
FK_API FK_PURE fk_component fk_world_find(const fk_world *world, const char *name);

/// NULL past the last. The pointer lasts as long as the world.
FK_API FK_PURE const fk_component_options *fk_world_describe(const fk_world *world,
                                                             fk_component component);

// Entities

/// The entity that holds the world-wide components. It is always alive, has no owner and no family,
/// and is not counted among the entities.
static inline fk_entity fk_singleton(void) {
    fk_entity entity = {(uint64_t)1 << 32};
    return entity;
}

static inline bool fk_entity_is_local(fk_entity entity) {
    return (entity.bits & FK_ENTITY_LOCAL) != 0;
}

/// Null if the world is full. In a client's world it gives a local id.
FK_API fk_entity fk_world_spawn(fk_world *world);

/// The same, for an entity that is this world's alone: it is not sent, and changes neither the
/// checksum nor the order of the shared ones.
FK_API fk_entity fk_world_spawn_local(fk_world *world);

/// One component of the entities that fk_world_spawn_many() makes.
typedef struct fk_spawn_column {
    fk_component component;
    const void *values; ///< A struct for each entity, outside the world. NULL for the default.
} fk_spawn_column;

typedef struct fk_spawn_options {
    const fk_spawn_column *columns;
    size_t column_count;
    uint32_t owner;
    bool is_local;
} fk_spawn_options;

/// Spawns `count` entities with their components, or none. Their ids go to `entities`, unless that
/// is NULL. It fails as fk_world_add() does, with FK_EXISTS for a component that is listed twice.
/// It reserves room for those components, so pointers to their structs do not outlast a failure
/// either.
FK_API fk_status fk_world_spawn_many(fk_world *world, size_t count, const fk_spawn_options *options,
                                     fk_entity *entities);

/// Destroys the entity, its components and its descendants, but a local entity only lets go of its
/// shared children. Returns whether it was alive.
FK_API bool fk_world_destroy(fk_world *world, fk_entity entity);

FK_API FK_PURE bool fk_world_is_alive(const fk_world *world, fk_entity entity);
FK_API FK_PURE size_t fk_world_entity_count(const fk_world *world);

/// FK_NOT_FOUND if the entity is not alive.
FK_API fk_status fk_world_set_owner(fk_world *world, fk_entity entity, uint32_t owner);
FK_API FK_PURE uint32_t fk_world_owner(const fk_world *world, fk_entity entity);

/// Makes it the last child of `parent`, unless it is a child of that already. A null parent frees
/// it. FK_NOT_FOUND if either is not alive, FK_INVALID if it would become its own ancestor.
FK_API fk_status fk_world_set_parent(fk_world *world, fk_entity entity, fk_entity parent);

/// Each is null where there is none, so take a child's next sibling before destroying the child.
FK_API FK_PURE fk_entity fk_world_parent(const fk_world *world, fk_entity entity);
FK_API FK_PURE fk_entity fk_world_first_child(const fk_world *world, fk_entity entity);
FK_API FK_PURE fk_entity fk_world_next_sibling(const fk_world *world, fk_entity entity);

// Components

/// Adds a tag, a copy of a struct or, if `value` is NULL, the default: a schema's or an empty
/// container. FK_NOT_FOUND if the entity is not alive, FK_EXISTS if it has the component, FK_FULL
/// if the world is, FK_INVALID for a component that is not registered.
FK_API fk_status fk_world_add(fk_world *world, fk_entity entity, fk_component component,
                              const void *value);

/// Adds a copy of a container, byte for byte. FK_MISMATCH if it is of another type.
FK_API fk_status fk_world_add_clone(fk_world *world, fk_entity entity, fk_component component,
                                    const fk_container *source);

/// Returns whether the entity had it.
FK_API bool fk_world_remove(fk_world *world, fk_entity entity, fk_component component);

FK_API FK_PURE bool fk_world_has(const fk_world *world, fk_entity entity, fk_component component);

/// The entity's struct, or NULL. Only read one that is tracked.
FK_API FK_PURE void *fk_world_get(const fk_world *world, fk_entity entity, fk_component component);

/// The same, for writing. A tracked struct is marked as edited, so write it before the world is
/// next recorded, restored, sent or hashed. Threads may edit different structs at once.
FK_API void *fk_world_edit(fk_world *world, fk_entity entity, fk_component component);

/// How many entities have the component.
FK_API FK_PURE size_t fk_world_count_of(const fk_world *world, fk_component component);

/// Their structs, as an array, or NULL if there are none. Those of shared entities come first, and
/// then those of local ones. A removal moves the last of its part into the gap.
FK_API FK_PURE void *fk_world_data(const fk_world *world, fk_component component);

/// Whose component that is, or null past the last.
FK_API FK_PURE fk_entity fk_world_entity_at(const fk_world *world, fk_component component,
                                            size_t index);

/// Grows the component's arrays or, if that is null, the list of entities to `capacity` in all.
/// Adding may still take a page of the index from slots to rows. FK_TOO_LARGE past FK_MAX_ENTITIES.
FK_API fk_status fk_world_reserve(fk_world *world, fk_component component, size_t capacity);

// Destroyed entities

// An fk_destroyed has copies of the components that an entity had; see fk_client_destroyed(). These
// calls take NULL for one that had none, and what they return lasts as long as it does.

/// The next of those that were destroyed together, or NULL.
FK_API FK_PURE const fk_destroyed *fk_destroyed_next(const fk_destroyed *destroyed);
FK_API FK_PURE fk_entity fk_destroyed_entity(const fk_destroyed *destroyed);

/// As fk_world_has(), fk_world_get() and fk_world_list() were for the entity.
FK_API FK_PURE bool fk_destroyed_has(const fk_destroyed *destroyed, fk_component component);
FK_API FK_PURE const void *fk_destroyed_get(const fk_destroyed *destroyed, fk_component component);
FK_API FK_PURE fk_bytes fk_destroyed_list(const fk_destroyed *destroyed, uint64_t id);

// The whole world

/// The used part of the block: a snapshot, for this process. It lasts until the world changes.
FK_API FK_PURE fk_bytes fk_world_bytes(const fk_world *world);

/// Takes on a snapshot, which it trusts, of this world or another. FK_FULL if it does not fit.
/// FK_MISMATCH unless it has the same `max_components`, and its components are this world's first
/// ones, with the same names and layouts in the same order.
FK_API fk_status fk_world_restore(fk_world *world, fk_bytes snapshot);

/// Makes each of `count` entities in `to` what it is in `from`, or fails and changes nothing:
/// alive or not, its owner, its parent if `to` has that, and the components whose names both worlds
/// have. Whatever else has its slot is destroyed. FK_MISMATCH if one name has two types.
/// In a client's world it counts as the game's own writes, which a read does not undo as it does a
/// restore.
FK_API fk_status fk_world_copy_entities(fk_world *to, const fk_world *from,
                                        const fk_entity *entities, size_t count);

/// Reorders the components' arrays so that batches are long, for any filter. Call it once a frame:
/// its time follows the rows that have been added and removed since the last call. The new order
/// depends only on the old one, so peers stay in step. It also compacts a world that has lost
/// three quarters of its entities. FK_FULL if the world has no room for the work: the shared
/// entities' order is then unchanged, and a peer that had room is no longer in step.
FK_API fk_status fk_world_tidy(fk_world *world);

/// Closes the gaps in the block, and gives up the spare room for entities and their components.
/// Containers keep their capacity, and reserved pages that are no longer used go back to the
/// system. It takes time linear in the used part, and no memory.
FK_API void fk_world_compact(fk_world *world);

/// What a component takes in the block. For a null one, what entities and their families take.
FK_API FK_PURE size_t fk_world_size_of(const fk_world *world, fk_component component);

/// Hashes the shared entities, their owners, families and components, the order of each
/// component's rows, and the ids to come, but no capacity or seed. It is the same on every
/// platform. Local entities do not count, as parents or children either.
/// FK_NOT_FOUND for an any map's unlisted struct.
FK_API fk_status fk_world_checksum(const fk_world *world, uint64_t *checksum);

/// Appends a line like `3v1.bag[7].charges: 3 != 4`, with no newline, about the lowest entity that
/// differs. Components are paired by name. FK_NOT_FOUND if the checksum covers no difference,
/// and FK_INVALID if an any map that differs has an unlisted struct.
FK_API fk_status fk_world_first_difference(const fk_world *a, const fk_world *b,
                                           fk_allocator scratch, fk_string *out);

/// Appends such a line, with its newline, for every difference.
FK_API fk_status fk_world_print_differences(const fk_world *a, const fk_world *b,
                                            fk_allocator scratch, fk_string *out);

/// Appends the singletons and the entities as JSON on one line.
FK_API fk_status fk_world_print_json(const fk_world *world, fk_string *out);

FK_END_C

#include <firkin/detail/checked_world.h>
#include <firkin/detail/component_macros.h>

// clang-format off
/// Starts the initialiser of an fk_component_options with a struct's own name and its schema.
#ifdef __cplusplus
#define FK_STRUCT_COMPONENT(type) #type, &type##_schema
#else
#define FK_STRUCT_COMPONENT(type) .name = #type, .schema = &type##_schema
#endif

/// Defines typed verbs for a struct `T` that has a schema:
///
///     T_add_to(world, entity, component, value)        fk_world_add()
///     T_add_later(commands, entity, component, value)  fk_commands_add()
///     T_on(world, entity, component)                   fk_world_get()
///     T_on_destroyed(destroyed, component)             fk_destroyed_get()
///     T_data(world, component)                         fk_world_data()
///     T_in(query, component)                           fk_query_get()
///     T_array(batch, component)                        fk_batch_array()
///
/// A component of another type, or a tracked one, is an assertion, and under NDEBUG gives
/// FK_MISMATCH or NULL.
#define FK_COMPONENT(T) FK_COMPONENT_VERBS(T, T, 0)

/// The same for a struct that may be tracked. Those verbs give `const T *`, and these write:
///
///     T_edit(world, entity, component)                 fk_world_edit()
///     T_edit_array(batch, component)                   fk_batch_edit()
#define FK_TRACKED_COMPONENT(T) FK_TRACKED_COMPONENT_VERBS(T)

// clang-format on

#endif
