// Finds the shared entities that have changed, by comparing a world's arrays with copies of them.
// Where the world has marks (marks.h), it compares only what has them or is not tracked.
#ifndef FK_WORLD_CHANGES_H
#define FK_WORLD_CHANGES_H

#include "world/slot_set.h"

#include <firkin/world.h>

/// One component's rows as they were at the latest search.
typedef struct fk_watched {
    fk_component component; ///< Null for the links between parents and children.
    unsigned char *slots, *cells;
    size_t slots_room, cells_room; ///< In bytes.
    uint32_t count;
} fk_watched;

#define FK_NAME fk_watched_list
#define FK_VALUE fk_watched
#include <firkin/array.h>

typedef struct fk_changes {
    const fk_world *world;
    fk_watched_list watched;
    fk_watched entities;  ///< Their ids in place of slots, and their owners.
    uint64_t epoch;       ///< The first since the latest search.
    uint64_t renewals;    ///< The world's, at the latest search.
    bool has_renewals;    ///< In the latest search, any id may have passed to another entity.
    fk_slot_set suspects; ///< They may have changed. Each stays until the caller removes it.
    fk_words16 causes;    ///< By slot: why it is a suspect.
} fk_changes;

/// More than the values of an entity's components may have changed.
#define FK_ANY_CAUSE UINT16_MAX

/// The value of a watched component may have. Several share a bit.
static inline unsigned fk_cause_of(uint32_t number) {
    return 1U << number % 15;
}

static inline void fk_suspect(fk_changes *changes, uint32_t slot, unsigned cause) {
    fk_slot_set_add(&changes->suspects, slot);
    *fk_words16_at(&changes->causes, slot) |= (uint16_t)cause;
}

static inline void fk_clear_suspect(fk_changes *changes, uint32_t slot) {
    fk_slot_set_remove(&changes->suspects, slot);
    *fk_words16_at(&changes->causes, slot) = 0;
}

/// Starts to fetch the values for which the slots of one word of the set are suspects.
void fk_changes_prefetch(const fk_changes *changes, uint32_t word);

/// Containers are not copied. This says whether one differs from what the caller knows of it.
/// `number` counts the calls of fk_changes_watch() from 0.
typedef bool (*fk_container_test)(void *context, uint32_t number, uint32_t slot, fk_bytes block);

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_changes_init(fk_changes *changes, const fk_world *world, fk_allocator allocator);
void fk_changes_free(fk_changes *changes);

fk_status fk_changes_watch(fk_changes *changes, fk_component component);

/// Gets the memory for the world as it is now, so that a search cannot fail.
fk_status fk_changes_prepare(fk_changes *changes);

/// Adds to the suspects each slot whose id, owner or watched components may have changed.
void fk_changes_find(fk_changes *changes, fk_container_test differs, void *context);

#endif
