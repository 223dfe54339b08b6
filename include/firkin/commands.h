/// @file
/// A queue of changes to a world, for a loop over batches. world.h includes this.
///
///     if (health[i].points <= 0) fk_commands_destroy(commands, fk_batch_entity(&b, i));
///     ...
///     fk_commands_apply(commands);
///
/// Queueing only reads the world, so each thread may fill a queue of its own. Each call that queues
/// gives FK_NO_MEMORY if the queue cannot grow, which is then unchanged.
#ifndef FK_COMMANDS_H
#define FK_COMMANDS_H

#include <firkin/container.h>

FK_BEGIN_C

typedef struct fk_commands fk_commands;

/// The world must outlive it. It keeps its memory from one use to the next.
FK_API fk_status fk_commands_create(fk_commands **commands, fk_world *world,
                                    fk_allocator allocator);

/// `commands` may be NULL.
FK_API void fk_commands_free(fk_commands *commands);

/// Returns a placeholder for the entity to come, or null if the queue cannot grow. It names the
/// entity in this queue's calls until that is applied or cleared, and nowhere else.
FK_API fk_entity fk_commands_spawn(fk_commands *commands);
FK_API fk_entity fk_commands_spawn_local(fk_commands *commands);

FK_API fk_status fk_commands_destroy(fk_commands *commands, fk_entity entity);

/// Copies `value` now. FK_INVALID as for fk_world_add().
FK_API fk_status fk_commands_add(fk_commands *commands, fk_entity entity, fk_component component,
                                 const void *value);
FK_API fk_status fk_commands_remove(fk_commands *commands, fk_entity entity,
                                    fk_component component);
FK_API fk_status fk_commands_set_owner(fk_commands *commands, fk_entity entity, uint32_t owner);
FK_API fk_status fk_commands_set_parent(fk_commands *commands, fk_entity entity, fk_entity parent);

/// Makes the changes in their order, and empties the queue. It passes over one that no longer
/// applies: its entity is gone, has the component already, or would become its own ancestor.
/// If the world is full it stops with FK_FULL, and the next call goes on from there.
FK_API fk_status fk_commands_apply(fk_commands *commands);

/// The entity that a placeholder became, until the queue is next added to. Null if it is not
/// spawned yet. Any other id is returned as it is.
FK_API FK_PURE fk_entity fk_commands_entity(const fk_commands *commands, fk_entity placeholder);

/// Drops the changes that are queued.
FK_API void fk_commands_clear(fk_commands *commands);

// Private.
FK_API FK_PURE const fk_world *fk_world_of_commands(const fk_commands *commands);

FK_END_C

#endif
