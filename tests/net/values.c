// Every value of every kind of field arrives bit for bit, in every form that a word can take.
#include "support/mage.h"
#include "support/party.h"

#include <float.h>
#include <math.h>

typedef struct extremes {
    uint64_t big;
    int64_t signed_big;
    double wide[3];
    double level;
    float narrow[3];
    int32_t odd;
    uint16_t grid[300];
    uint8_t tiny;
    bool flags[3];
} extremes;

static const fk_field extremes_fields[] = {
    FK_FIELD_U64(extremes, big),           FK_FIELD_I64(extremes, signed_big),
    FK_FIELD_ARRAY(extremes, wide, F64),   FK_FIELD_CLAMPED(extremes, level, -1, 3, 32),
    FK_FIELD_ARRAY(extremes, narrow, F32), FK_FIELD_INT(extremes, odd, 17),
    FK_FIELD_ARRAY(extremes, grid, U16),   FK_FIELD_UINT(extremes, tiny, 2),
    FK_FIELD_ARRAY(extremes, flags, BOOL)};
FK_SCHEMA(extremes, extremes_fields);
FK_COMPONENT(extremes);

static fk_world *new_world(void) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    registered(world, (fk_component_options){"extremes", &extremes_schema, .send = FK_SEND_ALL});
    return world;
}

// A jump, an edge, or a step of any length that may be like the last.
static uint64_t next_word(dice *rng, uint64_t word, uint64_t *step) {
    const uint32_t choice = roll(rng, 8);
    if (choice == 0) return roll_word(rng) >> roll(rng, 64);
    if (choice == 1) return ((uint64_t)1 << roll(rng, 64)) - roll(rng, 3);
    if (choice == 2) return word ^ (uint64_t)1 << 63;
    if (choice < 5) *step = (roll_word(rng) >> roll(rng, 64)) * (roll(rng, 2) ? 1 : UINT64_MAX);
    return word + *step + roll(rng, 2);
}

static double next_whole(dice *rng, double number, double *step) {
    static const double edges[] = {0,         -0.0, 0.5,     -1,          16777215, 16777216,
                                   -16777215, 3e9,  FLT_MAX, FLT_MIN / 4, INFINITY, NAN};
    if (roll(rng, 3) == 0)
        *step = (double)(roll(rng, 1 << 18) >> roll(rng, 18)) * (roll(rng, 2) ? 1 : -1);
    return roll(rng, 6) ? number + *step : edges[roll(rng, COUNT_OF(edges))];
}

TEST(words_of_every_size_and_step_arrive_exactly) {
    party p = party_in(new_world(), NULL);
    const guest *g =
        invite_with(&p, new_world(), NULL, &(fk_client_options){.ignores_events = true});
    const fk_field whole = fk_field_of_schema(&extremes_schema);
    const fk_component id = {1};
    dice rng = {1};
    extremes now = {0};
    uint64_t steps[6] = {0};
    double whole_steps[2] = {0};
    fk_entity entities[2] = {{0}};
    for (int tick = 0; tick < 20000; tick++) {
        now.big = next_word(&rng, now.big, &steps[0]);
        fk_store(&now.signed_big, next_word(&rng, (uint64_t)now.signed_big, &steps[1]), 8);
        fk_store(now.wide, next_word(&rng, fk_load(now.wide, 8), &steps[2]), 8);
        fk_store(now.narrow, next_word(&rng, fk_load(now.narrow, 4), &steps[3]), 4);
        now.odd = (int32_t)fk_sign_extend(next_word(&rng, (uint64_t)now.odd, &steps[4]), 17);
        now.wide[1] = next_whole(&rng, now.wide[1], &whole_steps[0]);
        now.narrow[1] = (float)next_whole(&rng, now.narrow[1], &whole_steps[1]);
        now.level = (double)(next_word(&rng, 0, &steps[5]) % 5000) / 1000 - 1.5;
        now.grid[roll(&rng, COUNT_OF(now.grid))] = (uint16_t)roll(&rng, 1 << roll(&rng, 17));
        now.tiny = (uint8_t)roll(&rng, 4);
        now.flags[roll(&rng, 3)] = roll(&rng, 2);
        // The second is often new, and is then coded against the first.
        if (roll(&rng, 4) == 0) fk_world_destroy(p.world, entities[1]);
        extremes expected[2];
        for (size_t i = 0; i < 2; i++) {
            if (!fk_world_is_alive(p.world, entities[i]))
                assert_ok(fk_world_add(p.world, entities[i] = fk_world_spawn(p.world), id, NULL));
            now.narrow[2] = now.narrow[i];
            now.wide[2] = now.wide[i];
            expected[i] = *extremes_on(p.world, entities[i], id) = now;
            assert_ok(fk_quantize(&extremes_schema, &expected[i]));
        }
        play_tick(&p, roll(&rng, 4) && tick ? LOSE_NOTHING : LOSE_ACKS);
        for (size_t i = 0; i < 2; i++)
            assert_true(
                fk_field_same(&whole, extremes_on(g->world, entities[i], id), &expected[i]));
    }
    end_party(&p);
}

TEST(struct_that_fits_no_packet_arrives_whole_and_then_changes_cheaply) {
    enum { CELLS = 60000 };
    static const fk_field field = {"cells", FK_DATA_UNSIGNED, .size = 1, .length = CELLS};
    static const fk_schema schema = {"grid", CELLS, 0, &field, 1, .defaults = NULL};
    const fk_component_options options = {"grid", &schema, .send = FK_SEND_ALL,
                                          .is_singleton = true};
    fk_world *worlds[] = {new_world(), new_world()};
    const fk_component id = registered(worlds[0], options);
    registered(worlds[1], options);
    party p = party_in(worlds[0], NULL);
    invite_with(&p, worlds[1], &(fk_peer_options){.hides_by_default = true},
                &(fk_client_options){.ignores_events = true});
    unsigned char *cells = fk_world_get(p.world, fk_singleton(), id);
    dice rng = {1};
    for (size_t i = 0; i < CELLS; i++) cells[i] = (unsigned char)roll(&rng, 4);
    settle(&p);
    assert_in_range(stats_of(&p, p.guests).bytes, CELLS / 4, CELLS / 3);
    cells[CELLS - 1]++;
    assert_true(play_tick(&p, LOSE_NOTHING) < 20);
    assert_memory_equal(fk_world_get(worlds[1], fk_singleton(), id), cells, CELLS);
    end_party(&p);
}

static const fk_component MAGE = {2}, CHAMPION = {3};

static party party_of_mages(void) {
    fk_world *worlds[] = {new_world(), new_world()};
    for (size_t i = 0; i < 2; i++) {
        registered(worlds[i], (fk_component_options){"mage", &mage_schema, .send = FK_SEND_ALL});
        registered(worlds[i], (fk_component_options){"hero", &hero_schema, .send = FK_SEND_ALL});
    }
    party p = party_in(worlds[0], NULL);
    invite_with(&p, worlds[1], NULL, &(fk_client_options){.ignores_events = true});
    return p;
}

static float no_level(dice *rng) {
    static const float numbers[] = {INFINITY, -INFINITY, NAN};
    return numbers[roll(rng, COUNT_OF(numbers))];
}

// Each returns how many numbers it has put outside their ranges.

static uint64_t roll_mage(dice *rng, mage *out) {
    *out = (mage){.favourite = FROST, .yaw = (float)roll(rng, 90), .facing = {.w = 1}};
    out->current.tag = spell_cast;
    out->current.cast = (bolt){STORM, 1 + (float)roll(rng, 8), .seed = 0};
    assert_ok(fk_quantize(&mage_schema, out));
    const uint32_t some = roll(rng, 64), wild = some & roll(rng, 64);
    if (wild & 1) out->favourite = (school)(5 + roll(rng, 2) * 512);
    if (wild & 2) out->yaw = no_level(rng);
    if (wild & 4) out->current.cast.power = roll(rng, 2) ? 0 : 10 + (float)roll(rng, 3) / 3;
    if (wild & 8) out->facing = (quat){(float)roll(rng, 3), -0.25F, no_level(rng), 7};
    if (wild & 16) out->height = roll(rng, 2) ? 1e20F : no_level(rng);
    if (wild & 32) out->queue[out->queue_count++].tag = 9;
    return fk_count_bits(wild);
}

static uint64_t roll_hero(dice *rng, hero *out) {
    *out = (hero){.gold = roll(rng, 4), .luck = 0.9, .path_count = 1};
    const uint32_t some = roll(rng, 16), wild = some & roll(rng, 16);
    if (wild & 1) out->gold += (1 + roll(rng, 2)) << 20;
    if (wild & 2) out->mood = MOOD_COUNT;
    if (wild & 4) out->path[0].floor = (int8_t)(roll(rng, 2) ? 8 : -9 - (int)roll(rng, 100));
    if (wild & 8) out->skills[2] = UINT16_MAX;
    return fk_count_bits(wild);
}

static void assert_arrived(const party *p, fk_entity entity, fk_component id) {
    const fk_field whole = fk_field_of_schema(fk_world_describe(p->world, id)->schema);
    assert_true(fk_field_same(&whole, fk_world_get(p->guests->world, entity, id),
                              fk_world_get(p->world, entity, id)));
}

TEST(numbers_outside_their_ranges_arrive_exactly_and_are_counted) {
    party p = party_of_mages();
    dice rng = {1};
    fk_entity entities[2] = {{0}};
    for (int tick = 0; tick < 3000; tick++) {
        const size_t pick = roll(&rng, 2);
        if (roll(&rng, 8) == 0) fk_world_destroy(p.world, entities[pick]);
        if (!fk_world_is_alive(p.world, entities[pick])) entities[pick] = fk_world_spawn(p.world);
        (void)fk_world_add(p.world, entities[pick], MAGE, NULL);
        (void)fk_world_add(p.world, entities[pick], CHAMPION, NULL);
        mage *caster = fk_world_get(p.world, entities[pick], MAGE);
        hero *fighter = fk_world_get(p.world, entities[pick], CHAMPION);
        const uint64_t before = fk_server_out_of_range_count(p.server),
                       count = roll_mage(&rng, caster) + roll_hero(&rng, fighter);
        // Only a struct that has changed counts.
        caster->has_luck = true;
        fighter->age = caster->luck = (uint16_t)tick;
        play_tick(&p, roll(&rng, 4) && tick ? LOSE_NOTHING : LOSE_ACKS);
        assert_int_equal(fk_server_out_of_range_count(p.server) - before, count);
        assert_arrived(&p, entities[pick], MAGE);
        assert_arrived(&p, entities[pick], CHAMPION);
    }
    end_party(&p);
}

TEST(change_from_one_escaped_number_to_another_with_the_same_low_bits_arrives) {
    party p = party_of_mages();
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(fk_world_add(p.world, entity, CHAMPION, NULL));
    for (uint32_t high = 1; high < 4; high++) {
        hero_on(p.world, entity, CHAMPION)->gold = high << 20;
        settle(&p);
        assert_int_equal(hero_on(p.guests->world, entity, CHAMPION)->gold, high << 20);
    }
    end_party(&p);
}

TEST(elements_and_cases_that_are_not_in_use_neither_escape_nor_cost_a_byte) {
    size_t bytes[2] = {0};
    for (size_t is_wild = 0; is_wild < 2; is_wild++) {
        party p = party_of_mages();
        const fk_entity entity = fk_world_spawn(p.world);
        assert_ok(fk_world_add(p.world, entity, MAGE, NULL));
        mage *caster = fk_world_get(p.world, entity, MAGE);
        for (int tick = 0; tick < 5; tick++) {
            caster->yaw = (float)tick;
            caster->queue[1].tag = spell_cast;
            caster->current.cast.power = caster->queue[1].cast.power =
                is_wild ? 99.0F + caster->yaw : 2;
            bytes[is_wild] += play_tick(&p, LOSE_NOTHING);
        }
        assert_int_equal(fk_server_out_of_range_count(p.server), 0);
        end_party(&p);
    }
    assert_int_equal(bytes[0], bytes[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_of_every_size_and_step_arrive_exactly),
        cmocka_unit_test(struct_that_fits_no_packet_arrives_whole_and_then_changes_cheaply),
        cmocka_unit_test(numbers_outside_their_ranges_arrive_exactly_and_are_counted),
        cmocka_unit_test(change_from_one_escaped_number_to_another_with_the_same_low_bits_arrives),
        cmocka_unit_test(elements_and_cases_that_are_not_in_use_neither_escape_nor_cost_a_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
