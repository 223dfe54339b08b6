// A WebSocket client that does not keep up gets the newest state, and costs the server nothing
// more.
#include "adapters/network.h"
#include "adapters/websocket/send_window.h"

static fk_entity walker;
static dice rng;

static void change_the_bag(void) {
    int_map bag = bag_of(net.world, walker);
    for (uint32_t key = 0; key < 200; key++) *int_map_find(&bag, key) = roll(&rng, 1000000);
}

static player *begin(void) {
    begin_network(&websocket, (fk_listen_options){0}, 0);
    player *p = join_player("Ada", (fk_connect_options){0});
    walker = spawn_walker(net.world, 1, 200);
    net.on_tick = change_the_bag;
    tick_for_seconds(0.1);
    return p;
}

static uint64_t packets_written(void) {
    fk_peer_stats stats;
    assert_ok(fk_server_peer_stats(net.server, net.newest_peer, &stats));
    return stats.packets;
}

TEST(nothing_is_written_for_a_client_that_has_stopped_reading) {
    player *p = begin();
    p->is_paused = true;
    for (int i = 0; i < 130; i++) tick_all();
    const uint64_t packets = packets_written();
    for (int i = 0; i < 100; i++) tick_all();
    assert_int_equal(packets_written(), packets);

    const uint64_t now = fk_server_current_tick(net.server);
    p->is_paused = false;
    TICK_UNTIL (fk_client_newest_tick(p->client) > now - 100) continue;
    assert_true(fk_client_newest_tick(p->client) > now); // None of those ticks was queued.
    assert_string_equal(p->news.text, "");
    end_network();
}

TEST(client_that_reads_now_and_then_falls_no_further_behind) {
    player *p = begin();
    p->is_paused = true;
    for (uint32_t round = 1; round <= 4; round++) {
        const uint64_t start = fk_server_current_tick(net.server);
        send_notes(p, round);
        for (int i = 0; i < 150; i++) tick_all();
        for (int i = 0; i < 16; i++) tick_player(p);
        assert_true(fk_client_newest_tick(p->client) > start);
    }
    p->is_paused = false;
    TICK_UNTIL (p->notes == 4 && net.notes == 4) continue;
    end_network();
}

// The client reads one bundle in so many ticks at most, and its answers take `latency`. Returns how
// many were sent in the last second, and the age in ticks of the oldest that was read in it.
typedef struct flow {
    int sent, age;
} flow;

static flow simulate(int ticks_for_each, int latency) {
    enum { RATE = 60, CHANGE = 5 * RATE, END = 30 * RATE };
    static int sent_at[END], answered_at[END];
    fk_send_window window = {0};
    flow result = {0};
    for (int tick = 1, sent = 0, read = 0, answered = 0; tick < END; tick++) {
        const double now = (double)tick / RATE;
        const bool is_last_second = tick >= END - RATE, has_changed = tick > CHANGE;
        for (; answered < read && answered_at[answered] <= tick; answered++)
            fk_send_window_acknowledge(&window, (uint8_t)(answered + 1), now);
        if (!fk_send_window_is_full(&window, now)) {
            fk_send_window_add(&window, now);
            sent_at[sent++] = tick;
            result.sent += is_last_second;
        }
        if (read == sent || (has_changed && tick % ticks_for_each)) continue;
        if (is_last_second && tick - sent_at[read] > result.age) result.age = tick - sent_at[read];
        answered_at[read++] = tick + (has_changed ? latency : 1);
    }
    return result;
}

TEST(path_that_has_become_slow_gets_every_tick_again) {
    assert_int_equal(simulate(1, 40).sent, 60);
}

// A queue would have grown to 17 seconds.
TEST(client_that_reads_at_a_third_of_the_rate_stays_within_a_second) {
    assert_in_range(simulate(3, 1).age, 1, 60);
}

static fk_status listen_with(fk_listen_options options, const char *words) {
    fk_problem problem = {""};
    fk_transport *made = NULL;
    const fk_status status =
        fk_websocket_server_create(&made, net.server, fk_heap(), &options, &problem);
    fk_transport_close(made);
    assert_non_null(strstr(problem.text, words));
    return status;
}

TEST(origin_that_no_browser_would_send_is_refused) {
    begin_network(&websocket, (fk_listen_options){0}, 0);
    const char *const origins[] = {"https://example.com:8443",
                                   "http://[::1]",
                                   "example.com",
                                   "*",
                                   "null",
                                   "https://example.com/",
                                   "https://*.example.com",
                                   "https://Example.com",
                                   "https://example.com:443"};
    for (size_t i = 0; i < COUNT_OF(origins); i++)
        assert_int_equal(listen_with((fk_listen_options){.origins = &origins[i], .origin_count = 1},
                                     i < 2 ? "" : "is no origin"),
                         i < 2 ? FK_OK : FK_INVALID);
    end_network();
}

TEST(plain_http_is_only_for_loopback_and_a_web_root_needs_a_page) {
    begin_network(&websocket, (fk_listen_options){0}, 0);
    assert_int_equal(listen_with((fk_listen_options){"::", .allows_plain_http = true}, "loopback"),
                     FK_INVALID);
    assert_int_equal(listen_with((fk_listen_options){.web_root = "site"}, "site/index.html"),
                     FK_NOT_FOUND);
    end_network();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_written_for_a_client_that_has_stopped_reading),
        cmocka_unit_test(client_that_reads_now_and_then_falls_no_further_behind),
        cmocka_unit_test(path_that_has_become_slow_gets_every_tick_again),
        cmocka_unit_test(client_that_reads_at_a_third_of_the_rate_stays_within_a_second),
        cmocka_unit_test(origin_that_no_browser_would_send_is_refused),
        cmocka_unit_test(plain_http_is_only_for_loopback_and_a_web_root_needs_a_page),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
