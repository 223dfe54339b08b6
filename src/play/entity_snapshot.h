// One entity as it was, in one block, which can be put into any world with the same components.
#ifndef FK_PLAY_ENTITY_SNAPSHOT_H
#define FK_PLAY_ENTITY_SNAPSHOT_H

#include "codec/ids.h"
#include "play/blend.h"

typedef struct fk_snapshot_item {
    uint32_t index;  ///< Of the component. They rise.
    uint32_t offset; ///< From the snapshot's start, or 0 for a container that is left out.
    uint32_t size;
} fk_snapshot_item;

typedef struct fk_entity_snapshot {
    fk_entity parent;
    uint32_t owner, count;
    fk_snapshot_item items[];
} fk_entity_snapshot;

typedef enum fk_component_scope { FK_SENT_COMPONENTS, FK_ALL_COMPONENTS } fk_component_scope;

/// Says which containers a snapshot has the bytes of. The entity's lists are one of those.
typedef struct fk_container_filter {
    bool (*keeps)(const void *context, uint32_t index);
    const void *context;
} fk_container_filter;

/// In memory to recycle, or NULL. `filter` may be NULL.
fk_entity_snapshot *fk_snapshot_entity(fk_recycler *memory, const fk_world *world, fk_entity entity,
                                       fk_component_scope scope, const fk_container_filter *filter);

/// No data if the snapshot is NULL, lacks the component or has left it out.
fk_bytes fk_snapshot_value(const fk_entity_snapshot *snapshot, uint32_t index);

/// Gives a living entity the snapshot's owner and components, and takes its others in the scope. A
/// failure may leave that half done.
fk_status fk_restore_entity(fk_world *world, fk_entity entity, const fk_entity_snapshot *snapshot,
                            fk_component_scope scope);

/// Adds or overwrites one component.
fk_status fk_put_component(fk_world *world, fk_entity entity, uint32_t index, fk_bytes value);

/// Spawns the entity with just that id, unless it is alive. Its slot is otherwise free.
fk_status fk_revive_entity(fk_world *world, fk_entity entity);

/// Replaces the ids of entities in the entity's components.
fk_status fk_map_ids_on(fk_world *world, fk_entity entity, fk_component_scope scope,
                        const fk_id_mapping *mapping, fk_recycler *memory);

/// The same in the structs of a snapshot, which may be NULL.
void fk_map_ids_in_snapshot(const fk_world *world, fk_entity_snapshot *snapshot,
                            const fk_id_mapping *mapping);

/// An entity's snapshots in a row, as in an fk_blend.
typedef struct fk_snapshot_blend {
    const fk_entity_snapshot *states[FK_BLEND_STATES];
    double ticks[FK_BLEND_STATES - 1];
} fk_snapshot_blend;

/// The blend of one struct.
fk_blend fk_blend_of(const fk_snapshot_blend *blend, uint32_t index);

/// fk_add_motion() for each struct of an entity, and fk_learn_speeds().
void fk_move_entity(const fk_played_components *components, const fk_snapshot_blend *blend,
                    double ticks, fk_world *world, fk_entity entity);
void fk_learn_entity_speeds(const fk_played_components *components, const fk_snapshot_blend *blend);

#endif
