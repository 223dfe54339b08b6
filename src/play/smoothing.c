// Draws the predicted entities: between their last two ticks, and with what is left of their
// errors.
#include "play/predictor.h"

#include "world/entities.h"

// An error is down to about a third after so many seconds.
#define SMOOTHING_TIME 0.1
#define LEAST_ERROR_SHARE (1.0 / 256)
// An error counts as motion over this time, so one past about half a second's is not smoothed.
#define ERROR_TIME 0.125
#define ORPHAN_TIME 0.15

static bool keeps_none(const void *context, uint32_t index) {
    (void)context;
    (void)index;
    return false;
}

// NULL if it is not alive, or there is no memory. An error is then not smoothed.
static fk_entity_snapshot *structs_of(const fk_play *play, const fk_world *world,
                                      fk_entity entity) {
    if (!fk_world_is_alive(world, entity)) return NULL;
    return fk_snapshot_entity(&play->client->memory, world, entity, FK_SENT_COMPONENTS,
                              &(fk_container_filter){keeps_none, NULL});
}

static fk_snapshot_blend error_of(const fk_play *play, const fk_predicted *one) {
    const double ticks = ERROR_TIME * play->client->protocol.declared.tick_rate;
    return (fk_snapshot_blend){{NULL, one->error_to, one->error_from, NULL}, {0, ticks, 0}};
}

static void add_error(const fk_play *play, const fk_predicted *one, fk_entity_snapshot *to) {
    const fk_snapshot_blend error = error_of(play, one);
    for (uint32_t i = 0; to && i < to->count; i++) {
        const uint32_t index = to->items[i].index;
        const fk_blend blend = fk_blend_of(&error, index);
        fk_add_motion(fk_played(fk_components_of(play), index), &blend,
                      one->error_share * error.ticks[FK_FROM],
                      (void *)fk_snapshot_value(to, index).data);
    }
}

static void set_error(const fk_play *play, fk_predicted *one, fk_entity_snapshot *from) {
    fk_recycle(&play->client->memory, one->error_from);
    fk_recycle(&play->client->memory, one->error_to);
    one->error_from = from;
    one->error_to = NULL;
}

void fk_begin_correction(fk_play *play) {
    FK_EACH_PREDICTED (one, play) {
        if (!one->drawn.bits || !one->id.bits || (one->error_from && !one->error_to)) continue;
        fk_entity_snapshot *shown = structs_of(play, play->world, one->id);
        add_error(play, one, shown);
        set_error(play, one, shown ? shown : structs_of(play, fk_play_world(play), one->drawn));
    }
}

void fk_end_correction(fk_play *play) {
    FK_EACH_PREDICTED (one, play) {
        if (!one->error_from || !one->id.bits) continue;
        fk_recycle(&play->client->memory, one->error_to);
        one->error_to = structs_of(play, play->world, one->id);
        one->error_share = 1;
    }
}

static uint64_t drawn_id(void *play, const fk_field *field, uint64_t id) {
    (void)field;
    const fk_predicted *spawn = id & FK_ENTITY_LOCAL ? fk_spawn_with_id(play, id) : NULL;
    return spawn ? spawn->drawn.bits : id & FK_ENTITY_LOCAL ? 0 : id;
}

// The predicted world has the say over a parent that is predicted too.
static fk_entity drawn_parent(fk_play *play, const fk_predicted *one, fk_entity predicted) {
    const fk_entity servers = fk_client_parent(play->client, one->id),
                    own = fk_world_parent(fk_play_world(play), one->drawn);
    if (predicted.bits) return (fk_entity){drawn_id(play, NULL, predicted.bits)};
    if (servers.bits && !fk_world_is_alive(play->world, servers)) return servers;
    FK_EACH_PREDICTED (other, play)
        if (fk_entity_is_local(own) && other->drawn.bits == own.bits) return (fk_entity){0};
    return fk_entity_is_local(own) ? own : (fk_entity){0};
}

// It has a local id until it is the server's, and the last entity of its slot has been drawn.
static fk_status place(fk_play *play, fk_predicted *one) {
    fk_drawn_world *drawn = &play->interpolator->drawn;
    if (!fk_world_is_alive(drawn->world, one->drawn)) one->drawn = (fk_entity){0};
    if (one->drawn.bits == one->id.bits && fk_is_servers(one)) return FK_OK;
    fk_entity entity = fk_is_servers(one) && fk_track_has_place(play->interpolator, one->id)
                           ? one->id
                           : one->drawn;
    const fk_status status =
        one->drawn.bits && entity.bits != one->drawn.bits
            ? fk_drawn_confirm(drawn, one->drawn, entity, &play->client->memory)
            : fk_drawn_spawn(drawn, &entity);
    if (status == FK_OK) one->drawn = entity;
    return status;
}

static fk_status draw(fk_play *play, fk_predicted *one, double fraction) {
    fk_world *world = fk_play_world(play);
    const fk_entity_snapshot *now = *fk_past_of(one, play->now);
    fk_status status = fk_restore_entity(world, one->drawn, now, FK_SENT_COMPONENTS);
    if (status == FK_OK)
        status = fk_map_ids_on(world, one->drawn, FK_SENT_COMPONENTS,
                               &(fk_id_mapping){FK_HAS_ENTITIES, drawn_id, play, true},
                               &play->client->memory);
    const fk_entity parent = drawn_parent(play, one, now->parent);
    if (fk_world_set_parent(world, one->drawn, parent) != FK_OK)
        (void)fk_world_set_parent(world, one->drawn, (fk_entity){0});

    const fk_snapshot_blend last_tick = {{*fk_past_of(one, play->now - 2),
                                          *fk_past_of(one, play->now - 1), now, NULL},
                                         {1, 1, 1}},
                            error = error_of(play, one);
    fk_move_entity(fk_components_of(play), &last_tick, fraction - 1, world, one->drawn);
    fk_move_entity(fk_components_of(play), &error, one->error_share * error.ticks[FK_FROM], world,
                   one->drawn);
    return status;
}

static bool is_to_be_drawn(const fk_play *play, fk_predicted *one) {
    return one->id.bits && *fk_past_of(one, play->now);
}

// Its predicted children have their own ends, and the server's may get it back as their parent.
static void let_go_of_children(fk_play *play, const fk_predicted *one) {
    fk_world *world = fk_play_world(play);
    if (!fk_world_first_child(world, one->drawn).bits) return;
    FK_EACH_PREDICTED (other, play)
        if (fk_world_parent(world, other->drawn).bits == one->drawn.bits)
            (void)fk_world_set_parent(world, other->drawn, (fk_entity){0});
    for (fk_entity child = fk_world_first_child(world, one->drawn); child.bits;
         child = fk_world_next_sibling(world, child))
        if (!fk_entity_is_local(child)) fk_track_wake(play->interpolator, child);
}

static fk_status age(fk_play *play, fk_predicted *one, double seconds) {
    one->error_share *= SMOOTHING_TIME / (SMOOTHING_TIME + seconds);
    if (one->error_to && one->error_share < LEAST_ERROR_SHARE) set_error(play, one, NULL);
    if (fk_is_orphan(one)) one->orphaned_for += seconds;
    if (is_to_be_drawn(play, one) || (fk_is_orphan(one) && one->orphaned_for < ORPHAN_TIME))
        return FK_OK;
    let_go_of_children(play, one);
    const fk_status status =
        fk_drawn_destroy(&play->interpolator->drawn, one->drawn, one->is_hidden);
    if (status != FK_OK) return status;
    one->drawn = (fk_entity){0};
    set_error(play, one, NULL);
    return FK_OK;
}

fk_status fk_remove_predicted(fk_play *play, double seconds) {
    fk_status status = FK_OK;
    FK_EACH_PREDICTED (one, play)
        if (status == FK_OK) status = age(play, one, seconds);
    fk_sweep_predicted(play);
    return status;
}

// All are given their ids before any is written, since they may name each other.
fk_status fk_draw_predicted(fk_play *play) {
    const fk_moment now = fk_clock_now(play->clock);
    fk_status status = FK_OK;
    FK_EACH_PREDICTED (one, play)
        if (status == FK_OK && is_to_be_drawn(play, one)) status = place(play, one);
    FK_EACH_PREDICTED (one, play)
        if (status == FK_OK && is_to_be_drawn(play, one))
            status = draw(play, one, now.tick == play->now ? now.fraction : 1);
    return status;
}
