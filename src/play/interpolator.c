// Moves the drawn time on, and makes the drawn world show each track at that time.
#include "play/interpolator.h"

#include "world/entities.h"

// A delay changes by so much in a tick.
#define DELAY_RISE 0.25
#define DELAY_FALL 0.05

static fk_status init_interpolator(fk_interpolator *made) {
    fk_client *client = made->client;
    const fk_allocator allocator = fk_recycler_allocator(&client->memory);
    fk_status status = fk_track_map_init(&made->tracks, allocator, 0);
    if (status == FK_OK) status = fk_words32_init(&made->active, allocator, 0);
    if (status == FK_OK)
        status = fk_played_components_init(&made->components, &client->protocol, client->world);
    status = fk_recycler_cause(&client->memory, status);
    return status == FK_OK ? fk_drawn_world_init(&made->drawn, client->world, &client->memory)
                           : status;
}

fk_status fk_interpolator_create(fk_interpolator **interpolator, fk_client *client) {
    if (client->observer.on_arrival) return FK_EXISTS;
    fk_interpolator *made = fk_recycler_take_zeroed(&client->memory, sizeof *made);
    if (!made) return client->memory.refusal;
    made->client = client;
    made->is_stale = true;
    client->observer = (fk_observer){fk_track_arrival, made};
    const fk_status status = init_interpolator(made);
    if (status == FK_OK)
        *interpolator = made;
    else
        fk_interpolator_free(made);
    return status;
}

void fk_interpolator_free(fk_interpolator *interpolator) {
    if (!interpolator) return;
    fk_client *client = interpolator->client;
    client->observer = (fk_observer){0};
    client->inputs.seen.is_known = false;
    if (interpolator->tracks.base.block)
        for (fk_track_map_iter it = fk_track_map_iterate(&interpolator->tracks);
             fk_track_map_next(&it);)
            fk_keyframes_free(&client->memory, it.value->newest);
    fk_track_map_free(&interpolator->tracks);
    fk_words32_free(&interpolator->active);
    fk_played_components_free(&interpolator->components);
    fk_drawn_world_free(&interpolator->drawn);
    fk_recycle(&client->memory, interpolator);
}

static void approach(double *delay, double target, double ticks) {
    *delay += fk_clamp(target - *delay, -DELAY_FALL * ticks, DELAY_RISE * ticks);
}

static double time_of(const fk_interpolator *interpolator, uint64_t tick) {
    return fk_ticks_after(interpolator->origin, tick);
}

// The last frame was the longest that a newer tick was waited for, so it gives the sample.
static void advance_time(fk_interpolator *interpolator, double ticks) {
    const fk_client *client = interpolator->client;
    const uint64_t newest = fk_client_newest_tick(client);
    if (interpolator->restarts != client->restarts) {
        interpolator->restarts = client->restarts;
        interpolator->is_running = false;
        interpolator->is_stale = interpolator->has_former_entities = true;
    }
    if (interpolator->is_running && newest != interpolator->newest)
        fk_offset_sample(&interpolator->offset,
                         interpolator->local - time_of(interpolator, interpolator->newest));
    interpolator->local += ticks;
    if (!interpolator->is_running && client->connection.received.newest) {
        interpolator->is_running = true;
        interpolator->origin = newest;
        fk_offset_start(&interpolator->offset, interpolator->local + 1);
    }
    fk_offset_advance(&interpolator->offset, ticks, client->protocol.declared.tick_rate);
    approach(&interpolator->common_delay, interpolator->least_need, ticks);
    interpolator->newest = newest;
}

static fk_status apply_next(fk_interpolator *interpolator, uint32_t slot, fk_track *track) {
    fk_drawn_world *drawn = &interpolator->drawn;
    fk_keyframe *next = track->next;
    const fk_entity holder = fk_entity_in_slot(drawn->world, slot);
    fk_status status =
        holder.bits == next->entity.bits ? FK_OK : fk_drawn_destroy(drawn, holder, next->is_hidden);
    if (status == FK_OK && next->snapshot) status = fk_drawn_spawn(drawn, &next->entity);
    if (status == FK_OK && next->snapshot)
        status = fk_restore_entity(drawn->world, next->entity, next->snapshot, FK_SENT_COMPONENTS);
    if (status != FK_OK) return status;
    track->shown = next;
    track->next = next->newer;
    // Extrapolating takes the blend from the one before, which looks at one more.
    if (next->older && next->older->older)
        fk_keyframes_free(&interpolator->client->memory, next->older->older->older);
    return FK_OK;
}

static void reset_floats(const fk_interpolator *interpolator, const fk_keyframe *shown) {
    for (uint32_t i = 0; i < shown->snapshot->count; i++) {
        const uint32_t index = shown->snapshot->items[i].index;
        void *value =
            fk_played(&interpolator->components, index)->has_floats
                ? fk_world_edit(interpolator->drawn.world, shown->entity, (fk_component){index})
                : NULL;
        if (value)
            memcpy(value, (const char *)shown->snapshot + shown->snapshot->items[i].offset,
                   shown->snapshot->items[i].size);
    }
}

// While other updates keep coming, an entity whose own is overdue has more likely stopped.
static double most_extrapolation(const fk_interpolator *interpolator, const fk_track *track,
                                 double time) {
    const double most = interpolator->client->protocol.declared.tick_rate / 8.0;
    if (interpolator->shows_newest) return 0;
    if (track->next) return most; // It is about to go, and its last updates were lost.
    return fk_clamp(1 + track->needed_delay +
                        fk_clamp(time - time_of(interpolator, interpolator->newest), 0, most),
                    0, most);
}

// Returns whether the entity may look different in a later frame.
static bool move(const fk_interpolator *interpolator, const fk_track *track, double time) {
    fk_keyframe *shown = track->shown;
    const fk_keyframe *from = shown;
    double ticks = fk_clamp(time - time_of(interpolator, shown->still_until), 0, 0x1p62);
    reset_floats(interpolator, shown);
    if (!fk_are_of_one_entity(shown, track->next)) {
        const bool has_rested =
            shown->still_until != shown->tick ||
            (!track->next &&
             fk_client_entity_tick(interpolator->client, shown->entity) != shown->tick);
        from = shown->older;
        if (has_rested || !fk_are_of_one_entity(from, shown) || from->still_until != from->tick)
            return false;
        ticks = fk_clamp(ticks, 0, most_extrapolation(interpolator, track, time));
    }
    const fk_snapshot_blend blend = fk_blend_after(from);
    fk_move_entity(&interpolator->components, &blend, ticks, interpolator->drawn.world,
                   shown->entity);
    return true;
}

// Returns whether it has its parent. That may be drawn later, or make a cycle for a while.
static bool link_to_parent(const fk_interpolator *interpolator, const fk_keyframe *shown) {
    fk_world *world = interpolator->drawn.world;
    const fk_entity parent = fk_world_parent(world, shown->entity);
    if (parent.bits == shown->parent.bits || (fk_entity_is_local(parent) && !shown->parent.bits) ||
        fk_world_set_parent(world, shown->entity, shown->parent) == FK_OK)
        return true;
    (void)fk_world_set_parent(world, shown->entity, (fk_entity){0});
    return false;
}

// An entity that is known at one tick alone has no motion, so a second frame would show it frozen.
static bool was_glimpsed(const fk_track *track) {
    const fk_keyframe *shown = track->shown;
    return shown && track->next && !track->next->snapshot && shown->still_until == shown->tick &&
           !fk_are_of_one_entity(shown->older, shown);
}

static fk_status draw(fk_interpolator *interpolator, uint32_t slot, fk_track *track, double ticks) {
    approach(&track->delay, fk_own_delay_target(interpolator, track), ticks);
    const double time = fk_drawn_time(interpolator) - track->delay;
    fk_status status = was_glimpsed(track) ? apply_next(interpolator, slot, track) : FK_OK;
    while (status == FK_OK && track->next && time_of(interpolator, track->next->tick) <= time)
        status = apply_next(interpolator, slot, track);
    track->is_active = track->next != NULL;
    if (status != FK_OK || !track->shown ||
        !fk_world_is_alive(interpolator->drawn.world, track->shown->entity))
        return status;
    track->is_active |= move(interpolator, track, time);
    track->is_active |= !link_to_parent(interpolator, track->shown);
    return FK_OK;
}

static fk_status draw_all(fk_interpolator *interpolator, double ticks) {
    uint32_t *slots = fk_words32_data(&interpolator->active);
    fk_status first_failure = FK_OK;
    size_t kept = 0;
    double least_need = 0x1p62;
    for (size_t i = 0; i < fk_words32_count(&interpolator->active); i++) {
        fk_track *track = fk_track_map_find(&interpolator->tracks, slots[i]);
        const fk_status status = draw(interpolator, slots[i], track, ticks);
        if (first_failure == FK_OK) first_failure = status;
        if (track->is_active) {
            slots[kept++] = slots[i];
            if (track->needed_delay < least_need) least_need = track->needed_delay;
        } else if (!track->predicted.bits && !(track->shown && track->shown->snapshot)) {
            fk_keyframes_free(&interpolator->client->memory, track->newest);
            (void)fk_track_map_remove(&interpolator->tracks, slots[i]);
        }
    }
    (void)fk_words32_resize(&interpolator->active, kept);
    interpolator->least_need = kept ? least_need : 0;
    return first_failure;
}

// Another server may give the same ids to other entities.
static fk_status remove_former_entities(fk_interpolator *interpolator) {
    fk_drawn_world *drawn = &interpolator->drawn;
    fk_status status = FK_OK;
    for (uint32_t place = fk_entity_table_of(drawn->world, false)->count;
         place-- > 0 && status == FK_OK;)
        status = fk_drawn_destroy(drawn, fk_entity_in_place(drawn->world, false, place), true);
    interpolator->has_former_entities = status != FK_OK;
    return status;
}

fk_status fk_interpolate(fk_interpolator *interpolator, double seconds) {
    fk_client *client = interpolator->client;
    const double ticks = fk_ticks_in(seconds, client->protocol.declared.tick_rate);
    advance_time(interpolator, ticks);
    fk_status status =
        interpolator->has_former_entities ? remove_former_entities(interpolator) : FK_OK;
    if (status == FK_OK && interpolator->is_stale) status = fk_tracks_refresh(interpolator);
    interpolator->is_stale = status != FK_OK;
    if (status == FK_OK) status = draw_all(interpolator, ticks);
    client->inputs.seen =
        (fk_drawn_moment){interpolator->is_running, fk_interpolator_now(interpolator)};
    return fk_recycler_cause(&client->memory, status);
}

fk_status fk_interpolator_advance(fk_interpolator *interpolator, double seconds) {
    fk_drawn_world_begin_frame(&interpolator->drawn);
    return fk_interpolate(interpolator, seconds);
}

fk_world *fk_interpolator_world(const fk_interpolator *interpolator) {
    return interpolator->drawn.world;
}

fk_moment fk_interpolator_now(const fk_interpolator *interpolator) {
    if (!interpolator->is_running) return (fk_moment){0};
    if (interpolator->shows_newest) return (fk_moment){interpolator->newest, 0};
    const double time = fk_drawn_time(interpolator);
    return (fk_moment){interpolator->origin + (uint64_t)fk_floor(time),
                       fk_clamp(time - (double)fk_floor(time), 0, 1 - 0x1p-53)};
}

bool fk_interpolator_event(fk_interpolator *interpolator, fk_drawn_event *event) {
    const fk_queued_drawn_event *first = interpolator->drawn.first;
    if (!first) return false;
    *event = first->event;
    interpolator->drawn.first = first->next;
    return true;
}

typedef struct drawn_test {
    const fk_interpolator *interpolator;
    uint64_t tick;
} drawn_test;

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static bool has_reached_tick(void *context, const fk_step *step, unsigned char *id) {
    const drawn_test *test = context;
    const fk_entity entity = {fk_load(id, step->size)};
    const fk_track *track =
        entity.bits ? fk_track_map_find(&test->interpolator->tracks, (uint32_t)entity.bits) : NULL;
    if (!track || !track->next || track->predicted.bits) return true;
    const bool is_to_come = !fk_world_is_alive(test->interpolator->drawn.world, entity) &&
                            track->newest->entity.bits == entity.bits;
    return !is_to_come && fk_drawn_time(test->interpolator) - track->delay >=
                              time_of(test->interpolator, test->tick);
}

static bool is_drawn(void *context, const fk_message *message) {
    const fk_interpolator *interpolator = context;
    return !interpolator->is_stale &&
           fk_drawn_time(interpolator) >= time_of(interpolator, message->tick) &&
           fk_visit_named_entities(interpolator->client, message, has_reached_tick,
                                   &(drawn_test){interpolator, message->tick});
}

bool fk_interpolator_message(fk_interpolator *interpolator, fk_message *message) {
    return fk_client_take_message(interpolator->client, is_drawn, interpolator, message);
}
