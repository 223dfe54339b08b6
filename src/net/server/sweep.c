// Decides which past states can still be baselines.
#include "net/server/server.h"

// Peers whose acknowledgements are late keep their baselines while the past takes no more than
// this, and one and a half times what the present does.
#define SPARE_BYTES ((uint64_t)1 << 16)
// The same for those that are always slow. Else one could have seconds of a whole world kept.
#define SPARE_BYTES_FOR_SLOW_PEERS ((uint64_t)16 << 20)
// A round trip is slow if it takes more ticks than this, and than a second has.
#define LEAST_SLOW_TICKS 64

static uint64_t earlier(uint64_t a, uint64_t b) {
    return fk_is_before(a, b) ? a : b;
}

// Its slots may wait as long as they have before, so their prior states lie that much farther back.
static uint64_t oldest_needed(const fk_remote *remote) {
    const uint64_t oldest = fk_oldest_tick(&remote->unsettled);
    return remote->queue.ranked_count
               ? oldest - fk_min_size((size_t)(remote->tick - oldest), FK_LONGEST_PRIOR_AGE)
               : oldest;
}

static void keep(fk_timed_state *state, uint64_t horizon) {
    if (state && state->stage == FK_STATE_PAST && !fk_is_before(horizon, state->end_tick))
        state->stage = FK_STATE_IN_USE;
}

static void keep_baselines(const fk_capture *capture, const fk_remote *remote, uint64_t horizon) {
    // With a backlog, even a recent baseline can have an old prior.
    const uint64_t least_age = remote->queue.ranked_count ? 0 : capture->tick - horizon;
    for (fk_peer_slot_scan scan = {0}; fk_peer_slots_next(&remote->slots, &scan);) {
        const fk_peer_slot *own = scan.own;
        if ((own->stage == FK_SLOT_SETTLED) | (own->acked_view >= FK_ACKED_NOTHING) |
            ((uint16_t)(capture->tick - own->acked_tick) < least_age))
            continue;
        const uint64_t tick = fk_full_tick(capture->tick, own->acked_tick);
        fk_timed_state *baseline =
            fk_slot_state_at(&capture->nodes, scan.slot, own->acked_view % FK_LAYERS, tick);
        keep(baseline, horizon);
        if (baseline) keep(fk_state_at(baseline->older, tick - own->prior_age), horizon);
    }
}

static bool is_past_larger(const fk_state_history *history, uint64_t spare) {
    return history->past_bytes > spare + history->present_bytes + history->present_bytes / 2;
}

// The ticks for which an acknowledgement is awaited.
static uint64_t wait_for(const fk_remote *remote, uint64_t longest_wait) {
    const uint64_t deadline = fk_connection_deadline(&remote->connection);
    return deadline < longest_wait ? deadline : longest_wait;
}

static bool is_answering(const fk_remote *remote, uint64_t longest_wait) {
    const fk_connection *connection = &remote->connection;
    return connection->is_open &&
           connection->tick - connection->sent.reference_tick <= wait_for(remote, longest_wait);
}

// A short budget can keep a baseline in use for long. Of the ticks before all that are in flight,
// only the states that such peers have are kept.
static void sweep(fk_server *server, uint64_t horizon, uint64_t longest_wait) {
    fk_remote **remotes = fk_remote_map_data(&server->remotes);
    for (size_t i = 0; i < fk_remote_map_count(&server->remotes); i++)
        if (is_answering(remotes[i], longest_wait) &&
            fk_is_before(oldest_needed(remotes[i]), horizon))
            keep_baselines(&server->capture, remotes[i], horizon);
    fk_states_drop_before(&server->capture.history, horizon);
    server->swept_bytes = server->capture.history.past_bytes;
}

void fk_drop_past_states(fk_server *server) {
    fk_state_history *history = &server->capture.history;
    const uint64_t now = server->capture.tick;
    const uint64_t longest_wait =
        is_past_larger(history, SPARE_BYTES_FOR_SLOW_PEERS)
            ? fk_max_size(server->protocol.declared.tick_rate, LEAST_SLOW_TICKS)
            : UINT64_MAX;
    uint64_t for_all = now, for_answering = now, in_flight = now;
    for (size_t i = 0; i < fk_remote_map_count(&server->remotes); i++) {
        const fk_remote *remote = fk_remote_map_data(&server->remotes)[i];
        if (!remote->connection.is_open) continue;
        const uint64_t needed = oldest_needed(remote);
        for_all = earlier(for_all, needed);
        if (!is_answering(remote, longest_wait)) continue;
        for_answering = earlier(for_answering, needed);
        // A loss takes a second round trip, which is too common to sweep for.
        const uint64_t trips = remote->queue.ranked_count ? 1 : 2;
        in_flight = earlier(in_flight, remote->tick - trips * wait_for(remote, longest_wait));
    }
    fk_states_drop_before(history, for_all);
    if (is_past_larger(history, SPARE_BYTES)) fk_states_drop_before(history, for_answering);
    if (history->past_bytes < server->swept_bytes) server->swept_bytes = history->past_bytes;
    if (fk_is_before(for_answering, in_flight) &&
        history->past_bytes > SPARE_BYTES + history->present_bytes / 4 + server->swept_bytes +
                                  server->swept_bytes / 4)
        sweep(server, in_flight, longest_wait);
}
