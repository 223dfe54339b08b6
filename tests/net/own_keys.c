// Containers with a hash of the user's, a secret seed and a fixed capacity, over a lossy link.
#include "support/party.h"
#include "support/states.h"

// Keys that are equal may differ in their last digit, which must arrive too.
static uint64_t hash_tens(const uint32_t *key) {
    return *key / 10;
}

static bool same_tens(const uint32_t *a, const uint32_t *b) {
    return *a / 10 == *b / 10;
}

#define FK_NAME tens
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_HASH hash_tens
#define FK_EQUAL same_tens
#include <firkin/map.h>

#define FK_NAME ordered_tens
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_HASH hash_tens
#define FK_EQUAL same_tens
#include <firkin/ordered_map.h>

#define FK_NAME many_tens
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_HASH hash_tens
#define FK_EQUAL same_tens
#include <firkin/multimap.h>

static const fk_component IT = {1};

static fk_world *new_world(const fk_type *type) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    registered(world, (fk_component_options){"it", .type = type, .send = FK_SEND_ALL});
    return world;
}

static void change(fk_container *view, bool is_fixed, dice *rng) {
    const uint32_t key = roll(rng, 600), value = roll(rng, 4);
    fk_walk at;
    if (roll(rng, 2) && fk_block_find(view->type, fk_container_bytes(view), &key, &at))
        assert_ok(fk_container_remove(view, &key));
    const fk_status status = fk_container_put(view, &key, &value);
    if (!is_fixed || status != FK_FULL) assert_ok(status);
}

static void replicate(const fk_type *type, const fk_options *options) {
    party p = party_in(new_world(type), NULL);
    const guest *g = invite_with(&p, new_world(type), NULL, NULL);
    fk_container view;
    dice rng = {1};
    assert_ok(fk_container_add_to(&view, type, p.world, fk_singleton(), IT, options));
    for (int tick = 1; tick <= 600; tick++) {
        for (uint32_t left = roll(&rng, 6); left > 0; left--) change(&view, options->fixed, &rng);
        play_tick(&p, (losing)roll(&rng, 3));
        for (fk_event event; fk_client_event(g->client, &event);) continue;
        if (tick % 10) continue;
        settle(&p);
        const fk_container sent = block_on(p.world, fk_singleton(), IT),
                           got = block_on(g->world, fk_singleton(), IT);
        assert_ok(fk_container_check(&got));
        assert_true(is_received_state(&got, &sent));
        assert_int_not_equal(fk_block_seed(fk_container_bytes(&got)),
                             fk_block_seed(fk_container_bytes(&sent)));
    }
    end_party(&p);
}

TEST(equal_keys_arrive_as_they_are_spelled_and_the_seed_stays_behind) {
    const fk_type *types[] = {tens_type(), ordered_tens_type(), many_tens_type()};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++)
        replicate(types[i / 2], &(fk_options){40, .seed = 12345, .fixed = i % 2});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_keys_arrive_as_they_are_spelled_and_the_seed_stays_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
