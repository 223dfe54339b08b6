// The differences between the states that a client applies, queued until the game takes them.
// A few bits can add or remove a whole component, so its values and entries are not copied: its
// event holds the state, and they are read from that as they are taken.
#include "codec/delta.h"
#include "codec/patch.h"
#include "net/client/client.h"

typedef struct queued {
    struct queued *next;
    fk_event event;
    fk_state *state; // These two are for a component that comes or goes.
    const fk_piece *piece;
} queued;

// The events of one packet, with copies of their values.
struct fk_event_batch {
    fk_event_batch *next;
    queued *all, *first, **end; // `first` is the first that has not been taken.
    fk_workspace memory;
};

typedef struct finder {
    fk_client *client;
    fk_event_batch *batch;
    fk_reader keeper; // Takes the batch's memory, and keeps the first failure.
    fk_event about;   // The entity, the tick and the component.
    const fk_sent_component *component;
    bool has_ops;
} finder;

// NULL if there is no memory.
static queued *enqueue(finder *f, fk_event_kind kind) {
    queued *added = fk_reader_space(&f->keeper, sizeof *added, FK_ALIGNOF(queued));
    if (!added) return NULL;
    *added = (queued){.event = f->about};
    added->event.kind = kind;
    *f->batch->end = added;
    f->batch->end = &added->next;
    return added;
}

static fk_event *add(finder *f, fk_event_kind kind) {
    queued *added = enqueue(f, kind);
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

static const void *show_struct(const fk_sent_component *component, const fk_piece *piece,
                               void *value) {
    if (!value || !component->options->schema) return NULL;
    fk_schema_write_defaults(component->options->schema, value);
    fk_image_show(&component->shape, fk_piece_data(piece), value);
    return value;
}

static const void *keep_struct(finder *f, const fk_piece *piece) {
    const fk_registration *known = &f->client->world->registry->entries[f->component->id.index];
    return show_struct(f->component, piece,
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

static void add_whole(finder *f, fk_event_kind kind, const fk_state *state, const fk_piece *piece) {
    queued *added = f->batch ? enqueue(f, kind) : NULL;
    if (!added) return;
    added->state = fk_state_hold((fk_state *)state);
    added->piece = piece;
    if (piece->is_container) (*fk_piece_snapshot(piece))->pins++;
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
    for (fk_piece_pairs at = fk_pairs_of(fk_whole_view(old), fk_whole_view(now));
         fk_pairs_next(&at);) {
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
    if (f->batch && old && !now && slot != 0) (void)add(f, FK_EVENT_DESTROYED);
}

fk_status fk_events_find(fk_client *client, fk_event_batch **batch) {
    finder f = {.client = client};
    if (!client->options.ignores_events && !fk_arrival_list_is_empty(&client->arrivals)) {
        *batch = f.batch = fk_recycler_take(&client->memory, sizeof *f.batch);
        if (!f.batch) return FK_NO_MEMORY;
        f.batch->next = NULL;
        f.batch->all = NULL;
        f.batch->end = &f.batch->all;
        f.keeper.memory = &f.batch->memory;
        fk_workspace_begin(f.keeper.memory, fk_recycler_allocator(&client->memory), UINT64_MAX);
    }
    for (fk_arrival_list_iter it = fk_arrival_list_iterate(&client->arrivals);
         f.keeper.status == FK_OK && fk_arrival_list_next(&it);) {
        const fk_arrival *a = it.value;
        if (a->is_late) continue;
        const bool stays = fk_is_same_entity(a->old_state, a->new_state);
        f.about.tick = a->version->tick;
        if (!stays) compare_states(&f, a->slot, a->old_state, NULL);
        compare_states(&f, a->slot, stays ? a->old_state : NULL, a->new_state);
    }
    return f.keeper.status;
}

void fk_events_free(fk_client *client, fk_event_batch *batch) {
    while (batch) {
        fk_event_batch *next = batch->next;
        for (const queued *node = batch->all; node; node = node->next) {
            if (node->piece && node->piece->is_container) (*fk_piece_snapshot(node->piece))->pins--;
            fk_state_release(&client->memory, node->state);
        }
        (void)fk_workspace_end(&batch->memory, FK_OK);
        fk_recycle(&client->memory, batch);
        batch = next;
    }
}

void fk_events_publish(fk_client *client, fk_event_batch *batch) {
    if (!batch || !batch->all) {
        fk_events_free(client, batch);
        return;
    }
    *(client->oldest_events ? &client->newest_events->next : &client->oldest_events) = batch;
    client->newest_events = batch;
    batch->first = batch->all;
}

// False after the last entry of the node's container.
static bool take_entry(fk_client *client, const queued *node, fk_event *event) {
    const fk_codec *codec = client->protocol.components[node->piece->component].codec;
    const bool is_added = node->event.kind == FK_EVENT_ADDED;
    fk_walk *walk = &client->entries;
    if (client->entries_taken == 0)
        *walk = fk_block_walk(codec->type, fk_snapshot_block(*fk_piece_snapshot(node->piece)));
    if (!fk_walk_next(walk)) return false;
    const void *value = codec->value.size ? walk->value : NULL;
    const bool has_place = is_added && fk_op_has_place(codec, FK_OP_ADD);
    *event = (fk_event){is_added ? FK_EVENT_ENTRY_ADDED : FK_EVENT_ENTRY_REMOVED,
                        node->event.component,
                        node->event.entity,
                        node->event.tick,
                        walk->key,
                        walk->ordinal,
                        has_place ? client->entries_taken : 0,
                        is_added ? NULL : value,
                        is_added ? value : NULL};
    client->entries_taken++;
    return true;
}

static void take_itself(fk_client *client, const queued *node, fk_event *event) {
    *event = node->event;
    if (!node->piece) return;
    *(event->kind == FK_EVENT_ADDED ? &event->new_value : &event->old_value) = show_struct(
        &client->protocol.components[node->piece->component], node->piece, client->shown);
}

// False once the node has given all its events.
static bool take_from(fk_client *client, const queued *node, fk_event *event) {
    const bool has_entries = node->piece && node->piece->is_container;
    const bool entries_are_next = client->has_taken_itself == (node->event.kind == FK_EVENT_ADDED);
    if (has_entries && entries_are_next && take_entry(client, node, event)) return true;
    if (client->has_taken_itself) return false;
    take_itself(client, node, event);
    return client->has_taken_itself = true;
}

bool fk_client_event(fk_client *client, fk_event *event) {
    for (fk_event_batch *batch; (batch = client->oldest_events) != NULL;) {
        for (; batch->first; batch->first = batch->first->next) {
            if (take_from(client, batch->first, event)) return true;
            client->has_taken_itself = false;
            client->entries_taken = 0;
        }
        client->oldest_events = batch->next;
        batch->next = NULL;
        fk_events_free(client, batch);
    }
    return false;
}
