#include "net/messages/message_queue.h"

#include <firkin/assertion.h>

FK_STATIC_ASSERT(sizeof(fk_queued_message) == 24, "a queue fills alike on every platform");

bool fk_message_queue_reserve(fk_message_queue *queue, fk_recycler *memory, size_t size) {
    if (fk_queued_size(size) <= queue->room - queue->end) return true;
    const size_t used = fk_message_queue_size(queue), room = 2 * used + fk_queued_size(size);
    unsigned char *bytes = fk_recycler_take(memory, room);
    if (!bytes) return false;
    if (used) memcpy(bytes, queue->bytes + queue->first, used);
    fk_recycle(memory, queue->bytes);
    *queue = (fk_message_queue){bytes, 0, used, room};
    return true;
}

void fk_message_queue_push(fk_message_queue *queue, fk_queued_message head, const void *bytes) {
    FK_ASSERT(fk_queued_size(head.size) <= queue->room - queue->end, "room has been reserved");
    memcpy(queue->bytes + queue->end, &head, sizeof head);
    memcpy(queue->bytes + queue->end + sizeof head, bytes, head.size);
    queue->end += fk_queued_size(head.size);
}

void fk_message_queue_drop(fk_message_queue *queue, fk_recycler *memory,
                           const fk_queued_message *kept) {
    if (kept) {
        queue->first = (size_t)((const unsigned char *)kept - queue->bytes);
        return;
    }
    fk_recycle(memory, queue->bytes);
    *queue = (fk_message_queue){0};
}
