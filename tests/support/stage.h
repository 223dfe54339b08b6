// A small world with one component of each shape, and the world's calls as tests make them.
#ifndef TESTS_STAGE_H
#define TESTS_STAGE_H

#include "support/hero.h"
#include "support/stamps.h"
#include "support/support.h"

#include <firkin/history.h>
#include <firkin/save.h>

FK_COMPONENT(spot);
FK_COMPONENT(hero);

// The numbers that new_stage() gives them.
static const FK_UNUSED fk_component SPOT = {1}, HERO = {2}, BAG = {3}, FROZEN = {4};

#define assert_same_entity(a, b) assert_int_equal((a).bits, (b).bits)

/// It has "spot", "hero", the int_map "bag" and the tag "frozen". `options` may be NULL.
fk_world *new_stage(const fk_world_options *options);

fk_component registered(fk_world *world, fk_component_options options);

/// With a spot on that floor, and a bag that maps each key below `keys` to ten times itself.
fk_entity spawn_walker(fk_world *world, int floor, uint32_t keys);

int_map bag_of(const fk_world *world, fk_entity entity);

uint64_t world_checksum(const fk_world *world);

/// Made, and then opened again with every check.
fk_save *save_of(const fk_save_contents *contents);

/// The texts of these three last until the next call of any. No difference gives "".
const char *first_world_difference(const fk_world *a, const fk_world *b);
const char *save_differences(const fk_save *a, const fk_save *b);
const char *world_json(const fk_world *world);

#endif
