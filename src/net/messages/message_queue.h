// Encoded messages, or batches of them, in one block. A zeroed queue is empty, and an empty one has
// no memory.
#ifndef FK_NET_MESSAGES_MESSAGE_QUEUE_H
#define FK_NET_MESSAGES_MESSAGE_QUEUE_H

#include "net/recycler.h"

/// Its bytes follow it, and then the entities that it names.
typedef struct fk_queued_message {
    uint64_t tick;
    fk_entity about; ///< Unless that is null, the message is only for those who see it.
    uint32_t size;
    uint8_t named_count;
    bool was_seen; ///< That entity, when the message was queued.
} fk_queued_message;

typedef struct fk_message_queue {
    unsigned char *bytes;
    size_t first, end, room;
    size_t undecided; ///< How many bytes at its end have messages that wait for their tick.
    size_t unlikely;  ///< How many of those are about entities that the peer does not see yet.
} fk_message_queue;

static inline size_t fk_queued_size(const fk_queued_message *message) {
    return sizeof *message + (size_t)fk_align_up(message->size, sizeof(fk_entity)) +
           message->named_count * sizeof(fk_entity);
}

static inline fk_entity *fk_named_entities(const fk_queued_message *message) {
    return (fk_entity *)(void *)((char *)message + fk_queued_size(message)) - message->named_count;
}

static inline size_t fk_message_queue_size(const fk_message_queue *queue) {
    return queue->end - queue->first;
}

/// The one after `previous`, or the first if that is NULL. NULL after the last.
static inline fk_queued_message *fk_next_queued(const fk_message_queue *queue,
                                                const fk_queued_message *previous) {
    const size_t at = previous ? (size_t)((const unsigned char *)previous - queue->bytes) +
                                     fk_queued_size(previous)
                               : queue->first;
    return at < queue->end ? (fk_queued_message *)(void *)(queue->bytes + at) : NULL;
}

/// Makes room for that many bytes more.
bool fk_message_queue_reserve(fk_message_queue *queue, fk_recycler *memory, size_t size);

/// There is room. It leaves the named entities to the caller.
fk_queued_message *fk_message_queue_push(fk_message_queue *queue, fk_queued_message head,
                                         const void *bytes);

/// Drops those before `kept`, or all if that is NULL.
void fk_message_queue_drop(fk_message_queue *queue, fk_recycler *memory,
                           const fk_queued_message *kept);

#endif
