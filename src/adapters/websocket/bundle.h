// What both sides put in their WebSocket messages.
//
// A server's is a bundle: a tick's packets, each after its size. A client's is one byte that counts
// the bundles which it has read, and then its message. TCP would queue without end, and browsers do
// too, so the server goes by that count and writes nothing for a client that is behind.
#ifndef FK_ADAPTERS_WEBSOCKET_BUNDLE_H
#define FK_ADAPTERS_WEBSOCKET_BUNDLE_H

#include "adapters/transport/transport.h"

#define FK_BUNDLE_SIZE_SIZE 2
#define FK_LARGEST_BUNDLE 65536
#define FK_MOST_UNREAD_BUNDLES 128
#define FK_LARGEST_REPLY (1 + FK_MAX_LINK_MESSAGE)

/// A client closes with the first for good, as a browser does for a page with the second. With the
/// third it will be back.
enum { FK_CLOSE_NORMAL = 1000, FK_CLOSE_PAGE_GONE = 1001, FK_CLOSE_RECONNECTING = 4000 };

#endif
