// Which input the server uses for each tick, given those that a client has made.
#include "net/client/client.h"
#include "support/match.h"

#include <math.h>

static seat *player;

static void begin_on(link_quality link) {
    begin_match(NULL);
    game.is_bare = true;
    player = join(link);
    run(60);
}

static uint64_t next_tick(void) {
    return fk_server_current_tick(game.server) + 1;
}

static void give(uint64_t tick, controls input) {
    assert_ok(fk_client_input(player->client, tick, &input));
}

static controls used;
static fk_input_info info;

static void note_input(const fk_tick *tick) {
    (void)tick;
    used = *(const controls *)fk_server_input(game.server, player->peer);
    info = fk_server_input_info(game.server, player->peer);
}

// The client's packet goes after one tick, and arrives before the next.
static void begin(void) {
    begin_on(usual_links[0]);
    game.on_step = note_input;
}

TEST(missing_input_is_the_last_one_for_a_while_and_then_neutral) {
    begin();
    const uint64_t tick = next_tick() + 2;
    give(tick, (controls){.push = 1, .aim_x = 0.25F});
    run(2);
    assert_int_equal(info.kind, FK_INPUT_NEUTRAL);
    for (int age = 0; age < 20; age++) {
        run(1);
        const bool stands = age <= TICK_RATE / 4;
        assert_int_equal(info.kind, age == 0 ? FK_INPUT_ON_TIME
                                    : stands ? FK_INPUT_REPEATED
                                             : FK_INPUT_NEUTRAL);
        assert_int_equal(info.tick, stands ? tick : 0);
        assert_int_equal(used.push, stands);
        assert_near(used.aim_x, stands ? 0.25F : 0, 0);
    }
    assert_null(fk_server_input(game.server, (fk_peer){0}));
    end_match();
}

TEST(every_input_arrives_through_loss_as_it_was_made) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        begin_on((link_quality){(double)seed, 3, 0.4});
        game.on_step = note_input;
        dice rng = {seed};
        static controls made[600];
        const uint64_t first = next_tick() + 35;
        for (size_t i = 0; i < COUNT_OF(made); i++, run(1)) {
            made[i] = i && roll(&rng, 2)
                          ? made[i - 1]
                          : (controls){(int8_t)((int)roll(&rng, 4) - 2), roll(&rng, 2),
                                       (uint8_t)roll(&rng, 256), (float)roll(&rng, 999) / 7, 0};
            give(first + i, made[i]);
            if (i <= 35) continue;
            const controls *expected = &made[i - 36];
            assert_int_equal(info.kind, FK_INPUT_ON_TIME);
            assert_true(fk_field_same(&(fk_field){.kind = FK_DATA_STRUCT,
                                                  .size = sizeof used,
                                                  .schema = &controls_schema},
                                      &used, expected));
        }
        end_match();
    }
}

// Gives the buttons of a run of ticks, of which all but the last two are late, and returns what the
// server then uses in as many ticks as there are.
static const char *used_after_late(const char *buttons) {
    static char result[16];
    const size_t count = strlen(buttons);
    begin();
    give(next_tick() + 1, (controls){.buttons = (uint8_t)(buttons[0] - '0')});
    const uint64_t first = next_tick() + 1;
    run((double)count - 2);
    for (size_t i = 1; i < 2 * count; i++)
        give(first + i, (controls){.buttons = (uint8_t)(buttons[fk_min_size(i, count - 1)] - '0')});
    run(1);
    for (size_t i = 0; i < count; i++) {
        run(1);
        result[i] = (char)('0' + used.buttons);
    }
    result[count] = 0;
    end_match();
    return result;
}

TEST(press_that_comes_late_is_not_lost) {
    assert_string_equal(used_after_late("001000"), "100000");
    assert_string_equal(used_after_late("0101000"), "1010000");
    assert_string_equal(used_after_late("101000"), "010000");
    assert_string_equal(used_after_late("232200"), "300000");
    assert_string_equal(used_after_late("011111"), "111111");
    assert_string_equal(used_after_late("0120000"), "1200000");
    assert_string_equal(used_after_late("121111"), "211111");
    // A number that counts has no presses: this one goes from 55 to 61.
    assert_string_equal(used_after_late("ghijklm"), "lmmmmmm");
}

TEST(late_press_keeps_its_aim) {
    begin();
    give(next_tick() - 2, (controls){.fire = true, .aim_x = 5});
    for (uint64_t i = 0; i < 5; i++) give(next_tick() - 1 + i, (controls){.aim_x = 9});
    run(2);
    assert_int_equal(info.kind, FK_INPUT_LATE);
    assert_true(used.fire);
    assert_near(used.aim_x, 5, 0);
    run(1);
    assert_int_equal(info.kind, FK_INPUT_ON_TIME);
    assert_int_equal(pawn_on(game.world, player->pawn, PAWN)->shots, 1);
    end_match();
}

TEST(late_tap_of_an_axis_is_not_lost) {
    begin();
    for (uint64_t i = 0; i < 6; i++) give(next_tick() - 2 + i, (controls){.push = i ? 0 : -1});
    run(2);
    assert_int_equal(used.push, -1);
    end_match();
}

TEST(far_input_before_the_connection_opens_blocks_no_later_one) {
    begin_match(NULL);
    game.is_bare = true;
    player = join(usual_links[0]);
    give(5000, (controls){0});
    run(5);
    give(next_tick() + 1, (controls){0});
    end_match();
}

TEST(large_inputs_and_messages_share_a_small_packet) {
    begin_match(NULL);
    game.is_bare = true;
    player = join_with(usual_links[0], NULL,
                       &(fk_client_options){.max_packet_size = FK_MIN_PACKET_SIZE});
    dice rng = {1};
    size_t taken = 0;
    for (int i = 0; i < 200; i++, run(1)) {
        give(next_tick() + 4,
             (controls){.aim_x = (float)roll_word(&rng), .aim_y = (float)roll_word(&rng)});
        if (i % 4 == 0) assert_ok(fk_client_send(player->client, REPLY, &(note){0}));
        for (fk_message message; fk_server_message(game.server, &message);) taken++;
    }
    assert_int_equal(taken, 50);
    assert_in_range(player->late_inputs, 0, 40);
    end_match();
}

TEST(client_cannot_run_faster_than_the_server) {
    begin();
    const uint64_t first = next_tick() + 1;
    for (uint64_t i = 0; i < 100; i++) give(first + i, (controls){.fire = true});
    run(11);
    assert_int_equal(pawn_on(game.world, player->pawn, PAWN)->shots, 10);
    end_match();
}

TEST(bad_input_is_refused_by_the_client) {
    begin();
    const uint64_t newest = fk_client_newest_tick(player->client);
    assert_int_equal(fk_client_input(player->client, newest + FK_MAX_INPUT_LEAD + 1, &used),
                     FK_TOO_LARGE);
    assert_int_equal(fk_client_input(player->client, newest, &(controls){.push = 2}), FK_TOO_LARGE);
    assert_int_equal(fk_client_input(player->client, newest, &(controls){.aim_y = INFINITY}),
                     FK_INVALID);
    assert_int_equal(fk_client_input(player->client, newest, NULL), FK_INVALID);
    give(newest + FK_MAX_INPUT_LEAD, used);
    assert_int_equal(fk_client_input(player->client, newest + FK_MAX_INPUT_LEAD, &used), FK_EXISTS);
    end_match();
}

// As a client that has been tampered with would.
static fk_status smuggle(uint64_t tick, controls input) {
    unsigned char image[FK_INPUT_IMAGE_ROOM] = {0}, bytes[FK_DEFAULT_PACKET_SIZE];
    uint64_t escapes = 0;
    assert_null(fk_image_of(&player->client->protocol.input, &input, image, &escapes));
    fk_input_sender_add(&player->client->inputs, tick, image, (fk_drawn_moment){0});
    return fk_server_read(game.server, player->peer, bytes,
                          fk_client_write(player->client, bytes, sizeof bytes));
}

TEST(server_takes_no_input_that_an_honest_client_would_not_send) {
    for (int i = 0; i < 4; i++) {
        begin();
        const controls input = {i == 0 ? 100 : 1, .aim_x = i == 1 ? NAN : 0};
        const uint64_t lead = i == 2 ? FK_MAX_INPUT_LEAD : FK_MAX_INPUT_LEAD - 1;
        assert_int_equal(smuggle(next_tick() + lead, input), i < 2 ? FK_CORRUPT : FK_OK);
        player->paused_until = INFINITY;
        run((double)lead + 1);
        assert_int_equal(used.push, i == 3);
        end_match();
    }
}

TEST(newest_inputs_go_when_not_all_fit_a_packet) {
    begin_match(NULL);
    game.is_bare = true;
    game.on_step = note_input;
    player = join_with((link_quality){20, 0, 0}, NULL, &(fk_client_options){.max_packet_size = 80});
    run(100);
    dice rng = {1};
    for (int i = 0; i < 200; i++, run(1)) {
        give(next_tick() + 25,
             (controls){.aim_x = (float)roll_word(&rng), .aim_y = (float)(next_tick() + 25)});
        if (i > 26) assert_near(used.aim_y, (double)fk_server_current_tick(game.server), 0);
    }
    end_match();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_input_is_the_last_one_for_a_while_and_then_neutral),
        cmocka_unit_test(every_input_arrives_through_loss_as_it_was_made),
        cmocka_unit_test(press_that_comes_late_is_not_lost),
        cmocka_unit_test(late_press_keeps_its_aim),
        cmocka_unit_test(late_tap_of_an_axis_is_not_lost),
        cmocka_unit_test(far_input_before_the_connection_opens_blocks_no_later_one),
        cmocka_unit_test(large_inputs_and_messages_share_a_small_packet),
        cmocka_unit_test(client_cannot_run_faster_than_the_server),
        cmocka_unit_test(bad_input_is_refused_by_the_client),
        cmocka_unit_test(server_takes_no_input_that_an_honest_client_would_not_send),
        cmocka_unit_test(newest_inputs_go_when_not_all_fit_a_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
