// Tickets, approval, leaving, kicking and timing out, as both sides are told of them.
#include "support/connection_words.h"
#include "support/match.h"

#include <stdio.h>

static char told[512];

static void note_event(const fk_connection_event *event) {
    const size_t at = strlen(told);
    (void)snprintf(told + at, sizeof told - at, "%s%s%s%s%s", at ? ", " : "", kind_words(event),
                   cause_words(event), event->reason[0] ? ": " : "", event->reason);
}

// Both take all events, as words. The text lasts until the next call.

static const char *server_news(void) {
    told[0] = 0;
    for (fk_connection_event event; fk_server_connection_event(game.server, &event);)
        note_event(&event);
    return told;
}

static const char *client_news(const seat *s) {
    told[0] = 0;
    for (fk_connection_event event; fk_client_connection_event(s->client, &event);)
        note_event(&event);
    return told;
}

static void assert_both_told(const seat *s, const char *words) {
    assert_string_equal(server_news(), words);
    assert_string_equal(client_news(s), words);
}

static seat *knock(link_quality link, const char *ticket) {
    begin_match(&(fk_server_options){.needs_approval = true});
    game.is_bare = game.has_strays = true;
    return join_with(link, &(fk_peer_options){0},
                     &(fk_client_options){.ticket = {ticket, strlen(ticket)}});
}

static seat *begin(link_quality link) {
    begin_match(NULL);
    game.is_bare = game.has_strays = true;
    seat *s = join(link);
    run(60);
    assert_both_told(s, "opened");
    return s;
}

static void assert_request(const seat *s, const char *ticket) {
    fk_connection_event event;
    assert_true(fk_server_connection_event(game.server, &event));
    assert_int_equal(event.kind, FK_CONNECTION_REQUESTED);
    assert_int_equal(event.peer.bits, s->peer.bits);
    assert_same_bytes(event.ticket, (fk_bytes){ticket, strlen(ticket)});
    assert_string_equal(server_news(), "");
}

TEST(client_gets_nothing_until_it_is_accepted_as_some_player) {
    seat *s = knock(usual_links[1], "Ada");
    const fk_entity own = spawn_body((body){0});
    assert_ok(fk_world_set_owner(game.world, own, 7));
    assert_ok(fk_world_add(game.world, own, PAWN, NULL));
    assert_int_equal(fk_server_accept(game.server, s->peer, 7), FK_INVALID);
    assert_ok(fk_server_send(game.server, (fk_peer){0}, SHOUT, NULL));
    run(2 * FK_DEFAULT_TIMEOUT);
    assert_request(s, "Ada");
    assert_string_equal(client_news(s), "");
    assert_int_equal(fk_world_entity_count(s->world), 0);

    assert_ok(fk_server_accept(game.server, s->peer, 7));
    run(30);
    assert_both_told(s, "opened");
    assert_int_equal(fk_client_owner(s->client), 7);
    assert_true(fk_world_has(s->world, own, PAWN));
    fk_message message;
    assert_false(fk_client_message(s->client, &message));
    assert_int_equal(fk_server_accept(game.server, s->peer, 8), FK_INVALID);
    end_match();
}

TEST(refused_client_is_told_why_and_gets_no_state) {
    for (size_t i = 0; i < 3; i++) {
        seat *s = knock(usual_links[i], "Eve");
        (void)spawn_body((body){0});
        run(30);
        assert_request(s, "Eve");
        assert_ok(fk_server_kick(game.server, s->peer, "the match is full"));
        assert_int_equal(fk_server_accept(game.server, s->peer, 1), FK_INVALID);
        run(i ? 45 : 3);
        assert_both_told(s, "closed refused: the match is full");
        assert_int_equal(fk_client_newest_tick(s->client), 0);
        end_match();
    }
}

TEST(approval_is_for_one_ticket) {
    seat *s = knock(usual_links[0], "Ada");
    run(3);
    assert_request(s, "Ada");
    assert_ok(fk_server_accept(game.server, s->peer, 1));
    run(3);
    assert_both_told(s, "opened");
    assert_ok(fk_client_rejoin(s->client, 1));
    run(3);
    assert_both_told(s, "reopened");

    fk_client_free(s->client);
    assert_ok(fk_client_create(
        &s->client, s->world, fk_heap(),
        &(fk_client_options){1, .protocol = &match_protocol, .ticket = {"Eve", 3}}));
    assert_ok(fk_client_rejoin(s->client, 1));
    assert_ok(fk_client_rejoin(s->client, 1));
    run(30);
    assert_request(s, "Eve");
    assert_false(fk_client_is_connected(s->client));
    fk_peer_stats stats;
    assert_ok(fk_server_peer_stats(game.server, s->peer, &stats));
    assert_false(stats.is_connected);
    end_match();
}

TEST(leave_ends_within_a_round_trip_though_the_game_forgets_the_peer_at_once) {
    const seat *s = begin(usual_links[0]);
    assert_ok(fk_client_leave(s->client, NULL));
    for (int tick = 0; tick < 4; tick++, run(1))
        if (strcmp(server_news(), "closed left") == 0)
            assert_true(fk_server_leave(game.server, s->peer));
    assert_false(fk_server_leave(game.server, s->peer));
    assert_string_equal(client_news(s), "closed left");
    end_match();
}

TEST(client_that_was_kicked_for_its_silence_is_told_on_its_return) {
    seat *s = begin(usual_links[0]);
    s->paused_until = match_time() + FK_DEFAULT_TIMEOUT + 20;
    run(FK_DEFAULT_TIMEOUT + 10);
    assert_ok(fk_server_kick(game.server, s->peer, "idle"));
    run(15);
    assert_string_equal(client_news(s), "closed kicked: idle");
    end_match();
}

TEST(ticket_must_fit_a_packet) {
    static const char ticket[FK_MAX_TICKET_SIZE + 2] = {[0] = 'x', [FK_MAX_TICKET_SIZE - 1] = 'y'};
    begin_match(NULL);
    game.is_bare = true;
    const seat *s = join_with(usual_links[0], NULL,
                              &(fk_client_options){.ticket = {ticket, FK_MAX_TICKET_SIZE}});
    run(3);
    fk_connection_event event;
    assert_true(fk_server_connection_event(game.server, &event));
    assert_same_bytes(event.ticket, (fk_bytes){ticket, FK_MAX_TICKET_SIZE});
    fk_client *client;
    assert_int_equal(
        fk_client_create(&client, s->world, fk_heap(),
                         &(fk_client_options){.ticket = {ticket, FK_MAX_TICKET_SIZE + 1}}),
        FK_TOO_LARGE);
    assert_int_equal(
        fk_client_create(&client, s->world, fk_heap(),
                         &(fk_client_options){.max_packet_size = 100, .ticket = {ticket, 37}}),
        FK_TOO_LARGE);
    end_match();
}

TEST(last_messages_arrive_before_a_kick_or_a_leave) {
    for (uint64_t i = 0; i < 6; i++) {
        seat *s = begin(usual_links[i / 2]);
        const bool kicks = i % 2;
        assert_ok(kicks ? fk_server_send(game.server, s->peer, SHOUT, NULL)
                        : fk_client_send(s->client, SHOUT, NULL));
        assert_ok(kicks ? fk_server_kick(game.server, s->peer, "idle")
                        : fk_client_leave(s->client, "dinner"));
        assert_int_equal(kicks ? fk_server_kick(game.server, s->peer, NULL)
                               : fk_client_leave(s->client, NULL),
                         FK_EXISTS);
        assert_int_equal(kicks ? fk_server_send(game.server, s->peer, SHOUT, NULL)
                               : fk_client_send(s->client, SHOUT, NULL),
                         FK_NOT_FOUND);
        run(120);
        fk_message message;
        assert_true(kicks ? fk_client_message(s->client, &message)
                          : fk_server_message(game.server, &message));
        assert_both_told(s, kicks ? "closed kicked: idle" : "closed left: dinner");
        assert_false(fk_client_is_connected(s->client));

        s->packets_sent = s->most_bytes_received = 0;
        run(2 * FK_DEFAULT_TIMEOUT);
        assert_int_equal(s->packets_sent + s->most_bytes_received, 0);
        assert_both_told(s, "");
        end_match();
    }
}

TEST(kicked_client_is_not_listened_to) {
    seat *s = begin((link_quality){3, 0, 0});
    assert_ok(fk_client_send(s->client, SHOUT, NULL));
    assert_ok(fk_client_input(s->client, fk_server_current_tick(game.server) + 6,
                              &(controls){.fire = true}));
    assert_ok(fk_server_send(game.server, s->peer, SHOUT, NULL));
    assert_ok(fk_server_kick(game.server, s->peer, NULL));
    run(30);
    fk_message message;
    assert_false(fk_server_message(game.server, &message));
    assert_int_equal(pawn_on(game.world, s->pawn, PAWN)->shots, 0);
    end_match();
}

TEST(kick_ends_though_the_client_is_silent_and_it_is_told_when_it_returns) {
    seat *s = begin(usual_links[0]);
    set_link(s, (link_quality){0, 0, 1});
    assert_ok(fk_server_send(game.server, s->peer, SHOUT, NULL));
    assert_ok(fk_server_kick(game.server, s->peer, "idle"));
    run(2 * TICK_RATE + 1);
    assert_string_equal(server_news(), "closed kicked: idle");
    set_link(s, usual_links[0]);
    run(5);
    assert_string_equal(client_news(s), "closed kicked: idle");
    end_match();
}

TEST(long_reason_is_cut_between_characters) {
    char reason[401] = "";
    for (size_t i = 0; i < 400; i += 2) memcpy(reason + i, "\xC3\xA9", 3);
    seat *s = begin(usual_links[0]);
    assert_ok(fk_server_kick(game.server, s->peer, reason));
    run(3);
    assert_int_equal(strlen(client_news(s)), strlen("closed kicked: ") + 254);
    end_match();
}

TEST(silence_is_told_on_both_sides_and_so_is_its_end) {
    seat *s = begin(usual_links[0]);
    set_link(s, (link_quality){0, 0, 1});
    assert_ok(fk_server_send(game.server, s->peer, SHOUT, NULL));
    run(FK_DEFAULT_TIMEOUT + 2);
    assert_string_equal(server_news(), "timed out: the client has fallen silent");
    assert_string_equal(client_news(s), "timed out: the server has fallen silent");
    set_link(s, usual_links[0]);
    run(10);
    assert_both_told(s, "resumed");
    fk_message message;
    assert_true(fk_client_message(s->client, &message));
    end_match();
}

TEST(disconnect_closes_at_once_but_after_the_messages_that_have_arrived) {
    seat *s = begin(usual_links[0]);
    assert_ok(fk_client_send(s->client, SHOUT, NULL));
    run(3);
    assert_false(fk_client_is_closed(s->client));
    assert_ok(fk_server_disconnect(game.server, s->peer, "reset"));
    fk_client_disconnect(s->client, "unplugged");
    assert_true(fk_client_is_closed(s->client));
    assert_string_equal(client_news(s), "closed disconnected: unplugged");
    assert_string_equal(server_news(), "");
    fk_message message;
    assert_true(fk_server_message(game.server, &message));
    assert_string_equal(server_news(), "closed disconnected: reset");
    s->packets_sent = 0;
    run(10);
    assert_int_equal(s->packets_sent, 0);
    end_match();
}

TEST(disconnect_keeps_the_cause_of_a_connection_that_was_closing) {
    const seat *s = begin(usual_links[0]);
    assert_ok(fk_server_kick(game.server, s->peer, "idle"));
    assert_ok(fk_server_disconnect(game.server, s->peer, "reset"));
    assert_string_equal(server_news(), "closed kicked: idle");
    end_match();
}

static fk_peer join_managed(void) {
    begin_match(&(fk_server_options){.timeout = 100});
    fk_peer peer;
    assert_ok(fk_server_join(game.server, &(fk_peer_options){.is_managed = true}, &peer));
    return peer;
}

static bool is_there_after(fk_peer peer, int ticks) {
    while (ticks--) assert_ok(fk_server_tick(game.server));
    return fk_server_peer_stats(game.server, peer, &(fk_peer_stats){0}) == FK_OK;
}

TEST(managed_peer_closes_after_twice_the_timeout_and_stays_until_the_game_is_told) {
    const fk_peer peer = join_managed();
    assert_true(is_there_after(peer, 199));
    assert_string_equal(server_news(), "timed out: the client has fallen silent");
    assert_true(is_there_after(peer, 1000));
    assert_string_equal(server_news(), "closed disconnected: the client has been silent too long");
    assert_false(is_there_after(peer, 1));
    end_match();
}

TEST(managed_peer_goes_though_the_game_takes_no_events) {
    const fk_peer peer = join_managed();
    assert_true(is_there_after(peer, 200));
    assert_false(is_there_after(peer, TICK_RATE + 2));
    end_match();
}

TEST(managed_peer_gets_no_state_before_the_game_knows_of_it) {
    begin_match(NULL);
    game.is_bare = true;
    (void)spawn_body((body){0});
    assert_string_equal(server_news(), "");
    const seat *s = join_with(usual_links[0], &(fk_peer_options){.is_managed = true}, NULL);
    run(20);
    assert_int_equal(fk_world_entity_count(s->world), 0);
    assert_string_equal(server_news(), "opened");
    run(3);
    assert_int_equal(fk_world_entity_count(s->world), 1);
    end_match();
}

TEST(farewell_of_an_old_connection_does_not_end_a_new_one) {
    for (int kicks = 0; kicks < 2; kicks++) {
        seat *s = begin((link_quality){4, 12, 0});
        assert_ok(kicks ? fk_server_kick(game.server, s->peer, NULL)
                        : fk_client_leave(s->client, NULL));
        run(12);
        assert_ok(fk_server_rejoin(game.server, s->peer, 1));
        assert_ok(fk_client_rejoin(s->client, 1));
        run(200);
        assert_both_told(s, "reopened");
        assert_true(fk_client_is_connected(s->client));
        end_match();
    }
}

TEST(another_protocol_closes_both_sides_with_what_differs) {
    fk_message_type types[MESSAGE_TYPES];
    for (int i = 0; i < 4; i++) {
        static const char *const words[] = {
            "closed mismatch: the message \"note\" differs between the server and the client",
            ("closed mismatch: the message \"gauge\" is sent by the server, but the client does "
             "not "
             "expect it"),
            "closed mismatch: the setting \"input\" differs between the server and the client",
            "closed mismatch: the setting \"tick_rate\" differs between the server and the client"};
        fk_protocol other = match_protocol;
        other.messages = memcpy(types, match_protocol.messages, sizeof types);
        types[NOTE].from_client = i == 0;
        other.message_count -= i == 1;
        if (i == 2) other.input = &gauge_schema;
        if (i == 3) other.tick_rate = 30;
        begin_match(NULL);
        game.is_bare = game.has_strays = true;
        const seat *s = join_with(usual_links[1], NULL, &(fk_client_options){.protocol = &other});
        run(120);
        assert_both_told(s, words[i]);
        end_match();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(client_gets_nothing_until_it_is_accepted_as_some_player),
        cmocka_unit_test(refused_client_is_told_why_and_gets_no_state),
        cmocka_unit_test(approval_is_for_one_ticket),
        cmocka_unit_test(leave_ends_within_a_round_trip_though_the_game_forgets_the_peer_at_once),
        cmocka_unit_test(client_that_was_kicked_for_its_silence_is_told_on_its_return),
        cmocka_unit_test(ticket_must_fit_a_packet),
        cmocka_unit_test(last_messages_arrive_before_a_kick_or_a_leave),
        cmocka_unit_test(kicked_client_is_not_listened_to),
        cmocka_unit_test(kick_ends_though_the_client_is_silent_and_it_is_told_when_it_returns),
        cmocka_unit_test(long_reason_is_cut_between_characters),
        cmocka_unit_test(silence_is_told_on_both_sides_and_so_is_its_end),
        cmocka_unit_test(disconnect_closes_at_once_but_after_the_messages_that_have_arrived),
        cmocka_unit_test(disconnect_keeps_the_cause_of_a_connection_that_was_closing),
        cmocka_unit_test(
            managed_peer_closes_after_twice_the_timeout_and_stays_until_the_game_is_told),
        cmocka_unit_test(managed_peer_goes_though_the_game_takes_no_events),
        cmocka_unit_test(managed_peer_gets_no_state_before_the_game_knows_of_it),
        cmocka_unit_test(farewell_of_an_old_connection_does_not_end_a_new_one),
        cmocka_unit_test(another_protocol_closes_both_sides_with_what_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
