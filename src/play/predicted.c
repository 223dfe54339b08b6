// Keeps the list of predicted entities, and pairs the step's spawns with the server's.
#include "play/predictor.h"

#include "world/births.h"
#include "world/family.h"

// A spawn that comes again in a repeat is within so many ticks of its orphan.
#define MOST_SHIFT 16

static fk_predicted *add(fk_play *play, fk_entity id, uint64_t since) {
    fk_predicted *made = fk_recycler_take_zeroed(
        &play->client->memory, sizeof *made + fk_components_of(play)->count * sizeof(bool));
    if (made && fk_predicted_list_push(&play->entities, made) == FK_OK) {
        made->id = id;
        made->since = since;
        return made;
    }
    fk_recycle(&play->client->memory, made);
    return NULL;
}

static uint64_t kind_of(const fk_play *play, const fk_world *world, fk_entity entity) {
    const fk_played_components *all = fk_components_of(play);
    const uint32_t owner = fk_world_owner(world, entity);
    uint64_t kind = fk_hash_u64(owner, FK_ROOT_43);
    for (uint32_t index = 1; index < all->count; index++)
        if (fk_is_expected(play, &all->items[index], owner, true) &&
            fk_world_has(world, entity, (fk_component){index}))
            kind = fk_hash_u64(index, kind);
    return kind;
}

// False if there is no memory.
static bool take_on(fk_play *play, fk_entity entity) {
    const fk_client *client = play->client;
    const fk_track *track = fk_track_map_find(&play->interpolator->tracks, (uint32_t)entity.bits);
    if ((track && track->predicted.bits == entity.bits) ||
        !fk_is_predicted_by(&play->rules, client->world, entity, client->owner))
        return true;
    fk_predicted *made = add(play, (fk_entity){0}, 0);
    if (!made || !fk_track_cede(play->interpolator, entity)) return false;
    made->id = entity;
    made->is_new = true;
    if (fk_world_is_alive(play->interpolator->drawn.world, entity)) made->drawn = entity;
    return true;
}

void fk_consider_entity(void *context, fk_entity entity) {
    fk_play *play = context;
    if (!entity.bits || fk_is_singleton(entity)) play->has_singleton = false;
    if (play->is_predicting && (!entity.bits || !take_on(play, entity))) play->must_search = true;
}

fk_status fk_search_entities(fk_play *play) {
    for (fk_record_map_iter it = fk_record_map_iterate(&play->client->records);
         fk_record_map_next(&it);) {
        const fk_state *state = fk_newest_state(it.value);
        if (state && !take_on(play, fk_entity_of_state(*it.key, state))) return FK_NO_MEMORY;
    }
    play->must_search = false;
    play->has_singleton = false;
    return FK_OK;
}

static uint64_t distance(uint64_t tick, uint64_t other) {
    return fk_is_before(tick, other) ? other - tick : tick - other;
}

// The nearest in time, or NULL.
static fk_predicted *find_orphan(const fk_play *play, uint64_t kind, uint64_t tick, bool is_drawn) {
    fk_predicted *best = NULL;
    FK_EACH_PREDICTED (one, play)
        if (fk_is_orphan(one) && (one->drawn.bits || !is_drawn) && one->kind == kind &&
            distance(one->since, tick) <= MOST_SHIFT &&
            (!best || distance(one->since, tick) < distance(best->since, tick)))
            best = one;
    return best;
}

static bool take_on_spawn(fk_play *play, fk_entity entity, bool is_repeat) {
    const uint64_t kind = kind_of(play, play->world, entity);
    fk_predicted *one = is_repeat ? find_orphan(play, kind, play->now, false) : NULL;
    if (!one) one = add(play, entity, play->now);
    if (!one) return false;
    one->id = entity;
    one->since = play->now;
    one->kind = kind;
    return true;
}

fk_status fk_take_on_spawns(fk_play *play, uint64_t last_birth, bool is_repeat) {
    fk_world *world = play->world;
    if (world->last_birth == last_birth) return FK_OK;
    // What is not predicted is left to the server, or it would be drawn twice.
    for (uint32_t place = fk_entity_table_of(world, true)->count; place-- > 0;) {
        const fk_entity entity = fk_entity_in_place(world, true, place);
        if (fk_is_spawned_after(fk_world_birth(world, entity), last_birth) &&
            !fk_is_predicted_by(&play->rules, world, entity, play->client->owner))
            fk_remove_from_prediction(play, entity);
    }
    for (uint32_t place = 0; place < fk_entity_table_of(world, true)->count; place++) {
        const fk_entity entity = fk_entity_in_place(world, true, place);
        if (fk_is_spawned_after(fk_world_birth(world, entity), last_birth) &&
            !take_on_spawn(play, entity, is_repeat))
            return FK_NO_MEMORY;
    }
    return FK_OK;
}

fk_predicted *fk_spawn_with_id(const fk_play *play, uint64_t id) {
    FK_EACH_PREDICTED (one, play)
        if (id & FK_ENTITY_LOCAL && one->id.bits == id) return one;
    return NULL;
}

// The spawn that is just like the server's entity, or else the oldest of its kind, or NULL.
static fk_predicted *find_spawn(fk_play *play, const fk_predicted *servers, uint64_t kind) {
    fk_predicted *oldest = NULL;
    FK_EACH_PREDICTED (one, play) {
        if (!fk_entity_is_local(one->id) || !fk_world_is_alive(play->world, one->id) ||
            kind_of(play, play->world, one->id) != kind)
            continue;
        if (fk_agrees_with_server(play, *fk_past_of(one, play->now), servers, false)) return one;
        if (!oldest || fk_is_before(one->since, oldest->since)) oldest = one;
    }
    return oldest;
}

static uint64_t renamed(void *ids, const fk_field *field, uint64_t id) {
    (void)field;
    return id == ((const fk_entity *)ids)[0].bits ? ((const fk_entity *)ids)[1].bits : id;
}

static fk_status rename_spawn(fk_play *play, fk_predicted *spawn, fk_predicted *one) {
    fk_recycler *memory = &play->client->memory;
    fk_entity ids[] = {spawn->id, one->id};
    const fk_id_mapping mapping = {FK_HAS_ENTITIES, renamed, ids, false};
    fk_status status = fk_rename_entity(play->world, spawn->id, one->id, memory);
    FK_EACH_PREDICTED (other, play)
        if (status == FK_OK)
            status = fk_map_ids_on(play->world, other->id, FK_ALL_COMPONENTS, &mapping, memory);
    for (uint64_t tick = play->oldest; tick != play->now + 1; tick++) {
        FK_EACH_PREDICTED (other, play)
            fk_map_ids_in_snapshot(play->world, *fk_past_of(other, tick), &mapping);
        fk_recycle(memory, *fk_past_of(one, tick));
        *fk_past_of(one, tick) = *fk_past_of(spawn, tick);
        *fk_past_of(spawn, tick) = NULL;
    }
    one->since = spawn->since;
    fk_make_orphan(play, spawn);
    return status;
}

fk_status fk_confirm_spawn(fk_play *play, fk_predicted *one) {
    const uint64_t kind = kind_of(play, play->client->world, one->id);
    fk_predicted *spawn = find_spawn(play, one, kind);
    const fk_status status = spawn ? rename_spawn(play, spawn, one) : FK_OK;
    if (!spawn) spawn = find_orphan(play, kind, play->now, true);
    if (!spawn || one->drawn.bits) return status;
    fk_recycle(&play->client->memory, one->error_from);
    one->drawn = spawn->drawn;
    one->error_from = spawn->error_from;
    spawn->drawn = (fk_entity){0};
    spawn->error_from = NULL;
    return status;
}

void fk_remove_from_prediction(const fk_play *play, fk_entity entity) {
    for (fk_entity child; (child = fk_world_first_child(play->world, entity)).bits;)
        fk_family_leave(play->world, child);
    (void)fk_world_destroy(play->world, entity);
}

void fk_forget_past(fk_play *play, fk_predicted *one) {
    for (uint64_t tick = play->oldest; tick != play->latest + 1; tick++) {
        fk_recycle(&play->client->memory, *fk_past_of(one, tick));
        *fk_past_of(one, tick) = NULL;
    }
}

void fk_make_orphan(fk_play *play, fk_predicted *one) {
    fk_remove_from_prediction(play, one->id);
    fk_forget_past(play, one);
    one->id = (fk_entity){0};
    one->is_due = one->is_new = false;
    one->orphaned_for = 0;
}

void fk_release(fk_play *play, fk_predicted *one) {
    const fk_entity id = one->id;
    const bool stays_drawn = one->drawn.bits == id.bits && fk_client_has(play, id);
    fk_make_orphan(play, one);
    one->is_gone = true;
    if (stays_drawn) one->drawn = (fk_entity){0};
    if (!fk_entity_is_local(id)) fk_track_resume(play->interpolator, id);
}

void fk_sweep_predicted(fk_play *play) {
    fk_predicted **all = fk_predicted_list_data(&play->entities);
    size_t kept = 0;
    FK_EACH_PREDICTED (one, play) {
        if (one->id.bits || one->drawn.bits) {
            all[kept++] = one;
            continue;
        }
        fk_recycle(&play->client->memory, one->error_from);
        fk_recycle(&play->client->memory, one->error_to);
        fk_recycle(&play->client->memory, one);
    }
    (void)fk_predicted_list_resize(&play->entities, kept);
}
