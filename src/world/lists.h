// Each entity that has lists keeps their store (codec/lists.h) in a component of the world's own.
//
// Nothing tells the store when a value that names a list goes, so it has garbage until it next runs
// out of room. Checksums, differences, saves and packets go by the values, and never see that.
#ifndef FK_WORLD_LISTS_H
#define FK_WORLD_LISTS_H

#include "codec/lists.h"
#include "world/storage.h"

#define FK_LISTS_NAME "(lists)"

/// NULL if the entity has none.
const fk_header *fk_store_of(const fk_world *world, fk_entity entity);

/// A view of it, which is made if there is none.
fk_status fk_store_open(fk_container *view, fk_world *world, fk_entity entity);

/// Frees it, unless a component of the entity may have lists.
void fk_release_idle_store(fk_world *world, fk_entity entity);

/// Visits the ids of the lists in a struct or a container, or only of those that are sent.
bool fk_visit_lists(const fk_component_options *options, fk_bytes value, bool only_sent,
                    fk_element_visitor visitor, void *context);

/// The first field whose list the store, which may be NULL, lacks or has in no sound form, or NULL.
const fk_field *fk_missing_list(const fk_component_options *options, fk_bytes value, bool only_sent,
                                const fk_header *store);

/// Makes a store, in the workspace, of the lists that the entity has and its values name.
fk_status fk_collect_lists(fk_container *live, const fk_world *world, fk_entity entity,
                           fk_workspace *memory);

/// Adds to `live` those lists of `source` that one struct or container names.
fk_status fk_collect_lists_of_value(fk_container *live, const fk_component_options *options,
                                    fk_bytes value, const fk_header *source);

/// Gives the entity all the lists of a store that is not its own, which may be NULL.
fk_status fk_add_lists(fk_world *world, fk_entity entity, const fk_header *source);

/// Gives the entity those lists of such a store that its values name and it lacks. FK_NOT_FOUND if
/// it would still lack one.
fk_status fk_complete_lists(fk_world *world, fk_entity entity, const fk_header *source);

#endif
