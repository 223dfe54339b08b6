// What the native client and the browser's share: bundles wait for a poll, whenever they arrive.
#ifndef FK_ADAPTERS_WEBSOCKET_INBOX_H
#define FK_ADAPTERS_WEBSOCKET_INBOX_H

#include "adapters/transport/connector.h"
#include "adapters/websocket/bundle.h"

#define FK_NAME fk_bundle_bytes
#define FK_VALUE unsigned char
#include <firkin/array.h>

typedef struct fk_bundle_inbox {
    fk_bundle_bytes bytes;
    uint8_t arrived, read; ///< Both count bundles.
} fk_bundle_inbox;

/// Adds a bundle or a part of one. False if there is no memory, or the server sends more than it
/// may.
bool fk_bundle_inbox_add(fk_bundle_inbox *self, fk_allocator allocator, fk_bytes part,
                         bool is_last);

/// Gives the connector the packets that are whole.
void fk_bundle_inbox_read(fk_bundle_inbox *self, fk_connector *connector);

/// Returns the size.
size_t fk_write_reply(const fk_bundle_inbox *self, fk_bytes message,
                      unsigned char out[FK_LARGEST_REPLY]);

#endif
