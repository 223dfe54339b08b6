/// @file
/// Text and lists of any length, inside a value that lies in a world.
///
///     FK_LIST(trail, vec3);
///     FK_STRUCT(guard, (fk_long_text, name), (trail, patrol));
///
///     guard *g = guard_on(world, entity, guard_id);
///     fk_long_text_set(world, entity, &g->name, fk_text_of("Aldo"));
///     trail_set(world, entity, &g->patrol, points, 40);
///     const vec3 *all = trail_get(world, entity, g->patrol, &count);
///
/// The value holds an id, which is empty when it is zeroed, and the entity owns the elements. So an
/// id can be copied to any value on the same entity. Elements never change: set a new list instead.
///
/// A pointer to elements lasts until that entity's lists are next set or shared, or it loses a
/// component. A list that no value on its entity names may be freed at those same calls.
#ifndef FK_LIST_H
#define FK_LIST_H

#include <firkin/world.h>

FK_BEGIN_C

/// Copies the elements to the entity, and sets `*id`, which lies in one of its components.
/// FK_INVALID if it lies anywhere else, FK_NOT_FOUND if the entity is not alive, FK_TOO_LARGE
/// for an element that does not fit its field, FK_FULL if the world is.
FK_API fk_status fk_world_set_list(fk_world *world, fk_entity entity, uint64_t *id,
                                   const fk_field *element, const void *elements, size_t count);

/// The elements, which a NUL follows. No data if the entity has no such list.
FK_API FK_PURE fk_bytes fk_world_list(const fk_world *world, fk_entity entity, uint64_t id);

/// Call this after copying values among these entities, as when items change hands. It gives each
/// the lists that its values name and any of them has. Until then those read as empty, and saving
/// or sending fails. FK_NOT_FOUND if none has such a list, or if one is not alive. It takes time
/// linear in all their lists, and changes nothing if it fails.
FK_API fk_status fk_world_share_lists(fk_world *world, const fk_entity *entities, size_t count);

FK_END_C

#ifdef __GNUC__
#pragma GCC system_header
#endif

// clang-format off

/// Defines `name`, the id of a list of `type`, with the typed forms of the first two calls above:
///
///     fk_status   name_set(world, entity, name *list, const type *elements, size_t count)
///     const type *name_get(world, entity, name list, size_t *count)
///
/// An annotation for the elements may follow, as in `FK_LIST(heights, float, STEP(0.01))`. They can
/// have no list, no unsent member and no alignment above 16.
#define FK_LIST(name, ...)                                                                         \
    FK_DEFINE_LIST(name, __VA_ARGS__)                                                              \
    FK_VERB fk_status name##_set(fk_world *fk_w, fk_entity fk_e, name *fk_list,                    \
                                 const FK_FIRST(__VA_ARGS__) *fk_elements, size_t fk_count) {      \
        return fk_world_set_list(fk_w, fk_e, &fk_list->id, FK_DESCRIPTION_OF(name, element),       \
                                 fk_elements, fk_count);                                           \
    }                                                                                              \
    FK_VERB const FK_FIRST(__VA_ARGS__) *name##_get(const fk_world *fk_w, fk_entity fk_e,          \
                                                    name fk_list, size_t *fk_count) {              \
        const fk_bytes fk_found = fk_world_list(fk_w, fk_e, fk_list.id);                           \
        *fk_count = fk_found.size / sizeof(FK_FIRST(__VA_ARGS__));                                 \
        return (const FK_FIRST(__VA_ARGS__) *)fk_found.data;                                       \
    }                                                                                              \
    FK_QUIET_ASSERT(FK_ALIGNOF(FK_FIRST(__VA_ARGS__)) <= 16, #name ": it is aligned to more than 16")

// clang-format on

/// `fk_long_text` is text of any length.
FK_DEFINE_LIST(fk_long_text, char)

/// Fails as fk_world_set_list() does.
static inline fk_status fk_long_text_set(fk_world *world, fk_entity entity, fk_long_text *text,
                                         fk_text value) {
    return fk_world_set_list(world, entity, &text->id, FK_DESCRIPTION_OF(fk_long_text, element),
                             value.data, value.size);
}

/// Its `data` is also a C string.
static inline fk_text fk_long_text_get(const fk_world *world, fk_entity entity, fk_long_text text) {
    const fk_bytes found = fk_world_list(world, entity, text.id);
    const fk_text value = {found.data ? (const char *)found.data : "", found.size};
    return value;
}

#endif
