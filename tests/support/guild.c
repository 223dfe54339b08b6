#include "support/guild.h"

enum { MOST_ENTITIES = 8, MOST_WAYPOINTS = 23 };

fk_world *new_guild(const fk_world_options *options) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, options));
    registered(world, (fk_component_options){FK_STRUCT_COMPONENT(mage), .send = FK_SEND_ALL});
    registered(world,
               (fk_component_options){"grudges", .type = grudges_type(), .send = FK_SEND_ALL});
    registered(world, (fk_component_options){FK_STRUCT_COMPONENT(scout), .send = FK_SEND_ALL});
    const fk_component last = registered(
        world, (fk_component_options){"relics", .type = relics_type(), .send = FK_SEND_OWNER});
    assert_int_equal(last.index, RELICS.index);
    return world;
}

fk_text text_for(uint32_t seed, char letter) {
    static char text[300];
    const size_t size = seed % 7 ? seed % 13 : seed % sizeof text;
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(i % 3 ? 'a' + (char)((seed >> i % 16) % 26) : letter);
    return (fk_text){text, size};
}

static waypoint waypoint_for(uint32_t seed, size_t place, fk_entity guard) {
    waypoint made;
    memset(&made, 0xEE, sizeof made);
    made.waits = (seed >> place) & 1;
    made.x = (float)(seed % 100 + place) / 2;
    made.guard = guard;
    return made;
}

fk_status make_scout(fk_world *world, fk_entity entity, uint32_t seed) {
    waypoint points[MOST_WAYPOINTS];
    for (size_t i = 0; i < MOST_WAYPOINTS; i++) points[i] = waypoint_for(seed, i, entity);
    fk_status status = fk_world_add(world, entity, SCOUT, NULL);
    scout *own = scout_on(world, entity, SCOUT);
    if (!own) return status;
    own->seed = seed;
    status = fk_long_text_set(world, entity, &own->name, text_for(seed, 'N'));
    if (status == FK_OK)
        status = fk_long_text_set(world, entity, &own->secret, text_for(seed, '#'));
    return status == FK_OK ? trail_set(world, entity, &own->patrol, points, seed % MOST_WAYPOINTS)
                           : status;
}

static relics relics_of(fk_world *world, fk_entity entity) {
    relics all;
    (void)fk_world_add(world, entity, RELICS, NULL);
    assert_ok(relics_on(&all, world, entity, RELICS));
    return all;
}

fk_status make_relic(fk_world *world, fk_entity entity, school key, uint32_t seed) {
    relics all = relics_of(world, entity);
    fk_status status =
        relics_put(&all, key, (relic){.seed = seed, .mark.tag = (marking_tag)(seed % 2)});
    if (status != FK_OK) return status;
    relic *own = relics_find(&all, key);
    status = fk_long_text_set(world, entity, &own->name, text_for(seed, 'R'));
    return status == FK_OK && seed % 2
               ? fk_long_text_set(world, entity, &own->mark.inscription, text_for(seed, 'I'))
               : status;
}

static fk_entity pick_entity(dice *rng, const fk_world *world) {
    uint32_t left = roll(rng, MOST_ENTITIES);
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
        if (left-- == 0) return q.entity;
    return (fk_entity){0};
}

static void trade(fk_world *world, fk_entity from, fk_entity to, school key) {
    if (!to.bits) return;
    relics giver = relics_of(world, from), taker = relics_of(world, to);
    const relic *found = relics_find(&giver, key);
    if (!found) return;
    const relic given = *found;
    relics_remove(&giver, key);
    assert_ok(relics_put(&taker, key, given));
    assert_ok(fk_world_share_lists(world, (fk_entity[]){to, from}, 2));
}

static void bear_grudge(fk_world *world, fk_entity entity, fk_entity other) {
    grudges all;
    (void)fk_world_add(world, entity, GRUDGES, NULL);
    assert_ok(grudges_on(&all, world, entity, GRUDGES));
    if (!grudges_remove(&all, other)) assert_ok(grudges_put(&all, other, entity));
}

void play_guild(dice *rng, fk_world *world, size_t moves) {
    while (moves-- > 0) {
        fk_entity entity = pick_entity(rng, world);
        if (!entity.bits) entity = roll(rng, 8) ? fk_world_spawn(world) : fk_singleton();
        const fk_entity other = pick_entity(rng, world);
        const school key = random_school(rng);
        const uint32_t seed = roll(rng, 4) ? roll(rng, 100000) : roll(rng, 4);
        const fk_component all[] = {MAGE, GRUDGES, SCOUT, RELICS};
        switch (roll(rng, 16)) {
        case 0: (void)fk_world_destroy(world, entity); break;
        case 1: (void)fk_world_remove(world, entity, all[seed % 4]); break;
        case 2: (void)fk_world_set_owner(world, entity, seed % 3); break;
        case 3: (void)fk_world_set_parent(world, entity, other); break;
        case 4: bear_grudge(world, entity, other); break;
        case 5:
        case 6: trade(world, entity, other, key); break;
        case 7:
        case 8: assert_ok(make_scout(world, entity, seed)); break;
        case 9:
        case 10:
        case 11: assert_ok(make_relic(world, entity, key, seed)); break;
        default:
            (void)fk_world_add(world, entity, MAGE, NULL);
            edit_mage(rng, mage_on(world, entity, MAGE));
        }
    }
}

static void assert_text(const fk_world *world, fk_entity entity, fk_long_text text,
                        fk_text wanted) {
    const fk_text found = fk_long_text_get(world, entity, text);
    assert_same_bytes((fk_bytes){found.data, found.size}, (fk_bytes){wanted.data, wanted.size});
    assert_int_equal(found.data[found.size], 0);
}

static void assert_scout(const fk_world *world, fk_entity entity, const scout *own,
                         bool is_client) {
    assert_text(world, entity, own->name, text_for(own->seed, 'N'));
    assert_text(world, entity, own->secret, text_for(is_client ? 0 : own->seed, '#'));
    size_t count;
    const waypoint *points = trail_get(world, entity, own->patrol, &count);
    assert_int_equal(count, own->seed % MOST_WAYPOINTS);
    for (size_t i = 0; i < count; i++) {
        const waypoint wanted = waypoint_for(own->seed, i, entity);
        assert_int_equal(points[i].waits, wanted.waits);
        assert_true(points[i].x == wanted.x);
        assert_same_entity(points[i].guard, wanted.guard);
    }
}

void assert_lists_follow_seeds(const fk_world *world, bool is_client) {
    for (fk_query q = fk_world_query(world, &SCOUT, 1); fk_query_next(&q);)
        assert_scout(world, q.entity, scout_in(&q, SCOUT), is_client);
    for (fk_query q = fk_world_query(world, &RELICS, 1); fk_query_next(&q);) {
        relics all;
        assert_ok(relics_on(&all, world, q.entity, RELICS));
        for (relics_iter it = relics_iterate(&all); relics_next(&it);) {
            assert_text(world, q.entity, it.value->name, text_for(it.value->seed, 'R'));
            assert_int_equal(it.value->mark.tag, it.value->seed % 2);
            if (it.value->mark.tag == marking_inscription)
                assert_text(world, q.entity, it.value->mark.inscription,
                            text_for(it.value->seed, 'I'));
        }
    }
    const bool has_others = fk_world_describe(world, (fk_component){RELICS.index + 1}) != NULL;
    for (fk_query q = fk_world_query(world, &LISTS, 1); !has_others && fk_query_next(&q);)
        assert_true(fk_world_has(world, q.entity, SCOUT) || fk_world_has(world, q.entity, RELICS));
}

party guild_party(const fk_world_options *options, size_t packet_size) {
    party p = party_in(new_guild(options), &(fk_server_options){.max_packet_size = packet_size});
    invite_with(&p, new_guild(options), &(fk_peer_options){.session = 1, .owner = 1},
                &(fk_client_options){.session = 1, .max_bytes = 1 << 23});
    return p;
}
