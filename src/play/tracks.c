// Makes keyframes of the states that a client applies.
#include "play/interpolator.h"

#include "world/entities.h"

// So long without an advance, the keyframes that wait are not worth their memory.
#define MOST_WAITING_TICKS 256
#define MOST_OWN_DELAY 120.0
// The share by which that falls, for each update that needed less.
#define DELAY_DECAY (1.0 / 16)

void fk_keyframes_free(fk_recycler *memory, fk_keyframe *newest) {
    if (newest && newest->newer) newest->newer->older = NULL;
    for (fk_keyframe *older; newest; newest = older) {
        older = newest->older;
        fk_recycle(memory, newest->snapshot);
        fk_recycle(memory, newest);
    }
}

static double ticks_between(const fk_keyframe *from, const fk_keyframe *to) {
    return fk_clamp(fk_ticks_after(from->still_until, to->tick), 1, 0x1p62);
}

// A keyframe that stood still is its own neighbour.
fk_snapshot_blend fk_blend_after(const fk_keyframe *from) {
    const fk_keyframe *to = from->newer,
                      *before = from->still_until != from->tick ? from : from->older,
                      *after = to->still_until != to->tick ? to : to->newer;
    fk_snapshot_blend blend = {{NULL, from->snapshot, to->snapshot, NULL},
                               {1, ticks_between(from, to), 1}};
    if (fk_are_of_one_entity(before, from)) {
        blend.states[FK_BEFORE] = before->snapshot;
        blend.ticks[FK_BEFORE] = ticks_between(before, from);
    }
    if (fk_are_of_one_entity(to, after)) {
        blend.states[FK_AFTER] = after->snapshot;
        blend.ticks[FK_TO] = ticks_between(to, after);
    }
    return blend;
}

typedef struct change {
    const fk_interpolator *interpolator;
    const fk_state *old, *now;
} change;

static bool has_changed(const void *context, uint32_t index) {
    const change *c = context;
    const fk_client *client = c->interpolator->client;
    for (fk_piece_pairs at = fk_pairs_of(c->old, c->now); fk_pairs_next(&at);) {
        const uint32_t own = client->protocol.components[at.component].id.index;
        if ((own == index ||
             (index == client->world->registry->lists && fk_has_lists(client->world, own))) &&
            !fk_pieces_same(at.old_piece, at.new_piece))
            return true;
    }
    return false;
}

static bool activate(fk_interpolator *interpolator, uint32_t slot, fk_track *track) {
    if (!track->is_active) track->is_active = fk_words32_push(&interpolator->active, slot) == FK_OK;
    return track->is_active;
}

// It takes the entity, which may be null, from the client's world. `filter` may be NULL.
static bool append(fk_interpolator *interpolator, uint32_t slot, fk_track *track,
                   fk_keyframe content, const fk_container_filter *filter) {
    fk_client *client = interpolator->client;
    if (!activate(interpolator, slot, track)) return false;
    fk_keyframe *made = fk_recycler_take(&client->memory, sizeof *made);
    if (made && content.entity.bits)
        content.snapshot = fk_snapshot_entity(&client->memory, client->world, content.entity,
                                              FK_SENT_COMPONENTS, filter);
    if (!made || (content.entity.bits && !content.snapshot)) {
        fk_recycle(&client->memory, made);
        return false;
    }
    *made = content;
    made->still_until = made->tick;
    made->older = track->newest;
    if (track->newest) track->newest->newer = made;
    track->newest = made;
    if (!track->next) track->next = made;
    return true;
}

// An entity that moves needs the delay at which the last frame would still have had a keyframe
// ahead. One outage says little about the next, so that at most doubles it.
static void adapt_delay(fk_interpolator *interpolator, fk_track *track) {
    const fk_keyframe *last = track->newest;
    if (last && last->snapshot && last->still_until == last->tick) {
        const double needed = fk_clamp(fk_ticks_after(last->tick, interpolator->newest), 0,
                                       2 * track->needed_delay + 2);
        track->needed_delay = fk_clamp(track->needed_delay * (1 - DELAY_DECAY), needed, 0x1p62);
        if (track->needed_delay > MOST_OWN_DELAY) track->needed_delay = MOST_OWN_DELAY;
        interpolator->usual_delay += (track->needed_delay - interpolator->usual_delay) / 16;
    } else if (!track->is_active) {
        track->needed_delay = interpolator->usual_delay;
        track->delay = fk_own_delay_target(interpolator, track);
    }
}

// An entity that teleports right after it comes has no motion to show until then, so it comes
// later.
static void skip_first_teleport(const fk_interpolator *interpolator, const fk_track *track,
                                fk_keyframe *first, const fk_snapshot_blend *blend) {
    if (blend->states[FK_BEFORE] || track->shown == first) return;
    for (uint32_t i = 0; i < first->snapshot->count; i++) {
        const uint32_t index = first->snapshot->items[i].index;
        const fk_blend one = fk_blend_of(blend, index);
        if (fk_has_teleport(fk_played(&interpolator->components, index), &one))
            first->tick = first->still_until = first->newer->tick;
    }
}

static bool add_arrival(fk_interpolator *interpolator, const fk_arrival *arrival,
                        fk_entity entity) {
    const fk_inbox *inbox = &interpolator->client->inbox;
    fk_track *track = fk_track_map_get_or_add(&interpolator->tracks, arrival->slot, NULL);
    if (!track) return false;
    track->has_gone_hidden = arrival->is_hidden;
    if (track->predicted.bits) return true;
    fk_keyframe *last = track->newest;
    const uint64_t tick = arrival->version->tick;
    if (last && inbox->has_current_tick && fk_is_before(last->still_until, inbox->current_tick))
        last->still_until = fk_is_before(inbox->current_tick, tick) ? inbox->current_tick : tick;
    if (last && fk_states_same(arrival->old_state, arrival->new_state)) {
        if (fk_is_before(last->still_until, tick)) last->still_until = tick;
        return true;
    }
    adapt_delay(interpolator, track);
    const bool continues = last && entity.bits && last->entity.bits == entity.bits;
    const fk_container_filter changes = {
        has_changed, &(change){interpolator, arrival->old_state, arrival->new_state}};
    const fk_keyframe content = {.entity = entity,
                                 .parent = entity.bits ? arrival->new_state->parent : entity,
                                 .tick = tick,
                                 .is_hidden = arrival->is_hidden};
    if (!append(interpolator, arrival->slot, track, content, continues ? &changes : NULL))
        return false;
    if (!continues) return true;
    const fk_snapshot_blend blend = fk_blend_after(last);
    fk_learn_entity_speeds(&interpolator->components, &blend);
    skip_first_teleport(interpolator, track, last, &blend);
    return true;
}

void fk_track_arrival(void *context, const fk_arrival *arrival) {
    fk_interpolator *interpolator = context;
    const fk_client *client = interpolator->client;
    const fk_entity entity =
        arrival->new_state ? fk_entity_of_state(arrival->slot, arrival->new_state) : (fk_entity){0};
    interpolator->is_stale |=
        !interpolator->is_running || interpolator->restarts != client->restarts ||
        fk_is_before(interpolator->newest + MOST_WAITING_TICKS, arrival->version->tick);
    if (interpolator->is_stale) return;
    if (entity.bits && interpolator->on_change)
        interpolator->on_change(interpolator->context, entity);
    if (!add_arrival(interpolator, arrival, entity)) interpolator->is_stale = true;
}

static void clear(const fk_interpolator *interpolator, fk_track *track) {
    fk_keyframes_free(&interpolator->client->memory, track->newest);
    track->shown = track->next = track->newest = NULL;
}

// Appends what the client has in the slot.
static bool append_newest(fk_interpolator *interpolator, uint32_t slot, fk_track *track,
                          bool is_hidden) {
    const fk_client *client = interpolator->client;
    const fk_record *record =
        track->predicted.bits ? NULL : fk_record_map_find(&client->records, slot);
    const fk_state *state = fk_newest_state(record);
    fk_keyframe content = {.tick = client->inbox.newest_tick, .is_hidden = is_hidden};
    if (state && fk_world_is_alive(client->world, fk_entity_of_state(slot, state))) {
        content.entity = fk_entity_of_state(slot, state);
        content.parent = state->parent;
        content.tick = record->newest->tick;
    }
    return append(interpolator, slot, track, content, NULL);
}

fk_status fk_tracks_refresh(fk_interpolator *interpolator) {
    if (interpolator->on_change) interpolator->on_change(interpolator->context, (fk_entity){0});
    for (fk_record_map_iter it = fk_record_map_iterate(&interpolator->client->records);
         fk_record_map_next(&it);)
        if (!fk_track_map_get_or_add(&interpolator->tracks, *it.key, NULL)) return FK_NO_MEMORY;
    for (fk_track_map_iter it = fk_track_map_iterate(&interpolator->tracks);
         fk_track_map_next(&it);) {
        if (it.value->predicted.bits && !it.value->next) continue;
        clear(interpolator, it.value);
        if (!append_newest(interpolator, *it.key, it.value, true)) return FK_NO_MEMORY;
    }
    return FK_OK;
}

// Drops the entity's keyframes, and returns the tick of its first.
static uint64_t drop_newest_of(const fk_interpolator *interpolator, fk_track *track,
                               fk_entity entity) {
    uint64_t tick = interpolator->client->inbox.newest_tick;
    for (fk_keyframe *last; (last = track->newest) && last->entity.bits == entity.bits;) {
        tick = last->tick;
        if (track->shown == last) track->shown = NULL;
        if (track->next == last) track->next = NULL;
        track->newest = last->older;
        if (last->older) last->older->newer = NULL;
        last->older = NULL;
        fk_keyframes_free(&interpolator->client->memory, last);
    }
    return tick;
}

// The earlier entities of the slot are drawn to their ends.
bool fk_track_cede(fk_interpolator *interpolator, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    fk_track *track = fk_track_map_get_or_add(&interpolator->tracks, slot, NULL);
    if (!track) return false;
    const fk_keyframe end = {.tick = drop_newest_of(interpolator, track, entity)};
    const fk_entity holder = fk_entity_in_slot(interpolator->drawn.world, slot);
    if (!track->next &&
        (!holder.bits || holder.bits == entity.bits || holder.bits == track->predicted.bits))
        clear(interpolator, track);
    else if ((!track->newest || track->newest->snapshot) &&
             !append(interpolator, slot, track, end, NULL))
        return false;
    track->predicted = entity;
    return true;
}

void fk_track_wake(fk_interpolator *interpolator, fk_entity entity) {
    fk_track *track = fk_track_map_find(&interpolator->tracks, (uint32_t)entity.bits);
    if (track && !activate(interpolator, (uint32_t)entity.bits, track))
        interpolator->is_stale = true;
}

void fk_track_resume(fk_interpolator *interpolator, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    fk_track *track = fk_track_map_find(&interpolator->tracks, slot);
    if (!track || track->predicted.bits != entity.bits) return;
    track->predicted = (fk_entity){0};
    if (!track->next) clear(interpolator, track);
    if (!append_newest(interpolator, slot, track, false)) interpolator->is_stale = true;
}

bool fk_track_has_place(const fk_interpolator *interpolator, fk_entity entity) {
    const fk_track *track = fk_track_map_find(&interpolator->tracks, (uint32_t)entity.bits);
    const fk_entity holder = fk_entity_in_slot(interpolator->drawn.world, (uint32_t)entity.bits);
    return !track->next && (!holder.bits || holder.bits == entity.bits);
}
