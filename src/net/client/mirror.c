// Makes the client's world show new states. It is one batch of edits (world/edit.h).
// The game may have done anything to the world, so each step goes by what is there.
#include "net/client/client.h"
#include "net/state/sent_lists.h"
#include "world/edit.h"
#include "world/lists.h"

// The store that an entity is to have.
typedef struct coming_store {
    struct coming_store *next;
    const fk_arrival *arrival;
    fk_container store;
} coming_store;

typedef struct mirror {
    fk_client *client;
    fk_world *world;
    const fk_arrival *first, *end;
    bool overwrites_all;
    bool relinks; // A parent may have come, or a cycle been broken.
    fk_edit edit;
    coming_store *stores, **stores_end;
    fk_workspace *memory;
} mirror;

#define FOR_EACH_ARRIVAL(a, m)                                                                     \
    for (const fk_arrival *a = (m)->first; (a) < (m)->end; (a)++) /* NOLINT(bugprone-macro-*) */   \
        if (!(a)->is_late)

static fk_entity entity_of(const fk_arrival *arrival) {
    return arrival->new_state ? fk_entity_of_state(arrival->slot, arrival->new_state)
                              : (fk_entity){0};
}

static fk_piece_pairs pairs_of(const fk_arrival *arrival) {
    const bool stays = fk_is_same_entity(arrival->old_state, arrival->new_state);
    return fk_pairs_of(fk_whole_view(stays ? arrival->old_state : NULL),
                       fk_whole_view(arrival->new_state));
}

static fk_component component_of(const mirror *m, uint32_t component) {
    return m->client->protocol.components[component].id;
}

// The state that the slot is to have.
static const fk_state *coming_state(const mirror *m, uint32_t slot) {
    const fk_record *record = fk_record_map_find(&m->client->records, slot);
    const bool arrives = record && record->reading == m->client->reading && record->arrival;
    return arrives ? m->first[record->arrival - 1].new_state : fk_newest_state(record);
}

static bool is_lists(const mirror *m, uint32_t component) {
    return m->client->protocol.components[component].is_lists;
}

static bool is_written(const mirror *m, const fk_piece_pairs *at, fk_entity entity) {
    return at->new_piece && !is_lists(m, at->component) &&
           (m->overwrites_all || !fk_pieces_same(at->old_piece, at->new_piece) ||
            !fk_world_has(m->world, entity, component_of(m, at->component)));
}

static fk_bytes block_of(const fk_piece *piece) {
    return piece->is_container ? fk_snapshot_block(*fk_piece_snapshot(piece)) : (fk_bytes){0};
}

static fk_status prepare_components(mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = entity_of(arrival);
    fk_status status = FK_OK;
    for (fk_piece_pairs at = pairs_of(arrival); status == FK_OK && fk_pairs_next(&at);)
        if (is_written(m, &at, entity))
            status = fk_edit_reserve_component(&m->edit, entity, component_of(m, at.component),
                                               block_of(at.new_piece));
    return status;
}

// No data unless the piece is to be written, and may name lists. It lasts until the next call.
static fk_bytes value_with_lists(const mirror *m, const fk_piece_pairs *at, fk_entity entity) {
    const fk_sent_component *sent = &m->client->protocol.components[at->component];
    if (!fk_has_lists(m->world, sent->id.index) || !is_written(m, at, entity)) return (fk_bytes){0};
    if (at->new_piece->is_container) return block_of(at->new_piece);
    fk_image_show(&sent->shape, fk_piece_data(at->new_piece),
                  memset(m->client->shown, 0, sent->size));
    return (fk_bytes){m->client->shown, sent->size};
}

static bool lacks_lists(const mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = entity_of(arrival);
    for (fk_piece_pairs at = pairs_of(arrival); fk_pairs_next(&at);) {
        const fk_bytes value = value_with_lists(m, &at, entity);
        if (value.data && fk_missing_list(m->client->protocol.components[at.component].options,
                                          value, true, fk_store_of(m->world, entity)))
            return true;
    }
    return false;
}

// The lists that its values name now are kept, since some are the game's own.
static fk_status prepare_lists(mirror *m, const fk_arrival *arrival) {
    if (!m->world->registry->lists || !lacks_lists(m, arrival)) return FK_OK;
    const fk_entity entity = entity_of(arrival);
    fk_container live;
    coming_store *made = fk_workspace_take(m->memory, sizeof *made, FK_ALIGNOF(coming_store));
    fk_status status = made ? fk_collect_lists(&live, m->world, entity, m->memory) : FK_NO_MEMORY;
    for (fk_piece_pairs at = pairs_of(arrival); status == FK_OK && fk_pairs_next(&at);) {
        const fk_bytes value = value_with_lists(m, &at, entity);
        if (!value.data) continue;
        fk_pieces rest = at.new_pieces;
        const fk_piece *packed = fk_pieces_take(&rest, at.component + 1);
        status = fk_unpack_lists(&live, m->client->protocol.components[at.component].options, value,
                                 packed ? block_of(packed).data : NULL, m->memory);
    }
    if (status == FK_OK)
        status = fk_store_copy(&made->store, fk_workspace_allocator(m->memory), live.block, 0, 0);
    if (status != FK_OK) return fk_recycler_cause(&m->client->memory, status);
    made->next = NULL;
    made->arrival = arrival;
    *m->stores_end = made;
    m->stores_end = &made->next;
    return fk_edit_reserve_component(&m->edit, entity, (fk_component){m->world->registry->lists},
                                     fk_container_bytes(&made->store));
}

static fk_status prepare_link(mirror *m, uint32_t slot) {
    const fk_state *state = coming_state(m, slot);
    if (!state || !state->parent.bits) return FK_OK;
    const fk_entity child = fk_entity_of_state(slot, state);
    const fk_state *parent = coming_state(m, (uint32_t)state->parent.bits);
    if (!parent || parent->generation != state->parent.bits >> 32 ||
        fk_world_parent(m->world, child).bits == state->parent.bits)
        return FK_OK;
    return fk_edit_reserve_parent(&m->edit, child, state->parent);
}

static fk_status prepare_links(mirror *m) {
    fk_words32 *orphans = &m->client->orphans;
    const size_t most = fk_record_map_count(&m->client->records);
    if (most > fk_words32_capacity(orphans) && fk_words32_reserve(orphans, 2 * most) != FK_OK)
        return fk_recycler_cause(&m->client->memory, FK_NO_MEMORY);
    fk_status status = FK_OK;
    FOR_EACH_ARRIVAL (a, m)
        if (status == FK_OK) status = prepare_link(m, a->slot);
    for (size_t i = 0; i < fk_words32_count(orphans) && status == FK_OK; i++)
        status = prepare_link(m, *fk_words32_at(orphans, i));
    return status;
}

static fk_status prepare(mirror *m) {
    fk_status status = FK_OK;
    FOR_EACH_ARRIVAL (a, m) {
        const fk_entity entity = entity_of(a);
        const bool is_there = fk_world_is_alive(m->world, entity);
        m->relinks |=
            !is_there || fk_world_parent(m->world, entity).bits != a->new_state->parent.bits;
        if (entity.bits) status = fk_edit_reserve_entity(&m->edit, entity);
        if (status == FK_OK) status = prepare_components(m, a);
        if (status == FK_OK) status = prepare_lists(m, a);
        // A slot that is past all limits, or out of generations, fits no world.
        if (status != FK_OK) return status == FK_INVALID ? FK_FULL : status;
    }
    return m->relinks ? prepare_links(m) : FK_OK;
}

static void orphan(const mirror *m, fk_entity entity) {
    fk_record *record = fk_record_map_find(&m->client->records, (uint32_t)entity.bits);
    fk_family_leave(m->world, entity);
    if (!record || record->is_orphan) return;
    record->is_orphan = true;
    (void)fk_words32_push(&m->client->orphans, (uint32_t)entity.bits);
}

// Its local descendants go with it, but none of the server's.
static void destroy(const mirror *m, fk_entity entity) {
    for (fk_entity at = entity; at.bits;) {
        const fk_entity child = fk_world_first_child(m->world, at);
        if (fk_entity_is_local(child)) {
            at = child;
        } else if (child.bits) {
            orphan(m, child);
        } else {
            const fk_entity doomed = at;
            at = at.bits == entity.bits ? (fk_entity){0} : fk_world_parent(m->world, at);
            (void)fk_world_destroy(m->world, doomed);
        }
    }
}

// Not by fk_world_remove(), which might free a store that is about to be overwritten.
static void remove_component(const mirror *m, fk_entity entity, uint32_t component) {
    if (!is_lists(m, component))
        (void)fk_storage_remove(m->world, component_of(m, component).index, entity);
}

static void remove_other_components(const mirror *m, fk_entity entity, const fk_state *state) {
    fk_pieces pieces = fk_pieces_of(fk_whole_view(state));
    for (uint32_t component = 0; component < m->client->protocol.component_count; component++)
        if (!fk_pieces_take(&pieces, component)) remove_component(m, entity, component);
}

static void commit_entity(const mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = entity_of(arrival),
                    holder = fk_entity_in_slot(m->world, arrival->slot);
    if (m->overwrites_all || (arrival->slot == 0 && !arrival->old_state != !arrival->new_state))
        remove_other_components(m, holder, arrival->new_state);
    if (arrival->slot == 0) return;
    if (holder.bits != entity.bits) {
        destroy(m, holder);
        if (entity.bits) fk_world_adopt(m->world, entity);
    }
    if (!entity.bits) return;
    const fk_state *old = arrival->old_state, *now = arrival->new_state;
    const bool is_all_new =
        m->overwrites_all || holder.bits != entity.bits || !fk_is_same_entity(old, now);
    if (is_all_new || old->owner != now->owner)
        (void)fk_world_set_owner(m->world, entity, now->owner);
    if ((is_all_new || old->parent.bits != now->parent.bits) &&
        fk_world_parent(m->world, entity).bits != now->parent.bits)
        orphan(m, entity);
}

static void commit_piece(mirror *m, fk_entity entity, const fk_piece *piece) {
    const fk_sent_component *sent = &m->client->protocol.components[piece->component];
    if (piece->is_container) {
        fk_edit_put_container(&m->edit, entity, sent->id, block_of(piece));
        return;
    }
    const bool is_new = !fk_world_has(m->world, entity, sent->id);
    void *value = fk_edit_put(&m->edit, entity, sent->id);
    if (!sent->options->schema) return;
    if (is_new) fk_schema_write_defaults(sent->options->schema, value);
    fk_image_show(&sent->shape, fk_piece_data(piece), value);
}

static void commit_components(mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = entity_of(arrival);
    for (fk_piece_pairs at = pairs_of(arrival); fk_pairs_next(&at);) {
        if (!at.new_piece) remove_component(m, entity, at.component);
        if (is_written(m, &at, entity)) commit_piece(m, entity, at.new_piece);
    }
    if (m->stores && m->stores->arrival == arrival) {
        fk_edit_put_container(&m->edit, entity, (fk_component){m->world->registry->lists},
                              fk_container_bytes(&m->stores->store));
        m->stores = m->stores->next;
    }
    if (m->world->registry->lists)
        fk_release_idle_store(m->world, arrival->slot ? entity : fk_singleton());
}

static void commit_links(const mirror *m) {
    uint32_t *slots = fk_words32_data(&m->client->orphans);
    size_t kept = 0;
    for (size_t i = 0; i < fk_words32_count(&m->client->orphans); i++) {
        const fk_state *state = coming_state(m, slots[i]);
        if (state && fk_world_set_parent(m->world, fk_entity_of_state(slots[i], state),
                                         state->parent) != FK_OK)
            slots[kept++] = slots[i];
        else
            fk_record_map_find(&m->client->records, slots[i])->is_orphan = false;
    }
    (void)fk_words32_resize(&m->client->orphans, kept);
}

fk_status fk_mirror_arrivals(fk_client *client, bool overwrites_all) {
    const fk_arrival *first = fk_arrival_list_data(&client->arrivals);
    fk_workspace memory;
    fk_workspace_begin(&memory, fk_recycler_allocator(&client->memory), UINT64_MAX);
    mirror m = {client,
                client->world,
                first,
                first + fk_arrival_list_count(&client->arrivals),
                overwrites_all,
                .edit = fk_edit_begin(client->world),
                .memory = &memory};
    m.stores_end = &m.stores;
    const fk_status status = prepare(&m);
    if (status == FK_OK) {
        FOR_EACH_ARRIVAL (a, &m) {
            commit_entity(&m, a);
            commit_components(&m, a);
        }
        if (m.relinks) commit_links(&m);
    } else {
        fk_edit_abandon(&m.edit);
    }
    (void)fk_workspace_end(&memory, FK_OK);
    return status;
}
