// Worlds with a component of every kind, and a seeded game that changes them. The same seed plays
// the same game on every platform.
#ifndef TESTS_ZOO_H
#define TESTS_ZOO_H

#include "support/party.h"
#include "support/states.h"

/// Of the first container. SPOT, HERO and a tag come before it.
enum { FIRST_CAGE = 4, ZOO_COMPONENTS = FIRST_CAGE + LAST_KIND };

/// It points into itself, so it cannot be copied.
typedef struct zoo {
    dice rng;
    uint16_t end; ///< Of the components that it uses.
    setup cages[LAST_KIND];
    fk_component_options components[ZOO_COMPONENTS];
} zoo;

/// The seed also picks the flavor of each kind. Seeds that are a multiple of FLAVOR_COUNT apart
/// have the same components.
void init_zoo(zoo *z, uint64_t seed);

/// The zoo of seed 0 with only the kinds of the first release, as the older stored saves have it.
void init_released_zoo(zoo *z);

/// An empty world of that size on the heap, with the zoo's components.
fk_world *new_zoo_world(const zoo *z, size_t size);

/// Gives a new entity every component, each container after so many edits.
fk_entity spawn_ark(zoo *z, fk_world *world, size_t edits);

/// Spawns, destroys, adopts, adds, removes and changes so many times, among a dozen entities.
void play_zoo(zoo *z, fk_world *world, size_t moves);

/// A server and one guest, who owns what player 1 does. Both worlds have that size.
party zoo_party(const zoo *z, size_t world_size, size_t packet_size);

/// The guest has the components that it may see of the server's world.
void assert_components_agree(const party *p, const guest *g);

/// And just the entities that it should.
void assert_guest_agrees(const party *p, const guest *g);

#endif
