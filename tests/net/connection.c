// The connection layer alone: no server, client or world.
#include "support/endpoint.h"
#include "support/forgery.h"
#include "support/hosts.h"

#include <firkin/link_sim.h>

#include <math.h>

enum { ROOM = FK_DEFAULT_PACKET_SIZE };
static endpoint *server, *client;

static endpoint *new_server(fk_connection_options options) {
    options.is_server = true;
    return new_endpoint(options, fk_heap());
}

static void begin_with(fk_connection_options of_server, fk_connection_options of_client) {
    server = new_server(of_server);
    client = new_endpoint(of_client, fk_heap());
}

static void begin(void) {
    begin_with((fk_connection_options){0}, (fk_connection_options){0});
}

static void begin_connected(void) {
    begin();
    drain(server, client);
}

static void end(void) {
    free_endpoint(server);
    free_endpoint(client);
}

static packet next(endpoint *from) {
    return write_packet(from, 3, ROOM);
}

static fk_status pass(endpoint *from, endpoint *to) {
    const packet sent = next(from);
    return read_packet(to, &sent);
}

static void trade_for(int ticks) {
    while (ticks-- > 0) trade(server, client);
}

static void lose_all_for(int ticks) {
    while (ticks-- > 0) {
        server->connection.tick++;
        client->connection.tick++;
        (void)next(server);
        (void)next(client);
    }
}

static void assert_messages_cross(void) {
    assert_ok(send_message(server, IN_ORDER, 3000, false));
    assert_ok(send_message(client, IN_ORDER, 3000, false));
    drain(server, client);
}

static void assert_changes_nothing(endpoint *to, const packet *sent, fk_status expected) {
    fk_connection before;
    memcpy(&before, &to->connection, sizeof before);
    assert_int_equal(read_packet(to, sent), expected);
    assert_memory_equal(&to->connection, &before, sizeof before);
}

TEST(handshake_takes_a_greeting_an_answer_and_an_acknowledgement) {
    begin();
    assert_int_equal(next(server).size, 0);
    assert_ok(pass(client, server));
    assert_true(server->connection.is_open);
    assert_ok(pass(server, client));
    assert_int_equal(client->payload_size, 3);
    assert_false(server->connection.is_confirmed);
    assert_ok(pass(client, server));
    assert_true(server->connection.is_confirmed);
    end();
}

TEST(repeated_greeting_opens_no_second_connection) {
    begin();
    const packet greeting = next(client);
    for (int i = 0; i < 4; i++) {
        assert_ok(read_packet(server, &greeting));
        trade(server, client);
    }
    lose_all_for(50);
    assert_ok(read_packet(server, &greeting));
    trade_for(4);
    assert_int_equal(server->opened, 1);
    assert_int_equal(client->opened, 1);
    end();
}

TEST(greeting_of_another_session_or_of_the_same_side_is_refused) {
    begin_with((fk_connection_options){.session = 1}, (fk_connection_options){.session = 2});
    const packet greeting = next(client);
    assert_changes_nothing(server, &greeting, FK_CORRUPT);
    assert_changes_nothing(client, &greeting, FK_CORRUPT);
    end();
}

// As version 1 made it, with no components.
static packet greeting_of_version(unsigned char version, bool is_from_server) {
    packet made = {{version, 12}, 10 + FK_CHECK_SIZE};
    const uint64_t seed = fk_hash_u64(2 + is_from_server, fk_hash_u64(0, FK_ROOT_43));
    fk_store(made.bytes + 10, fk_hash_bytes(made.bytes, 10, fk_hash_u64(0, fk_hash_u64(0, seed))),
             FK_CHECK_SIZE);
    return made;
}

TEST(greeting_of_another_version_is_refused_in_words) {
    static const char words[] = "the two sides have different versions of the protocol";
    static const unsigned char versions[] = {1, FK_PROTOCOL_VERSION + 1};
    for (size_t i = 0; i < 2 * COUNT_OF(versions); i++) {
        begin();
        endpoint *told = i % 2 ? client : server, *other = i % 2 ? server : client;
        const packet greeting = greeting_of_version(versions[i / 2], told == client);
        assert_int_equal(read_packet(told, &greeting), FK_MISMATCH);
        assert_string_equal(told->problem.text, words);
        assert_false(told->connection.is_open);
        const packet answer = next(told);
        assert_int_equal(answer.bytes[0], FK_PROTOCOL_VERSION);
        assert_ok(read_packet(other, &answer));
        end();
    }
}

TEST(greeting_of_another_version_leaves_an_open_connection_alone) {
    begin_connected();
    const packet to_server = greeting_of_version(1, false),
                 to_client = greeting_of_version(1, true);
    assert_changes_nothing(server, &to_server, FK_CORRUPT);
    assert_changes_nothing(client, &to_client, FK_CORRUPT);
    end();
}

TEST(both_sides_name_the_term_that_differs) {
    static const struct {
        fk_term items[3];
        uint32_t count;
        const char *words;
    } cases[] = {{{{"spot", 1, 0}, {"hero", 3, 0}}, 2, "the component \"hero\" differs between"},
                 {{{"spot", 1, 0}}, 1, "the component \"hero\" is sent by the server, but"},
                 {{{"spot", 1, 0}, {"hero", 2, 0}, {"bag", 3, 0}},
                  3,
                  "the component \"bag\" is expected by the"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const fk_terms terms = {{"component"}, cases[i].items, cases[i].count, 99};
        begin_with((fk_connection_options){0}, (fk_connection_options){.terms = &terms});
        for (int round = 0; round < 4; round++) {
            const packet greeting = write_packet(client, 0, FK_MIN_PACKET_SIZE);
            (void)read_packet(server, &greeting);
            const packet answer = write_packet(server, 0, FK_MIN_PACKET_SIZE);
            (void)read_packet(client, &answer);
        }
        assert_int_equal(pass(client, server), FK_MISMATCH);
        assert_int_equal(pass(server, client), FK_MISMATCH);
        assert_non_null(strstr(server->problem.text, cases[i].words));
        assert_string_equal(client->problem.text, server->problem.text);
        assert_false(server->connection.is_open);
        end();
    }
}

// A connection's first packets, of which the first of each side belongs to the handshake.
typedef struct old_packets {
    packet of_client[3], of_server[3];
} old_packets;

static const old_packets *begin_and_keep_packets(void) {
    static old_packets old;
    begin();
    for (size_t i = 0; i < COUNT_OF(old.of_client); i++) {
        old.of_client[i] = next(client);
        assert_ok(read_packet(server, &old.of_client[i]));
        old.of_server[i] = next(server);
        assert_ok(read_packet(client, &old.of_server[i]));
    }
    return &old;
}

static void assert_old_data_is_refused(const old_packets *old) {
    for (size_t i = 0; i < COUNT_OF(old->of_client); i++) {
        assert_changes_nothing(client, &old->of_server[i], FK_CORRUPT);
        assert_changes_nothing(server, &old->of_client[i], i ? FK_CORRUPT : FK_OK);
    }
}

TEST(packets_of_an_old_connection_are_refused_whichever_side_restarts) {
    for (int restarts = 1; restarts <= 3; restarts++) {
        const old_packets *old = begin_and_keep_packets();
        if (restarts & 1) fk_connection_restart(&client->connection, 0);
        if (restarts & 2) fk_connection_restart(&server->connection, 0);
        if (restarts & 1) assert_changes_nothing(client, &old->of_server[0], FK_CORRUPT);
        trade_for(20);
        assert_int_equal(client->opened, 2);
        assert_old_data_is_refused(old);
        assert_messages_cross();
        end();
    }
}

TEST(old_opening_packet_is_refused_after_a_silence_too) {
    const old_packets *old = begin_and_keep_packets();
    fk_connection_restart(&server->connection, 0);
    trade_for(20);
    lose_all_for(20);
    assert_old_data_is_refused(old);
    assert_messages_cross();
    end();
}

TEST(old_greeting_in_the_midst_of_a_handshake_only_delays_it) {
    const old_packets *old = begin_and_keep_packets();
    fk_connection_restart(&client->connection, 0);
    assert_ok(pass(client, server));
    assert_ok(pass(server, client));
    assert_ok(read_packet(server, &old->of_client[0]));
    trade_for(20);
    assert_messages_cross();
    end();
}

TEST(new_client_that_takes_an_old_opening_packet_moves_on) {
    const old_packets *old = begin_and_keep_packets();
    free_endpoint(client);
    client = new_endpoint((fk_connection_options){0}, fk_heap());
    fk_connection_restart(&server->connection, 0);
    assert_ok(read_packet(client, &old->of_server[0]));
    trade_for(20);
    assert_int_equal(client->opened, 2);
    assert_old_data_is_refused(old);
    assert_messages_cross();
    end();
}

TEST(new_server_does_not_pass_for_the_old_one) {
    const old_packets *old = begin_and_keep_packets();
    free_endpoint(server);
    server = new_server((fk_connection_options){0});
    trade_for(20);
    assert_int_equal(client->opened, 2);
    assert_old_data_is_refused(old);
    assert_messages_cross();
    end();
}

TEST(client_that_strays_to_an_old_servers_higher_number_is_brought_back) {
    begin();
    server->opened = 70;
    assert_ok(pass(client, server));
    const packet stray = next(server);
    end();
    begin_connected();
    assert_ok(read_packet(client, &stray));
    trade_for(20);
    assert_messages_cross();
    assert_changes_nothing(client, &stray, FK_CORRUPT);
    end();
}

TEST(connection_numbers_wrap) {
    begin();
    server->opened = UINT32_MAX - 2;
    for (uint32_t count = 1; count <= 5; count++) {
        trade_for(20);
        assert_int_equal(client->opened, count);
        assert_messages_cross();
        fk_connection_restart(&server->connection, 0);
    }
    end();
}

TEST(damaged_packet_changes_nothing) {
    begin();
    for (int step = 0; step < 8; step++) {
        endpoint *from = step % 2 ? server : client, *to = step % 2 ? client : server;
        if (step == 4 || step == 5) assert_ok(send_message(from, IN_ORDER, 20, false));
        to->connection.tick++;
        const packet sent = next(from);
        for (size_t bit = 0; bit < 8 * sent.size; bit++) {
            packet damaged = sent;
            damaged.bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
            assert_changes_nothing(to, &damaged, FK_CORRUPT);
        }
        for (packet cut = sent; cut.size-- > 0;) assert_changes_nothing(to, &cut, FK_CORRUPT);
        assert_changes_nothing(from, &sent, FK_CORRUPT);
        assert_ok(read_packet(to, &sent));
    }
    drain(server, client);
    end();
}

TEST(acknowledgement_of_a_packet_that_was_never_sent_is_refused) {
    begin_connected();
    packet ack = write_packet(client, 0, ROOM);
    fk_store(ack.bytes + 3, (server->connection.sent.newest + 1) << 1, 2);
    forge_data(&ack, &server->connection);
    assert_changes_nothing(server, &ack, FK_CORRUPT);
    end();
}

TEST(acknowledgement_is_the_final_word_on_each_packet) {
    enum { COUNT = 40 };
    static packet sent[COUNT];
    begin_connected();
    const fk_sent_window *window = &server->connection.sent;
    const uint64_t first = window->newest + 1;
    for (size_t i = 0; i < COUNT; i++) sent[i] = next(server);
    for (size_t i = COUNT - 3; i-- > 0;) {
        client->refuses = i % 3 == 2;
        if (i % 3 != 1) assert_int_equal(read_packet(client, &sent[i]), i % 3 ? FK_FULL : FK_OK);
    }
    assert_int_equal(fk_fate_of(window, first), FK_IN_FLIGHT);
    assert_ok(pass(client, server));
    for (size_t i = 0; i < COUNT; i++) {
        const bool is_later = i >= COUNT - 3;
        assert_int_equal(fk_fate_of(window, first + i), is_later ? FK_IN_FLIGHT
                                                        : i % 3  ? FK_LOST
                                                                 : FK_ARRIVED);
        assert_int_equal(read_packet(client, &sent[i]), is_later ? FK_OK : FK_EXISTS);
    }
    assert_int_equal(server->connection.packets_lost, 24);
    end();
}

TEST(fates_that_fit_no_acknowledgement_are_forgotten) {
    begin_connected();
    const fk_sent_window *window = &server->connection.sent;
    const uint64_t first = window->newest + 1;
    for (int i = 0; i < 300; i++) (void)next(server);
    assert_ok(pass(server, client));
    const packet ack = write_packet(client, 0, FK_MIN_PACKET_SIZE);
    assert_ok(read_packet(server, &ack));
    assert_int_equal(fk_fate_of(window, first), FK_FORGOTTEN);
    assert_int_equal(fk_fate_of(window, first + 299), FK_LOST);
    assert_int_equal(fk_fate_of(window, first + 300), FK_ARRIVED);
    end();
}

TEST(packet_that_has_left_the_window_is_forgotten_and_refused) {
    begin_connected();
    const packet old = next(server);
    const uint64_t sequence = server->connection.sent.newest;
    for (int i = 0; i < FK_WINDOW - 1; i++) (void)next(server);
    assert_int_equal(fk_fate_of(&server->connection.sent, sequence), FK_IN_FLIGHT);
    assert_ok(pass(server, client));
    assert_int_equal(fk_fate_of(&server->connection.sent, sequence), FK_FORGOTTEN);
    assert_changes_nothing(client, &old, FK_CORRUPT);
    end();
}

TEST(connection_goes_on_after_a_gap_of_any_length) {
    static const int gaps[] = {7, 8, 15, 16, 31, 32, 33, 447, 448, 449, 8191, 8192, 8193, 40000};
    begin_connected();
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        assert_ok(send_message(server, ANY_ORDER, 100, false));
        assert_ok(send_message(client, ANY_ORDER, 100, false));
        lose_all_for(gaps[i]);
        assert_ok(pass(server, client));
        assert_ok(pass(client, server));
        drain(server, client);
    }
    assert_int_equal(client->opened, 1);
    end();
}

// As if all packets up to that one had arrived.
static void skip_to(endpoint *from, endpoint *to, uint64_t sequence) {
    fk_sent_window *sent = &from->connection.sent;
    fk_received_window *received = &to->connection.received;
    sent->newest = sent->resolved = sent->reference = sequence;
    received->newest = received->horizon = received->reference = sequence;
    memset(received->arrived, 0xFF, sizeof received->arrived);
}

TEST(sequence_numbers_pass_the_width_of_every_field) {
    static const unsigned widths[] = {11, 15, 16, 19, 32, 35};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        begin_connected();
        skip_to(server, client, ((uint64_t)1 << widths[i]) - 20);
        skip_to(client, server, ((uint64_t)1 << widths[i]) - 20);
        for (int tick = 0; tick < 20; tick++) {
            (void)next(server);
            assert_ok(pass(server, client));
            assert_ok(pass(client, server));
            assert_ok(pass(client, server));
            assert_int_equal(server->connection.sent.reference, server->connection.sent.newest);
        }
        assert_int_equal(server->connection.packets_lost, 20);
        assert_messages_cross();
        end();
    }
}

typedef struct network {
    fk_link_sim *down, *up;
} network;

static network new_network(fk_link_sim_options down, fk_link_sim_options up) {
    network made = {0};
    assert_ok(fk_link_sim_create(&made.down, fk_heap(), &down));
    assert_ok(fk_link_sim_create(&made.up, fk_heap(), &up));
    return made;
}

static void free_network(network net) {
    fk_link_sim_free(net.down);
    fk_link_sim_free(net.up);
}

static void cross(endpoint *from, fk_link_sim *link, endpoint *to, size_t payload, size_t room) {
    from->connection.tick++;
    packet sent = write_packet(from, payload, room);
    assert_ok(fk_link_sim_send(link, sent.bytes, sent.size));
    while ((sent.size = fk_link_sim_receive(link, sent.bytes, sizeof sent.bytes)) > 0) {
        const fk_status status = read_packet(to, &sent);
        if (status != FK_EXISTS && !(to->refuses && status == FK_FULL)) assert_ok(status);
    }
    fk_link_sim_tick(link);
    (void)take_messages(to, from);
}

static void run_over(network net, int ticks) {
    while (ticks-- > 0) {
        cross(server, net.down, client, 0, ROOM);
        cross(client, net.up, server, 0, ROOM);
    }
}

TEST(round_trip_of_a_steady_link_is_both_latencies_and_a_tick) {
    for (uint32_t latency = 0; latency < 30; latency += 7) {
        begin();
        const network net = new_network((fk_link_sim_options){.latency = latency},
                                        (fk_link_sim_options){.latency = 2 * latency});
        assert_int_equal(server->connection.round_trip.mean, 0);
        run_over(net, 400);
        for (int i = 0; i < 2; i++) {
            const fk_round_trip trip = (i ? server : client)->connection.round_trip;
            assert_int_equal(trip.mean, 256 * (3 * latency + 1));
            assert_int_equal(trip.deviation, 0);
        }
        assert_false(fk_connection_is_late(&server->connection));
        lose_all_for(4);
        assert_true(fk_connection_is_late(&server->connection));
        free_network(net);
        end();
    }
}

TEST(round_trips_of_2_and_6_by_turns_give_4_with_a_jitter_of_2) {
    begin_connected();
    for (int i = 0; i < 100; i++) {
        assert_ok(pass(server, client));
        server->connection.tick += i % 2 ? 5 : 1;
        assert_ok(pass(client, server));
    }
    assert_true(fabs(fk_in_ticks(server->connection.round_trip.mean) - 4) <= 0.2);
    assert_true(fabs(fk_in_ticks(server->connection.round_trip.deviation) - 2) <= 0.2);
    end();
}

TEST(reordering_is_seldom_taken_for_loss) {
    begin_connected();
    const network net = new_network((fk_link_sim_options){.jitter = 5}, (fk_link_sim_options){0});
    run_over(net, 2000);
    assert_in_range(server->connection.packets_lost, 0, 40);
    free_network(net);
    end();
}

TEST(each_side_counts_its_silence_times_out_and_carries_on) {
    for (uint64_t timeout = 0; timeout <= 30; timeout += 30) {
        const uint64_t expected = timeout ? timeout : FK_DEFAULT_TIMEOUT;
        begin_with((fk_connection_options){.tick = 5000, .timeout = timeout},
                   (fk_connection_options){.timeout = timeout});
        assert_int_equal(fk_connection_silence(&server->connection), 0);
        drain(server, client);
        assert_ok(pass(server, client));
        for (uint64_t silence = 0; silence <= expected; silence++, lose_all_for(1))
            for (int i = 0; i < 2; i++) {
                const fk_connection *side = &(i ? server : client)->connection;
                assert_int_equal(fk_connection_silence(side), silence);
                assert_int_equal(fk_connection_is_timed_out(side), silence == expected);
            }
        trade(server, client);
        assert_false(fk_connection_is_timed_out(&server->connection));
        assert_false(fk_connection_is_timed_out(&client->connection));
        assert_int_equal(client->opened, 1);
        end();
    }
}

TEST(repeats_keep_no_connection_alive) {
    const old_packets *old = begin_and_keep_packets();
    lose_all_for(5);
    assert_int_equal(read_packet(client, &old->of_server[2]), FK_EXISTS);
    assert_int_equal(read_packet(server, &old->of_client[2]), FK_EXISTS);
    assert_ok(read_packet(server, &old->of_client[0]));
    assert_int_equal(fk_connection_silence(&client->connection), 5);
    assert_int_equal(fk_connection_silence(&server->connection), 5);
    end();
}

static size_t size_at_client(unsigned stream, uint64_t number) {
    return fk_stream_peek(&client->connection.streams, stream, number).size;
}

static void pass_both_ways(int count) {
    while (count-- > 0) {
        assert_ok(pass(server, client));
        assert_ok(pass(client, server));
    }
}

TEST(kept_message_stays_until_it_is_cancelled) {
    begin_connected();
    assert_ok(send_message(server, ANY_ORDER, 2000, true));
    pass_both_ways(1);
    assert_false(fk_stream_has_arrived(&server->connection.streams, ANY_ORDER, 0));
    assert_int_equal(size_at_client(ANY_ORDER, 0), 0);
    pass_both_ways(1);
    assert_true(fk_stream_has_arrived(&server->connection.streams, ANY_ORDER, 0));
    cancel_message(server, ANY_ORDER, 0);
    (void)next(server);
    pass_both_ways(1);
    assert_int_equal(size_at_client(ANY_ORDER, 0), 2000);
    pass_both_ways(1);
    assert_int_equal(size_at_client(ANY_ORDER, 0), 0);
    assert_true(fk_streams_are_idle(&server->connection.streams));
    end();
}

TEST(cancelled_message_is_sent_no_further_and_its_late_fragment_is_dropped) {
    begin_connected();
    assert_ok(send_message(server, IN_ORDER, 100, false));
    assert_ok(send_message(server, IN_ORDER, 50000, false));
    const packet late = next(server);
    cancel_message(server, IN_ORDER, 0);
    cancel_message(server, IN_ORDER, 1);
    const packet cancellation = next(server);
    assert_in_range(cancellation.size, 1, 20);
    assert_ok(read_packet(client, &cancellation));
    assert_ok(read_packet(client, &late));
    assert_int_equal(take_messages(client, server), 0);
    assert_messages_cross();
    end();
}

TEST(refused_packet_delivers_no_message) {
    begin_connected();
    assert_ok(send_message(server, IN_ORDER, 100, false));
    client->refuses = true;
    assert_int_equal(pass(server, client), FK_FULL);
    assert_int_equal(size_at_client(IN_ORDER, 0), 0);
    client->refuses = false;
    drain(server, client);
    end();
}

TEST(messages_past_the_receivers_limit_are_refused) {
    begin_with((fk_connection_options){0}, (fk_connection_options){.incoming_limits = {100}});
    drain(server, client);
    assert_ok(send_message(server, IN_ORDER, 100, false));
    drain(server, client);
    assert_ok(send_message(server, IN_ORDER, 60, false));
    assert_ok(send_message(server, IN_ORDER, 41, false));
    assert_int_equal(pass(server, client), FK_FULL);
    end();
}

TEST(full_stream_takes_no_message_and_its_numbers_pass_their_field) {
    begin_connected();
    while (client->sent[IN_ORDER] < 34000) {
        for (int i = 0; i < FK_MAX_OPEN_MESSAGES; i++)
            assert_ok(send_message(client, IN_ORDER, 4, false));
        assert_int_equal(send_message(client, IN_ORDER, 4, false), FK_FULL);
        drain(server, client);
    }
    end();
}

TEST(long_message_holds_up_no_short_one) {
    begin_connected();
    assert_ok(send_message(server, ANY_ORDER, LONGEST_MESSAGE, false));
    assert_ok(send_message(server, ANY_ORDER, 10, false));
    pass_both_ways(2);
    assert_int_equal(size_at_client(ANY_ORDER, 1), 10);
    end();
}

TEST(short_messages_of_no_stream_hold_up_a_long_one) {
    for (unsigned i = 0; i < FK_STREAMS * FK_STREAMS; i++) {
        begin_connected();
        assert_ok(send_message(server, i % FK_STREAMS, 5000, false));
        for (int tick = 0; tick < 30; tick++) {
            for (int count = 0; count < 10; count++)
                assert_ok(send_message(server, i / FK_STREAMS, 200, false));
            pass_both_ways(1);
        }
        assert_int_equal(size_at_client(i % FK_STREAMS, 0), 5000);
        end();
    }
}

static void act_at_random(dice *rng, endpoint *end, strict_host *host) {
    const unsigned stream = roll(rng, FK_STREAMS);
    *host = (strict_host){roll(rng, 16) == 0, roll(rng, 2), true, .live_blocks = host->live_blocks};
    if (end->connection.is_open && end->awaited < 40) {
        const size_t size = 1 + roll(rng, (size_t)1 << roll(rng, roll(rng, 20) ? 11 : 17));
        const fk_status status = send_message(end, stream, size, false);
        assert_int_equal(status, host->refusals ? FK_NO_MEMORY : FK_OK);
    }
    if (end->sent[stream] >= 4 && roll(rng, 20) == 0)
        cancel_message(end, stream, end->sent[stream] - 1 - roll(rng, 4));
    host->is_rationed = false;
    end->refuses = roll(rng, 12) == 0;
}

static fk_link_sim_options random_link(dice *rng) {
    fk_link_sim_options link = {.seed = roll_word(rng)};
    link.loss = roll(rng, 5) / 10.0;
    link.burst = roll(rng, 8);
    link.duplication = roll(rng, 3) / 10.0;
    link.latency = roll(rng, 8);
    link.jitter = roll(rng, 12);
    return link;
}

TEST(every_message_arrives_once_and_intact_over_a_bad_link) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        dice rng = {seed};
        strict_host host = {0};
        server = new_endpoint((fk_connection_options){.is_server = true}, strict_allocator(&host));
        client = new_endpoint((fk_connection_options){0}, strict_allocator(&host));
        const fk_link_sim_options down = random_link(&rng);
        const network net = new_network(down, random_link(&rng));
        const size_t most_room = seed % 4 ? ROOM : 2 * FK_MIN_PACKET_SIZE;
        for (int step = 0; step < 1200 || server->awaited || client->awaited; step++) {
            endpoint *from = step % 2 ? server : client, *to = step % 2 ? client : server;
            const size_t room = FK_MIN_PACKET_SIZE + roll(&rng, most_room - FK_MIN_PACKET_SIZE);
            assert_in_range(step, 0, 100000);
            from->refuses = false;
            if (step < 1200) act_at_random(&rng, from, &host);
            cross(from, step % 2 ? net.down : net.up, to, roll(&rng, 4) ? 0 : roll(&rng, room),
                  room);
        }
        assert_true(server->sent[IN_ORDER] > 10);
        assert_true(client->sent[ANY_ORDER] > 10);
        assert_int_equal(server->opened, 1);
        drain(server, client);
        free_network(net);
        end();
        assert_int_equal(host.live_blocks, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handshake_takes_a_greeting_an_answer_and_an_acknowledgement),
        cmocka_unit_test(repeated_greeting_opens_no_second_connection),
        cmocka_unit_test(greeting_of_another_session_or_of_the_same_side_is_refused),
        cmocka_unit_test(greeting_of_another_version_is_refused_in_words),
        cmocka_unit_test(greeting_of_another_version_leaves_an_open_connection_alone),
        cmocka_unit_test(both_sides_name_the_term_that_differs),
        cmocka_unit_test(packets_of_an_old_connection_are_refused_whichever_side_restarts),
        cmocka_unit_test(old_opening_packet_is_refused_after_a_silence_too),
        cmocka_unit_test(old_greeting_in_the_midst_of_a_handshake_only_delays_it),
        cmocka_unit_test(new_client_that_takes_an_old_opening_packet_moves_on),
        cmocka_unit_test(new_server_does_not_pass_for_the_old_one),
        cmocka_unit_test(client_that_strays_to_an_old_servers_higher_number_is_brought_back),
        cmocka_unit_test(connection_numbers_wrap),
        cmocka_unit_test(damaged_packet_changes_nothing),
        cmocka_unit_test(acknowledgement_of_a_packet_that_was_never_sent_is_refused),
        cmocka_unit_test(acknowledgement_is_the_final_word_on_each_packet),
        cmocka_unit_test(fates_that_fit_no_acknowledgement_are_forgotten),
        cmocka_unit_test(packet_that_has_left_the_window_is_forgotten_and_refused),
        cmocka_unit_test(connection_goes_on_after_a_gap_of_any_length),
        cmocka_unit_test(sequence_numbers_pass_the_width_of_every_field),
        cmocka_unit_test(round_trip_of_a_steady_link_is_both_latencies_and_a_tick),
        cmocka_unit_test(round_trips_of_2_and_6_by_turns_give_4_with_a_jitter_of_2),
        cmocka_unit_test(reordering_is_seldom_taken_for_loss),
        cmocka_unit_test(each_side_counts_its_silence_times_out_and_carries_on),
        cmocka_unit_test(repeats_keep_no_connection_alive),
        cmocka_unit_test(kept_message_stays_until_it_is_cancelled),
        cmocka_unit_test(cancelled_message_is_sent_no_further_and_its_late_fragment_is_dropped),
        cmocka_unit_test(refused_packet_delivers_no_message),
        cmocka_unit_test(messages_past_the_receivers_limit_are_refused),
        cmocka_unit_test(full_stream_takes_no_message_and_its_numbers_pass_their_field),
        cmocka_unit_test(long_message_holds_up_no_short_one),
        cmocka_unit_test(short_messages_of_no_stream_hold_up_a_long_one),
        cmocka_unit_test(every_message_arrives_once_and_intact_over_a_bad_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
