// Fails each allocation of a server, and then of a client, in a game with every kind of container.
#include "support/hosts.h"
#include "support/zoo.h"

enum { WORLD_SIZE = 1 << 18, SERVER = 0, CLIENT = 1 };

static bool succeeds(fk_status status, const strict_host *host) {
    if (status != FK_OK) {
        assert_int_equal(status, FK_NO_MEMORY);
        assert_true(host->refusals > 0);
    }
    return status == FK_OK;
}

static bool connect_guest(party *p, strict_host hosts[2]) {
    guest *g = p->guests;
    return succeeds(fk_server_create(&p->server, p->world, strict_allocator(&hosts[SERVER]),
                                     &(fk_server_options){.max_packet_size = 400}),
                    &hosts[SERVER]) &&
           succeeds(fk_server_join(p->server, &(fk_peer_options){.owner = 1}, &g->peer),
                    &hosts[SERVER]) &&
           succeeds(fk_client_create(&g->client, g->world, strict_allocator(&hosts[CLIENT]), NULL),
                    &hosts[CLIENT]);
}

static size_t count_events(const guest *g) {
    size_t count = 0;
    for (fk_event event; fk_client_event(g->client, &event);) count++;
    return count;
}

static void play_a_tick(const party *p, const strict_host hosts[2], bool is_acknowledged) {
    const guest *g = p->guests;
    const packet ack = next_ack(g);
    if (is_acknowledged) assert_ok(hand_to_server(p, g, &ack));
    (void)succeeds(fk_server_tick(p->server), &hosts[SERVER]);
    for (packet sent; (sent = next_packet(p, g)).size > 0;) {
        const uint64_t before = world_checksum(g->world);
        const bool is_taken = succeeds(hand_to_client(g, &sent), &hosts[CLIENT]);
        assert_true(count_events(g) == 0 || is_taken);
        assert_true(is_taken || world_checksum(g->world) == before);
    }
}

static void play(zoo *z, party *p, strict_host hosts[2]) {
    guest *g = p->guests;
    const fk_entity ark = spawn_ark(z, p->world, 4);
    (void)succeeds(fk_server_set_priority(p->server, g->peer, ark, 2), &hosts[SERVER]);
    for (int tick = 0; tick < 5; tick++) {
        play_a_tick(p, hosts, tick % 3 != 2);
        play_zoo(z, p->world, 8);
    }
    const uint64_t before = world_checksum(g->world);
    const fk_status restored = fk_client_restore(g->client, ark);
    if (restored != FK_NOT_FOUND) (void)succeeds(restored, &hosts[CLIENT]);
    assert_true(restored == FK_OK || world_checksum(g->world) == before);
    // Only where the client is the one that is short, so that the server has to catch up itself.
    const uint64_t at_the_end = world_checksum(g->world);
    if (hosts[CLIENT].is_rationed && succeeds(fk_client_rejoin(g->client, 2), &hosts[CLIENT])) {
        assert_true(fk_server_leave(p->server, g->peer));
        assert_ok(fk_server_join(p->server, &(fk_peer_options){2, .owner = 1}, &g->peer));
    } else {
        assert_int_equal(world_checksum(g->world), at_the_end);
    }
    hosts[SERVER].is_rationed = hosts[CLIENT].is_rationed = false;
}

// Returns whether an allocation was refused.
static bool play_on_a_ration(size_t side, size_t ration, bool relents) {
    static zoo z;
    strict_host hosts[2] = {{0}, {0}};
    hosts[side] = (strict_host){true, ration, .relents = relents};
    init_zoo(&z, 0);
    party p = {new_zoo_world(&z, WORLD_SIZE), .guests = {{.world = new_zoo_world(&z, WORLD_SIZE)}},
               .guest_count = 1};
    if (connect_guest(&p, hosts)) {
        play(&z, &p, hosts);
        (void)succeeds(fk_server_tick(p.server), &hosts[SERVER]);
        settle(&p);
        assert_guest_agrees(&p, p.guests);
    }
    end_party(&p);
    assert_int_equal(hosts[SERVER].live_blocks + hosts[CLIENT].live_blocks, 0);
    return hosts[side].refusals > 0;
}

TEST(each_refused_allocation_is_reported_and_the_client_catches_up) {
    for (size_t side = SERVER; side <= CLIENT; side++) {
        size_t ration = 0;
        while (play_on_a_ration(side, ration, false))
            assert_true(play_on_a_ration(side, ration++, true));
        assert_true(ration > 20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_refused_allocation_is_reported_and_the_client_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
