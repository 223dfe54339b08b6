// One game on two servers. One writes its peers' packets in turn, and the other on threads.
#include "net/server/server.h"
#include "support/party.h"

#include <firkin/link_sim.h>

#include <pthread.h>

enum { THREADS = 4, PEERS = 8, WALKERS = 300, GIANTS = 3, TICKS = 240, MOST_PACKETS = 32 };
enum { WORLD_SIZE = 1 << 23, GIANT_KEYS = 2500, SESSION = 7 };
static const fk_component PLAN = {4}, BANNER = {7};

typedef struct batch {
    packet packets[MOST_PACKETS];
    size_t count;
} batch;

typedef struct player {
    guest guest;
    fk_link_sim *down, *up;
    batch in_turn, threaded;
    bool had_model, had_transfer;
} player;

static dice rng;
static fk_world *world;
static fk_server *servers[2];
static fk_entity walkers[WALKERS];
static player players[PEERS];
static size_t player_count;

#define ON_BOTH(function, ...)                                                                     \
    for (size_t which = 0; which < 2; which++) assert_ok(function(servers[which], __VA_ARGS__))

static fk_world *new_world(void) {
    const fk_component_options all[] = {
        {"spot", &spot_schema, .send = FK_SEND_ALL},
        {"hero", &hero_schema, .send = FK_SEND_ALL},
        {"bag", .type = int_map_type(), .send = FK_SEND_ALL},
        {"plan", &spot_schema, .send = FK_SEND_TEAM},
        {"purse", .type = int_map_type(), .send = FK_SEND_OWNER},
        {"mask", &spot_schema, .send = FK_SEND_OTHERS},
        {"banner", .type = int_map_type(), .send = FK_SEND_ALL, .is_atomic = true}};
    fk_world *made = NULL;
    assert_ok(fk_world_create(&made, &(fk_world_options){WORLD_SIZE, .allocator = fk_heap()}));
    for (size_t i = 0; i < COUNT_OF(all); i++) registered(made, all[i]);
    return made;
}

static void fill(fk_entity entity, fk_component component, uint32_t keys) {
    int_map map;
    if (!fk_world_has(world, entity, component))
        assert_ok(int_map_add_to(&map, world, entity, component, NULL));
    assert_ok(int_map_on(&map, world, entity, component));
    for (uint32_t key = 0; key < keys; key++)
        assert_ok(int_map_put(&map, key, (uint32_t)roll_word(&rng)));
}

static void spawn(size_t index) {
    const fk_entity entity = walkers[index] = spawn_walker(world, (int)roll(&rng, 8), 2);
    spot_on(world, entity, SPOT)->x = (float)roll(&rng, 100);
    assert_ok(fk_world_set_owner(world, entity, 1 + roll(&rng, PEERS)));
    assert_ok(spot_add_to(world, entity, index % 2 ? PLAN : MASK, (spot){0}));
    if (index % 7 == 0) assert_ok(hero_add_to(world, entity, HERO, (hero){.luck = 0.5}));
    if (index % 10 == 9) assert_ok(fk_world_set_parent(world, entity, walkers[index - 1]));
}

static void join(bool has_grid) {
    const uint32_t index = (uint32_t)player_count++;
    player *p = &players[index];
    *p = (player){.guest.world = new_world()};
    assert_ok(fk_client_create(&p->guest.client, p->guest.world, fk_heap(),
                               &(fk_client_options){SESSION, .ignores_events = true}));
    // The first two have the same link, so they want the same updates at the same moment.
    const fk_link_sim_options link = {index / 2 % 2 * 0.15, .latency = index / 2,
                                      .jitter = index % 3 / 2 * 3, .seed = index};
    assert_ok(fk_link_sim_create(&p->down, fk_heap(), &link));
    assert_ok(fk_link_sim_create(&p->up, fk_heap(), &link));
    const fk_peer_options options = {SESSION, index + 1,
                                     .bytes_per_tick = index % 4 == 3 ? 900 : 0};
    ON_BOTH(fk_server_join, &options, &p->guest.peer);
    ON_BOTH(fk_server_set_team, index + 1, 1 + index % 2);
    const fk_viewpoint view = {walkers[index % GIANTS], .radius = index < 2 ? 500 : 0};
    if (has_grid) ON_BOTH(fk_server_set_viewpoint, p->guest.peer, &view);
}

static void move_walkers(int tick) {
    for (size_t i = 0; i < WALKERS; i++) {
        if (!fk_world_is_alive(world, walkers[i])) spawn(i);
        spot *at = spot_on(world, walkers[i], SPOT), *plan = spot_on(world, walkers[i], PLAN);
        if (i % 3 == 0) at->x += tick / 40 % 2 ? -0.5F : 0.5F;
        if (at->x > 99) at->x = 0;
        if (plan && roll(&rng, 10) == 0) plan->floor = (int8_t)roll(&rng, 8);
        if (roll(&rng, 50) == 0) fill(walkers[i], BAG, roll(&rng, 3));
    }
}

static void play(int tick, bool hides) {
    const fk_component large[GIANTS] = {BAG, PURSE, BANNER};
    (void)fk_world_destroy(world, walkers[GIANTS + roll(&rng, WALKERS - GIANTS)]);
    move_walkers(tick);
    const int giant = tick / 20 % GIANTS;
    if (tick % 20 == 0) fill(walkers[giant], large[giant], GIANT_KEYS);
    if (tick % 5 == 0)
        assert_ok(fk_world_set_owner(world, walkers[roll(&rng, 8)], 1 + roll(&rng, PEERS)));
    const fk_peer peer = players[roll(&rng, player_count)].guest.peer;
    const fk_entity entity = walkers[roll(&rng, WALKERS)];
    const float priority = (float)(roll(&rng, 4) + !hides);
    ON_BOTH(fk_server_set_priority, peer, entity, priority);
    if (tick == TICKS / 3) ON_BOTH(fk_server_set_team, 1, 2);
    if (tick == TICKS / 2) ON_BOTH(fk_server_rejoin, players[1].guest.peer, SESSION);
}

static void write_batch(fk_server *server, fk_peer peer, batch *out) {
    for (out->count = 0; out->count < MOST_PACKETS; out->count++) {
        packet *made = &out->packets[out->count];
        made->size = fk_server_write(server, peer, made->bytes, sizeof made->bytes);
        if (made->size == 0) return;
    }
}

// From the last peer to the first, so that another is the first to need an update.
static void *write_share(void *share) {
    for (size_t i = player_count; i-- > 0;)
        if (i % THREADS == *(const size_t *)share)
            write_batch(servers[1], players[i].guest.peer, &players[i].threaded);
    return NULL;
}

static void write_on_threads(void) {
    pthread_t threads[THREADS];
    size_t shares[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        shares[i] = THREADS - 1 - i;
        assert_int_equal(pthread_create(&threads[i], NULL, write_share, &shares[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static void compare_and_send(player *p) {
    write_batch(servers[0], p->guest.peer, &p->in_turn);
    assert_int_equal(p->threaded.count, p->in_turn.count);
    for (size_t i = 0; i < p->in_turn.count; i++) {
        const packet *a = &p->threaded.packets[i], *b = &p->in_turn.packets[i];
        assert_same_bytes((fk_bytes){a->bytes, a->size}, (fk_bytes){b->bytes, b->size});
        assert_ok(fk_link_sim_send(p->down, a->bytes, a->size));
    }
    const fk_remote *remote = fk_remote_of(servers[1], p->guest.peer);
    p->had_model |= remote->models.present != servers[1]->protocol.built_in;
    p->had_transfer |= remote->transfers.bytes != 0;
}

static void answer(const player *p) {
    packet in;
    while ((in.size = fk_link_sim_receive(p->down, in.bytes, sizeof in.bytes)) > 0) {
        const fk_status status = hand_to_client(&p->guest, &in);
        if (status != FK_EXISTS) assert_ok(status);
    }
    in = next_ack(&p->guest);
    assert_ok(fk_link_sim_send(p->up, in.bytes, in.size));
    while ((in.size = fk_link_sim_receive(p->up, in.bytes, sizeof in.bytes)) > 0)
        assert_int_equal(fk_server_read(servers[0], p->guest.peer, in.bytes, in.size),
                         fk_server_read(servers[1], p->guest.peer, in.bytes, in.size));
    fk_link_sim_tick(p->down);
    fk_link_sim_tick(p->up);
}

static void end_player(const player *p) {
    assert_true(p->had_model);
    assert_true(p->had_transfer);
    assert_true(fk_client_is_connected(p->guest.client));
    for (fk_component c = {0}; c.index <= BANNER.index; c.index++)
        assert_true(fk_server_component_bytes(servers[0], p->guest.peer, c) ==
                    fk_server_component_bytes(servers[1], p->guest.peer, c));
    fk_client_free(p->guest.client);
    fk_world_free(p->guest.world);
    fk_link_sim_free(p->down);
    fk_link_sim_free(p->up);
}

static void play_game(const fk_server_options *options) {
    const bool has_grid = options->grid.component.index != 0;
    rng = (dice){has_grid};
    world = new_world();
    player_count = 0;
    for (size_t i = 0; i < WALKERS; i++) spawn(i);
    for (size_t i = 0; i < 2; i++)
        assert_ok(fk_server_create(&servers[i], world, fk_heap(), options));
    for (int tick = 0; tick < TICKS; tick++) {
        while (player_count < (tick < TICKS / 4 ? PEERS / 2 : PEERS)) join(has_grid);
        play(tick, has_grid);
        for (size_t i = 0; i < 2; i++) assert_ok(fk_server_tick(servers[i]));
        write_on_threads();
        for (size_t i = 0; i < player_count; i++) compare_and_send(&players[i]);
        for (size_t i = 0; i < player_count; i++) answer(&players[i]);
    }
    for (size_t i = 0; i < player_count; i++) end_player(&players[i]);
    for (size_t i = 0; i < 2; i++) fk_server_free(servers[i]);
    fk_world_free(world);
}

TEST(threads_write_the_same_packets_when_all_see_all) {
    play_game(&(fk_server_options){0});
}

TEST(threads_write_the_same_packets_with_a_grid_and_hides) {
    play_game(&(fk_server_options){.grid = {SPOT, {"x", "floor"}, .radius = 20},
                                   .learns_from_hidden_state = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_write_the_same_packets_when_all_see_all),
        cmocka_unit_test(threads_write_the_same_packets_with_a_grid_and_hides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
