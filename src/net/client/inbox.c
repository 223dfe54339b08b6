// An acknowledgement is final: a packet that it passes over is refused if it still comes. So on a
// link that reorders, the client learns to wait a little before it passes over one.
#include "net/client/client.h"

// After this many acknowledgements with no late packet, the wait gets shorter.
#define CALM_ACKS 128

static const fk_receipt *receipt_of(const fk_inbox *inbox, uint64_t sequence) {
    const fk_receipt *receipt = &inbox->receipts[sequence % FK_WINDOW];
    return sequence && receipt->sequence == sequence ? receipt : NULL;
}

bool fk_inbox_expects(fk_inbox *inbox, uint64_t sequence) {
    if (sequence > inbox->newest) return true;
    if (receipt_of(inbox, sequence) || inbox->newest - sequence >= FK_WINDOW) return false;
    if (sequence < inbox->newest_at[inbox->ack_count % (FK_MOST_PATIENCE + 1)])
        inbox->last_late_ack = inbox->ack_count;
    inbox->was_hasty |= sequence <= inbox->horizon;
    return sequence > inbox->horizon;
}

// The new packet may have been the last that a later one needed.
static void find_whole_tick(fk_inbox *inbox, uint64_t sequence) {
    uint64_t first = sequence;
    for (const fk_receipt *last; (last = receipt_of(inbox, sequence)) != NULL; sequence++) {
        if (!last->first_needed || sequence <= inbox->whole_sequence) continue;
        while (first > last->first_needed && receipt_of(inbox, first - 1)) first--;
        if (first > last->first_needed) continue;
        inbox->whole_sequence = sequence;
        inbox->whole_tick = last->tick;
    }
}

void fk_inbox_add(fk_inbox *inbox, uint64_t sequence, uint64_t tick, uint64_t reference,
                  uint64_t whole_count) {
    const fk_receipt *answered = reference > inbox->reference ? receipt_of(inbox, reference) : NULL;
    if (answered) {
        inbox->round_trip = fk_smooth_round_trip(inbox->round_trip, tick - answered->tick);
        inbox->reference = reference;
    }
    inbox->receipts[sequence % FK_WINDOW] =
        (fk_receipt){sequence, tick, fk_floor_of(sequence, reference),
                     whole_count ? sequence + 1 - whole_count : 0};
    if (sequence > inbox->newest) inbox->newest = sequence;
    find_whole_tick(inbox, sequence);
}

fk_ack fk_inbox_acknowledge(fk_inbox *inbox) {
    const uint64_t length = FK_MOST_PATIENCE + 1;
    inbox->newest_at[++inbox->ack_count % length] = inbox->newest;
    if (inbox->patience && (inbox->ack_count - inbox->last_late_ack) % CALM_ACKS == 0)
        inbox->patience--;
    if (inbox->was_hasty && inbox->patience < FK_MOST_PATIENCE) inbox->patience++;
    inbox->was_hasty = false;
    uint64_t horizon = inbox->newest_at[(inbox->ack_count - inbox->patience) % length];
    if (horizon < inbox->horizon) horizon = inbox->horizon;
    if (!receipt_of(inbox, horizon)) horizon = inbox->newest;
    while (receipt_of(inbox, horizon + 1)) horizon++;

    fk_ack ack = {.sequence = inbox->horizon = horizon};
    for (uint64_t sequence = inbox->receipts[horizon % FK_WINDOW].floor + 1; sequence < horizon;
         sequence++)
        if (!receipt_of(inbox, sequence)) fk_ack_report_loss(&ack, sequence);
    return ack;
}

uint64_t fk_inbox_safe_floor(const fk_inbox *inbox) {
    const fk_receipt *last = receipt_of(inbox, inbox->horizon);
    return last ? last->floor : fk_floor_of(inbox->newest, 0);
}
