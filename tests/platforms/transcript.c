// Usage: transcript simd | play SAVE | load SAVE
// `play` runs one seeded script over every container, a world and its replication, and saves the
// world. It prints digests of all that every platform must agree on. `load` prints a save's.
#include "support/crowd.h"
#include "support/guild.h"
#include "support/wire.h"
#include "support/zoo.h"

#include <firkin/link_sim.h>

#include <inttypes.h>
#include <stdio.h>

#define FK_NAME numbers
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

#define FK_NAME names
#define FK_KEY fk_string128
#include <firkin/set.h>

#define FK_NAME points
#define FK_KEY double
#include <firkin/set.h>

enum { WORLD_SIZE = 1 << 21 };

// None of the library's hashes, which are among what is compared.
static uint64_t digest_of(uint64_t digest, fk_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        digest = digest * 1000003 + ((const unsigned char *)bytes.data)[i] + 1;
    return digest;
}

static void note(const char *what, const char *whose, uint64_t digest) {
    printf("%s of %s: %016" PRIx64 "\n", what, whose, digest);
}

static void note_text(const char *what, const char *whose, const char *text) {
    note(what, whose, digest_of(0, (fk_bytes){text, strlen(text)}));
}

// For elements that are laid out alike everywhere.
static void note_block(const char *whose, const fk_container *container) {
    const fk_bytes bytes = fk_container_bytes(container);
    uint64_t order = 0;
    for (fk_walk walk = fk_block_walk(container->type, bytes); fk_walk_next(&walk);)
        order = order * 1000003 + walk.cursor.place;
    note("bytes", whose, digest_of(0, bytes));
    note("order", whose, order);
}

static void play_tables(void) {
    dice rng = {1};
    numbers map, merged;
    names texts;
    points floats;
    assert_ok(numbers_init(&map, fk_heap(), 0));
    assert_ok(numbers_init(&merged, fk_heap(), 0));
    assert_ok(names_init_with(&texts, fk_heap(), &(fk_options){.seed = 7}));
    assert_ok(points_init(&floats, fk_heap(), 0));
    for (uint32_t keys = 4; keys < 100000; keys += keys / 2) {
        for (uint32_t step = 0; step < 4 * keys; step++) {
            assert_ok(numbers_put(&map, (uint64_t)roll(&rng, keys) << 20, step));
            if (roll(&rng, 2)) (void)numbers_remove(&map, (uint64_t)roll(&rng, keys) << 20);
        }
        for (numbers_iter it = numbers_iterate(&map); numbers_next(&it);) {
            assert_ok(numbers_put(&merged, *it.key, *it.value));
            if (roll(&rng, 4) == 0) numbers_remove_at(&it);
        }
        for (int i = 0; i < 100; i++) {
            fk_string128 name = {""};
            for (uint32_t length = roll(&rng, 128); length > 0; length--)
                name.c_str[length - 1] = (char)(1 + roll(&rng, 255));
            (void)names_add(&texts, name);
            (void)points_add(&floats, (double)roll(&rng, keys) / -4);
        }
        note_block("numbers", numbers_base(&map));
        note_block("merged numbers", numbers_base(&merged));
        note_block("names", names_base(&texts));
        note_block("floats", points_base(&floats));
        numbers_clear(&merged);
        assert_ok(numbers_shrink(&merged));
        assert_ok(numbers_shrink(&map));
    }
    numbers_free(&map);
    numbers_free(&merged);
    names_free(&texts);
    points_free(&floats);

    FOR_EACH_KIND(kind) {
        fk_container sample = make_sample(kind, fk_heap(), 20000);
        note_block(name_of_kind(kind), &sample);
        fk_container_free(&sample);
    }
}

// JSON shows the order of iteration, and the handles.
static void play_container(setup *s) {
    const char *name = name_of_kind(s->type.kind);
    const fk_codec_options exact = {.schemas = s->options.schemas, .schema_count = 2};
    fk_container state = random_state(s, 1);
    uint64_t protocol = 0;
    assert_ok(fk_protocol_hash(&s->type, &protocol, &s->options));
    note("protocol", name, protocol);
    for (size_t round = 0; round < 8; round++) {
        fk_container before = clone_of(&state);
        edit_state(s, &state, 1 + round * 3);
        note_text("entries", name, json_of(&state, &exact));
        note("checksum", name, checksum_of(&state, &exact));
        note("payload", name, digest_of(0, payload_of(&state, &s->options)));
        note("delta", name, digest_of(0, delta_of(&before, &state, &s->options)));
        fk_container_free(&before);
    }
    fk_container_free(&state);
}

static void note_world(const char *whose, const fk_world *world) {
    note_text("entities", whose, world_json(world));
    note("checksum", whose, world_checksum(world));
}

// The checksum covers the order that tidying gives.
static void tidy_a_crowd(void) {
    const crowd c = new_crowd((crowd_options){.tracked = 1 | 32});
    dice rng = {1};
    for (int i = 1; i <= 20000; i++) {
        change_at_random(&c, &rng, i % 8 == 0);
        if (i % 500 == 0) assert_ok(fk_world_tidy(c.world));
    }
    note("checksum", "tidied", world_checksum(c.world));
    fk_world_free(c.world);
}

static uint64_t carry(fk_link_sim *link, packet sent, uint64_t digest) {
    assert_ok(fk_link_sim_send(link, sent.bytes, sent.size));
    return digest_of(digest, (fk_bytes){sent.bytes, sent.size});
}

static bool arrives(fk_link_sim *link, packet *got) {
    got->size = fk_link_sim_receive(link, got->bytes, sizeof got->bytes);
    return got->size > 0;
}

static void replicate_tick(const party *p, fk_link_sim *down, fk_link_sim *up) {
    uint64_t packets = 0, events = 0;
    packet sent;
    assert_ok(fk_server_tick(p->server));
    while ((sent = next_packet(p, p->guests)).size > 0) packets = carry(down, sent, packets);
    while (arrives(down, &sent)) (void)hand_to_client(p->guests, &sent);
    for (fk_event event; fk_client_event(p->guests->client, &event);)
        events =
            (events * 31 + event.entity.bits) * 31 + event.component.index * 16ULL + event.kind;
    note("packets", "both sides", carry(up, next_ack(p->guests), packets));
    note("events", "the client", events);
    while (arrives(up, &sent)) (void)hand_to_server(p, p->guests, &sent);
    fk_link_sim_tick(down);
    fk_link_sim_tick(up);
}

static void play_game(uint64_t seed, const char *path) {
    static zoo z;
    fk_link_sim *links[2] = {NULL, NULL};
    init_zoo(&z, seed);
    party p = zoo_party(&z, WORLD_SIZE, seed % 2 ? 200 : 0);
    for (size_t i = 0; i < 2; i++)
        assert_ok(fk_link_sim_create(&links[i], fk_heap(),
                                     &(fk_link_sim_options){0.2, 2, 0.1, 1, 2, seed + i}));
    for (int tick = 0; tick < 60; tick++) {
        play_zoo(&z, p.world, 8);
        // A short budget makes the priorities decide.
        assert_ok(fk_server_set_budget(p.server, p.guests->peer, tick % 20 < 10 ? 0 : 150));
        (void)fk_server_set_priority(p.server, p.guests->peer, fk_world_entity_at(p.world, SPOT, 0),
                                     (float)roll(&z.rng, 50) / 16);
        replicate_tick(&p, links[0], links[1]);
        if (tick % 10 != 9) continue;
        fk_world_compact(p.world);
        note_world("the server", p.world);
        note_world("the client", p.guests->world);
    }
    (void)spawn_ark(&z, p.world, 30);
    if (path) assert_ok(fk_world_save_file(p.world, path, fk_heap(), NULL));
    note_world("the save", p.world);
    for (size_t i = 0; i < 2; i++) fk_link_sim_free(links[i]);
    end_party(&p);
}

static void play_with_lists(void) {
    dice rng = {1};
    fk_link_sim *links[2] = {NULL, NULL};
    party p = guild_party(&(fk_world_options){WORLD_SIZE, .allocator = fk_heap()}, 0);
    for (size_t i = 0; i < 2; i++)
        assert_ok(fk_link_sim_create(&links[i], fk_heap(), &(fk_link_sim_options){0.2, .seed = i}));
    for (int tick = 0; tick < 60; tick++) {
        play_guild(&rng, p.world, 8);
        replicate_tick(&p, links[0], links[1]);
        note_world("the guild", p.world);
        note_world("its client", p.guests->world);
    }
    for (size_t i = 0; i < 2; i++) fk_link_sim_free(links[i]);
    end_party(&p);
}

static void load(const char *path) {
    static zoo z;
    init_zoo(&z, 0);
    fk_world *world = new_zoo_world(&z, WORLD_SIZE);
    fk_problem problem = {""};
    (void)fk_world_load_file(world, path, fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    note_world("the save", world);
    fk_world_free(world);
}

static void play(const char *path) {
    tidy_a_crowd();
    setup s;
    play_tables();
    FOR_EACH_SETUP(&s, 2) play_container(&s);
    play_with_lists();
    for (uint64_t seed = 6; seed-- > 0;) play_game(seed, seed ? NULL : path);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "simd") == 0)
        puts(FK_SIMD_NAME);
    else if (argc == 3)
        (strcmp(argv[1], "play") == 0 ? play : load)(argv[2]);
    else
        return 2;
    return 0;
}
