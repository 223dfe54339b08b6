// The bundles that a client has not read yet, and whether it is so far behind that it gets no more.
#ifndef FK_ADAPTERS_WEBSOCKET_SEND_WINDOW_H
#define FK_ADAPTERS_WEBSOCKET_SEND_WINDOW_H

#include "adapters/websocket/bundle.h"

/// It starts zeroed. The times are in seconds.
typedef struct fk_send_window {
    uint8_t sent, read; ///< Both count bundles.
    double sent_at[FK_MOST_UNREAD_BUNDLES];
    /// The least round trips of this period and the last, which stand for the path's own.
    double quickest[2];
    double period_end;
} fk_send_window;

bool fk_send_window_is_full(const fk_send_window *self, double now);
void fk_send_window_add(fk_send_window *self, double now);

/// `read` is the client's count, which is not trusted.
void fk_send_window_acknowledge(fk_send_window *self, uint8_t read, double now);

#endif
