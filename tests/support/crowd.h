// A world of many entities of many kinds, each of whose values can be told from its id.
#ifndef TESTS_CROWD_H
#define TESTS_CROWD_H

#include "support/stage.h"

FK_STRUCT(serial, (uint32_t, slot), (uint32_t, edits));
FK_TRACKED_COMPONENT(serial);

FK_STRUCT(wide, (uint32_t, slot), (uint32_t, edits), (uint8_t, filler, ARRAY(92)));
FK_TRACKED_COMPONENT(wide);

enum { CROWD_COMPONENTS = 6 };

typedef struct crowd {
    fk_world *world;
    /// Three serials, a wide, a tag and an int_map, by those names whatever their numbers.
    union {
        struct {
            fk_component red, green, blue, large, tag, bag;
        };
        fk_component ids[CROWD_COMPONENTS];
    };
} crowd;

typedef struct crowd_options {
    unsigned tracked; ///< A bit for each component.
    bool is_reversed; ///< The order of registration.
    size_t size;
} crowd_options;

#define ALL_TRACKED 63U

/// All components are sent.
crowd new_crowd(crowd_options options);

/// Adds those of the components that `kind` has a bit for, and that the entity lacks.
void give_kind(const crowd *c, fk_entity entity, unsigned kind);
fk_entity spawn_kind(const crowd *c, unsigned kind, bool is_local);

/// One of the shared or of the local entities that have a component, or null.
fk_entity pick_entity(const crowd *c, dice *rng, bool is_local);

/// Spawns, destroys, adds, removes, links or edits. Equal dice do the same to equal shared
/// entities.
void change_at_random(const crowd *c, dice *rng, bool is_local);

/// Checks the filter's batches and query against a test of each entity. Returns how many batches
/// there are.
size_t check_batches(const crowd *c, const fk_world *world, const fk_filter *filter);

fk_filter random_filter(const crowd *c, dice *rng);

#endif
