// The differences between the states that a client applies, queued until the game takes them.
#include "codec/patch.h"
#include "net/client.h"

typedef struct queued {
    struct queued *next;
    fk_event event;
} queued;

// The events of one packet, with copies of their values.
struct fk_event_batch {
    fk_event_batch *next;
    queued *first, **end;
    fk_workspace memory;
};

typedef struct finder {
    fk_client *client;
    fk_event_batch *batch;
    fk_reader keeper; // Takes the batch's memory, and keeps the first failure.
    fk_event about;   // The entity, the tick and the component.
    const fk_topic *topic;
    bool has_ops;
    fk_event_kind announcement; // What comes before the first of them, if anything.
} finder;

// NULL if there is no memory.
static fk_event *add(finder *f, fk_event_kind kind) {
    queued *added = fk_reader_space(&f->keeper, sizeof *added, FK_ALIGNOF(queued));
    if (!added) return NULL;
    *added = (queued){NULL, f->about};
    added->event.kind = kind;
    *f->batch->end = added;
    f->batch->end = &added->next;
    return &added->event;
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
    const fk_schema *schema = f->topic->options->schema;
    if (!piece || !schema) return NULL;
    const fk_registration *known = &f->client->world->registry->entries[f->topic->component.index];
    void *value = fk_reader_space(&f->keeper, schema->size, known->cell_align);
    if (!value) return NULL;
    fk_schema_write_defaults(schema, value);
    fk_image_show(&f->topic->shape, fk_piece_data(piece), value);
    return value;
}

static const void *keep_value(finder *f, const void *value) {
    const fk_part *part = &f->topic->codec->value;
    return value && part->size ? fk_keep_value(&f->keeper, part, value) : NULL;
}

static bool add_op(void *context, const fk_op *op) {
    static const fk_event_kind kinds[] = {[FK_OP_ADD] = FK_EVENT_ENTRY_ADDED,
                                          [FK_OP_CHANGE] = FK_EVENT_ENTRY_CHANGED,
                                          [FK_OP_REMOVE] = FK_EVENT_ENTRY_REMOVED,
                                          [FK_OP_MOVE] = FK_EVENT_ENTRY_MOVED};
    finder *f = context;
    const fk_codec *codec = f->topic->codec;
    const bool is_first = !f->has_ops;
    f->has_ops = true;
    if (!f->batch) return false;
    if (is_first && f->announcement) (void)add(f, f->announcement);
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

// Where a piece is NULL, an empty container stands in.
static void add_ops(finder *f, const fk_piece *old, const fk_piece *now,
                    fk_event_kind announcement) {
    fk_recycler *memory = &f->client->memory;
    fk_container empty = {0};
    f->has_ops = false;
    f->announcement = announcement;
    if (!(old && now) && !fk_require_ok(&f->keeper, fk_topic_empty(f->topic, memory, 0, &empty)))
        return;
    const fk_bytes from =
        old ? fk_edition_block(*fk_piece_edition(old)) : fk_container_bytes(&empty);
    const fk_bytes to = now ? fk_edition_block(*fk_piece_edition(now)) : fk_container_bytes(&empty);
    fk_require_ok(&f->keeper,
                  fk_diff(f->topic->options->type, from, to, fk_recycler_allocator(memory), add_op,
                          f, &f->topic->sending));
    fk_container_free(&empty);
}

// An update that is sent again makes an edition like the last. With that one in its place, the
// world's container is left alone.
static void compare_containers(finder *f, const fk_piece *old, const fk_piece *now) {
    add_ops(f, old, now, FK_EVENT_CHANGED);
    if (f->has_ops || f->keeper.status != FK_OK) return;
    fk_edition_release(&f->client->memory, *fk_piece_edition(now));
    *fk_piece_edition(now) = *fk_piece_edition(old);
    (*fk_piece_edition(now))->holders++;
}

static void compare_pieces(finder *f, const fk_piece *old, const fk_piece *now) {
    const bool is_container = f->topic->codec != NULL;
    if (is_container && old && now) {
        compare_containers(f, old, now);
    } else if (f->batch) {
        if (is_container && old) add_ops(f, old, NULL, 0);
        fk_event *event =
            add(f, !old ? FK_EVENT_ADDED : (now ? FK_EVENT_CHANGED : FK_EVENT_REMOVED));
        if (event) event->old_value = keep_struct(f, old);
        if (event) event->new_value = keep_struct(f, now);
        if (is_container && now) add_ops(f, NULL, now, 0);
    }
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
        f->topic = &f->client->protocol.topics[at.topic];
        f->about.component = f->topic->component;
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
        f.batch->first = NULL;
        f.batch->end = &f.batch->first;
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
        (void)fk_workspace_end(&batch->memory, FK_OK);
        fk_recycle(&client->memory, batch);
        batch = next;
    }
}

void fk_events_publish(fk_client *client, fk_event_batch *batch) {
    if (!batch || !batch->first) {
        fk_events_free(client, batch);
        return;
    }
    *(client->oldest_events ? &client->newest_events->next : &client->oldest_events) = batch;
    client->newest_events = batch;
}

bool fk_client_event(fk_client *client, fk_event *event) {
    fk_event_batch *batch = client->oldest_events;
    if (batch && !batch->first) {
        client->oldest_events = batch->next;
        batch->next = NULL;
        fk_events_free(client, batch);
        batch = client->oldest_events;
    }
    if (!batch) return false;
    *event = batch->first->event;
    batch->first = batch->first->next;
    return true;
}
