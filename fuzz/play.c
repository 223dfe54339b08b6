// Messages and inputs, in both directions, and all that a play makes of a server's packets. An
// input is a seed, and then changes to the real packets between the server and one of two clients,
// whose checks are repaired. The other client must not suffer.
#include "net/client/client.h"
#include "support/forgery.h"
#include "support/match.h"
#include "target.h"

#include <math.h>

enum { CHANGES_UPWARD, CHANGES_DOWNWARD, SENDS_BATCH, SENDS_MESSAGES, PLAYS, VERBS };
enum { MOST_STEPS = 24 };

static dice rng;

void set_up_target(void) {}

static void give_step(fk_string *seed, uint32_t verb, fk_bytes bytes) {
    give_number(seed, verb, 1);
    give_number(seed, bytes.size, 1);
    give_bytes(seed, bytes);
}

void make_seeds(void (*keep)(fk_bytes)) {
    static const unsigned char unchanged[24], batch[] = {0, SHOUT, GAUGE, 1, 0, 0, 0, 0};
    for (uint32_t number = 0; number < 8; number++) {
        fk_string seed;
        assert_ok(fk_string_init(&seed, fk_heap(), 0));
        for (uint32_t i = 0; i < 10; i++) {
            const uint32_t verb = (number + i * (number % 4 + 1)) % VERBS;
            give_step(&seed, verb,
                      verb == SENDS_BATCH ? (fk_bytes){batch, sizeof batch}
                                          : (fk_bytes){unchanged, (size_t)3 * number});
        }
        keep_numbered(keep, number, (fk_bytes){fk_string_c_str(&seed), fk_string_count(&seed)});
        fk_string_free(&seed);
    }
}

static void check_message(const fk_message *message) {
    const fk_message_type *type = &match_protocol.messages[message->type];
    unsigned char bytes[2 * sizeof(note)];
    size_t size;
    assert_true(type->from_client || !message->peer.bits);
    if (type->schema)
        assert_ok(fk_encode_struct(type->schema, message->value, bytes, sizeof bytes, &size));
    if (message->peer.bits && message->type == GAUGE)
        assert_true(isfinite(((const gauge *)message->value)->value));
}

static void serve(const fk_tick *tick) {
    const controls *input = fk_tick_input(tick, game.seats[1].pawn);
    assert_true(input->push >= -2 && input->push <= 1 && isfinite(input->aim_x) &&
                isfinite(input->aim_y));
    if (input->fire) assert_non_null(fk_tick_seen(tick, game.seats[1].pawn));
    for (fk_message message; fk_server_message(game.server, &message);) check_message(&message);
    for (fk_connection_event event; fk_server_connection_event(game.server, &event);)
        assert_true(strlen(event.reason) < 400);
}

static void play(seat *s) {
    s->controls = (controls){(int8_t)((int)roll(&rng, 3) - 1), roll(&rng, 5) == 0,
                             .aim_x = (float)roll(&rng, 2)};
    for (fk_message message; fk_play_message(s->play, &message);) check_message(&message);
}

static void send_messages(const seat *s, fk_bytes bytes) {
    static note value;
    value = (note){.about = s->pawn, .filler_count = (uint32_t)(bytes.size * bytes.size % 3000)};
    for (uint32_t type = REPLY; type <= SHOUT; type++) {
        (void)fk_client_send(s->client, type, &value);
        (void)fk_server_send_to_viewers(game.server, s->pawn, type, &value);
    }
}

// Returns whether it was accepted, if there was one.
static bool change_packet(seat *s, bool is_upward, fk_bytes mask) {
    fk_link_sim *link = is_upward ? s->up : s->down;
    packet changed;
    for (int tick = 0; tick < 4; tick++) run(1);
    for (int part = 0; part < 48 && fk_link_sim_stats_of(link).in_transit; part++)
        fk_link_sim_tick(link);
    bool is_accepted = true;
    while ((changed.size = fk_link_sim_receive(link, changed.bytes, sizeof changed.bytes)) > 0) {
        if (!fk_link_sim_stats_of(link).in_transit) {
            for (size_t i = 0; i < mask.size && i < changed.size; i++)
                changed.bytes[i] ^= ((const unsigned char *)mask.data)[i];
            forge_data(&changed, is_upward ? connection_of_peer(game.server, s->peer)
                                           : connection_of_client(s->client));
        }
        is_accepted &=
            (is_upward ? fk_server_read(game.server, s->peer, changed.bytes, changed.size)
                       : fk_client_read(s->client, changed.bytes, changed.size)) == FK_OK;
    }
    return is_accepted;
}

bool try_input(fk_bytes input) {
    rng = (dice){take_number(&input, 2)};
    begin_match(NULL);
    const seat *honest = join(usual_links[0]);
    seat *liar = join((link_quality){1.5, 0, 0});
    liar->is_deceived = game.has_strays = true;
    (void)spawn_drone(0);
    game.on_step = serve;
    game.before_frame = play;
    run(16);
    bool is_accepted = true;
    for (int step = 0; step < MOST_STEPS && input.size > 0; step++) {
        const uint32_t verb = take_number(&input, 1) % VERBS, size = take_number(&input, 1);
        const fk_bytes bytes = take_bytes(&input, size);
        uint64_t number;
        if (verb <= CHANGES_DOWNWARD)
            is_accepted &= change_packet(liar, verb == CHANGES_UPWARD, bytes);
        if (verb == SENDS_BATCH && bytes.size)
            (void)fk_stream_send(&liar->client->connection.streams, FK_MESSAGE_STREAM, bytes, false,
                                 &number);
        if (verb == SENDS_MESSAGES) send_messages(liar, bytes);
        if (verb == PLAYS) run((double)(bytes.size % 16));
    }
    run(8);
    assert_int_equal(fk_client_current_tick(honest->client), fk_server_current_tick(game.server));
    assert_int_equal(fk_server_input_info(game.server, honest->peer).kind, FK_INPUT_ON_TIME);
    end_match();
    return is_accepted;
}
