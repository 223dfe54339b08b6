/// @file
/// Prefabs, scenes and clones: adds entities to a running world, under new ids.
///
///     fk_entity orc;
///     fk_world_import(world, orc_prefab, NULL, fk_heap(), &orc, &problem);
///
/// They come with their components, owners and descendants, and families keep their order. Each
/// `fk_entity` in their structs, values, keys and lists that names one of them becomes its new id.
/// The singleton's components are left out, and its id stays as it is.
#ifndef FK_IMPORT_H
#define FK_IMPORT_H

#include <firkin/world.h>

FK_BEGIN_C

/// What becomes of an id that names none of the imported entities.
typedef enum fk_outside_ids {
    FK_OUTSIDE_NULL = 0,  ///< It becomes null. FK_MISMATCH if two keys would then be one.
    FK_OUTSIDE_DROP_KEYS, ///< The same, but an entry whose key has one is left out.
    FK_OUTSIDE_KEEP       ///< It stays, as for a clone that is to chase the same target.
} fk_outside_ids;

typedef struct fk_import_options {
    const fk_entity *roots; ///< Those to import, with their descendants. NULL means all.
    size_t root_count;
    fk_entity *added; ///< If it is not NULL, it gets the new id of each of `roots`.
    fk_entity parent; ///< Of the new entities that get no other.
    bool
        are_local; ///< Otherwise only local entities become local ones, or all in a client's world.
    fk_outside_ids outside_ids;
} fk_import_options;

/// Adds all of the entities or none. `from` may be `to`, which makes clones. `options` may be NULL,
/// and so may `first`, which gets the new id of the first root, or null if there is none.
///
/// FK_NOT_FOUND if a root or the parent is not alive, FK_FULL if `to` is. FK_MISMATCH for a
/// component that has another type in `to`, or that `to` neither has by name nor has retired. Even
/// a failure may move the structs of the components that were to be added.
FK_API fk_status fk_world_import(fk_world *to, const fk_world *from,
                                 const fk_import_options *options, fk_allocator scratch,
                                 fk_entity *first, fk_problem *problem);

FK_END_C

#endif
