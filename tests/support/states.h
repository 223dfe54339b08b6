// Random states of every kind of container, and a comparison of them that uses no codec.
#ifndef TESTS_STATES_H
#define TESTS_STATES_H

#include "support/hero.h"
#include "support/mage.h"
#include "support/samples.h"

#include <firkin/world.h>

/// Numbers travel by another path than structs do, and in either mode.
typedef enum flavor { FLAVOR_HEROES, FLAVOR_NUMBERS, FLAVOR_RAW, FLAVOR_MAGES, ALL_FLAVORS } flavor;

/// Those that a zoo has, which stored files depend on.
enum { FLAVOR_COUNT = FLAVOR_MAGES };

/// It points into itself, so it cannot be copied.
typedef struct setup {
    fk_type type;
    fk_codec_options options; ///< As quantized.
    fk_field row_fields[3];
    fk_schema row;
    dice rng;
    uint32_t key_range;
    bool has_mages;
} setup;

/// False if the kind has no such flavor.
bool init_setup(setup *s, fk_kind kind, flavor which, uint64_t seed);

#define FOR_EACH_SETUP(s, seed)                                                                    \
    for (int number = 0; number < LAST_KIND * ALL_FLAVORS; number++)                               \
        if (init_setup(s, (fk_kind)(1 + number / ALL_FLAVORS), (flavor)(number % ALL_FLAVORS),     \
                       seed))

spot random_spot(dice *rng);
void edit_hero(dice *rng, hero *h);
school random_school(dice *rng);
quat random_rotation(dice *rng);
void edit_mage(dice *rng, mage *m);

/// Zeroes what is not sent.
void forget_seeds(mage *m);

fk_container empty_state(setup *s, fk_allocator allocator, const fk_options *options);

/// Makes so many random edits with the kind's own verbs.
void edit_state(setup *s, fk_container *container, size_t edits);

fk_container random_state(setup *s, size_t edits);

/// A component of the setup's type, which all clients get.
fk_component_options component_of(const setup *s, const char *name);

/// Edits the entity's container, or gives it one.
void edit_state_on(setup *s, fk_world *world, fk_entity entity, fk_component component,
                   size_t edits);

/// The entity's container, as a plain one that borrows its block.
fk_container block_on(const fk_world *world, fk_entity entity, fk_component component);

fk_container clone_of(const fk_container *source);

/// The same as the next, for one value.
bool is_received_value(const fk_field *field, const void *received, const void *sent);

/// Whether a user could not tell `received` from `sent` as quantized, by entries, order or future
/// handles.
bool is_received_state(const fk_container *received, const fk_container *sent);

/// The same for a component that a server sends, in which its local ids become null.
void assert_replicated(const fk_world *client, const fk_world *server, fk_entity entity,
                       fk_component component);

#endif
