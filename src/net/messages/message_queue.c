#include "net/messages/message_queue.h"

#include <firkin/assertion.h>

FK_STATIC_ASSERT(sizeof(fk_queued_message) == 24, "a queue fills alike on every platform");

bool fk_message_queue_reserve(fk_message_queue *queue, fk_recycler *memory, size_t size) {
    if (size <= queue->room - queue->end) return true;
    const size_t used = fk_message_queue_size(queue), room = 2 * used + size;
    unsigned char *bytes = fk_recycler_take(memory, room);
    if (!bytes) return false;
    if (used) memcpy(bytes, queue->bytes + queue->first, used);
    fk_recycle(memory, queue->bytes);
    *queue = (fk_message_queue){bytes, 0, used, room, queue->undecided, queue->unlikely};
    return true;
}

fk_queued_message *fk_message_queue_push(fk_message_queue *queue, fk_queued_message head,
                                         const void *bytes) {
    FK_ASSERT(fk_queued_size(&head) <= queue->room - queue->end, "room has been reserved");
    fk_queued_message *added = memcpy(queue->bytes + queue->end, &head, sizeof head);
    memcpy(added + 1, bytes, head.size);
    queue->end += fk_queued_size(&head);
    return added;
}

void fk_message_queue_drop(fk_message_queue *queue, fk_recycler *memory,
                           const fk_queued_message *kept) {
    if (kept) {
        queue->first = (size_t)((const unsigned char *)kept - queue->bytes);
        queue->undecided = fk_min_size(queue->undecided, fk_message_queue_size(queue));
        queue->unlikely = fk_min_size(queue->unlikely, queue->undecided);
        return;
    }
    fk_recycle(memory, queue->bytes);
    *queue = (fk_message_queue){0};
}
