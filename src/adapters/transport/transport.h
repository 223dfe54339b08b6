// What every transport has. A listener or a connector begins with it, and an adapter with that.
#ifndef FK_ADAPTERS_TRANSPORT_TRANSPORT_H
#define FK_ADAPTERS_TRANSPORT_TRANSPORT_H

#include <firkin/transport.h>

/// The most that is sent on a link at once, and the most that is read.
#define FK_MAX_LINK_MESSAGE FK_MAX_DATAGRAM_SIZE

/// A client's secret until it closes, by which a server knows it on any link. The client's
/// messages start with it until the server has answered, and whenever the server is silent.
typedef struct fk_resume_key {
    uint8_t bytes[16];
} fk_resume_key;

/// What a server answers a key with. No packet is so short.
#define FK_KEY_ANSWER_SIZE 1

typedef struct fk_transport_ops {
    /// Does all that can be done without waiting.
    void (*receive)(fk_transport *transport);
    /// It may return early.
    void (*wait)(fk_transport *transport, double seconds);
    void (*flush)(fk_transport *transport);
    /// Frees all but the transport itself, even if that was only partly made.
    void (*close)(fk_transport *transport);
} fk_transport_ops;

struct fk_transport {
    const fk_transport_ops *ops;
    fk_allocator allocator;
    size_t size;
    double now;      ///< As this round of a poll, or this flush, began.
    double deadline; ///< Of this poll.
    bool is_first_round;
    double polled_at, elapsed;
    fk_status failure; ///< Of this poll.
    const char *fingerprint;
    fk_transport_stats stats;
    fk_problem problem;
};

/// A zeroed block of that size, which starts with the transport. NULL on failure.
fk_transport *fk_transport_new(const fk_transport_ops *ops, size_t size, fk_allocator allocator);

/// Ends a call that creates one: gives it to the caller if `status` is FK_OK, and else closes it.
fk_status fk_transport_finish(fk_transport *made, fk_status status, fk_transport **out);

/// Zeroed memory for a link. A failure is noted for the poll.
void *fk_transport_take(fk_transport *transport, size_t size);
void fk_transport_give_back(fk_transport *transport, void *block, size_t size);

#endif
