// Nothing but the state reaches a payload, a delta, a save or a packet. One game is played twice,
// without and with dirt in all padding, unused elements, fresh memory and removed values, and must
// write the same. Under valgrind the dirt is also undefined, and all that is written must be
// defined.
#include "support/hosts.h"
#include "support/wire.h"
#include "support/zoo.h"

#include "containers/kind.h"

#include <valgrind/memcheck.h>

enum { WORLD_SIZE = 1 << 19 };
static unsigned char dirt;
static fk_string output;

// Dirt of 0 stands for a game that zeroes its structs.
static void soil(void *start, size_t size) {
    memset(start, dirt, size);
    if (dirt) (void)VALGRIND_MAKE_MEM_UNDEFINED(start, size);
}

static void record(fk_bytes bytes) {
    assert_int_equal(VALGRIND_CHECK_MEM_IS_DEFINED(bytes.data, bytes.size), 0);
    assert_ok(fk_string_append(&output, (fk_text){bytes.data, bytes.size}));
}

// Changes are found by comparing whole structs first. To memcheck, all that follows from a
// comparison of dirt is undefined, so here only the two games' agreement counts.
static void record_changes(fk_bytes bytes) {
    if (dirt) {
        (void)VALGRIND_MAKE_MEM_DEFINED(&bytes.size, sizeof bytes.size);
        (void)VALGRIND_MAKE_MEM_DEFINED(bytes.data, bytes.size);
    }
    record(bytes);
}

static void *resize_dirtily(void *context, void *block, size_t old_size, size_t size,
                            size_t align) {
    unsigned char *moved = fk_heap().resize(context, block, old_size, size, align);
    if (!moved || size <= old_size) return moved;
    soil(moved + old_size, size - old_size);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(moved + old_size, size - old_size);
    return moved;
}

static const fk_allocator dirty_heap = {resize_dirtily, NULL};

// Only the bytes that are part of the value.
static void copy_value(const fk_field *field, unsigned char *to, const unsigned char *from) {
    if (field->kind != FK_DATA_STRUCT) {
        memcpy(to, from,
               field->kind == FK_DATA_TEXT ? strlen((const char *)from) + 1 : field->size);
        return;
    }
    for (uint32_t i = 0; i < field->schema->field_count; i++) {
        const fk_field *m = &field->schema->fields[i];
        size_t count = m->length ? m->length : 1;
        if (m->count_size) {
            memcpy(to + m->count_offset, from + m->count_offset, m->count_size);
            count = (size_t)fk_load(from + m->count_offset, m->count_size);
        }
        for (size_t at = m->offset; count-- > 0; at += m->size) copy_value(m, to + at, from + at);
    }
}

typedef struct room {
    hero heroes[2];
    fk_any any;
} room;

// A copy amid dirt. If it is a secret, its numbers are dirt too.
static const void *soiled(const fk_field *field, const void *value, bool is_secret, room *r) {
    soil(r->heroes, sizeof r->heroes);
    if (field->kind == FK_DATA_ANY) {
        r->any = *(const fk_any *)value;
        const fk_schema *schema = r->any.size == sizeof(hero) ? &hero_schema : &spot_schema;
        const fk_field inner = fk_field_of_schema(schema);
        if (r->any.kind == FK_DATA_STRUCT) r->any.data = soiled(&inner, r->any.data, is_secret, r);
        return &r->any;
    }
    if (field->kind == FK_DATA_NONE || field->kind == FK_DATA_TEXT_VIEW) return value;
    copy_value(field, (unsigned char *)r->heroes, value);
    if (is_secret && field->size >= sizeof(hero)) soil(&r->heroes->weapon, sizeof(fk_handle));
    if (is_secret && field->size <= 2) soil(r->heroes, 1);
    return r->heroes;
}

// Puts the donor's entries, and at once removes every third.
static void fill(fk_container *container, const fk_container *donor) {
    const fk_type *type = container->type;
    size_t number = 0;
    for (fk_walk at = fk_block_walk(type, fk_container_bytes(donor)); fk_walk_next(&at); number++) {
        const bool is_secret = number % 3 == 1 && type->kind != FK_KIND_INTERNER;
        const uint32_t end = (uint32_t)fk_block_count(fk_container_bytes(container));
        room rooms[2];
        const void *key = fk_ops_of(type)->has_shifting_indexes
                              ? &end
                              : soiled(&type->key, at.key, false, &rooms[0]);
        const void *value = soiled(&type->value, at.value, is_secret, &rooms[1]);
        if (fk_container_put(container, key, value) == FK_OK && is_secret)
            assert_ok(fk_container_remove(container, key));
    }
}

static void fill_perfect(setup *s, fk_world *world, fk_entity entity, fk_component cage,
                         const fk_container *donor) {
    const fk_type map_type = fk_type_as_map(&s->type);
    fk_container map, built;
    assert_ok(fk_container_init(&map, &map_type, dirty_heap, 0));
    for (fk_walk at = fk_block_walk(&s->type, fk_container_bytes(donor)); fk_walk_next(&at);) {
        room r;
        assert_ok(fk_container_put(&map, at.key, soiled(&s->type.value, at.value, false, &r)));
    }
    assert_ok(fk_container_build_from(&built, &s->type, dirty_heap, dirty_heap, &map));
    (void)fk_world_remove(world, entity, cage);
    assert_ok(fk_world_add_clone(world, entity, cage, &built));
    fk_container_free(&built);
    fk_container_free(&map);
}

static void play_cage(setup *s, fk_world *world, fk_entity entity, fk_component cage) {
    fk_container donor = random_state(s, 25), view, before;
    (void)fk_world_add(world, entity, cage, NULL);
    assert_ok(fk_container_on(&view, &s->type, world, entity, cage));
    assert_ok(fk_container_clone(&before, dirty_heap, &view));
    if (s->type.kind == FK_KIND_PERFECT_MAP)
        fill_perfect(s, world, entity, cage, &donor);
    else
        fill(&view, &donor);
    record(payload_of(&view, &s->options));
    record_changes(delta_of(&before, &view, &s->options));
    fk_container_free(&before);
    before = empty_state(s, dirty_heap, NULL);
    record(delta_of(&before, &view, &s->options));
    fk_container_free(&before);
    fk_container_free(&donor);
}

static void play_structs(zoo *z, fk_world *world, fk_entity entity) {
    const fk_field field = fk_field_of_schema(&hero_schema);
    const fk_entity victim = fk_world_spawn(world);
    hero clean = {0};
    room r;
    for (int i = 0; i < 20; i++) edit_hero(&z->rng, &clean);
    (void)fk_world_remove(world, entity, HERO);
    assert_ok(fk_world_add(world, entity, HERO, soiled(&field, &clean, false, &r)));
    assert_ok(fk_world_add(world, victim, HERO, soiled(&field, &clean, true, &r)));
    assert_true(fk_world_destroy(world, victim));
}

static void record_tick(const party *p, void (*record_packet)(fk_bytes)) {
    assert_ok(fk_server_tick(p->server));
    for (packet sent; (sent = next_packet(p, p->guests)).size > 0;) {
        record_packet((fk_bytes){sent.bytes, sent.size});
        assert_ok(hand_to_client(p->guests, &sent));
    }
    const packet ack = next_ack(p->guests);
    record((fk_bytes){ack.bytes, ack.size});
    assert_ok(hand_to_server(p, p->guests, &ack));
}

static void record_save(const fk_world *world) {
    fk_save *save = NULL;
    assert_ok(fk_save_create(&save, &(fk_save_contents){.world = world}, dirty_heap, NULL));
    record(fk_save_bytes(save));
    fk_save_free(save);
}

static fk_world *dirty_world(const zoo *z) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, &(fk_world_options){WORLD_SIZE, .allocator = dirty_heap}));
    for (size_t i = 1; i < ZOO_COMPONENTS; i++) registered(world, z->components[i]);
    return world;
}

static party dirty_party(const zoo *z, fk_world *world) {
    party p = {world, .guests = {{.world = dirty_world(z)}}, .guest_count = 1};
    assert_ok(fk_server_create(&p.server, world, dirty_heap, NULL));
    assert_ok(fk_client_create(&p.guests->client, p.guests->world, dirty_heap, NULL));
    assert_ok(fk_server_join(p.server, &(fk_peer_options){.owner = 1}, &p.guests->peer));
    const packet greeting = next_ack(p.guests);
    record((fk_bytes){greeting.bytes, greeting.size});
    assert_ok(hand_to_server(&p, p.guests, &greeting));
    return p;
}

static fk_string play(uint64_t seed, unsigned char its_dirt) {
    static zoo z;
    dirt = its_dirt;
    init_zoo(&z, seed);
    assert_ok(fk_string_init(&output, fk_heap(), 0));
    party p = dirty_party(&z, dirty_world(&z));
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(fk_world_set_owner(p.world, entity, 1));
    for (int tick = 0; tick < 4; tick++) {
        play_structs(&z, p.world, entity);
        for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++)
            play_cage(&z.cages[c.index - FIRST_CAGE], p.world, entity, c);
        record_tick(&p, record_changes);
        record_tick(&p, record_changes);
    }
    party afresh = dirty_party(&z, p.world);
    do record_tick(&afresh, record);
    while (!stats_of(&afresh, afresh.guests).is_settled);
    assert_true(fk_world_has(afresh.guests->world, entity, HERO));
    afresh.world = NULL;
    end_party(&afresh);
    record_save(p.world);
    record_save(p.guests->world);
    end_party(&p);
    return output;
}

TEST(no_dirt_or_removed_value_reaches_a_payload_a_delta_a_save_or_a_packet) {
    for (uint64_t seed = 0; seed < FLAVOR_COUNT; seed++) {
        fk_string games[] = {play(seed, 0), {{0}}};
        // Comparing whole structs is a shortcut, and memcheck would report their padding.
        VALGRIND_DISABLE_ERROR_REPORTING;
        games[1] = play(seed, 0xEE);
        uint64_t canary;
        soil(&canary, sizeof canary);
        assert_true(!RUNNING_ON_VALGRIND || VALGRIND_CHECK_VALUE_IS_DEFINED(canary) != 0);
        VALGRIND_ENABLE_ERROR_REPORTING;
        assert_true(fk_string_count(games) > 50000);
        assert_int_equal(fk_string_compare(&games[0], &games[1]), 0);
        fk_string_free(&games[0]);
        fk_string_free(&games[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_dirt_or_removed_value_reaches_a_payload_a_delta_a_save_or_a_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
