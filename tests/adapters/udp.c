// What someone who sees, changes or makes up datagrams can do to the UDP transport.
#include "adapters/relay.h"
#include "adapters/udp/dtls.h"

#include <ctype.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { RECORD_HEADER = 13 };

static player *begin(fk_listen_options options) {
    begin_network(&udp, options, 0);
    return join_player("Ada " SECRET_TEXT, open_relay());
}

static void end(void) {
    close_relay();
    end_network();
}

static bool has_text(const datagram *seen, const char *text) {
    for (size_t at = 0; at + strlen(text) <= seen->size; at++)
        if (memcmp(seen->bytes + at, text, strlen(text)) == 0) return true;
    return false;
}

static bool was_seen(const char *text) {
    for (size_t i = 0; i < wire.count; i++)
        if (has_text(&wire.captured[i], text)) return true;
    return false;
}

TEST(capture_has_neither_the_ticket_nor_a_message) {
    const player *p = begin((fk_listen_options){0});
    send_notes(p, 1);
    TICK_UNTIL (p->notes &&net.notes) continue;
    assert_true(was_seen("Firkin server")); // The certificate is in the clear, so the search works.
    assert_false(was_seen("vault"));
    assert_false(was_seen("note"));
    end();
}

TEST(datagrams_fill_the_limit_and_never_pass_it) {
    const player *p = begin((fk_listen_options){0});
    for (uint32_t i = 1; i <= 500; i++) send_notes(p, i);
    spawn_walker(net.world, 1, 5000);
    TICK_UNTIL (p->notes == 500 && net.notes == 500 && fk_world_entity_count(p->world)) continue;
    size_t largest[2] = {0};
    for (const datagram *seen = wire.captured; seen < wire.captured + wire.count; seen++)
        largest[seen->is_from_server] = fk_max_size(largest[seen->is_from_server], seen->size);
    for (size_t i = 0; i < 2; i++) assert_in_range(largest[i], 1150, 1200);
    end();
}

static void assert_undisturbed(const player *p, uint32_t notes) {
    send_notes(p, notes);
    TICK_UNTIL (p->notes == notes && net.notes == notes) continue;
    assert_string_equal(net.news.text, "");
    assert_string_equal(p->news.text, "");
    assert_int_equal(fk_transport_stats_of(net.transport).connections, 1);
    assert_int_equal(fk_transport_stats_of(p->transport).connections, 1);
}

// The hello that has a sound cookie is among them.
TEST(replayed_and_reflected_datagrams_change_nothing) {
    const player *p = begin((fk_listen_options){0});
    assert_undisturbed(p, 1);
    for (size_t i = 0, count = wire.count; i < count; i++, tick_all()) {
        datagram again = wire.captured[i];
        inject(&again);
        again.is_from_server = !again.is_from_server;
        inject(&again);
    }
    assert_undisturbed(p, 2);
    end();
}

static dice rng;

// Each goes first with every byte of its header changed in turn, with other bytes changed, and cut.
static bool send_changed_copies(datagram *passing) {
    for (size_t i = 0; i < RECORD_HEADER + 8; i++) {
        datagram changed = *passing;
        changed.bytes[i < RECORD_HEADER ? i : roll(&rng, changed.size)] ^=
            (unsigned char)(1 + roll(&rng, 255));
        inject(&changed);
    }
    datagram cut = *passing;
    cut.size = roll(&rng, cut.size);
    inject(&cut);
    return true;
}

TEST(changed_datagrams_change_nothing) {
    const player *p = begin((fk_listen_options){0});
    wire.filter = send_changed_copies;
    for (uint32_t i = 1; i <= 40; i++) assert_undisturbed(p, i);
    end();
}

TEST(made_up_records_change_nothing) {
    const player *p = begin((fk_listen_options){0});
    fk_route to_server;
    fk_socket stranger = open_socket("127.0.0.1", &to_server);
    for (uint32_t i = 0; i < 2000; i++) {
        const size_t size = i < 100 ? 2 : roll(&rng, 200);
        datagram forged = {
            i % 2,
            RECORD_HEADER + size,
            {(unsigned char)(20 + roll(&rng, 4)), 0xFE, 0xFD, 0, (unsigned char)roll(&rng, 3)}};
        for (size_t at = 5; at < forged.size; at++)
            forged.bytes[at] = (unsigned char)roll(&rng, i < 100 ? 3 : 256);
        forged.bytes[11] = 0;
        forged.bytes[12] = (unsigned char)size;
        inject(&forged);
        fk_socket_send(&stranger, (fk_bytes){forged.bytes, forged.size}, &to_server);
        if (i % 20 == 0) tick_all();
    }
    assert_undisturbed(p, 1);
    assert_int_equal(fk_transport_stats_of(net.transport).handshakes, 0);
    fk_socket_close(&stranger);
    end();
}

static size_t heap_in_use(void) {
#ifdef __GLIBC__
    return mallinfo2().uordblks;
#else
    return 0;
#endif
}

// The first hello has no cookie, and the second has that of another address.
TEST(address_that_has_not_proved_itself_costs_no_memory_and_gets_less_than_it_sent) {
    begin((fk_listen_options){0})->is_paused = true;
    size_t memory = 0, heap = 0, answers = 0;
    for (size_t i = 0; i < 200; i++) {
        const datagram *hello = &wire.captured[i % 2 * 2];
        assert_non_null(fk_hello_random((fk_bytes){hello->bytes, hello->size}));
        fk_route to_server, from;
        fk_socket stranger = open_socket("127.0.0.1", &to_server);
        fk_socket_send(&stranger, (fk_bytes){hello->bytes, hello->size}, &to_server);
        assert_ok(fk_transport_poll(net.transport, 0.001));
        size_t received = 0;
        for (datagram got = {.size = 1500};
             fk_socket_receive(&stranger, got.bytes, &got.size, &from) == FK_RECEIVED_DATAGRAM;)
            received += got.size;
        assert_true(received < hello->size);
        answers += received > 0;
        fk_socket_close(&stranger);
        if (i != 20) continue;
        memory = net.memory.bytes;
        heap = heap_in_use();
    }
    assert_true(answers > 100);
    assert_int_equal(net.memory.bytes, memory);
    assert_true(heap_in_use() <= heap + 2048); // malloc counts what it has cached.
    assert_int_equal(fk_transport_stats_of(net.transport).handshakes, 0);
    end();
}

static size_t spoiled;

static bool lose_one(datagram *passing FK_UNUSED) {
    return wire.count != spoiled;
}

static bool damage_one(datagram *passing) {
    if (wire.count == spoiled) passing->bytes[passing->size / 2] ^= 1;
    return true;
}

// The fourth has the certificate, and the seventh is the first with the client's key.
TEST(handshake_gets_over_any_datagram_that_is_lost_or_damaged) {
    for (size_t i = 0; i < 14; i++) {
        begin_network(&udp, (fk_listen_options){0}, 0);
        const fk_connect_options options = open_relay();
        spoiled = i / 2;
        wire.filter = i % 2 ? damage_one : lose_one;
        assert_int_equal(join_player("Ada", options)->failure, FK_OK);
        end();
    }
}

TEST(poll_with_no_time_to_spare_takes_one_step_of_one_handshake) {
    begin_network(&udp, (fk_listen_options){0}, 0);
    for (int i = 0; i < 10; i++)
        connect_player(new_player(""), (fk_connect_options){.address = "127.0.0.1"});
    for (const double give_up_at = fk_now() + 60;
         fk_transport_stats_of(net.transport).peers < 10;) {
        assert_true(fk_now() < give_up_at);
        size_t flights = 0;
        assert_ok(fk_transport_poll(net.transport, 0));
        for (player *p = net.players; p < net.players + net.player_count; p++) {
            const uint64_t before = fk_transport_stats_of(p->transport).bytes_received;
            tick_player(p);
            flights += fk_transport_stats_of(p->transport).bytes_received - before > 300;
        }
        assert_in_range(flights, 0, 1);
    }
    end_network();
}

// With another random number, the hello that has the cookie starts a handshake that never ends.
static datagram hello_of_another_attempt(uint32_t attempt) {
    datagram hello = wire.captured[2];
    const unsigned char *random = fk_hello_random((fk_bytes){hello.bytes, hello.size});
    assert_non_null(random);
    memcpy(hello.bytes + (random - hello.bytes), &attempt, sizeof attempt);
    return hello;
}

TEST(client_that_repeats_its_hello_does_not_take_every_step) {
    begin((fk_listen_options){0})->is_paused = true;
    const datagram hello = hello_of_another_attempt(1);
    player *p = new_player("");
    connect_player(p, (fk_connect_options){.address = "127.0.0.1"});
    for (int polls = 0; fk_transport_stats_of(net.transport).peers < 2; polls++) {
        assert_true(polls < 1000);
        inject(&hello);
        assert_ok(fk_transport_poll(net.transport, 0));
        assert_ok(fk_transport_poll(p->transport, 0.001));
        fk_transport_flush(p->transport);
    }
    end();
}

TEST(hellos_that_replace_each_other_take_memory_for_no_more_than_the_limit) {
    begin((fk_listen_options){.max_handshakes = 4})->is_paused = true;
    const size_t before = net.memory.bytes;
    for (uint32_t i = 0; i < 80; i++) {
        const datagram hello = hello_of_another_attempt(i);
        inject(&hello);
    }
    assert_ok(fk_transport_poll(net.transport, 0.05));
    assert_int_equal(fk_transport_stats_of(net.transport).handshakes, 1);
    assert_in_range(net.memory.peak, before, before + 8 * (sizeof(fk_dtls) + 2048));
    end();
}

#ifndef _WIN32 // Wine sends from 127.0.0.1, whichever loopback address a socket has.

// Each stops once it has sent its cookie back.
static void start_handshakes(size_t count) {
    for (size_t i = 0; i < count; i++) {
        player *p = new_player("");
        connect_player(p, (fk_connect_options){.address = "127.0.0.1"});
        p->is_paused = true;
        TICK_UNTIL (fk_transport_stats_of(p->transport).bytes_received) {
            assert_ok(fk_transport_poll(p->transport, 0));
        }
    }
}

TEST(host_that_holds_every_handshake_does_not_keep_another_out) {
    begin_network(&udp, (fk_listen_options){.max_handshakes = 4}, 0);
    start_handshakes(6);
    tick_all();
    assert_int_equal(fk_transport_stats_of(net.transport).handshakes, 4);
    const fk_connect_options options = open_relay();
    wire.source = "127.0.0.2";
    join_player("Ada", options);
    // Had it waited for them to run out of time, they would all be gone.
    assert_int_equal(fk_transport_stats_of(net.transport).handshakes, 3);
    end();
}

#endif

TEST(fingerprint_may_be_in_lower_case_with_no_colons) {
    begin_network(&udp, (fk_listen_options){0}, 0);
    char plain[70] = "", *to = plain;
    for (const char *at = net.fingerprint.c_str; *at; at++)
        if (*at != ':') *to++ = (char)tolower(*at);
    *to = '\n';
    assert_int_equal(join_player("Ada", (fk_connect_options){.fingerprint = plain})->failure,
                     FK_OK);
    end_network();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capture_has_neither_the_ticket_nor_a_message),
        cmocka_unit_test(datagrams_fill_the_limit_and_never_pass_it),
        cmocka_unit_test(replayed_and_reflected_datagrams_change_nothing),
        cmocka_unit_test(changed_datagrams_change_nothing),
        cmocka_unit_test(made_up_records_change_nothing),
        cmocka_unit_test(
            address_that_has_not_proved_itself_costs_no_memory_and_gets_less_than_it_sent),
        cmocka_unit_test(handshake_gets_over_any_datagram_that_is_lost_or_damaged),
        cmocka_unit_test(poll_with_no_time_to_spare_takes_one_step_of_one_handshake),
        cmocka_unit_test(client_that_repeats_its_hello_does_not_take_every_step),
        cmocka_unit_test(hellos_that_replace_each_other_take_memory_for_no_more_than_the_limit),
#ifndef _WIN32
        cmocka_unit_test(host_that_holds_every_handshake_does_not_keep_another_out),
#endif
        cmocka_unit_test(fingerprint_may_be_in_lower_case_with_no_colons),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
