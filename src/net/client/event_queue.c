#include "codec/delta.h"
#include "net/client/client.h"

const void *fk_show_struct(const fk_sent_component *component, const fk_piece *piece, void *value) {
    if (!value || !component->options->schema) return NULL;
    fk_schema_write_defaults(component->options->schema, value);
    fk_image_show(&component->shape, fk_piece_data(piece), value);
    return value;
}

static size_t most_weight(const fk_client *client) {
    return client->memory.limit / 4;
}

static size_t weight_of(const fk_event_batch *batch) {
    return sizeof *batch + batch->held + (size_t)(PTRDIFF_MAX - batch->memory.budget);
}

static void start_empty(fk_client *client, fk_event_batch *batch) {
    batch->next = NULL;
    batch->all = batch->first = NULL;
    batch->end = &batch->all;
    batch->held = 0;
    batch->age = client->memory.age;
    batch->follows_gap = false;
    fk_workspace_begin(&batch->memory, fk_recycler_allocator(&client->memory), PTRDIFF_MAX);
}

fk_event_batch *fk_events_begin(fk_client *client) {
    fk_event_batch *batch = fk_recycler_take(&client->memory, sizeof *batch);
    if (batch) start_empty(client, batch);
    return batch;
}

// `kept` may be NULL.
static void release_states(fk_client *client, const fk_event_batch *batch,
                           const fk_queued_event *kept) {
    for (fk_queued_event *node = batch->all; node; node = node->next) {
        if (node == kept || !node->state) continue;
        if (node->piece->is_container) (*fk_piece_snapshot(node->piece))->pins--;
        fk_state_release(&client->memory, node->state);
        node->state = NULL;
    }
}

static void free_events(fk_client *client, fk_event_batch *batch) {
    release_states(client, batch, NULL);
    (void)fk_workspace_end(&batch->memory, FK_OK);
}

void fk_events_free(fk_client *client, fk_event_batch *batch) {
    if (batch) free_events(client, batch);
    fk_recycle(&client->memory, batch);
}

bool fk_events_drop_if_too_many(fk_client *client, fk_event_batch *batch) {
    if (weight_of(batch) <= most_weight(client)) return false;
    free_events(client, batch);
    start_empty(client, batch);
    batch->follows_gap = true;
    return true;
}

// The last event that the game took may point into the batch, which then has to stay for now.
static void remove_oldest(fk_client *client) {
    fk_event_queue *queue = &client->events;
    fk_event_batch *batch = queue->oldest;
    queue->oldest = batch->next;
    queue->weight -= weight_of(batch);
    queue->has_taken_itself = false;
    queue->entries_taken = 0;
    if (queue->last_taken && !queue->dropped) {
        release_states(client, batch, queue->last_taken);
        queue->dropped = batch;
    } else {
        fk_events_free(client, batch);
    }
}

// Whether the game has been given a tick to take the batch, or has lost the events just before it.
static bool is_overdue(const fk_client *client, const fk_event_batch *batch) {
    return batch && (batch->follows_gap || batch->age != client->memory.age);
}

static bool *gap_at_front(fk_event_queue *queue) {
    return queue->oldest ? &queue->oldest->follows_gap : &queue->ends_in_gap;
}

// The oldest batch stays after its last event is taken, until the game asks for another.
static bool is_all_taken(const fk_event_queue *queue) {
    const fk_queued_event *node = queue->oldest->first;
    if (node->next || !queue->has_taken_itself) return false;
    return !node->piece || !node->piece->is_container ||
           queue->entries_taken ==
               fk_block_count(fk_snapshot_block(*fk_piece_snapshot(node->piece)));
}

static void drop_oldest(fk_client *client) {
    fk_event_queue *queue = &client->events;
    const bool leaves_gap = !is_all_taken(queue);
    remove_oldest(client);
    *gap_at_front(queue) |= leaves_gap;
}

bool fk_events_reclaim(fk_recycler *memory) {
    fk_client *client = (fk_client *)(void *)memory;
    if (!is_overdue(client, client->events.oldest)) return false;
    drop_oldest(client);
    return true;
}

void fk_events_publish(fk_client *client, fk_event_batch *batch) {
    fk_event_queue *queue = &client->events;
    if (!batch || !batch->all) {
        queue->ends_in_gap |= batch && batch->follows_gap;
        fk_events_free(client, batch);
        return;
    }
    const uint64_t tick = batch->all->event.tick;
    // A game may write after each packet, so a tick's own events never push one another out.
    while (queue->weight + weight_of(batch) > most_weight(client) &&
           is_overdue(client, queue->oldest) &&
           (queue->oldest->follows_gap || queue->oldest->all->event.tick != tick))
        drop_oldest(client);
    batch->first = batch->all;
    batch->follows_gap = queue->ends_in_gap;
    queue->ends_in_gap = false;
    queue->weight += weight_of(batch);
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = batch;
    queue->newest = batch;
}

static void forget_last_taken(fk_client *client) {
    fk_events_free(client, client->events.dropped);
    client->events.dropped = NULL;
    client->events.last_taken = NULL;
}

void fk_events_clear(fk_client *client) {
    forget_last_taken(client);
    while (client->events.oldest) remove_oldest(client);
}

// False after the last entry of the node's container.
static bool take_entry(fk_client *client, const fk_queued_event *node, fk_event *event) {
    const fk_codec *codec = client->protocol.components[node->piece->component].codec;
    const bool is_added = node->event.kind == FK_EVENT_ADDED;
    fk_walk *walk = &client->events.entries;
    if (client->events.entries_taken == 0)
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
                        has_place ? client->events.entries_taken : 0,
                        is_added ? NULL : value,
                        is_added ? value : NULL,
                        false};
    client->events.entries_taken++;
    return true;
}

static void take_itself(fk_client *client, const fk_queued_event *node, fk_event *event) {
    *event = node->event;
    if (!node->piece) return;
    *(event->kind == FK_EVENT_ADDED ? &event->new_value : &event->old_value) = fk_show_struct(
        &client->protocol.components[node->piece->component], node->piece, client->shown);
}

// False once the node has given all its events.
static bool take_from(fk_client *client, const fk_queued_event *node, fk_event *event) {
    const bool has_entries = node->piece && node->piece->is_container;
    const bool entries_are_next =
        client->events.has_taken_itself == (node->event.kind == FK_EVENT_ADDED);
    if (has_entries && entries_are_next && take_entry(client, node, event)) return true;
    if (client->events.has_taken_itself) return false;
    take_itself(client, node, event);
    return client->events.has_taken_itself = true;
}

bool fk_client_event(fk_client *client, fk_event *event) {
    fk_event_queue *queue = &client->events;
    for (forget_last_taken(client); !*gap_at_front(queue); remove_oldest(client)) {
        fk_event_batch *batch = queue->oldest;
        if (!batch) return false;
        for (; batch->first; batch->first = batch->first->next) {
            if (take_from(client, batch->first, event)) {
                queue->last_taken = batch->first;
                return true;
            }
            queue->has_taken_itself = false;
            queue->entries_taken = 0;
        }
    }
    *gap_at_front(queue) = false;
    *event = (fk_event){.kind = FK_EVENT_DROPPED};
    return true;
}

const fk_destroyed *fk_client_destroyed(const fk_client *client) {
    return client->events.last_taken ? client->events.last_taken->destroyed : NULL;
}
