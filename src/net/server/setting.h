// What the game has set for one peer and the entities of one slot.
//
// A grant holds for one birth (world/births.h), so it never passes to another entity. A hide holds
// for an id, and is kept when its entity goes, since a restore or a load can bring that back.
#ifndef FK_NET_SETTING_H
#define FK_NET_SETTING_H

#include <firkin/detail/bits.h>

/// In place of a priority: the entity follows its parent, or else the default.
#define FK_INHERITED (-1.0F)

/// A zeroed one says nothing.
typedef struct fk_setting {
    // The latest that was made, unless the generation is 0.
    uint64_t birth;
    uint32_t generation;
    float priority;
    /// Earlier hides. Bit i is the generation i below `newest_hide`, and the last bit all from
    /// there down, so that a slot's memory is bounded.
    uint64_t hides;
    uint32_t newest_hide;
    uint32_t ending; ///< A generation whose setting the next tick forgets, or 0.
} fk_setting;

/// Of the entity with that generation and birth.
float fk_setting_priority(const fk_setting *setting, uint32_t generation, uint64_t birth);

void fk_setting_make(fk_setting *setting, uint32_t generation, uint64_t birth, float priority);

/// Drops the setting of the latest entity that had the id.
void fk_setting_forget(fk_setting *setting, uint32_t generation);

/// Ends a grant that is not for that birth. A reset stays with its entity.
void fk_setting_expire(fk_setting *setting, uint64_t birth);

static inline bool fk_setting_is_empty(const fk_setting *setting) {
    return !setting->hides && (!setting->generation || setting->priority < 0);
}

#endif
