// The life of a play, and a client's frame.
#include "play/predictor.h"

enum { LAST_INPUT, WAITING, LATEST };

static const void *input_of(const fk_tick_source *source, uint32_t owner) {
    const fk_play *play = (const fk_play *)source;
    return owner != FK_NO_OWNER && owner == play->client->owner ? play->input : play->neutral;
}

static const fk_world *seen_by(const fk_tick_source *source, uint32_t owner) {
    (void)owner;
    return fk_play_world((const fk_play *)source);
}

static fk_status init_inputs(fk_play *play) {
    const fk_shape *shape = &play->client->protocol.input;
    play->input = fk_allocate(fk_recycler_allocator(&play->client->memory),
                              (size_t)2 * FK_MAX_INPUT_SIZE, FK_MAX_ALIGN);
    if (!play->input) return FK_NO_MEMORY;
    play->neutral = (char *)play->input + FK_MAX_INPUT_SIZE;
    fk_input_to_value(shape, NULL, play->neutral);
    for (size_t i = 0; i <= LATEST; i++) (void)fk_input_from_value(shape, NULL, play->controls[i]);
    return FK_OK;
}

static fk_status init_play(fk_play *play) {
    fk_client *client = play->client;
    const fk_allocator allocator = fk_recycler_allocator(&client->memory);
    fk_status status = fk_predicted_list_init(&play->entities, allocator, 0);
    if (status == FK_OK) status = fk_string_init(&play->correction, allocator, 0);
    if (status == FK_OK && client->protocol.declared.input) status = init_inputs(play);
    status = fk_recycler_cause(&client->memory, status);
    if (status == FK_OK) status = fk_clock_create(&play->clock, client);
    if (status == FK_OK) status = fk_interpolator_create(&play->interpolator, client);
    if (status == FK_OK)
        status = fk_world_create_like(&play->world, client->world, client->memory.source);
    if (status != FK_OK) return status;
    play->world->client_count = 1; // So that the step's spawns are local.
    play->interpolator->on_change = fk_consider_entity;
    play->interpolator->context = play;
    return FK_OK;
}

fk_status fk_play_create(fk_play **play, fk_client *client, const fk_rules *rules) {
    if (fk_check_rules(rules, client->world) != FK_OK) return FK_INVALID;
    fk_play *made = fk_recycler_take_zeroed(&client->memory, sizeof *made);
    if (!made) return client->memory.refusal;
    made->source = (fk_tick_source){input_of, seen_by};
    made->client = client;
    made->rules = *rules;
    const fk_status status = init_play(made);
    if (status == FK_OK)
        *play = made;
    else
        fk_play_free(made);
    return status;
}

void fk_play_free(fk_play *play) {
    if (!play) return;
    if (play->world) {
        FK_EACH_PREDICTED (one, play) {
            fk_make_orphan(play, one);
            one->drawn = (fk_entity){0};
        }
        fk_sweep_predicted(play);
    }
    fk_predicted_list_free(&play->entities);
    fk_string_free(&play->correction);
    fk_world_free(play->world);
    fk_interpolator_free(play->interpolator);
    fk_clock_free(play->clock);
    fk_recycle(&play->client->memory, play->input);
    fk_recycle(&play->client->memory, play);
}

static void let_latest_wait(fk_play *play) {
    memcpy(play->controls[WAITING], play->controls[LATEST], play->client->protocol.input.size);
    play->seen = play->client->inputs.seen;
}

// The controls that wait give way to the latest, unless they have a press that those have ended.
static fk_status take_controls(fk_play *play, const void *controls) {
    const fk_shape *shape = &play->client->protocol.input;
    unsigned char image[FK_INPUT_IMAGE_ROOM];
    const fk_status status = fk_input_from_value(shape, controls, image);
    if (status == FK_OK) memcpy(play->controls[LATEST], image, shape->size);
    const unsigned char *const images[] = {play->controls[LAST_INPUT], play->controls[WAITING],
                                           play->controls[LATEST]};
    if (!fk_has_press(shape, images, 3)) let_latest_wait(play);
    return status;
}

static void send_input(fk_play *play, uint64_t tick) {
    if (fk_client_add_input(play->client, tick, play->controls[WAITING], play->seen) != FK_OK)
        return;
    memcpy(play->controls[LAST_INPUT], play->controls[WAITING], play->client->protocol.input.size);
    let_latest_wait(play);
}

static void start_or_stop_predicting(fk_play *play) {
    const fk_client *client = play->client;
    const bool predicts =
        play->rules.step && !play->switches.skips_prediction && client->connection.received.newest;
    if (predicts == play->is_predicting && play->restarts == client->restarts) return;
    FK_EACH_PREDICTED (one, play)
        if (one->id.bits) fk_release(play, one);
    play->is_predicting = play->must_restart = play->must_search = predicts;
    play->restarts = client->restarts;
}

static fk_status first_failure(fk_status status, fk_status later) {
    return status == FK_OK ? later : status;
}

// An input carries the time that the last frame showed, so the interpolator moves on after it.
fk_status fk_play_advance(fk_play *play, double seconds, const void *controls) {
    fk_interpolator *interpolator = play->interpolator;
    fk_drawn_world_begin_frame(&interpolator->drawn);
    fk_clock_advance(play->clock, seconds);
    const fk_status refusal = play->input ? take_controls(play, controls) : FK_OK;
    start_or_stop_predicting(play);
    play->must_search |= play->is_predicting && interpolator->is_stale;
    fk_status status = play->is_predicting ? fk_reconcile(play) : FK_OK;
    for (uint64_t tick; fk_clock_next(play->clock, &tick); play->stats.ticks++) {
        if (play->input) send_input(play, tick);
        if (play->is_predicting && status == FK_OK) status = fk_predict(play, tick);
    }
    play->must_restart |= status != FK_OK;
    interpolator->shows_newest = play->switches.skips_interpolation;
    if (status == FK_OK) status = fk_remove_predicted(play, fk_sound_seconds(seconds));
    const fk_status drawing = fk_interpolate(interpolator, seconds);
    if (status == FK_OK) status = fk_draw_predicted(play);
    return first_failure(fk_recycler_cause(&play->client->memory, first_failure(status, drawing)),
                         refusal);
}

fk_world *fk_play_world(const fk_play *play) {
    return fk_interpolator_world(play->interpolator);
}

const fk_world *fk_play_predicted_world(const fk_play *play) {
    return play->world;
}

bool fk_play_event(fk_play *play, fk_drawn_event *event) {
    return fk_interpolator_event(play->interpolator, event);
}

bool fk_play_message(fk_play *play, fk_message *message) {
    return fk_interpolator_message(play->interpolator, message);
}

const char *fk_play_correction(const fk_play *play) {
    return fk_string_c_str(&play->correction);
}

fk_play_stats fk_play_stats_of(const fk_play *play) {
    const uint64_t newest = fk_client_newest_tick(play->client);
    const fk_moment ahead = fk_clock_now(play->clock),
                    drawn = fk_interpolator_now(play->interpolator);
    fk_play_stats stats = play->stats;
    stats.drawn = drawn;
    if (stats.ticks) stats.lead = fk_ticks_after(newest, ahead.tick) + ahead.fraction;
    if (play->interpolator->is_running)
        stats.delay = fk_ticks_after(drawn.tick, newest) - drawn.fraction;
    return stats;
}

void fk_play_switch(fk_play *play, fk_play_switches switches) {
    play->switches = switches;
}
