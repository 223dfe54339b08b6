#include "support/zoo.h"

enum { MOST_ENTITIES = 12 };

void init_zoo(zoo *z, uint64_t seed) {
    *z = (zoo){.rng = {seed},
               .end = ZOO_COMPONENTS,
               .components = {[1] = {"spot", &spot_schema, .send = FK_SEND_ALL},
                              {"hero", &hero_schema, .send = FK_SEND_OWNER},
                              {"tag", .send = FK_SEND_OTHERS}}};
    FOR_EACH_KIND(kind) {
        setup *s = &z->cages[kind - 1];
        uint64_t which = seed + kind;
        while (!init_setup(s, kind, (flavor)(which % FLAVOR_COUNT), seed)) which++;
        z->components[FIRST_CAGE + kind - 1] = component_of(s, name_of_kind(kind));
    }
    for (size_t i = 1; i < ZOO_COMPONENTS; i++) z->components[i].roots_only = true;
}

void init_released_zoo(zoo *z) {
    init_zoo(z, 0);
    z->end = FIRST_CAGE + LAST_RELEASED_KIND;
}

fk_world *new_zoo_world(const zoo *z, size_t size) {
    fk_world *world = NULL;
    assert_ok(
        fk_world_create(&world, &(fk_world_options){size, fk_heap(), .max_components = z->end}));
    for (size_t i = 1; i < z->end; i++) registered(world, z->components[i]);
    return world;
}

static void edit_component(zoo *z, fk_world *world, fk_entity entity, fk_component component,
                           size_t edits) {
    if (component.index >= FIRST_CAGE) {
        edit_state_on(&z->cages[component.index - FIRST_CAGE], world, entity, component, edits);
        return;
    }
    (void)fk_world_add(world, entity, component, NULL);
    if (component.index == SPOT.index) *spot_on(world, entity, SPOT) = random_spot(&z->rng);
    while (component.index == HERO.index && edits-- > 0)
        edit_hero(&z->rng, hero_on(world, entity, HERO));
}

fk_entity spawn_ark(zoo *z, fk_world *world, size_t edits) {
    const fk_entity ark = fk_world_spawn(world);
    for (fk_component c = {1}; c.index < ZOO_COMPONENTS; c.index++)
        edit_component(z, world, ark, c, edits);
    return ark;
}

// Null at times, the more often the fewer there are.
static fk_entity pick_entity(zoo *z, const fk_world *world) {
    uint32_t left = roll(&z->rng, MOST_ENTITIES);
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
        if (left-- == 0) return q.entity;
    return (fk_entity){0};
}

void play_zoo(zoo *z, fk_world *world, size_t moves) {
    while (moves-- > 0) {
        fk_entity entity = pick_entity(z, world);
        if (!entity.bits) entity = roll(&z->rng, 8) ? fk_world_spawn(world) : fk_singleton();
        const fk_component component = {1 + roll(&z->rng, ZOO_COMPONENTS - 1)};
        switch (roll(&z->rng, 24)) {
        case 0: (void)fk_world_destroy(world, entity); break;
        case 1: (void)fk_world_remove(world, entity, component); break;
        case 2: (void)fk_world_set_owner(world, entity, roll(&z->rng, 3)); break;
        case 3: (void)fk_world_set_parent(world, entity, pick_entity(z, world)); break;
        case 4: edit_component(z, world, entity, component, 20); break;
        default: edit_component(z, world, entity, component, 1 + roll(&z->rng, 3));
        }
    }
}

party zoo_party(const zoo *z, size_t world_size, size_t packet_size) {
    party p = party_in(new_zoo_world(z, world_size),
                       &(fk_server_options){.max_packet_size = packet_size});
    invite_with(&p, new_zoo_world(z, world_size), &(fk_peer_options){.session = 1, .owner = 1},
                &(fk_client_options){.session = 1, .max_bytes = 1 << 23});
    return p;
}

static bool is_sent(const fk_world *world, fk_entity entity, fk_component component) {
    const fk_component_options *options = fk_world_describe(world, component);
    const bool is_owner = fk_world_owner(world, entity) == 1;
    return fk_world_has(world, entity, component) &&
           options->send != (is_owner ? FK_SEND_OTHERS : FK_SEND_OWNER) &&
           (!options->roots_only || !fk_world_parent(world, entity).bits);
}

static bool has_anything_sent(const fk_world *world, fk_entity entity) {
    for (fk_component c = {1}; c.index < ZOO_COMPONENTS; c.index++)
        if (is_sent(world, entity, c)) return true;
    for (fk_entity child = fk_world_first_child(world, entity); child.bits;
         child = fk_world_next_sibling(world, child))
        if (has_anything_sent(world, child)) return true;
    return false;
}

void assert_components_agree(const party *p, const guest *g) {
    for (fk_query q = fk_world_query(p->world, NULL, 0); fk_query_next(&q);)
        for (fk_component c = {1}; c.index < ZOO_COMPONENTS; c.index++) {
            assert_int_equal(fk_world_has(g->world, q.entity, c), is_sent(p->world, q.entity, c));
            if (is_sent(p->world, q.entity, c)) assert_replicated(g->world, p->world, q.entity, c);
        }
}

void assert_guest_agrees(const party *p, const guest *g) {
    size_t count = 0;
    for (fk_query q = fk_world_query(p->world, NULL, 0); fk_query_next(&q);)
        count += has_anything_sent(p->world, q.entity);
    assert_int_equal(fk_world_entity_count(g->world), count);
    assert_components_agree(p, g);
}
