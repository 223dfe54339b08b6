// What every transport does alike. Each test runs over all three.
#include "adapters/relay.h"

#include <stdio.h>

#ifdef _WIN32 // Only Mbed TLS is built for it.
static const adapter *const adapters[] = {&udp};
#else
#include <firkin/enet.h>

static const adapter enet = {fk_enet_server_create, fk_enet_client_create, .is_plain = true};
static const adapter *const adapters[] = {&udp, &websocket, &enet};
#endif

static const adapter *over;
static const fk_connect_options usual = {0};

static player *begin(void) {
    begin_network(over, (fk_listen_options){0}, 0);
    return join_player("Ada", usual);
}

static size_t peer_count(void) {
    return fk_transport_stats_of(net.transport).peers;
}

TEST(client_gets_a_large_world_and_messages_go_both_ways) {
    const player *p = begin();
    fk_entity last = {0};
    for (int i = 0; i < 2000; i++) last = spawn_walker(net.world, i % 100, 20);
    for (uint32_t i = 1; i <= 100; i++) send_notes(p, i);
    TICK_UNTIL (fk_world_entity_count(p->world) == 2000 && p->notes == 100 && net.notes == 100)
        continue;
    assert_int_equal(floor_of(p->world, last, SPOT), 99);
    fk_peer_stats core;
    assert_ok(fk_server_peer_stats(net.server, net.newest_peer, &core));
    const fk_transport_stats stats = fk_transport_stats_of(net.transport);
    assert_in_range(stats.bytes_sent, core.bytes, 2 * core.bytes);
    assert_int_equal(stats.peers, 1);
    assert_int_equal(stats.handshakes, 0);
    end_network();
}

TEST(largest_ticket_gets_through) {
    char ticket[FK_MAX_TICKET_SIZE + 1] = "";
    memset(ticket, 't', FK_MAX_TICKET_SIZE);
    begin_network(over, (fk_listen_options){0}, 0);
    assert_true(fk_client_is_connected(join_player(ticket, usual)->client));
    end_network();
}

TEST(leave_is_an_event_and_the_peer_goes_by_itself) {
    player *p = begin();
    assert_ok(fk_client_leave(p->client, "dinner"));
    await_news(&net.news, "closed left: dinner");
    await_news(&p->news, "closed left: dinner");
    TICK_UNTIL (peer_count() == 0) continue;
    assert_false(fk_server_leave(net.server, net.newest_peer));
    end_network();
}

TEST(closing_a_clients_transport_tells_both_sides) {
    player *p = begin();
    fk_transport_close(p->transport);
    p->transport = NULL;
    await_news(&net.news, "closed disconnected: the client has disconnected");
    await_news(&p->news, "closed disconnected: the transport has closed");
    assert_ok(fk_client_rejoin(p->client, 0));
    connect_player(p, usual);
    await_news(&p->news, "reopened");
    end_network();
}

TEST(kicked_client_stays_away) {
    player *p = begin();
    assert_ok(fk_server_kick(net.server, net.newest_peer, "rude"));
    await_news(&p->news, "closed kicked: rude");
    TICK_UNTIL (peer_count() == 0) continue;
    tick_for_seconds(0.3);
    assert_int_equal(fk_transport_stats_of(net.transport).connections, 1);
    assert_string_equal(net.news.text, "closed kicked: rude");
    end_network();
}

TEST(client_that_misses_its_kick_is_told_when_it_returns_and_can_then_rejoin) {
    player *p = begin();
    p->is_paused = true;
    tick_for_seconds(0.3);
    assert_ok(fk_server_kick(net.server, net.newest_peer, "rude"));
    await_news(&net.news, "closed kicked: rude");
    TICK_UNTIL (peer_count() == 0) continue;
    p->is_paused = false;
    TICK_UNTIL (p->news.text[0]) continue;
    assert_non_null(strstr(p->news.text, ": rude"));
    assert_null(strstr(net.news.text, "opened"));
    assert_ok(fk_client_rejoin(p->client, 0));
    TICK_UNTIL (strstr(p->news.text, "reopened")) continue;
    end_network();
}

TEST(full_server_says_so_and_has_room_again_once_one_leaves) {
    begin_network(over, (fk_listen_options){.max_peers = 1}, 0);
    player *first = join_player("Ada", usual), *second = new_player("Bob");
    connect_player(second, usual);
    await_news(&second->news, "closed refused: the server is full");
    await_news(&net.news, "closed refused: the server is full");
    assert_int_equal(peer_count(), 1);
    assert_ok(fk_client_leave(first->client, NULL));
    await_news(&net.news, "closed left: ");
    TICK_UNTIL (peer_count() == 0) continue;
    join_player("Cat", usual);
    end_network();
}

TEST(silent_client_times_out_then_goes_and_can_return) {
    begin_network(over, (fk_listen_options){0}, 50);
    player *p = join_player("Ada", usual);
    p->is_paused = true;
    await_news(&net.news, "timed out, closed disconnected: the client has been silent too long");
    TICK_UNTIL (peer_count() == 0) continue;
    p->is_paused = false;
    await_news(&net.news, "opened Ada");
    await_news(&p->news, "reopened");
    end_network();
}

TEST(client_waits_for_a_server_that_is_not_there_yet_or_has_gone) {
    begin_network(over, (fk_listen_options){0}, 0);
    player *p = new_player("Ada");
    fk_transport_close(net.transport);
    net.transport = NULL;
    connect_player(p, usual);
    TICK_UNTIL (fk_transport_problem(p->transport)[0]) continue;
    listen_again();
    await_news(&p->news, "opened");
    assert_string_equal(fk_transport_problem(p->transport), "");
    await_news(&net.news, "opened Ada");
    listen_again();
    await_news(&p->news, "reopened");
    await_news(&net.news, "closed disconnected: the transport has closed, opened Ada");
    assert_int_equal(p->failure, FK_OK);
    end_network();
}

TEST(server_that_polls_but_does_not_tick_keeps_its_connections) {
    player *p = begin();
    for (const double end = fk_now() + 1.6; fk_now() < end; tick_player(p)) {
        assert_ok(fk_transport_poll(net.transport, 0.01));
        fk_transport_flush(net.transport);
    }
    assert_int_equal(fk_transport_stats_of(p->transport).connections, 1);
    end_network();
}

TEST(burst_of_joins_past_the_handshake_limit_all_get_in) {
    begin_network(over, (fk_listen_options){.max_handshakes = 4}, 0);
    for (int i = 0; i < 12; i++) connect_player(new_player(""), usual);
    TICK_UNTIL (peer_count() == 12)
        assert_true(fk_transport_stats_of(net.transport).handshakes <= 4);
    end_network();
}

TEST(poll_ends_no_sooner_than_it_is_asked_to) {
    const player *p = begin();
    fk_transport *const both[] = {net.transport, p->transport};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fk_transport_poll(both[i], 0));
        assert_ok(fk_transport_poll(both[i], 0.06));
        assert_true(fk_transport_elapsed(both[i]) > 0.0599);
    }
    end_network();
}

TEST(clients_world_that_is_full_fails_the_poll) {
    begin_network(over, (fk_listen_options){0}, 0);
    net.player_world.size = 1 << 16;
    const player *p = join_player("Ada", usual);
    spawn_walker(net.world, 1, 20000);
    TICK_UNTIL (p->failure) continue;
    assert_int_equal(p->failure, FK_FULL);
    assert_non_null(strstr(fk_transport_problem(p->transport), "no room"));
    end_network();
}

static void assert_cannot_listen(fk_listen_options options, fk_status status, const char *words) {
    fk_transport *made = NULL;
    fk_problem problem;
    assert_int_equal(over->listen(&made, net.server, fk_heap(), &options, &problem), status);
    assert_null(made);
    if (!strstr(problem.text, words)) fail_msg("%s", problem.text);
}

static void assert_cannot_connect(fk_connect_options options, const char *words) {
    fk_transport *made = NULL;
    fk_problem problem;
    fk_client *client = new_player("")->client;
    assert_int_equal(over->connect(&made, client, fk_heap(), &options, &problem), FK_INVALID);
    assert_null(made);
    assert_false(fk_client_is_closed(client));
    if (!strstr(problem.text, words)) fail_msg("%s", problem.text);
}

TEST(bad_options_are_named) {
    begin_network(over, (fk_listen_options){0}, 0);
    const char *fingerprint = over->is_plain ? NULL : net.fingerprint.c_str;
    assert_cannot_listen(net.options, FK_IO, "cannot listen on");
    assert_cannot_listen((fk_listen_options){.max_peers = SIZE_MAX}, FK_TOO_LARGE, "max_peers");
    assert_cannot_listen((fk_listen_options){.peer.bytes_per_tick = 1}, FK_INVALID, "at least 64");
    assert_cannot_connect((fk_connect_options){.fingerprint = fingerprint}, "port is not given");
    if (over->is_plain) {
        assert_cannot_listen((fk_listen_options){.key = "key.pem"}, FK_INVALID, "not encrypt");
        assert_cannot_connect((fk_connect_options){.port = 1, .fingerprint = ""}, "not encrypt");
    } else {
        assert_cannot_listen((fk_listen_options){.certificate = "no.pem", .key = "no.key"},
                             FK_NOT_FOUND, "no.pem: there is no such file");
        assert_cannot_connect((fk_connect_options){.port = 1}, "needs the server's fingerprint");
        assert_cannot_connect((fk_connect_options){.port = 1, .fingerprint = ""}, "64 hexadecimal");
        assert_cannot_connect((fk_connect_options){.port = 1, .fingerprint = fingerprint + 1},
                              "64 hexadecimal");
    }
    end_network();
}

// Each request for memory fails in turn, in creating both transports and in joining.
TEST(lack_of_memory_is_reported_and_got_over) {
    for (size_t ration = 0, refusals = 1; refusals > 0; ration++) {
        begin_network(over, (fk_listen_options){0}, 0);
        strict_host host = {.is_rationed = true, .ration = ration, .relents = true};
        const fk_allocator scarce = strict_allocator(&host);
        player *p = new_player("");
        fk_transport *listening = NULL;
        fk_status status = over->listen(&listening, net.server, scarce, NULL, NULL);
        if (status == FK_OK)
            status = over->connect(
                &p->transport, p->client, scarce,
                &(fk_connect_options){"127.0.0.1", fk_transport_stats_of(listening).port,
                                      .fingerprint = over->is_plain ? NULL : net.fingerprint.c_str},
                NULL);
        assert_true(status == FK_OK || status == FK_NO_MEMORY);
        TICK_UNTIL (status != FK_OK || fk_client_is_connected(p->client)) {
            const fk_status polled = fk_transport_poll(listening, 0);
            assert_true(polled == FK_OK || polled == FK_NO_MEMORY);
            fk_transport_flush(listening);
        }
        fk_transport_close(listening);
        end_network();
        assert_int_equal(host.live_blocks, 0);
        refusals = host.refusals;
    }
}

TEST(wrong_fingerprint_is_refused_before_the_ticket_leaves) {
    begin_network(over, (fk_listen_options){0}, 0);
    fk_string128 wrong = net.fingerprint;
    wrong.c_str[94] = wrong.c_str[94] == '0' ? '1' : '0';
    player *p = new_player("Ada");
    connect_player(p, (fk_connect_options){.fingerprint = wrong.c_str});
    char words[400];
    (void)snprintf(words, sizeof words,
                   "closed disconnected: the server has the wrong fingerprint: %s, and not %s",
                   net.fingerprint.c_str, wrong.c_str);
    await_news(&p->news, words);
    assert_int_equal(p->failure, FK_MISMATCH);
    assert_string_equal(fk_transport_problem(p->transport), strstr(words, "the server"));
    assert_int_equal(fk_transport_stats_of(net.transport).connections, 0);
    end_network();
}

TEST(ipv6_works) {
    begin_network(over, (fk_listen_options){.address = "::1"}, 0);
    assert_true(
        fk_client_is_connected(join_player("Ada", (fk_connect_options){.address = "::1"})->client));
    end_network();
}

TEST(client_whose_address_changes_is_the_same_peer_and_loses_no_message) {
    begin_network(over, (fk_listen_options){.max_peers = 1}, 0);
    player *p = join_player("Ada", open_relay());
    change_port();
    for (uint32_t i = 1; i <= 20; i++, tick_all()) send_notes(p, i);
    TICK_UNTIL (p->notes == 20 && net.notes == 20) continue;
    assert_int_equal(fk_transport_stats_of(p->transport).connections, 2);
    assert_string_equal(net.news.text, "");
    assert_string_equal(p->news.text, "");
    close_relay();
    end_network();
}

TEST(clients_of_two_transports_play_in_one_world) {
    const player *first = begin();
    net.adapter = &udp;
    assert_ok(fk_udp_server_create(&net.second_transport, net.server, fk_heap(), NULL, NULL));
    const player *second = join_player(
        "Bob", (fk_connect_options){.port = fk_transport_stats_of(net.second_transport).port,
                                    .fingerprint = fk_transport_fingerprint(net.second_transport)});
    const fk_entity walker = spawn_walker(net.world, 3, 0);
    TICK_UNTIL (fk_world_is_alive(first->world, walker) && fk_world_is_alive(second->world, walker))
        continue;
    end_network();
}

int main(void) {
    const struct CMUnitTest
        of_all[] =
            {
                cmocka_unit_test(client_gets_a_large_world_and_messages_go_both_ways),
                cmocka_unit_test(largest_ticket_gets_through),
                cmocka_unit_test(leave_is_an_event_and_the_peer_goes_by_itself),
                cmocka_unit_test(closing_a_clients_transport_tells_both_sides),
                cmocka_unit_test(kicked_client_stays_away),
                cmocka_unit_test(
                    client_that_misses_its_kick_is_told_when_it_returns_and_can_then_rejoin),
                cmocka_unit_test(full_server_says_so_and_has_room_again_once_one_leaves),
                cmocka_unit_test(silent_client_times_out_then_goes_and_can_return),
                cmocka_unit_test(client_waits_for_a_server_that_is_not_there_yet_or_has_gone),
                cmocka_unit_test(server_that_polls_but_does_not_tick_keeps_its_connections),
                cmocka_unit_test(burst_of_joins_past_the_handshake_limit_all_get_in),
                cmocka_unit_test(poll_ends_no_sooner_than_it_is_asked_to),
                cmocka_unit_test(clients_world_that_is_full_fails_the_poll),
                cmocka_unit_test(bad_options_are_named),
                cmocka_unit_test(lack_of_memory_is_reported_and_got_over),
                cmocka_unit_test(clients_of_two_transports_play_in_one_world),
            },
        of_encrypted[] =
            {
                cmocka_unit_test(wrong_fingerprint_is_refused_before_the_ticket_leaves),
                cmocka_unit_test(ipv6_works),
            },
        of_datagrams[] = {
            cmocka_unit_test(client_whose_address_changes_is_the_same_peer_and_loses_no_message),
        };
    int failures = enter_folder(NULL);
    for (size_t i = 0; i < COUNT_OF(adapters); i++) {
        over = adapters[i];
        failures += cmocka_run_group_tests(of_all, NULL, NULL);
        if (!over->is_plain) failures += cmocka_run_group_tests(of_encrypted, NULL, NULL);
        if (!over->is_stream) failures += cmocka_run_group_tests(of_datagrams, NULL, NULL);
    }
    return failures || leave_folder(NULL);
}
