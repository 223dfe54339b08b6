#include "support/match.h"

#include <math.h>

enum { PARTS = 12 }; // Of a tick, so that 30 and 144 frames a second are whole numbers of them.

match game;
bool is_match_tracked;

static const fk_message_type messages[] = {
    [NOTE] = {.name = "note", .schema = &note_schema},
    [REPLY] = {.name = "reply", .schema = &note_schema, .from_client = true},
    [PING] = {.name = "ping", .schema = &note_schema, .from_client = true, .is_unreliable = true},
    [SHOUT] = {.name = "shout", .from_client = true},
    [GAUGE] = {.name = "gauge", .schema = &gauge_schema, .from_client = true}};

const fk_protocol match_protocol = {messages, MESSAGE_TYPES, .input = &controls_schema};

const link_quality usual_links[3] = {{0, 0, 0}, {3, 2, 0.05}, {7.5, 5, 0.2}};

fk_world *new_match_world(const fk_world_options *options) {
    fk_component_options components[] = {
        {FK_STRUCT_COMPONENT(body), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(pawn), .send = FK_SEND_OWNER},
        {FK_STRUCT_COMPONENT(bolt), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(drone)},
        {FK_STRUCT_COMPONENT(pose), .send = FK_SEND_ALL},
        {.name = "shot_log", .type = shot_log_type(), .send = FK_SEND_OWNER},
        {.name = "ball", .send = FK_SEND_ALL},
        {.name = "sprite", .schema = &body_schema}};
    fk_world *world;
    fk_component registered;
    const fk_world_options usual = {.size = (size_t)16 << 20, .max_components = 16};
    assert_ok(fk_world_create(&world, options ? options : &usual));
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        components[i].is_tracked = is_match_tracked;
        assert_ok(fk_world_register(world, &components[i], &registered));
    }
    return world;
}

body drone_at(drone value, double tick) {
    const double angle = value.phase + tick / 50;
    return (body){(float)(value.radius * cos(angle)), (float)(value.radius * sin(angle)), 0};
}

static void shoot(const fk_tick *tick, fk_entity shooter) {
    fk_world *world = tick->world;
    const fk_entity made = fk_world_spawn(world);
    body from = *body_on(world, shooter, BODY);
    from.speed = 1.5F;
    assert_ok(fk_world_set_owner(world, made, fk_world_owner(world, shooter)));
    assert_ok(body_add_to(world, made, BODY, from));
    assert_ok(bolt_add_to(world, made, BOLT, (bolt){shooter, BOLT_LIFE}));
    pawn_edit(world, shooter, PAWN)->last_bolt = made;
    pawn_edit(world, shooter, PAWN)->shots++;
    shot_log log;
    assert_ok(shot_log_edit(&log, world, shooter, SHOT_LOG));
    if (shot_log_count(&log) == 4) shot_log_remove(&log, 0);
    assert_ok(shot_log_push(&log, (uint32_t)tick->number));
    if (!tick->is_server && !tick->is_repeat) ((seat *)tick->context)->shot_sounds++;
    if (tick->drawn) assert_ok(fk_world_add(tick->drawn, fk_world_spawn(tick->drawn), DRONE, NULL));
}

static void step(const fk_tick *tick) {
    fk_world *world = tick->world;
    if (tick->is_server && game.on_step) game.on_step(tick);
    if (!tick->is_server) ((seat *)tick->context)->first_runs += !tick->is_repeat;
    for (fk_query q = fk_world_query(world, &BOLT, 1); fk_query_next(&q);)
        if (--bolt_edit(world, q.entity, BOLT)->life == 0) fk_world_destroy(world, q.entity);
    const fk_component of_pawns[] = {PAWN, BODY, SHOT_LOG};
    for (fk_query q = fk_world_query(world, of_pawns, 3); fk_query_next(&q);) {
        const controls *input = fk_tick_input(tick, q.entity);
        body *own = body_edit(world, q.entity, BODY);
        own->speed = 0.93F * own->speed + 0.0717F * (float)input->push;
        pawn_edit(world, q.entity, PAWN)->steps++;
        if (input->fire) shoot(tick, q.entity);
    }
    for (fk_query q = fk_world_query(world, &BODY, 1); fk_query_next(&q);)
        body_edit(world, q.entity, BODY)->x += body_in(&q, BODY)->speed;
    for (fk_query q = fk_world_query(world, &DRONE, 1); fk_query_next(&q);)
        *body_edit(world, q.entity, BODY) = drone_at(*drone_in(&q, DRONE), (double)tick->number);
}

// A checksum is an assertion if the library has written to one of these worlds with no mark.
static void check_marks(const seat *s) {
    const fk_world *worlds[] = {s->world, fk_play_predicted_world(s->play), drawn_by(s)};
    uint64_t checksum;
    for (size_t i = 0; i < COUNT_OF(worlds); i++)
        assert_ok(fk_world_checksum(worlds[i], &checksum));
}

static fk_rules rules_for(seat *s) {
    return (fk_rules){step, s, .also_predicted = BALL, .max_rewind = 0.75};
}

void begin_match_in(fk_allocator allocator, const fk_server_options *options) {
    fk_server_options chosen = options ? *options : (fk_server_options){0};
    const fk_rules rules = rules_for(NULL);
    if (!chosen.protocol) chosen.protocol = &match_protocol;
    game = (match){new_match_world(NULL), .allocator = allocator};
    assert_ok(fk_server_create(&game.server, game.world, allocator, &chosen));
    assert_ok(fk_authority_create(&game.authority, game.server, game.world, &rules));
}

void begin_match(const fk_server_options *options) {
    begin_match_in(fk_heap(), options);
}

void end_match(void) {
    for (seat *s = game.seats; s < game.seats + game.seat_count; s++) {
        fk_play_free(s->play);
        fk_client_free(s->client);
        fk_world_free(s->world);
        fk_link_sim_free(s->up);
        fk_link_sim_free(s->down);
    }
    fk_authority_free(game.authority);
    fk_server_free(game.server);
    fk_world_free(game.world);
}

void set_link(seat *s, link_quality link) {
    const fk_link_sim_options options = {link.loss, .latency = (uint32_t)(link.latency * PARTS),
                                         .jitter = (uint32_t)(link.jitter * PARTS)};
    assert_ok(fk_link_sim_configure(s->up, &options));
    assert_ok(fk_link_sim_configure(s->down, &options));
}

seat *join_with(link_quality link, const fk_peer_options *peer_options,
                const fk_client_options *client_options) {
    seat *s = &game.seats[game.seat_count++];
    const uint32_t number = (uint32_t)game.seat_count;
    fk_peer_options peer = peer_options ? *peer_options : (fk_peer_options){.owner = number};
    fk_client_options client = client_options ? *client_options : (fk_client_options){0};
    const fk_rules rules = rules_for(s);
    peer.session = client.session = number;
    client.ignores_events = true;
    if (!client.protocol) client.protocol = &match_protocol;
    *s = (seat){new_match_world(NULL), .frame_time = 1, .last_frame = match_time(),
                .next_frame = match_time() + 0.3};
    assert_ok(fk_server_join(game.server, &peer, &s->peer));
    assert_ok(fk_client_create(&s->client, s->world, game.allocator, &client));
    if (!game.is_bare) assert_ok(fk_play_create(&s->play, s->client, &rules));
    assert_ok(fk_link_sim_create(&s->up, fk_heap(),
                                 &(fk_link_sim_options){.seed = 2 * (game.seed + number)}));
    assert_ok(fk_link_sim_create(&s->down, fk_heap(),
                                 &(fk_link_sim_options){.seed = 2 * (game.seed + number) + 1}));
    set_link(s, link);
    return s;
}

fk_entity spawn_body(body value) {
    const fk_entity made = fk_world_spawn(game.world);
    assert_ok(body_add_to(game.world, made, BODY, value));
    return made;
}

fk_entity spawn_drone(double phase) {
    const drone value = {phase, 100};
    const fk_entity made = spawn_body(drone_at(value, (double)fk_server_current_tick(game.server)));
    assert_ok(drone_add_to(game.world, made, DRONE, value));
    return made;
}

seat *join(link_quality link) {
    seat *s = join_with(link, NULL, NULL);
    s->pawn = spawn_body((body){0.123456F, 0, 0});
    assert_ok(fk_world_set_owner(game.world, s->pawn, (uint32_t)game.seat_count));
    assert_ok(fk_world_add(game.world, s->pawn, PAWN, NULL));
    assert_ok(fk_world_add(game.world, s->pawn, SHOT_LOG, NULL));
    return s;
}

double match_time(void) {
    return (double)game.moment / PARTS;
}

static void expect(fk_status status, bool is_normal) {
    if (!is_normal && !(game.may_fail && status == FK_NO_MEMORY)) assert_ok(status);
}

static void serve(void) {
    unsigned char bytes[FK_DEFAULT_PACKET_SIZE];
    size_t size;
    for (seat *s = game.seats; s < game.seats + game.seat_count; s++) {
        while (match_time() >= s->stalled_until &&
               (size = fk_link_sim_receive(s->up, bytes, sizeof bytes)) > 0) {
            const fk_status status = fk_server_read(game.server, s->peer, bytes, size);
            expect(status, game.has_strays);
        }
        s->inputs++;
        s->late_inputs += fk_server_input_info(game.server, s->peer).kind != FK_INPUT_ON_TIME;
    }
    expect(fk_authority_step(game.authority), false);
    for (seat *s = game.seats; s < game.seats + game.seat_count; s++) {
        size_t total = 0;
        for (; (size = fk_server_write(game.server, s->peer, bytes, sizeof bytes)) > 0;
             total += size)
            assert_ok(fk_link_sim_send(s->down, bytes, size));
        s->most_bytes_received = fk_max_size(s->most_bytes_received, total);
    }
}

static void frame(seat *s) {
    unsigned char bytes[FK_DEFAULT_PACKET_SIZE];
    size_t size;
    while (match_time() >= s->stalled_until &&
           (size = fk_link_sim_receive(s->down, bytes, sizeof bytes)) > 0) {
        const fk_status status = fk_client_read(s->client, bytes, size);
        expect(status, status == FK_EXISTS || game.has_strays);
    }
    if (game.before_frame) game.before_frame(s);
    const double seconds = (match_time() - s->last_frame) * (1 + s->skew) / TICK_RATE;
    if (s->play)
        expect(fk_play_advance(s->play,
                               s->most_seconds > 0 ? fmin(seconds, s->most_seconds) : seconds,
                               &s->controls),
               s->is_deceived);
    size = fk_client_write(s->client, bytes, sizeof bytes);
    assert_ok(fk_link_sim_send(s->up, bytes, size));
    s->packets_sent += size > 0;
    s->frames++;
    s->last_frame = match_time();
    s->next_frame = fmax(s->next_frame + s->frame_time, match_time());
    if (is_match_tracked && s->play && s->frames % 8 == 0) check_marks(s);
    if (game.after_frame) game.after_frame(s);
}

void run(double ticks) {
    for (const uint64_t end = game.moment + (uint64_t)llround(ticks * PARTS); game.moment < end;
         game.moment++) {
        if (game.moment % PARTS == 0 && match_time() >= game.paused_until) serve();
        for (seat *s = game.seats; s < game.seats + game.seat_count; s++) {
            if (match_time() + 1e-6 >= s->next_frame && match_time() >= s->paused_until) frame(s);
            fk_link_sim_tick(s->up);
            fk_link_sim_tick(s->down);
        }
    }
}

fk_world *drawn_by(const seat *s) {
    return fk_play_world(s->play);
}

fk_play_stats play_stats(const seat *s) {
    return fk_play_stats_of(s->play);
}

void assert_near(double actual, double expected, double tolerance) {
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%g is not within %g of %g", actual, tolerance, expected);
}
