#include "adapters/transport/transport.h"

#include "adapters/os/system.h"
#include "base/errors/problem.h"

#include <firkin/assertion.h>

// Timers are looked at between waits.
#define LONGEST_WAIT 0.05

#ifdef __EMSCRIPTEN__
#define CAN_WAIT false
#else
#define CAN_WAIT true
#endif

static void *take_zeroed(fk_allocator allocator, size_t size) {
    void *block = fk_allocate(allocator, size, _Alignof(max_align_t));
    return block ? memset(block, 0, size) : NULL;
}

void *fk_transport_take(fk_transport *transport, size_t size) {
    void *block = take_zeroed(transport->allocator, size);
    if (!block) transport->failure = fk_explain(&transport->problem, FK_NO_MEMORY);
    return block;
}

void fk_transport_give_back(fk_transport *transport, void *block, size_t size) {
    fk_deallocate(transport->allocator, block, size, _Alignof(max_align_t));
}

fk_transport *fk_transport_new(const fk_transport_ops *ops, size_t size, fk_allocator allocator) {
    fk_transport *made = take_zeroed(allocator, size);
    if (made) *made = (fk_transport){ops, allocator, size, .fingerprint = ""};
    return made;
}

fk_status fk_transport_finish(fk_transport *made, fk_status status, fk_transport **out) {
    if (status != FK_OK) {
        fk_transport_close(made);
        return status;
    }
    made->now = made->polled_at = fk_now();
    *out = made;
    return FK_OK;
}

fk_status fk_transport_poll(fk_transport *transport, double seconds) {
    FK_ASSERT(seconds >= 0, "a poll's seconds are not negative");
    transport->deadline = transport->polled_at + (CAN_WAIT ? seconds : 0);
    for (transport->is_first_round = true;; transport->is_first_round = false) {
        transport->now = fk_now();
        transport->ops->receive(transport);
        transport->now = fk_now();
        const double left = transport->deadline - transport->now;
        if (!(left > 0)) break;
        transport->ops->wait(transport, left < LONGEST_WAIT ? left : LONGEST_WAIT);
    }
    transport->elapsed = transport->now - transport->polled_at;
    transport->polled_at = transport->now;
    const fk_status failure = transport->failure;
    transport->failure = FK_OK;
    return failure;
}

void fk_transport_flush(fk_transport *transport) {
    transport->now = fk_now();
    transport->ops->flush(transport);
}

void fk_transport_close(fk_transport *transport) {
    if (!transport) return;
    transport->ops->close(transport);
    fk_transport_give_back(transport, transport, transport->size);
}

double fk_transport_elapsed(const fk_transport *transport) {
    return transport->elapsed;
}

const char *fk_transport_fingerprint(const fk_transport *transport) {
    return transport->fingerprint;
}

const char *fk_transport_problem(const fk_transport *transport) {
    return transport->problem.text;
}

fk_transport_stats fk_transport_stats_of(const fk_transport *transport) {
    return transport->stats;
}
