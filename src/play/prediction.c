// Steps the predicted world, and takes it back to where the server has contradicted it.
#include "play/predictor.h"

#include "world/family.h"

// The server has the same rule for an input that is missing.
static const fk_input *input_for(const fk_play *play, uint64_t tick) {
    const fk_input_ring *ring = &play->client->inputs.ring;
    const fk_input *input = NULL;
    for (uint32_t age = 0; !input && age <= fk_input_patience(ring->protocol); age++)
        input = fk_input_at(ring, tick - age);
    return input;
}

static fk_status record(fk_play *play) {
    fk_recycler *memory = &play->client->memory;
    FK_EACH_PREDICTED (one, play) {
        fk_entity_snapshot **place = fk_past_of(one, play->now);
        fk_recycle(memory, *place);
        *place = NULL;
        if (!fk_world_is_alive(play->world, one->id)) continue;
        *place = fk_snapshot_entity(memory, play->world, one->id, FK_ALL_COMPONENTS, NULL);
        if (!*place) return FK_NO_MEMORY;
    }
    return FK_OK;
}

static void forget_before(fk_play *play, uint64_t tick) {
    for (; fk_is_before(play->oldest, tick); play->oldest++) {
        FK_EACH_PREDICTED (one, play) {
            fk_recycle(&play->client->memory, *fk_past_of(one, play->oldest));
            *fk_past_of(one, play->oldest) = NULL;
        }
    }
}

static fk_status step(fk_play *play, bool is_repeat) {
    const fk_client *client = play->client;
    const uint64_t last_birth = play->world->last_birth;
    if (play->now++ == play->latest) forget_before(play, ++play->latest - (FK_PREDICTED_TICKS - 1));
    if (play->input)
        fk_input_to_value(&client->protocol.input, input_for(play, play->now), play->input);
    const fk_tick tick = {play->world,
                          client->world,
                          is_repeat ? NULL : fk_play_world(play),
                          play->now,
                          1.0 / client->protocol.declared.tick_rate,
                          .is_repeat = is_repeat,
                          .context = play->rules.context,
                          .source = &play->source};
    play->rules.step(&tick);
    play->stats.repeats += is_repeat;
    const fk_status status = fk_take_on_spawns(play, last_birth, is_repeat);
    FK_EACH_PREDICTED (one, play)
        if (fk_components_of(play)->have_levels)
            fk_round_entity(fk_components_of(play), play->world, one->id);
    return status == FK_OK ? record(play) : status;
}

fk_status fk_predict(fk_play *play, uint64_t tick) {
    if (!fk_is_before(play->now, tick)) return FK_OK;
    fk_status status = fk_copy_singleton(play);
    while (status == FK_OK && play->now != tick) status = step(play, play->now + 1 != tick);
    FK_EACH_PREDICTED (one, play) {
        const fk_snapshot_blend blend = {
            {*fk_past_of(one, tick - 2), *fk_past_of(one, tick - 1), *fk_past_of(one, tick)},
            {1, 1}};
        fk_learn_entity_speeds(fk_components_of(play), &blend);
    }
    return status;
}

// Going back

// An earlier entity of the slot is gone on the server, though that may be due only later.
static void free_slot_for(const fk_play *play, fk_entity entity) {
    const fk_entity holder = fk_entity_in_slot(play->world, (uint32_t)entity.bits);
    if (holder.bits != entity.bits) fk_remove_from_prediction(play, holder);
}

static fk_status restore(fk_play *play, uint64_t tick) {
    fk_status status = FK_OK;
    FK_EACH_PREDICTED (one, play) {
        if (fk_entity_is_local(one->id) && fk_is_before(tick, one->since))
            fk_make_orphan(play, one);
        if (!*fk_past_of(one, tick)) fk_remove_from_prediction(play, one->id);
    }
    FK_EACH_PREDICTED (one, play) {
        const fk_entity_snapshot *past = *fk_past_of(one, tick);
        if (past && status == FK_OK) status = fk_revive_entity(play->world, one->id);
        if (past && status == FK_OK)
            status = fk_restore_entity(play->world, one->id, past, FK_ALL_COMPONENTS);
        if (past && fk_world_parent(play->world, one->id).bits != past->parent.bits)
            fk_family_leave(play->world, one->id);
    }
    FK_EACH_PREDICTED (one, play)
        if (*fk_past_of(one, tick))
            (void)fk_world_set_parent(play->world, one->id, (*fk_past_of(one, tick))->parent);
    play->now = tick;
    play->has_singleton = false;
    return status == FK_OK ? fk_copy_singleton(play) : status;
}

static bool is_due_now(const fk_play *play, const fk_predicted *one) {
    return one->is_due && one->due == play->now;
}

// Those that the server has spawned since the tick that the world went back to may have a spawn.
static fk_status confirm_spawns(fk_play *play, uint64_t start) {
    fk_status status = FK_OK;
    bool has_confirmed = false;
    FK_EACH_PREDICTED (one, play) {
        if (status != FK_OK || !is_due_now(play, one) || !fk_is_servers(one) || one->is_gone ||
            fk_world_is_alive(play->world, one->id) ||
            !(one->is_new || fk_is_before(start, one->since)))
            continue;
        free_slot_for(play, one->id);
        status = fk_confirm_spawn(play, one);
        has_confirmed = true;
    }
    return status == FK_OK && has_confirmed ? record(play) : status;
}

// Applies what the server has said of the present tick. Only the first difference is explained.
static fk_status apply_due(fk_play *play, uint64_t start, bool *is_corrected) {
    bool has_any = false;
    FK_EACH_PREDICTED (one, play) has_any |= is_due_now(play, one);
    if (!has_any) return FK_OK;
    fk_status status = confirm_spawns(play, start);
    FK_EACH_PREDICTED (one, play) {
        const fk_entity_snapshot *predicted = *fk_past_of(one, play->now);
        const bool was_predicted = predicted || !(one->is_new || fk_is_before(start, one->since));
        if (is_due_now(play, one) && was_predicted && !*is_corrected)
            *is_corrected = !fk_agrees_with_server(play, predicted, one, true);
    }
    FK_EACH_PREDICTED (one, play) {
        if (!is_due_now(play, one) || status != FK_OK) continue;
        if (!fk_is_servers(one)) {
            fk_make_orphan(play, one);
        } else if (one->is_gone) {
            fk_remove_from_prediction(play, one->id);
        } else {
            free_slot_for(play, one->id);
            status = fk_apply_server(play, one);
        }
    }
    FK_EACH_PREDICTED (one, play)
        if (is_due_now(play, one) && !one->is_gone) fk_apply_servers_parent(play, one->id);
    return status == FK_OK ? record(play) : status;
}

// After a restart nothing was predicted, so nothing counts as a correction.
static fk_status replay_from(fk_play *play, uint64_t start, bool has_restarted) {
    bool is_corrected = has_restarted;
    fk_begin_correction(play);
    fk_status status = restore(play, start);
    if (status == FK_OK) status = apply_due(play, start, &is_corrected);
    while (status == FK_OK && play->now != play->latest) {
        status = step(play, true);
        if (status == FK_OK) status = apply_due(play, start, &is_corrected);
    }
    fk_end_correction(play);
    play->stats.corrections += is_corrected && !has_restarted;
    return status;
}

// What has arrived

// Forgets all that was predicted, and starts from the newest tick that has arrived. The server's
// entities keep what is not sent.
static fk_status restart(fk_play *play) {
    fk_world *world = play->world;
    fk_begin_correction(play);
    FK_EACH_PREDICTED (one, play) {
        if (fk_entity_is_local(one->id)) fk_make_orphan(play, one);
        fk_forget_past(play, one);
        one->is_new = one->id.bits != 0;
    }
    // A step that failed may have left spawns that are on no list.
    while (fk_entity_table_of(world, true)->count)
        fk_remove_from_prediction(play, fk_entity_in_place(world, true, 0));
    play->oldest = play->now = play->latest = fk_client_newest_tick(play->client);
    play->must_restart = false;
    return record(play);
}

typedef struct findings {
    bool differs;
    uint64_t first_difference, last_spawn;
} findings;

static void note_difference(findings *found, uint64_t tick) {
    if (!found->differs || fk_is_before(tick, found->first_difference))
        found->first_difference = tick;
    found->differs = true;
}

static uint64_t within_past(const fk_play *play, uint64_t tick) {
    return fk_is_before(tick, play->oldest) ? play->oldest
           : fk_is_before(play->now, tick)  ? play->now
                                            : tick;
}

static void check_servers(fk_play *play, fk_predicted *one, findings *found) {
    const fk_client *client = play->client;
    one->is_gone = !fk_client_has(play, one->id);
    const fk_track *track =
        one->is_gone ? fk_track_map_find(&play->interpolator->tracks, (uint32_t)one->id.bits)
                     : NULL;
    one->is_hidden = track && track->has_gone_hidden;
    if (one->is_gone ? one->is_new || one->is_hidden
                     : !fk_is_predicted_by(&play->rules, client->world, one->id, client->owner)) {
        fk_release(play, one);
        return;
    }
    const uint64_t tick =
        one->is_gone ? fk_client_newest_tick(client) : fk_client_entity_tick(client, one->id);
    if (tick != one->checked || one->is_new) fk_note_received(play, one);
    one->due = within_past(play, tick);
    one->is_due = one->is_new || one->is_gone || one->due == tick;
    if (one->is_new) one->since = one->due;
    if (one->is_new && fk_is_before(found->last_spawn, one->due)) found->last_spawn = one->due;
    if (one->is_new || (one->is_due && (one->is_gone || tick != one->checked) &&
                        !fk_agrees_with_server(play, *fk_past_of(one, one->due), one, false)))
        note_difference(found, one->due);
    one->checked = tick;
}

// Once all of its tick has arrived, a spawn that none of the server's takes the place of was wrong.
static void check_spawn(fk_play *play, fk_predicted *one, findings *found) {
    const fk_inbox *inbox = &play->client->inbox;
    one->due = found->last_spawn;
    one->is_due = fk_has_all_of_tick(inbox, one->since);
    if (one->is_due && *fk_past_of(one, one->due))
        note_difference(found, one->due);
    else if (one->is_due)
        fk_make_orphan(play, one);
}

fk_status fk_reconcile(fk_play *play) {
    const fk_client *client = play->client;
    const uint64_t newest = fk_client_newest_tick(client);
    const bool restarts = play->must_restart || fk_is_before(play->now, newest) ||
                          play->now - newest > FK_MAX_INPUT_LEAD;
    fk_status status = restarts ? restart(play) : FK_OK;
    if (status == FK_OK && play->must_search) status = fk_search_entities(play);
    const uint64_t confirmed = client->inbox.has_current_tick
                                   ? within_past(play, client->inbox.current_tick)
                                   : play->oldest;
    findings found = {restarts, play->now, confirmed};
    FK_EACH_PREDICTED (one, play)
        if (fk_is_servers(one)) check_servers(play, one, &found);
    FK_EACH_PREDICTED (one, play)
        if (fk_entity_is_local(one->id)) check_spawn(play, one, &found);
    if (status == FK_OK && found.differs)
        status = replay_from(play, found.first_difference, restarts);
    FK_EACH_PREDICTED (one, play) {
        if (fk_is_servers(one) && one->is_gone) fk_release(play, one);
        one->is_new = one->is_due = false;
    }
    // Drawing takes the tick before the present, and speeds are learnt from one more.
    forget_before(play, fk_is_before(confirmed, play->now - 1) ? confirmed : play->now - 1);
    return status;
}
