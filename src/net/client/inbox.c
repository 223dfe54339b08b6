// Works out, from the packets that have arrived, which tick the client has all of.
#include "net/client/client.h"

const fk_receipt *fk_receipt_of(const fk_inbox *inbox, uint64_t sequence) {
    const fk_receipt *receipt = &inbox->receipts[sequence % FK_WINDOW];
    return sequence && receipt->sequence == sequence ? receipt : NULL;
}

static void raise_current_tick(fk_inbox *inbox, uint64_t tick) {
    if (!inbox->has_current_tick || fk_is_before(inbox->current_tick, tick))
        inbox->current_tick = tick;
    inbox->has_current_tick = true;
}

// The new packet may have been the last that a later one needed.
static void find_whole_tick(fk_inbox *inbox, uint64_t sequence) {
    uint64_t first = sequence;
    for (const fk_receipt *last; (last = fk_receipt_of(inbox, sequence)) != NULL; sequence++) {
        if (!last->whole_count || sequence <= inbox->whole_sequence) continue;
        while (sequence - first + 1 < last->whole_count && fk_receipt_of(inbox, first - 1)) first--;
        if (sequence - first + 1 < last->whole_count) continue;
        inbox->whole_sequence = sequence;
        raise_current_tick(inbox, last->tick);
    }
}

static void drop_slots(fk_client *client, fk_receipt *receipt) {
    fk_recycle(&client->memory, receipt->slots);
    receipt->slots = NULL;
}

void fk_inbox_add(fk_client *client, fk_receipt receipt, uint64_t lag) {
    fk_inbox *inbox = &client->inbox;
    drop_slots(client, &inbox->receipts[receipt.sequence % FK_WINDOW]);
    inbox->receipts[receipt.sequence % FK_WINDOW] = receipt;
    if (receipt.sequence == client->connection.received.newest) inbox->newest_tick = receipt.tick;
    if (lag) raise_current_tick(inbox, receipt.tick - (lag - 1));
    find_whole_tick(inbox, receipt.sequence);
}

uint64_t fk_inbox_safe_floor(const fk_client *client) {
    const fk_received_window *received = &client->connection.received;
    const fk_receipt *last = fk_receipt_of(&client->inbox, received->horizon);
    return last ? last->floor : fk_floor_of(received->newest, 0);
}

void fk_inbox_tidy(fk_client *client, uint64_t floor) {
    fk_inbox *inbox = &client->inbox;
    if (floor <= inbox->floor) return;
    for (uint64_t sequence = fk_floor_of(floor, inbox->floor); sequence < floor; sequence++)
        if (fk_receipt_of(inbox, sequence))
            drop_slots(client, &inbox->receipts[sequence % FK_WINDOW]);
    inbox->floor = floor;
    fk_records_tidy(client);
}

void fk_inbox_clear(fk_client *client) {
    for (size_t i = 0; i < FK_WINDOW; i++) drop_slots(client, &client->inbox.receipts[i]);
    memset(&client->inbox, 0, sizeof client->inbox);
}
