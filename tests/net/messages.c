// Typed messages, in both directions.
#include "net/client/client.h"
#include "support/forgery.h"
#include "support/hosts.h"
#include "support/match.h"

#include <firkin/list.h>

#include <math.h>

static const fk_peer everyone;
static const link_quality perfect;

static void begin_with(const fk_server_options *options) {
    begin_match(options);
    game.is_bare = true;
}

static seat *begin(void) {
    begin_with(NULL);
    seat *s = join(perfect);
    run(5);
    return s;
}

// Its filler follows from its number. It lasts until the next call.
static const note *note_of(uint32_t number, uint32_t size) {
    static note made;
    made = (note){number, .filler_count = size};
    for (uint32_t i = 0; i < size; i++) made.filler[i] = (uint8_t)(number + i);
    return &made;
}

static void assert_note(const fk_message *message, uint32_t type, uint32_t number) {
    const note *value = message->value;
    assert_int_equal(message->type, type);
    assert_int_equal(value->number, number);
    assert_memory_equal(value, note_of(number, value->filler_count), sizeof *value);
}

// They are numbered on from `*next`.
static void take_at_client(const seat *s, uint32_t *next) {
    for (fk_message message; fk_client_message(s->client, &message);)
        assert_note(&message, NOTE, (*next)++);
}

static size_t count_at_client(const seat *s) {
    size_t count = 0;
    for (fk_message message; fk_client_message(s->client, &message);) count++;
    return count;
}

TEST(message_says_who_sent_it_and_when) {
    seat *first = begin(), *second = join(perfect);
    fk_message message;
    assert_ok(fk_client_send(second->client, SHOUT, NULL));
    run(5);
    assert_true(fk_server_message(game.server, &message));
    assert_int_equal(message.type, SHOUT);
    assert_null(message.value);
    assert_int_equal(message.peer.bits, second->peer.bits);
    assert_int_equal(message.owner, 2);
    assert_int_equal(message.tick, fk_server_current_tick(game.server) + 1);
    assert_false(fk_server_message(game.server, &message));

    assert_ok(fk_server_send(game.server, first->peer, NOTE, note_of(7, 3)));
    run(1);
    assert_true(fk_client_message(first->client, &message));
    assert_note(&message, NOTE, 7);
    assert_int_equal(message.tick, fk_server_current_tick(game.server));
    assert_int_equal(count_at_client(second), 0);
    end_match();
}

static uint32_t random_size(dice *rng) {
    return roll(rng, roll(rng, 20) ? 40 : 5001);
}

TEST(random_messages_arrive_once_and_in_order_both_ways_at_up_to_60_percent_loss) {
    for (uint64_t seed = 0; seed < 28; seed++) {
        dice rng = {seed};
        const size_t packet_size = seed % 4 == 3 ? 100 : 0;
        fk_protocol protocol = match_protocol;
        protocol.max_queued_bytes = seed % 2 ? 8192 : 0;
        begin_with(&(fk_server_options){packet_size, .protocol = &protocol});
        game.seed = seed;
        seat *s =
            join_with((link_quality){roll(&rng, 6), roll(&rng, 4), (double)(seed % 7) / 10}, NULL,
                      &(fk_client_options){.max_packet_size = packet_size, .protocol = &protocol});
        (void)spawn_drone(0);
        uint32_t sent[2] = {0}, taken[2] = {0};
        for (int tick = 0; tick < 400 || taken[0] < sent[0] || taken[1] < sent[1]; tick++, run(1)) {
            assert_in_range(tick, 0, 20000);
            for (uint32_t count = tick < 400 ? roll(&rng, 4) : 0; count > 0; count--) {
                const fk_status down =
                                    fk_server_send(game.server, roll(&rng, 2) ? s->peer : everyone,
                                                   NOTE, note_of(sent[0], random_size(&rng))),
                                up = fk_client_send(s->client, REPLY,
                                                    note_of(sent[1], random_size(&rng)));
                assert_true((down == FK_OK || down == FK_FULL) && (up == FK_OK || up == FK_FULL));
                sent[0] += down == FK_OK;
                sent[1] += up == FK_OK;
            }
            if (tick % 100 >= 60) continue;
            take_at_client(s, &taken[0]);
            for (fk_message message; fk_server_message(game.server, &message);)
                assert_note(&message, REPLY, taken[1]++);
        }
        run(100);
        assert_int_equal(count_at_client(s), 0);
        assert_true(sent[0] > 20 && sent[1] > 20);
        end_match();
    }
}

TEST(unreliable_message_arrives_at_most_once_and_a_large_one_always) {
    begin_with(NULL);
    seat *s = join((link_quality){2, 0, 0.3});
    run(60);
    size_t counts[2] = {0}, large = 0;
    uint32_t last[2] = {0};
    for (uint32_t tick = 1; tick < 1100; tick++, run(1)) {
        const note *value = note_of(tick, tick % 100 ? 4 : 3000);
        if (tick <= 1000) assert_ok(fk_server_send(game.server, everyone, PING, value));
        if (tick <= 1000) assert_ok(fk_client_send(s->client, PING, value));
        fk_message message;
        for (size_t side = 0; side < 2; side++) {
            while (side ? fk_server_message(game.server, &message)
                        : fk_client_message(s->client, &message)) {
                const uint32_t number = ((const note *)message.value)->number;
                assert_note(&message, PING, number);
                large += number % 100 == 0;
                if (number % 100 == 0) continue;
                assert_true(number > last[side]);
                last[side] = number;
                counts[side]++;
            }
        }
    }
    assert_in_range(counts[0], 620, 770);
    assert_in_range(counts[1], 620, 770);
    assert_int_equal(large, 20);
    end_match();
}

TEST(many_unreliable_messages_of_one_tick_take_several_packets) {
    seat *s = begin();
    for (uint32_t i = 0; i < 100; i++)
        assert_ok(fk_server_send(game.server, s->peer, PING, note_of(i, 30)));
    run(1);
    assert_int_equal(count_at_client(s), 100);
    end_match();
}

TEST(message_waits_for_the_entity_that_it_names_but_not_for_a_hidden_one) {
    begin_with(NULL);
    seat *s = join_with((link_quality){2, 2, 0.2}, &(fk_peer_options){.bytes_per_tick = 150}, NULL);
    fk_entity spawned[300];
    for (uint32_t i = 0; i < COUNT_OF(spawned); i++) spawned[i] = spawn_drone(i);
    assert_ok(fk_server_set_priority(game.server, s->peer, spawned[0], 0));
    for (uint32_t i = 0; i < 10; i++)
        assert_ok(
            fk_server_send(game.server, s->peer, NOTE,
                           &(note){i, .about = spawned[(299 - 30 * i) % 29 ? 299 - 30 * i : 0]}));
    uint32_t taken = 0;
    for (int tick = 0; taken < 10; tick++, run(1)) {
        assert_in_range(tick, 0, 1000);
        for (fk_message message; fk_client_message(s->client, &message); taken++) {
            const note *value = message.value;
            assert_int_equal(value->number, taken);
            assert_int_equal(fk_world_is_alive(s->world, value->about),
                             value->about.bits != spawned[0].bits);
        }
    }
    end_match();
}

TEST(local_entity_in_a_message_arrives_null) {
    seat *s = begin();
    fk_message message;
    assert_ok(fk_server_send(game.server, s->peer, NOTE,
                             &(note){.about = fk_world_spawn_local(game.world)}));
    assert_ok(fk_client_send(s->client, REPLY, &(note){.about = fk_world_spawn(s->world)}));
    run(3);
    assert_true(fk_client_message(s->client, &message));
    assert_int_equal(((const note *)message.value)->about.bits, 0);
    assert_true(fk_server_message(game.server, &message));
    assert_int_equal(((const note *)message.value)->about.bits, 0);
    end_match();
}

static void assert_counts(const seat *first, size_t of_first, size_t of_second) {
    run(3);
    assert_int_equal(count_at_client(first), of_first);
    assert_int_equal(count_at_client(first + 1), of_second);
}

static fk_entity spawn_in_room(uint32_t room) {
    const fk_entity made = spawn_body((body){0});
    assert_ok(fk_server_set_room(game.server, made, room));
    return made;
}

TEST(message_about_an_entity_goes_to_those_who_see_it_then) {
    seat *first = begin(), *second = join(perfect);
    assert_ok(fk_server_enter_room(game.server, first->peer, 1));
    assert_ok(fk_server_enter_room(game.server, second->peer, 2));
    run(5);
    for (uint32_t type = NOTE; type <= PING; type += PING) {
        const fk_entity ghost = spawn_in_room(1);
        assert_ok(fk_server_send_to_viewers(game.server, ghost, type, note_of(0, 0)));
        assert_counts(first, 1, 0);

        assert_ok(fk_server_send_to_viewers(game.server, ghost, type, note_of(0, 0)));
        assert_ok(fk_server_set_room(game.server, ghost, 2));
        assert_counts(first, 0, 1);

        fk_world_destroy(game.world, ghost);
        assert_ok(fk_server_send_to_viewers(game.server, ghost, type, note_of(0, 0)));
        assert_counts(first, 0, 1);
        assert_int_equal(fk_server_send_to_viewers(game.server, ghost, type, note_of(0, 0)),
                         FK_NOT_FOUND);
    }
    assert_int_equal(fk_server_send_to_viewers(game.server, (fk_entity){0}, SHOUT, NULL),
                     FK_NOT_FOUND);
    assert_int_equal(
        fk_server_send_to_viewers(game.server, fk_world_spawn_local(game.world), SHOUT, NULL),
        FK_INVALID);
    end_match();
}

static seat *begin_with_short_queues(void) {
    static fk_protocol protocol;
    protocol = match_protocol;
    protocol.max_queued_bytes = 1024;
    begin_with(&(fk_server_options){.protocol = &protocol});
    for (int i = 0; i < 2; i++)
        (void)join_with(perfect, NULL, &(fk_client_options){.protocol = &protocol});
    assert_ok(fk_server_enter_room(game.server, game.seats[0].peer, 1));
    run(5);
    return game.seats;
}

static void assert_gets_one_queue_of_shouts(const seat *viewer, fk_entity about) {
    size_t sent = 0;
    for (int i = 0; i < 100; i++)
        sent += fk_server_send_to_viewers(game.server, about, SHOUT, NULL) == FK_OK;
    assert_int_equal(sent, 1024 / 32);
    assert_counts(viewer, sent, 0);
}

TEST(viewers_full_queue_refuses_a_message_whatever_the_others_have_room_for) {
    for (int is_new = 0; is_new < 2; is_new++) {
        const seat *viewer = begin_with_short_queues();
        const fk_entity ghost = spawn_in_room(1);
        if (!is_new) run(2);
        assert_gets_one_queue_of_shouts(viewer, ghost);
        end_match();
    }
}

TEST(viewer_that_has_timed_out_gets_its_message_on_its_return) {
    seat *s = begin();
    game.has_strays = true;
    s->stalled_until = match_time() + FK_DEFAULT_TIMEOUT + 20;
    run(FK_DEFAULT_TIMEOUT + 10);
    assert_ok(fk_server_send_to_viewers(game.server, spawn_body((body){0}), SHOUT, NULL));
    run(60);
    assert_int_equal(count_at_client(s), 1);
    end_match();
}

TEST(client_cannot_put_off_a_message_until_it_sees_the_entity) {
    const seat *viewer = begin_with_short_queues(), *spy = viewer + 1;
    const fk_entity ghost = spawn_in_room(1);
    size_t sent = 0;
    for (int tick = 0; tick < 10; tick++, run(3))
        if (sent < 3)
            sent += fk_server_send(game.server, spy->peer, NOTE, note_of(0, 500)) == FK_OK;
    assert_ok(fk_server_send_to_viewers(game.server, ghost, SHOUT, NULL));
    run(5);
    assert_ok(fk_server_enter_room(game.server, spy->peer, 1));
    size_t taken = 0;
    for (int tick = 0; tick < 20; tick++, run(1)) taken += count_at_client(spy);
    assert_int_equal(taken, sent);
    end_match();
}

TEST(change_of_interest_after_a_tick_does_not_redirect_its_messages) {
    for (int was_seen = 0; was_seen < 2; was_seen++) {
        for (int is_default = 0; is_default < 2; is_default++) {
            const seat *s = begin();
            const fk_entity ghost = spawn_body((body){0});
            assert_ok(fk_server_set_default_priority(game.server, s->peer, (float)was_seen));
            run(5);
            assert_ok(fk_server_send_to_viewers(game.server, ghost, SHOUT, NULL));
            assert_ok(fk_server_tick(game.server));
            const float priority = (float)!was_seen;
            assert_ok(is_default ? fk_server_set_default_priority(game.server, s->peer, priority)
                                 : fk_server_set_priority(game.server, s->peer, ghost, priority));
            run(10);
            assert_int_equal(count_at_client(s), was_seen);
            end_match();
        }
    }
}

TEST(messages_about_what_nobody_sees_yet_are_limited_and_close_no_peer) {
    const seat *viewer = begin_with_short_queues();
    const fk_entity ghost = spawn_in_room(2);
    run(2);
    assert_ok(fk_server_set_room(game.server, ghost, 1));
    assert_gets_one_queue_of_shouts(viewer, ghost);
    end_match();
}

TEST(messages_that_turn_out_to_be_for_nobody_give_their_memory_back) {
    meter taken = {0};
    begin_match_in(metered(&taken), NULL);
    game.is_bare = true;
    (void)join(perfect);
    const fk_entity ghost = spawn_in_room(1);
    run(5);
    const size_t before = taken.bytes;
    for (int i = 0; i < 200; i++)
        assert_ok(fk_server_send_to_viewers(game.server, ghost, NOTE, note_of(0, 1000)));
    run(1000);
    // A server keeps up to 256 KiB of spare blocks.
    assert_in_range(taken.bytes, 0, before + 300000);
    end_match();
}

TEST(kick_waits_for_a_message_about_what_comes_into_view) {
    const seat *s = begin();
    const fk_entity ghost = spawn_in_room(1);
    run(2);
    assert_ok(fk_server_set_room(game.server, ghost, 0));
    assert_ok(fk_server_send_to_viewers(game.server, ghost, SHOUT, NULL));
    assert_ok(fk_server_kick(game.server, s->peer, "bye"));
    run(20);
    assert_int_equal(count_at_client(s), 1);
    end_match();
}

TEST(failed_tick_does_not_show_a_hidden_entity_as_the_last_one_in_its_slot) {
    strict_host host = {0};
    begin_match_in(strict_allocator(&host), NULL);
    game.is_bare = true;
    const seat *s = join(perfect);
    const fk_entity seen = spawn_body((body){0});
    run(5);
    fk_world_destroy(game.world, seen);
    const fk_entity hidden = spawn_body((body){0});
    assert_int_equal((uint32_t)hidden.bits, (uint32_t)seen.bits);
    assert_ok(fk_server_set_priority(game.server, s->peer, hidden, 0));
    for (int i = 0; i < 3000; i++) (void)spawn_body((body){0});
    while (host.refusals < 8) {
        host.is_rationed = true;
        host.ration = host.refusals;
        assert_int_equal(fk_server_tick(game.server), FK_NO_MEMORY);
    }
    host.is_rationed = false;
    assert_ok(fk_server_send_to_viewers(game.server, hidden, SHOUT, NULL));
    fk_world_destroy(game.world, hidden);
    run(20);
    assert_int_equal(count_at_client(s), 0);
    end_match();
}

TEST(message_stops_waiting_for_an_entity_that_goes_before_it_is_sent) {
    begin_with(NULL);
    const seat *s = join_with(perfect, &(fk_peer_options){.bytes_per_tick = 200}, NULL);
    run(5);
    for (int i = 0; i < 2000; i++) (void)spawn_drone(i);
    const fk_entity victim = spawn_body((body){0});
    assert_ok(fk_server_send(game.server, s->peer, NOTE, &(note){.about = victim}));
    run(1);
    assert_int_equal(count_at_client(s), 0);
    fk_world_destroy(game.world, victim);
    run(10);
    assert_int_equal(count_at_client(s), 1);
    assert_in_range(fk_world_entity_count(s->world), 0, 1999);
    end_match();
}

TEST(message_that_names_what_is_gone_does_not_wait_for_the_rest_of_the_world) {
    begin_with(NULL);
    const seat *s = join_with(perfect, &(fk_peer_options){.bytes_per_tick = 200}, NULL);
    for (int i = 0; i < 2000; i++) (void)spawn_drone(i);
    const fk_entity victim = spawn_body((body){0});
    run(400);
    fk_world_destroy(game.world, victim);
    assert_ok(fk_server_send(game.server, s->peer, NOTE, &(note){.about = victim}));
    run(3);
    assert_int_equal(count_at_client(s), 1);
    assert_true(fk_client_current_tick(s->client) + 20 < fk_server_current_tick(game.server));
    end_match();
}

TEST(backlog_of_unreliable_messages_drains) {
    begin_with(NULL);
    const seat *s = join((link_quality){3, 0, 0});
    uint32_t newest = 0;
    for (uint32_t tick = 0; tick < 60; tick++, run(1)) {
        assert_ok(fk_client_send(s->client, PING, note_of(tick, 0)));
        for (fk_message message; fk_server_message(game.server, &message);)
            newest = ((const note *)message.value)->number;
    }
    assert_int_equal(newest, 59 - 5);
    end_match();
}

TEST(large_unreliable_messages_do_not_hold_up_reliable_ones) {
    begin_with(NULL);
    const seat *s = join_with(perfect, &(fk_peer_options){.bytes_per_tick = 200}, NULL);
    bool has_come = false;
    for (int tick = 0; tick < 510; tick++, run(1)) {
        for (int i = 0; i < 4; i++)
            (void)fk_server_send(game.server, s->peer, PING, note_of(0, 60));
        if (tick == 500) assert_ok(fk_server_send(game.server, s->peer, SHOUT, NULL));
        for (fk_message message; fk_client_message(s->client, &message);)
            has_come |= message.type == SHOUT;
    }
    assert_true(has_come);
    end_match();
}

TEST(bad_message_is_refused_by_its_sender) {
    seat *s = begin();
    assert_int_equal(fk_client_send(s->client, NOTE, note_of(0, 0)), FK_INVALID);
    assert_int_equal(fk_client_send(s->client, MESSAGE_TYPES, NULL), FK_INVALID);
    assert_int_equal(fk_client_send(s->client, REPLY, NULL), FK_INVALID);
    assert_int_equal(fk_client_send(s->client, GAUGE, &(gauge){1, NAN}), FK_INVALID);
    assert_int_equal(fk_client_send(s->client, GAUGE, &(gauge){8, 0}), FK_TOO_LARGE);
    assert_int_equal(fk_server_send(game.server, s->peer, MESSAGE_TYPES, NULL), FK_INVALID);
    assert_int_equal(fk_server_send(game.server, s->peer, NOTE, &(note){.filler_count = 5001}),
                     FK_TOO_LARGE);
    assert_int_equal(fk_server_send(game.server, (fk_peer){99}, SHOUT, NULL), FK_NOT_FOUND);
    run(3);
    fk_message message;
    assert_false(fk_server_message(game.server, &message));
    assert_int_equal(count_at_client(s), 0);
    end_match();
}

// As a client that has been tampered with would.
static fk_status smuggle(const seat *s, fk_bytes batch) {
    uint64_t number;
    assert_ok(
        fk_stream_send(&s->client->connection.streams, FK_MESSAGE_STREAM, batch, false, &number));
    packet sent;
    sent.size = fk_client_write(s->client, sent.bytes, sizeof sent.bytes);
    return fk_server_read(game.server, s->peer, sent.bytes, sent.size);
}

TEST(server_takes_no_message_that_an_honest_client_would_not_send) {
    static const unsigned char sound[7] = {0, GAUGE, 1}, of_the_servers[16] = {0, NOTE},
                               out_of_range[7] = {0, GAUGE, 8}, cut_short[] = {0, GAUGE, 1},
                               not_a_number[] = {0, GAUGE, 1, 0, 0, 0xC0, 0x7F};
    const fk_bytes batches[] = {{sound, sizeof sound},
                                {of_the_servers, sizeof of_the_servers},
                                {out_of_range, sizeof out_of_range},
                                {cut_short, sizeof cut_short},
                                {not_a_number, sizeof not_a_number}};
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        fk_message message;
        assert_ok(smuggle(begin(), batches[i]));
        assert_int_equal(fk_server_message(game.server, &message), i == 0);
        assert_false(fk_server_message(game.server, &message));
        end_match();
    }
}

TEST(peers_take_turns_in_a_game_that_takes_only_so_many) {
    seat *flooder = begin(), *other = join(perfect);
    for (int i = 0; i < 500; i++) assert_ok(fk_client_send(flooder->client, SHOUT, NULL));
    assert_ok(fk_client_send(other->client, SHOUT, NULL));
    run(5);
    fk_message first, second;
    assert_true(fk_server_message(game.server, &first) && fk_server_message(game.server, &second));
    assert_int_equal(first.owner + second.owner, 3);
    end_match();
}

TEST(flooding_client_is_held_back_and_costs_the_others_nothing) {
    meter memory = {0};
    begin_match_in(metered(&memory), NULL);
    game.is_bare = true;
    game.allocator = fk_heap();
    seat *flooder = join(perfect), *other = join(perfect);
    run(100);
    const size_t calm = memory.bytes;
    size_t refusals = 0;
    for (uint32_t tick = 0; tick < 1500; tick++) {
        fk_status status;
        while ((status = fk_client_send(flooder->client, SHOUT, NULL)) == FK_OK) continue;
        refusals += status == FK_FULL;
        assert_ok(fk_client_send(other->client, REPLY, note_of(tick, 0)));
        run(1);
        size_t counts[2] = {0};
        for (fk_message message; fk_server_message(game.server, &message);)
            counts[message.owner - 1]++;
        assert_in_range(counts[0], tick ? 64 : 0, 64);
        assert_int_equal(counts[1], tick > 0);
        assert_int_equal(fk_client_newest_tick(flooder->client),
                         fk_server_current_tick(game.server));
    }
    assert_int_equal(refusals, 1500);
    assert_in_range(memory.peak, calm, calm + ((size_t)1 << 20));
    end_match();
}

TEST(client_that_takes_no_messages_fills_its_queue_and_keeps_its_state) {
    seat *s = begin();
    uint32_t sent = 0, taken = 0;
    fk_status status = FK_OK;
    for (int tick = 0; tick < 3000; tick++, run(1))
        sent += (status = fk_server_send(game.server, s->peer, NOTE, note_of(sent, 500))) == FK_OK;
    assert_int_equal(status, FK_FULL);
    assert_int_equal(fk_client_current_tick(s->client), fk_server_current_tick(game.server));
    for (int tick = 0; tick < 100; tick++, run(1)) take_at_client(s, &taken);
    assert_int_equal(taken, sent);
    end_match();
}

TEST(stalled_client_holds_up_no_message_to_all_and_is_closed_as_too_slow) {
    seat *stalled = begin(), *other = join(perfect);
    game.has_strays = true;
    uint32_t taken = 0;
    for (uint32_t sent = 0; sent < 600; sent++, run(1)) {
        assert_ok(fk_server_send(game.server, everyone, NOTE, note_of(sent, 2000)));
        take_at_client(other, &taken);
    }
    run(5);
    take_at_client(other, &taken);
    assert_int_equal(taken, 600);
    fk_connection_event event, last = {0};
    while (fk_server_connection_event(game.server, &event))
        if (event.kind != FK_CONNECTION_OPENED) last = event;
    assert_int_equal(last.peer.bits, stalled->peer.bits);
    assert_int_equal(last.cause, FK_CLOSED_TOO_SLOW);
    while (fk_client_connection_event(stalled->client, &event)) last = event;
    assert_int_equal(last.cause, FK_CLOSED_TOO_SLOW);
    end_match();
}

TEST(messages_and_state_share_a_short_budget) {
    for (uint32_t type = NOTE; type <= PING; type += PING) {
        begin_with(NULL);
        seat *s =
            join_with((link_quality){2, 0, 0.02}, &(fk_peer_options){.bytes_per_tick = 300}, NULL);
        for (int i = 0; i < 400; i++) (void)spawn_drone(i);
        size_t taken = 0;
        for (int tick = 0; tick < 600; tick++, run(1)) {
            for (int i = 0; i < 20; i++)
                (void)fk_server_send(game.server, s->peer, type, note_of(0, 17));
            taken += count_at_client(s);
        }
        assert_in_range(s->most_bytes_received, 250, 300);
        // Each has at least a quarter: of 31 bytes a message, and about 4 an update.
        assert_true(taken * 31 > 600 * 300 / 4);
        assert_in_range(fk_server_current_tick(game.server) - fk_client_current_tick(s->client), 1,
                        45);
        end_match();
    }
}

TEST(send_that_lacks_memory_reaches_nobody) {
    strict_host host = {0};
    begin_match_in(strict_allocator(&host), NULL);
    game.is_bare = true;
    seat *first = join(perfect);
    (void)join(perfect);
    run(5);
    size_t sent = 0;
    for (size_t ration = 0; ration < 40; ration++) {
        host.is_rationed = true;
        host.ration = ration % 3;
        sent += fk_server_send(game.server, everyone, NOTE, note_of(0, 120 * (uint32_t)ration)) ==
                FK_OK;
    }
    host.is_rationed = false;
    assert_in_range(sent, 1, 39);
    run(20);
    assert_counts(first, sent, sent);
    end_match();
    assert_int_equal(host.live_blocks, 0);
}

FK_STRUCT(letter, (fk_long_text, words));
FK_STRUCT(wide, (uint8_t, keys, ARRAY(FK_MAX_INPUT_SIZE + 1)));

TEST(faulty_protocol_is_refused_in_words) {
    static const fk_message_type twins[] = {{.name = "a"}, {.name = "a"}}, nameless[] = {{0}},
                                 with_list[] = {{.name = "mail", .schema = &letter_schema}};
    static const struct {
        fk_protocol protocol;
        fk_status status;
        const char *words;
    } cases[] = {
        {{twins, .message_count = 2}, FK_INVALID, "two messages are named \"a\""},
        {{nameless, .message_count = 1}, FK_INVALID, "message 0 has no name"},
        {{with_list, .message_count = 1},
         FK_INVALID,
         "\"mail\": only an entity can have a list or a long text"},
        {{.message_count = 1}, FK_INVALID, "there is a count of messages, but no list"},
        {{twins, .message_count = FK_MAX_MESSAGE_TYPES + 1},
         FK_TOO_LARGE,
         "there are more than 4096 messages"},
        {{.input = &wide_schema}, FK_TOO_LARGE, "the input has more than 256 bytes"},
        {{.tick_rate = 1001}, FK_TOO_LARGE, "tick_rate is above 1000"},
        {{.max_queued_bytes = 5}, FK_INVALID, "max_queued_bytes is not from 1 KiB to 256 MiB"}};
    fk_world *world = new_match_world(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fk_problem problem;
        fk_server *server;
        fk_client *client;
        assert_int_equal(fk_protocol_check(&cases[i].protocol, &problem), cases[i].status);
        assert_string_equal(problem.text, cases[i].words);
        assert_int_equal(fk_server_create(&server, world, fk_heap(),
                                          &(fk_server_options){.protocol = &cases[i].protocol}),
                         cases[i].status);
        assert_int_equal(fk_client_create(&client, world, fk_heap(),
                                          &(fk_client_options){.protocol = &cases[i].protocol}),
                         cases[i].status);
    }
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(message_says_who_sent_it_and_when),
        cmocka_unit_test(
            random_messages_arrive_once_and_in_order_both_ways_at_up_to_60_percent_loss),
        cmocka_unit_test(unreliable_message_arrives_at_most_once_and_a_large_one_always),
        cmocka_unit_test(many_unreliable_messages_of_one_tick_take_several_packets),
        cmocka_unit_test(message_waits_for_the_entity_that_it_names_but_not_for_a_hidden_one),
        cmocka_unit_test(local_entity_in_a_message_arrives_null),
        cmocka_unit_test(message_about_an_entity_goes_to_those_who_see_it_then),
        cmocka_unit_test(viewers_full_queue_refuses_a_message_whatever_the_others_have_room_for),
        cmocka_unit_test(viewer_that_has_timed_out_gets_its_message_on_its_return),
        cmocka_unit_test(client_cannot_put_off_a_message_until_it_sees_the_entity),
        cmocka_unit_test(change_of_interest_after_a_tick_does_not_redirect_its_messages),
        cmocka_unit_test(messages_about_what_nobody_sees_yet_are_limited_and_close_no_peer),
        cmocka_unit_test(messages_that_turn_out_to_be_for_nobody_give_their_memory_back),
        cmocka_unit_test(kick_waits_for_a_message_about_what_comes_into_view),
        cmocka_unit_test(failed_tick_does_not_show_a_hidden_entity_as_the_last_one_in_its_slot),
        cmocka_unit_test(message_stops_waiting_for_an_entity_that_goes_before_it_is_sent),
        cmocka_unit_test(message_that_names_what_is_gone_does_not_wait_for_the_rest_of_the_world),
        cmocka_unit_test(backlog_of_unreliable_messages_drains),
        cmocka_unit_test(large_unreliable_messages_do_not_hold_up_reliable_ones),
        cmocka_unit_test(bad_message_is_refused_by_its_sender),
        cmocka_unit_test(server_takes_no_message_that_an_honest_client_would_not_send),
        cmocka_unit_test(peers_take_turns_in_a_game_that_takes_only_so_many),
        cmocka_unit_test(flooding_client_is_held_back_and_costs_the_others_nothing),
        cmocka_unit_test(client_that_takes_no_messages_fills_its_queue_and_keeps_its_state),
        cmocka_unit_test(stalled_client_holds_up_no_message_to_all_and_is_closed_as_too_slow),
        cmocka_unit_test(messages_and_state_share_a_short_budget),
        cmocka_unit_test(send_that_lacks_memory_reaches_nobody),
        cmocka_unit_test(faulty_protocol_is_refused_in_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
