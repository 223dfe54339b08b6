// Writes a peer's next packet: which updates it has, whether it has fragments, and what the client
// has with it.
#include "net/server/draft.h"
#include "net/server/sort_slots.h"
#include "net/server/transfer.h"
#include "net/state/payload.h"

// No update is smaller.
#define LEAST_UPDATE_BITS 2
#define USUAL_FRAGMENT_HEAD_SIZE 8

// Whether the rest of the list, at twice the size that the first part had, still fits the budget.
static bool all_will_fit(const fk_draft *draft) {
    const fk_remote *remote = draft->remote;
    const size_t cap = draft->server->options.max_packet_size, budget = remote->turn.budget_left;
    const size_t fragments = (size_t)(remote->connection.streams.bytes_due < budget / 2
                                          ? remote->connection.streams.bytes_due
                                          : budget / 2);
    const size_t packets =
        fk_min_size((budget - fragments) / cap,
                    FK_MAX_UNANSWERED_PACKETS -
                        fk_min_size(fk_unanswered_packets(remote), FK_MAX_UNANSWERED_PACKETS));
    const size_t left = fk_words32_count(&remote->queue.list) - draft->taken;
    return draft->count > 0 && !fk_remote_is_throttled(remote) &&
           2 + 2 * left / draft->count <= packets;
}

static bool are_equally_urgent(const fk_draft *draft) {
    return !draft->remote->queue.is_uneven && !draft->server->capture.grid.component.index &&
           fk_setting_map_is_empty(&draft->remote->visibility.settings);
}

// What is in flight is only written again if this one packet then holds the whole tick. Where it
// takes more, repeats would multiply the traffic by the round trip, so a loss waits for its report.
// A better baseline or model may have made them a little smaller since they were sent.
static bool list_repeats(fk_draft *draft) {
    fk_remote *remote = draft->remote;
    const size_t room = (size_t)(draft->room - draft->out.bits.size);
    return remote->unsettled.total <= draft->room / LEAST_UPDATE_BITS &&
           fk_large_slots_is_empty(&remote->transfers.slots) &&
           fk_list_repeats(remote, room + room / 4);
}

// Starts the draft again, in the order of slots. If the repeats do not fit, it ends up empty.
static bool fill_with_repeats(fk_draft *draft) {
    fk_words32 *list = &draft->remote->queue.list;
    fk_draft_clear(draft);
    draft->remote->turn.is_ranked = false;
    fk_sort_slots(fk_words32_data(list), fk_words32_count(list), list->base.allocator);
    draft->takes_repeats = true;
    const bool fits = fk_draft_fill(draft);
    draft->takes_repeats = false;
    if (!fits) fk_draft_clear(draft);
    return fits;
}

// A packet that began in the order of slots starts again in that of urgency if the budget is short.
static bool fill_with_changes(fk_draft *draft) {
    if (fk_draft_fill(draft)) return true;
    fk_turn *turn = &draft->remote->turn;
    if (turn->is_ranked || turn->packets > 0 || all_will_fit(draft) || are_equally_urgent(draft))
        return false;
    fk_draft_clear(draft);
    turn->is_ranked = true;
    return fk_draft_fill(draft);
}

// Returns whether the send queue is empty now.
static bool fill(fk_draft *draft) {
    const fk_remote *remote = draft->remote;
    if (remote->turn.packets > 0) return fill_with_changes(draft);
    const bool repeats_first =
        remote->turn.was_whole_alone && !remote->turn.is_ranked && list_repeats(draft);
    if (repeats_first && fill_with_repeats(draft)) return true;
    if (!fill_with_changes(draft)) return false;
    if (repeats_first || draft->count == remote->unsettled.total || remote->turn.is_behind ||
        !list_repeats(draft))
        return true;
    return fill_with_repeats(draft) || fill_with_changes(draft);
}

static fk_progress progress_of(const fk_draft *draft, bool is_done, uint64_t distance) {
    const fk_remote *remote = draft->remote;
    const fk_turn *turn = &remote->turn;
    const uint64_t lag = remote->tick - fk_oldest_tick(&remote->unsettled);
    fk_progress progress = {
        0, lag < FK_LONGEST_LAG && lag <= remote->tick - remote->first_tick ? lag + 1 : 0};
    if (!is_done || turn->is_behind || remote->queue.is_incomplete || remote->transfers.bytes)
        return progress;
    const bool has_all =
        !turn->is_disturbed && turn->updates + draft->count == remote->unsettled.total;
    const uint64_t needed = has_all ? turn->packets + 1 : distance;
    progress.whole_count = needed <= FK_WINDOW ? needed : 0;
    return progress;
}

static void begin_turn(fk_server *server, fk_remote *remote) {
    fk_update_models(server, remote);
    fk_flush_messages(remote);
    fk_transfers_enqueue(remote);
    fk_send_queue_open(server, remote);
    remote->turn.is_disturbed = false;
    remote->sent.rest_ticks -= remote->sent.rest_ticks > 0;
}

// The one that counts a payload's head and end, or NULL.
static fk_learner *learner_of_framing(fk_server *server, const fk_remote *remote) {
    return server->learning.sampled_peer == remote && fk_learns_from_all(server)
               ? &server->learning.learner
               : NULL;
}

static void begin_payload(fk_draft *draft, fk_server *server, fk_remote *remote,
                          const fk_outgoing *out, size_t cap) {
    const fk_sent_window *window = &remote->connection.sent;
    const uint64_t sequence = out->header.sequence;
    const fk_sent_packet *known = remote->sent.arrived;
    if (known && (remote->sent.rest_ticks || known->sequence != window->reference ||
                  !fk_remembers_reference(sequence, window->reference)))
        known = NULL;
    fk_encoder head = {fk_bit_writer_to(out->payload, out->payload_room, NULL),
                       .model = remote->models.present,
                       .learner = learner_of_framing(server, remote)};
    fk_write_payload_head(
        &head, (fk_payload_head){remote->models.present_place, known != NULL, remote->tick},
        fk_expected_tick(sequence, window->reference, window->reference_tick));
    head.learner = NULL;
    fk_draft_begin(draft, server, remote, &head, known,
                   8 * (uint64_t)(fk_min_size(cap, remote->turn.budget) - out->room));
}

static uint64_t room_for_all_fragments(const fk_remote *remote) {
    const uint64_t room = remote->connection.streams.bytes_due + USUAL_FRAGMENT_HEAD_SIZE;
    return room > FK_LEAST_FRAGMENT_ROOM ? room : FK_LEAST_FRAGMENT_ROOM;
}

// Fragments that need a packet of their own get one if the budget has it. The client may refuse
// them for their size, and should not lose updates with them.
static bool adds_fragments(const fk_draft *draft, const fk_outgoing *out, size_t payload_size) {
    const fk_remote *remote = draft->remote;
    const size_t room = fk_fragment_room(out, payload_size);
    return draft->count == 0 || room_for_all_fragments(remote) <= room ||
           (room >= FK_LEAST_FRAGMENT_ROOM &&
            remote->turn.budget_left < out->room + FK_MIN_PACKET_SIZE);
}

// For the same reason, those that have been lost before go with updates only at every other chance.
// The tick's number cannot decide that, since the chances may all come in odd ticks.
static bool withholds_fragments(const fk_draft *draft) {
    const fk_remote *remote = draft->remote;
    return draft->count && remote->connection.streams.has_loss && !remote->turn.owes_fragments;
}

static void leave_room_for_fragments(fk_draft *draft, const fk_outgoing *out) {
    const uint64_t bits =
        8 * (room_for_all_fragments(draft->remote) + out->payload_room - fk_fragment_room(out, 0));
    draft->room =
        draft->room - draft->out.bits.size > bits ? draft->room - bits : draft->out.bits.size;
}

static size_t write_data(fk_server *server, fk_remote *remote, unsigned char *packet, size_t cap) {
    fk_turn *turn = &remote->turn;
    fk_connection *connection = &remote->connection;
    if (turn->packets == 0) begin_turn(server, remote);
    fk_outgoing out = fk_connection_begin(connection, packet, fk_min_size(cap, turn->budget_left));
    const bool has_messages = fk_write_front(remote, &out),
               has_more_messages =
                   has_messages && fk_message_queue_size(&remote->mailbox.unreliable);
    fk_draft draft;
    begin_payload(&draft, server, remote, &out, cap);
    if (turn->fragments_wait && connection->streams.bytes_due)
        leave_room_for_fragments(&draft, &out);
    const bool is_done = fill(&draft);
    const fk_progress progress = progress_of(&draft, is_done, out.header.distance);

    // With nothing in it, it is still worth sending to say what tick it is, or that this is whole.
    const bool is_of_use = draft.count || turn->packets == 0 || progress.whole_count ||
                           connection->streams.bytes_due || has_messages;
    const bool is_sent =
        is_of_use && fk_draft_commit(&draft, progress.whole_count == 1 && turn->packets == 0);
    size_t size = 0;
    bool is_withheld = false;
    if (is_sent) {
        draft.out.learner = learner_of_framing(server, remote);
        fk_write_progress(&draft.out, &draft.cursor, progress, out.header.distance);
        const size_t payload_size = fk_bits_of(&draft.out.bits).size;
        const bool adds = adds_fragments(&draft, &out, payload_size);
        is_withheld = adds && withholds_fragments(&draft);
        size = fk_connection_finish(connection, &out, payload_size, adds && !is_withheld);
        fk_transfers_charge(remote);
        turn->fragments_wait = !adds;
        if (adds) turn->has_withheld = is_withheld;
        turn->was_whole_alone = turn->packets == 0 && progress.whole_count == 1 &&
                                payload_size < out.room - out.room / 8;
    } else {
        fk_draft_clear(&draft);
    }
    remote->queue.has_leftovers = !is_done && !turn->is_ranked;
    if (!is_sent ||
        (is_done && !has_more_messages && (is_withheld || !connection->streams.bytes_due)) ||
        fk_remote_is_throttled(remote))
        turn->budget_left = size;
    fk_draft_end(&draft);
    return size;
}

size_t fk_server_write(fk_server *server, fk_peer peer, void *packet, size_t size) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote || !packet || size < FK_MIN_PACKET_SIZE || !server->capture.is_complete ||
        remote->turn.budget_left < FK_MIN_PACKET_SIZE ||
        (fk_connection_is_timed_out(&remote->connection) &&
         !fk_connection_says_farewell(&remote->connection)))
        return 0;
    const size_t cap = fk_min_size(size, server->options.max_packet_size);
    // Where each peer has a buffer of its own, that has long left the caches.
    fk_prefetch_bytes(packet, fk_min_size(cap, FK_DEFAULT_PACKET_SIZE));
    fk_remote_catch_up(server, remote);
    fk_visibility_review_all(&server->capture, remote);
    fk_transfers_check(server, remote);
    fk_decide_messages(server, remote);
    size = fk_connection_greet(&remote->connection, packet,
                               fk_min_size(cap, remote->turn.budget_left));
    if (size)
        remote->turn.budget_left = size;
    else if (remote->visibility.must_review_all)
        fk_defer_failure(server, FK_NO_MEMORY, fk_status_text(FK_NO_MEMORY), 0, NULL);
    else if (fk_connection_carries_data(&remote->connection) && !fk_awaits_game(server, remote))
        size = write_data(server, remote, packet, cap);
    remote->turn.budget_left -= size;
    remote->turn.packets += size != 0;
    remote->bytes += size;
    remote->packets += size != 0;
    return size;
}
