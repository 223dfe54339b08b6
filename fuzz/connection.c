// The connection layer alone. An input is what two ends and the network between them do, in steps
// of three bytes. Until a packet is forged or an end restarts, every message must arrive intact.
#include "support/endpoint.h"
#include "support/forgery.h"
#include "target.h"

enum { PASS, HOLD, DELIVER, REFUSE, SEND, CANCEL, LOSE, FORGE, FORGE_GREETING, RESTART, VERBS };
enum { HELD = 8, MOST_STEPS = 200, MOST_LOST = 600, STEP_SIZE = 3 };

typedef struct scene {
    endpoint *ends[2]; ///< The client, and the server.
    packet held[2][HELD];
    bool is_forged, has_restarted;
} scene;

void set_up_target(void) {}

static void give_step(fk_string *seed, unsigned verb, unsigned side, size_t number) {
    give_number(seed, 2 * verb + side, 1);
    give_number(seed, number, 2);
}

static void give_forgery(fk_string *seed, unsigned verb, unsigned side, packet honest) {
    give_step(seed, verb, side, honest.size - FK_CHECK_SIZE);
    give_bytes(seed, (fk_bytes){honest.bytes, honest.size - FK_CHECK_SIZE});
}

static scene *new_scene(void) {
    scene *made = calloc(1, sizeof *made);
    assert_non_null(made);
    for (unsigned i = 0; i < 2; i++)
        made->ends[i] = new_endpoint((fk_connection_options){.is_server = i}, fk_heap());
    return made;
}

static void free_scene(scene *s) {
    for (unsigned i = 0; i < 2; i++) free_endpoint(s->ends[i]);
    free(s);
}

// A whole conversation as forgeries, for the fuzzer to change.
static void give_conversation(fk_string *seed, dice *rng) {
    scene *s = new_scene();
    for (unsigned i = 0; i < 8; i++) {
        endpoint *from = s->ends[i % 2];
        if (i > 1) assert_ok(send_message(from, roll(rng, FK_STREAMS), 1 + roll(rng, 60), false));
        if (i == 7) cancel_message(from, IN_ORDER, 0);
        const packet sent = write_packet(from, roll(rng, 3), FK_MIN_PACKET_SIZE);
        assert_ok(read_packet(s->ends[!(i % 2)], &sent));
        give_step(seed, HOLD, i % 2, 0);
        give_forgery(seed, i ? FORGE : FORGE_GREETING, i % 2, sent);
    }
    free_scene(s);
}

void make_seeds(void (*keep)(fk_bytes)) {
    for (uint64_t number = 0; number < 16; number++) {
        dice rng = {number};
        fk_string seed;
        assert_ok(fk_string_init(&seed, fk_heap(), 0));
        if (number % 2) give_conversation(&seed, &rng);
        for (unsigned i = 0; i < 60 && number % 2 == 0; i++) {
            const unsigned verb = i < 3 ? PASS : roll(&rng, FORGE);
            give_step(&seed, verb, i % 2, roll(&rng, 1 << 12));
        }
        keep((fk_bytes){fk_string_c_str(&seed), fk_string_count(&seed)});
        fk_string_free(&seed);
    }
}

static packet next_of(endpoint *from, uint32_t number) {
    from->connection.tick++;
    return write_packet(from, (size_t)(number >> 12) * 7, FK_MIN_PACKET_SIZE + (number >> 3) % 512);
}

static bool forge(scene *s, endpoint *to, fk_bytes body, bool is_greeting) {
    packet made = {.size = body.size + FK_CHECK_SIZE};
    memcpy(made.bytes, body.data, body.size);
    (is_greeting ? forge_greeting : forge_data)(&made, &to->connection);
    s->is_forged = true;
    return read_packet(to, &made) == FK_OK;
}

// What a liar has sent matches no model, but must be readable.
static void take_unchecked(endpoint *to) {
    fk_streams *streams = &to->connection.streams;
    for (unsigned stream = 0; stream < FK_STREAMS; stream++) {
        const fk_bytes bytes = fk_stream_peek(streams, stream, streams->incoming[stream].first);
        if (bytes.size == 0) continue;
        assert_in_range(bytes.size, 1, LONGEST_MESSAGE);
        free_copy(copy_of(bytes));
        fk_stream_take(streams, stream, streams->incoming[stream].first);
    }
}

// Returns false if a forgery was refused.
static bool step(scene *s, fk_bytes *input) {
    const uint32_t choice = take_number(input, 1), number = take_number(input, 2),
                   verb = choice / 2 % VERBS, side = choice % 2, stream = number % FK_STREAMS;
    endpoint *from = s->ends[side], *to = s->ends[!side];
    packet *held = &s->held[side][number % HELD];
    if (verb == FORGE || verb == FORGE_GREETING)
        return forge(s, to, take_bytes(input, number % 256), verb == FORGE_GREETING);
    if (verb == PASS || verb == HOLD) *held = next_of(from, number);
    to->refuses = verb == REFUSE;
    if (verb == PASS || verb == DELIVER || verb == REFUSE) (void)read_packet(to, held);
    to->refuses = false;
    if (verb == SEND && from->connection.is_open)
        assert_ok(send_message(from, stream, 1 + number / FK_STREAMS % 4096, false));
    if (verb == CANCEL && from->sent[stream])
        cancel_message(from, stream, number / FK_STREAMS % from->sent[stream]);
    for (uint32_t i = 0; verb == LOSE && i < number % MOST_LOST; i++) (void)next_of(from, 0);
    if (verb == RESTART) fk_connection_restart(&from->connection, 0);
    if (verb == RESTART) memset(from->sent, 0, sizeof from->sent);
    s->has_restarted |= verb == RESTART;
    if (s->is_forged || s->has_restarted)
        take_unchecked(to);
    else
        (void)take_messages(to, from);
    return true;
}

// However the handshakes have crossed, the two ends find one connection.
static void reconnect(const scene *s) {
    for (int i = 0; i < 60; i++) {
        const packet sent = next_of(s->ends[i % 2], 0);
        (void)read_packet(s->ends[!(i % 2)], &sent);
    }
    for (int i = 0; i < 2; i++) {
        assert_true(s->ends[i]->connection.is_confirmed);
        assert_in_range(fk_connection_silence(&s->ends[i]->connection), 0, 1);
    }
}

bool try_input(fk_bytes input) {
    scene *s = new_scene();
    bool is_accepted = true;
    for (int i = 0; i < MOST_STEPS && input.size >= STEP_SIZE; i++) is_accepted &= step(s, &input);
    if (!s->is_forged && s->has_restarted) reconnect(s);
    if (!s->is_forged && !s->has_restarted) drain(s->ends[1], s->ends[0]);
    free_scene(s);
    return is_accepted;
}
