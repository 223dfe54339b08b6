// A seeded game with mages, long texts and lists. Each value has a seed from which its texts and
// lists follow, so that they can be checked wherever the value has gone. Its types are part of what
// tests/stored/v3 holds.
#ifndef TESTS_GUILD_H
#define TESTS_GUILD_H

#include "support/party.h"
#include "support/states.h"

#include <firkin/list.h>

FK_STRUCT(waypoint, (bool, waits), (float, x, STEP(0.5)), (fk_entity, guard));
FK_LIST(trail, waypoint);
FK_STRUCT(scout, (uint32_t, seed), (fk_long_text, name), (trail, patrol),
          (fk_long_text, secret, UNSENT));
FK_UNION(marking, blank, (fk_long_text, inscription));
FK_STRUCT(relic, (uint32_t, seed), (fk_long_text, name), (marking, mark));

FK_COMPONENT(mage);
FK_COMPONENT(scout);

#define FK_NAME relics
#define FK_KEY school
#define FK_VALUE relic
#include <firkin/map.h>

#define FK_NAME grudges
#define FK_KEY fk_entity
#define FK_VALUE fk_entity
#include <firkin/ordered_map.h>

// All get the first three. The relics are for the owner, and the lists lie between.
static const FK_UNUSED fk_component MAGE = {1}, GRUDGES = {2}, SCOUT = {3}, LISTS = {4},
                                    RELICS = {5};

/// `options` may be NULL.
fk_world *new_guild(const fk_world_options *options);

/// Of 0 to 299 bytes, and empty for the seed 0. It lasts until the next call.
fk_text text_for(uint32_t seed, char letter);

/// Gives the entity a scout, or a relic, of that seed. Each waypoint's guard is the entity itself.
fk_status make_scout(fk_world *world, fk_entity entity, uint32_t seed);
fk_status make_relic(fk_world *world, fk_entity entity, school key, uint32_t seed);

/// Spawns, destroys, adopts, adds, removes, trades and changes so many times, among 8 entities.
void play_guild(dice *rng, fk_world *world, size_t moves);

/// Every text and list is what its seed says. A client has no secrets.
void assert_lists_follow_seeds(const fk_world *world, bool is_client);

/// A server and one guest, who owns what player 1 does.
party guild_party(const fk_world_options *options, size_t packet_size);

#endif
