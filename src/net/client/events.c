// Finds the differences between the states that a client applies.
// A few bits can add or remove a whole component, so its values and entries are not copied: its
// event holds the state, and they are read from that as they are taken.
#include "codec/delta.h"
#include "codec/patch.h"
#include "net/client/client.h"
#include "world/destroyed.h"

typedef struct finder {
    fk_client *client;
    fk_event_batch *batch;
    fk_reader keeper; // Takes the batch's memory, and keeps the first failure.
    fk_event about;   // The entity, the tick and the component.
    const fk_sent_component *component;
    const fk_state *last_held;
    bool has_ops;
} finder;

// NULL if there is no memory.
static fk_queued_event *enqueue(finder *f, fk_event_kind kind) {
    fk_queued_event *added =
        fk_reader_space(&f->keeper, sizeof *added, FK_ALIGNOF(fk_queued_event));
    if (!added) return NULL;
    added->next = NULL;
    added->state = NULL;
    added->piece = NULL;
    added->destroyed = NULL;
    added->event = f->about;
    added->event.kind = kind;
    *f->batch->end = added;
    f->batch->end = &added->next;
    return added;
}

static fk_event *add(finder *f, fk_event_kind kind) {
    fk_queued_event *added = enqueue(f, kind);
    return added ? &added->event : NULL;
}

static void *keep(finder *f, const void *bytes, size_t size) {
    void *copy = fk_reader_space(&f->keeper, size, sizeof(uint64_t));
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static void add_if_changed(finder *f, fk_event_kind kind, const void *old, const void *now,
                           size_t size) {
    fk_event *event = memcmp(old, now, size) != 0 ? add(f, kind) : NULL;
    if (!event) return;
    event->old_value = keep(f, old, size);
    event->new_value = keep(f, now, size);
}

static const void *keep_struct(finder *f, const fk_piece *piece) {
    const fk_registration *known = &f->client->world->registry->entries[f->component->id.index];
    return fk_show_struct(f->component, piece,
                          fk_reader_space(&f->keeper, known->cell_size, known->cell_align));
}

static const void *keep_value(finder *f, const void *value) {
    const fk_part *part = &f->component->codec->value;
    return value && part->size ? fk_keep_value(&f->keeper, part, value) : NULL;
}

static bool add_op(void *context, const fk_op *op) {
    static const fk_event_kind kinds[] = {[FK_OP_ADD] = FK_EVENT_ENTRY_ADDED,
                                          [FK_OP_CHANGE] = FK_EVENT_ENTRY_CHANGED,
                                          [FK_OP_REMOVE] = FK_EVENT_ENTRY_REMOVED,
                                          [FK_OP_MOVE] = FK_EVENT_ENTRY_MOVED};
    finder *f = context;
    const fk_codec *codec = f->component->codec;
    const bool is_first = !f->has_ops;
    f->has_ops = true;
    if (!f->batch) return false;
    if (is_first) (void)add(f, FK_EVENT_CHANGED);
    fk_event *event = op->kind == FK_OP_FREE_LIST ? NULL : add(f, kinds[op->kind]);
    if (event) {
        event->key = codec->key.size ? fk_keep_value(&f->keeper, &codec->key, op->key)
                                     : keep(f, op->key, fk_identity_field(codec->type).size);
        event->ordinal = op->ordinal;
        event->place = op->place;
        event->old_value = keep_value(f, op->old_value);
        event->new_value = keep_value(f, op->new_value);
    }
    return f->keeper.status == FK_OK;
}

// An update that is sent again makes a snapshot like the last. With that one in its place, the
// world's container is left alone.
static void compare_containers(finder *f, const fk_piece *old, const fk_piece *now) {
    f->has_ops = false;
    fk_require_ok(&f->keeper,
                  fk_diff(f->component->options->type, fk_snapshot_block(*fk_piece_snapshot(old)),
                          fk_snapshot_block(*fk_piece_snapshot(now)),
                          fk_recycler_allocator(&f->client->memory), add_op, f,
                          &f->component->sending));
    if (f->has_ops || f->keeper.status != FK_OK) return;
    fk_snapshot_release(&f->client->memory, *fk_piece_snapshot(now));
    *fk_piece_snapshot(now) = *fk_piece_snapshot(old);
    (*fk_piece_snapshot(now))->holders++;
}

static void compare_pieces(finder *f, const fk_piece *old, const fk_piece *now) {
    if (old->is_container) compare_containers(f, old, now);
    fk_event *event = f->batch && !old->is_container ? add(f, FK_EVENT_CHANGED) : NULL;
    if (!event) return;
    event->old_value = keep_struct(f, old);
    event->new_value = keep_struct(f, now);
}

static size_t weight_of(const fk_state *state) {
    size_t weight = state->size;
    fk_pieces pieces = fk_pieces_of(state);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container)
            weight += sizeof(fk_container_snapshot) + (*fk_piece_snapshot(piece))->size;
    return weight;
}

static void add_whole(finder *f, fk_event_kind kind, const fk_state *state, const fk_piece *piece) {
    fk_queued_event *added = f->batch ? enqueue(f, kind) : NULL;
    if (!added) return;
    added->state = fk_state_hold((fk_state *)state);
    added->piece = piece;
    if (piece->is_container) (*fk_piece_snapshot(piece))->pins++;
    if (f->last_held != state) f->batch->held += weight_of(state);
    f->last_held = state;
}

static void add_destroyed(finder *f, bool is_hidden) {
    fk_queued_event *added = enqueue(f, FK_EVENT_DESTROYED);
    if (!added) return;
    added->event.is_hidden = is_hidden;
    if (!fk_keep_own_components(f->client->world, f->about.entity, &f->batch->memory,
                                &added->destroyed))
        fk_require_ok(&f->keeper, FK_NO_MEMORY);
}

// They are of one entity, and either may be NULL.
static void compare_states(finder *f, uint32_t slot, const fk_state *old, const fk_state *now) {
    static const fk_state nobody = {0};
    const fk_state *before = old ? old : &nobody;
    f->about.entity = fk_entity_of_state(slot, now ? now : before);
    if (f->batch && now) {
        if (!old && slot != 0) (void)add(f, FK_EVENT_SPAWNED);
        add_if_changed(f, FK_EVENT_OWNER_CHANGED, &before->owner, &now->owner, sizeof now->owner);
        add_if_changed(f, FK_EVENT_PARENT_CHANGED, &before->parent, &now->parent,
                       sizeof now->parent);
    }
    for (fk_piece_pairs at = fk_pairs_of(old, now); fk_pairs_next(&at);) {
        if (fk_pieces_same(at.old_piece, at.new_piece)) continue;
        f->component = &f->client->protocol.components[at.component];
        if (f->component->is_lists) continue;
        f->about.component = f->component->id;
        if (!at.old_piece)
            add_whole(f, FK_EVENT_ADDED, now, at.new_piece);
        else if (!at.new_piece)
            add_whole(f, FK_EVENT_REMOVED, old, at.old_piece);
        else
            compare_pieces(f, at.old_piece, at.new_piece);
    }
    f->about.component = (fk_component){0};
}

// With no batch, it only shares the snapshots.
static fk_status compare_arrivals(fk_client *client, fk_event_batch *batch) {
    finder f = {client, batch, .keeper.memory = batch ? &batch->memory : NULL};
    for (fk_arrival_list_iter it = fk_arrival_list_iterate(&client->arrivals);
         f.keeper.status == FK_OK && fk_arrival_list_next(&it);) {
        const fk_arrival *a = it.value;
        if (a->is_late) continue;
        const bool stays = fk_is_same_entity(a->old_state, a->new_state);
        f.about.tick = a->version->tick;
        if (!stays && a->old_state) {
            compare_states(&f, a->slot, a->old_state, NULL);
            if (batch && a->slot != 0) add_destroyed(&f, a->is_hidden);
        }
        compare_states(&f, a->slot, stays ? a->old_state : NULL, a->new_state);
    }
    return f.keeper.status;
}

fk_status fk_events_find(fk_client *client, fk_event_batch **batch) {
    if (client->options.ignores_events || fk_arrival_list_is_empty(&client->arrivals))
        return compare_arrivals(client, NULL);
    *batch = fk_events_begin(client);
    if (!*batch) return FK_NO_MEMORY;
    const fk_status status = compare_arrivals(client, *batch);
    if (status == FK_OK || !fk_events_drop_if_too_many(client, *batch)) return status;
    return compare_arrivals(client, NULL);
}
