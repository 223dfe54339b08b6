// The events that wait for the game, in a batch for each packet.
#ifndef FK_NET_EVENT_QUEUE_H
#define FK_NET_EVENT_QUEUE_H

#include "codec/workspace.h"
#include "net/state/state.h"

#include <firkin/client.h>

typedef struct fk_queued_event {
    struct fk_queued_event *next;
    fk_event event;
    fk_state *state; ///< These two are for a component that comes or goes.
    const fk_piece *piece;
    const fk_destroyed *destroyed;
} fk_queued_event;

typedef struct fk_event_batch {
    struct fk_event_batch *next;
    fk_queued_event *all, **end;
    fk_queued_event *first; ///< Those before it have been taken.
    size_t held;            ///< The bytes of the states that it holds, with their containers.
    uint32_t age;           ///< The recycler's, which counts the client's writes.
    bool follows_gap;       ///< Events before it were dropped, and the game has not been told.
    fk_workspace memory;    ///< For the events, and copies of their values.
} fk_event_batch;

typedef struct fk_event_queue {
    fk_event_batch *oldest, *newest;
    size_t weight; ///< Of all the batches, in bytes.
    bool ends_in_gap;
    fk_walk entries; ///< These three are how far the oldest event has been taken.
    uint32_t entries_taken;
    bool has_taken_itself;
    const fk_queued_event *last_taken;
    fk_event_batch *dropped; ///< That of `last_taken`, if it has left the queue.
} fk_event_queue;

/// An empty batch, or NULL.
fk_event_batch *fk_events_begin(fk_client *client);

/// One of these two ends each batch. Both take NULL.
void fk_events_publish(fk_client *client, fk_event_batch *batch);
void fk_events_free(fk_client *client, fk_event_batch *batch);

/// For a batch that has run out of memory. If it is past the limit of the whole queue, so that a
/// later try would do no better, this makes it a gap and returns true.
bool fk_events_drop_if_too_many(fk_client *client, fk_event_batch *batch);

/// The `reclaim` of a client's recycler. Events that came since the last write stay, because the
/// game is about to take them, and the server sends a refused packet's state again.
bool fk_events_reclaim(fk_recycler *memory);

void fk_events_clear(fk_client *client);

/// Writes a struct's piece to `value`, over the defaults. NULL if that is, or for any other piece.
const void *fk_show_struct(const fk_sent_component *component, const fk_piece *piece, void *value);

#endif
