// Everything at once: a world with tracked components beside a twin that has none, and so is copied
// and compared whole. Both are edited, tidied, rolled back and loaded alike, and the first is sent.
#include "support/crowd.h"
#include "support/party.h"

enum { KEPT = 6, WORLDS = 2 };

typedef struct twins {
    crowd crowds[WORLDS]; // The first is tracked.
    fk_history *histories[WORLDS], *second_history;
    party party;
    dice rng;
    uint64_t tick;
} twins;

static void assert_alike(const fk_world *a, const fk_world *b) {
    assert_string_equal(first_world_difference(a, b), "");
    assert_int_equal(world_checksum(a), world_checksum(b));
    assert_int_equal(fk_world_entity_count(a), fk_world_entity_count(b));
}

static bool has_same_value(const crowd *c, const fk_world *a, const fk_world *b, fk_entity entity,
                           fk_component id) {
    int_map x, y;
    if (id.index == c->bag.index) {
        assert_ok(int_map_on(&x, a, entity, id));
        assert_ok(int_map_on(&y, b, entity, id));
        bool is_same = int_map_count(&x) == int_map_count(&y);
        for (int_map_iter it = int_map_iterate(&x); int_map_next(&it);)
            is_same &= int_map_get_or(&y, *it.key, UINT32_MAX) == *it.value;
        return is_same;
    }
    const fk_schema *schema = fk_world_describe(a, id)->schema;
    return !schema ||
           !memcmp(fk_world_get(a, entity, id), fk_world_get(b, entity, id), schema->size);
}

// A container's bytes may differ where its entries do not.
static void check_changes(const twins *t, uint64_t tick, fk_component id) {
    const crowd *c = &t->crowds[1];
    const fk_world *then = fk_history_world(t->histories[1], tick);
    uint64_t sums[4] = {0};
    for (fk_query q = fk_world_query(then, &id, 1); fk_query_next(&q);)
        if (!fk_world_has(c->world, q.entity, id)) sums[FK_CHANGE_REMOVED] += q.entity.bits;
    for (fk_query q = fk_world_query(c->world, &id, 1); fk_query_next(&q);)
        if (!fk_world_has(then, q.entity, id))
            sums[FK_CHANGE_ADDED] += q.entity.bits;
        else if (!has_same_value(c, then, c->world, q.entity, id))
            sums[FK_CHANGE_EDITED] += q.entity.bits;
    fk_change change;
    assert_ok(fk_history_changes(&change, t->histories[0], tick, id));
    while (fk_change_next(&change))
        if (id.index != c->bag.index || change.kind != FK_CHANGE_EDITED ||
            !has_same_value(c, then, c->world, change.entity, id))
            sums[change.kind] -= change.entity.bits;
    for (size_t kind = 0; kind < COUNT_OF(sums); kind++) assert_int_equal(sums[kind], 0);
}

static void check_client(const twins *t) {
    const crowd *c = &t->crowds[1];
    const fk_world *seen = t->party.guests[0].world;
    (void)settle(&t->party);
    for (size_t i = 0; i < CROWD_COMPONENTS; i++) {
        size_t count = 0;
        for (fk_query q = fk_world_query(c->world, &c->ids[i], 1); fk_query_next(&q);) {
            if (fk_entity_is_local(q.entity)) continue;
            assert_true(fk_world_has(seen, q.entity, c->ids[i]));
            assert_true(has_same_value(c, c->world, seen, q.entity, c->ids[i]));
            assert_int_equal(fk_world_owner(seen, q.entity), fk_world_owner(c->world, q.entity));
            assert_same_entity(fk_world_parent(seen, q.entity),
                               fk_world_parent(c->world, q.entity));
            count++;
        }
        assert_int_equal(fk_world_count_of(seen, c->ids[i]), count);
    }
}

static void edit_batches(const crowd *c, const fk_filter *filter) {
    fk_filter reds = *filter;
    reds.maybe[FK_MAX_QUERY_TERMS - 1] = reds.maybe[0];
    reds.maybe[0] = c->red;
    uint32_t order = 0;
    for (fk_batch b = fk_world_batches(c->world, &reds); fk_batch_next(&b);) {
        serial *all = serial_edit_array(&b, c->red);
        for (size_t i = 0; all && i < b.count; i++) all[i].edits += order++;
    }
}

static void act(const twins *t, size_t side, uint32_t choice, uint64_t then, dice *rng) {
    const crowd *c = &t->crowds[side];
    const fk_filter filter = random_filter(c, rng);
    fk_entity entity = pick_entity(c, rng, false);
    if (choice < 35) {
        for (uint32_t i = roll(rng, choice ? 12 : 500); i > 0; i--)
            change_at_random(c, rng, i % 5 == 0);
    } else if (choice < 55) {
        assert_ok(fk_history_record(t->histories[side], choice < 51 ? t->tick + 1 : then));
    } else if (choice < 63) {
        assert_ok(fk_history_restore(t->histories[side], then));
    } else if (choice < 73) {
        assert_ok(fk_world_tidy(c->world));
    } else if (choice < 76) {
        edit_batches(c, &filter);
    } else if (choice < 79) {
        assert_ok(fk_world_copy_entities(c->world, fk_history_world(t->histories[side], then),
                                         &entity, entity.bits != 0));
    } else if (choice == 79) {
        fk_world_compact(c->world);
    } else if (choice == 80) {
        fk_save *save =
            save_of(&(fk_save_contents){.world = fk_history_world(t->histories[side], then)});
        assert_ok(fk_world_load(c->world, save, fk_heap(), NULL));
        fk_save_free(save);
    } else if (choice == 81) {
        for (uint32_t i = roll(rng, 3) ? 30 : 1500; i > 0; i--)
            (void)fk_world_destroy(c->world, pick_entity(c, rng, false));
    } else if (choice < 85) {
        (void)check_batches(c, choice % 2 ? c->world : fk_history_world(t->histories[side], then),
                            &filter);
    }
}

static void take_step(twins *t) {
    const uint32_t choice = roll(&t->rng, 100);
    const uint64_t then =
        fk_history_tick_at(t->histories[0], roll(&t->rng, fk_history_count(t->histories[0])));
    dice same = t->rng;
    act(t, 0, choice, then, &t->rng);
    act(t, 1, choice, then, &same);
    t->tick = fk_history_tick_at(t->histories[0], 0);
    if (choice == 85) check_client(t);
    if (choice >= 86 && choice < 92)
        (void)play_tick(&t->party, choice % 3 ? LOSE_NOTHING : LOSE_ALL);
    if (choice == 92) assert_ok(fk_world_tidy(t->party.guests[0].world));
    if (choice == 93) assert_ok(fk_history_record(t->second_history, t->tick));
    if (choice >= 94 && choice < 97)
        check_changes(t, then, t->crowds[0].ids[roll(&t->rng, CROWD_COMPONENTS)]);
    if (choice >= 97)
        assert_alike(fk_history_world(t->histories[0], then),
                     fk_history_world(t->histories[1], then));
    if (roll(&t->rng, 8) == 0) assert_alike(t->crowds[0].world, t->crowds[1].world);
}

TEST(a_tracked_world_does_all_that_its_untracked_twin_does) {
    static const unsigned trackings[] = {ALL_TRACKED, 1 | 32, 2 | 8, ALL_TRACKED};
    for (size_t seed = 0; seed < COUNT_OF(trackings); seed++) {
        const crowd_options tracked = {.tracked = trackings[seed]};
        twins t = {{new_crowd(tracked), new_crowd((crowd_options){0})}, .rng = {seed}};
        for (size_t side = 0; side < WORLDS; side++) {
            dice rng = {seed};
            for (size_t i = 0; i < 2000 * seed; i++) change_at_random(&t.crowds[side], &rng, false);
            assert_ok(fk_history_create(&t.histories[side], t.crowds[side].world, fk_heap(), KEPT));
            assert_ok(fk_history_record(t.histories[side], 0));
        }
        assert_ok(fk_history_create(&t.second_history, t.crowds[0].world, fk_heap(), 1));
        t.party = party_in(t.crowds[0].world, NULL);
        invite_with(&t.party, new_crowd(tracked).world,
                    &(fk_peer_options){.bytes_per_tick = 100000},
                    &(fk_client_options){.ignores_events = true});
        for (int i = 0; i < 2500; i++) take_step(&t);
        check_client(&t);
        for (size_t side = 0; side < WORLDS; side++) fk_history_free(t.histories[side]);
        fk_history_free(t.second_history);
        fk_world_free(t.crowds[1].world);
        end_party(&t.party);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tracked_world_does_all_that_its_untracked_twin_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
