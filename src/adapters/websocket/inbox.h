// What the native client and the browser's share: batches wait for a poll, whenever they arrive.
#ifndef FK_ADAPTERS_WEBSOCKET_INBOX_H
#define FK_ADAPTERS_WEBSOCKET_INBOX_H

#include "adapters/transport/connector.h"
#include "adapters/websocket/batch.h"

#define FK_NAME fk_batch_bytes
#define FK_VALUE unsigned char
#include <firkin/array.h>

typedef struct fk_batch_inbox {
    fk_batch_bytes bytes;
    uint8_t arrived, read; ///< Both count batches.
} fk_batch_inbox;

/// Adds a batch or a part of one. False if there is no memory, or the server sends more than it
/// may.
bool fk_batch_inbox_add(fk_batch_inbox *inbox, fk_allocator allocator, fk_bytes part, bool is_last);

/// Gives the connector the packets that are whole.
void fk_batch_inbox_read(fk_batch_inbox *inbox, fk_connector *connector);

/// Returns the size.
size_t fk_write_reply(const fk_batch_inbox *inbox, fk_bytes message,
                      unsigned char out[FK_LARGEST_REPLY]);

#endif
