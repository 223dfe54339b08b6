// Reads a server's packet.
#include "base/errors/problem.h"
#include "net/client/client.h"
#include "net/coder/gap.h"

typedef struct reader {
    fk_client *client;
    fk_decoder in;
    uint64_t sequence, reference;
    fk_memo memo;
    fk_company company;
} reader;

static void read_update(reader *r, uint32_t slot) {
    fk_client *client = r->client;
    fk_record *record;
    fk_status status = fk_reading_visit(client, slot, &record);
    if (!fk_expect(&r->in, status == FK_OK, status)) return;
    const unsigned kind = fk_read_symbol(&r->in, FK_CONTEXT_KIND);
    if (kind == FK_UPDATE_FRAGMENT) {
        fk_read_fragment(client, &r->in, slot, record, r->sequence);
        return;
    }
    const fk_update_reader updates = {&client->builder, &r->company, client->handshake.session};
    const fk_baseline received =
        fk_read_update(&r->in, &updates, kind, fk_record_baseline(record, r->reference));
    if (r->in.status != FK_OK) return;
    status = fk_reading_add(client, slot, record, received, r->sequence, r->memo.tick);
    if (fk_expect(&r->in, status == FK_OK, status)) fk_company_add(&r->company, received.state);
}

static void read_slots(reader *r, const fk_model *model) {
    fk_route route = fk_route_begin(&model->memo, &r->memo);
    for (uint32_t slot; (slot = fk_read_slot(&r->in, &route)) != FK_NO_MORE_SLOTS;
         fk_route_visit(&route, slot))
        read_update(r, slot);
}

static void keep_odds_updates(fk_client *client, fk_state_header header, const fk_memo *memo) {
    if (!header.updates_model || client->model_update.sequence > header.sequence) return;
    const fk_draft spare = client->odds_updates;
    client->odds_updates = client->packets;
    client->packets = spare;
    client->model_update = header;
    client->model_update_memo = *memo;
}

static fk_status read_state(fk_client *client, fk_state_header header, fk_bytes body) {
    fk_inbox *inbox = &client->inbox;
    const fk_model *model = &client->models[header.model];
    if (!fk_inbox_expects(inbox, header.sequence)) return FK_EXISTS;
    reader r = {client, fk_decoder_of(body, &client->packets, model), header.sequence,
                .reference = 0};
    r.memo.tick = model->memo.tick + fk_read_number(&r.in, FK_CONTEXT_TICK, UINT64_MAX);
    r.reference = r.sequence - fk_read_number(&r.in, FK_CONTEXT_REFERENCE, r.sequence);
    if (!fk_expect(&r.in, r.reference < r.sequence && r.reference <= inbox->horizon, FK_CORRUPT))
        return FK_CORRUPT;
    if (fk_floor_of(r.sequence, r.reference) < inbox->floor) return FK_EXISTS;

    fk_reading_begin(client);
    read_slots(&r, model);
    const uint64_t whole_count =
        fk_read_number(&r.in, FK_CONTEXT_WHOLE, r.sequence < FK_WINDOW ? r.sequence : FK_WINDOW);
    const fk_status status = fk_reading_end(client, fk_decoder_finish(&r.in));
    // Old states may be what fills the memory, and only a packet can say that they are done with.
    if (status == FK_TOO_LARGE || status == FK_NO_MEMORY)
        fk_records_tidy(client, fk_floor_of(r.sequence, r.reference));
    if (status != FK_OK) return status;
    keep_odds_updates(client, header, &r.memo);
    fk_inbox_add(inbox, r.sequence, r.memo.tick, r.reference, whole_count);
    // Acknowledging tidies up too, but the game may not get round to that.
    if (fk_inbox_safe_floor(inbox) > inbox->floor + FK_WINDOW / 8)
        fk_records_tidy(client, fk_inbox_safe_floor(inbox));
    return FK_OK;
}

static const char *words_for(fk_status status) {
    switch (status) {
    case FK_EXISTS: return "the packet is a repeat, or has been overtaken";
    case FK_CORRUPT: return "the packet makes no sense";
    case FK_FULL: return "the world has no room for the packet";
    case FK_TOO_LARGE: return "the packet needs more than the client's max_bytes";
    default: return fk_status_text(status);
    }
}

// A short number that many others have overtaken is not the nearest, so older ones are tried too.
static bool open_state(const fk_client *client, fk_bytes packet, fk_state_header *header,
                       fk_bytes *body) {
    const uint64_t newest = client->inbox.newest;
    *header = fk_state_header_read(packet, newest);
    for (; header->size && !client->handshake.is_disputed; header->sequence -= header->period) {
        if (fk_packet_open(packet,
                           fk_seal_of(&client->handshake, &client->protocol, header->sequence),
                           header->size, body))
            return true;
        if (header->sequence <= header->period ||
            header->sequence - header->period + FK_WINDOW <= newest ||
            header->sequence > newest + header->period)
            break;
    }
    return false;
}

fk_status fk_client_read(fk_client *client, const void *packet, size_t size) {
    const fk_bytes bytes = {packet, size};
    fk_state_header header;
    fk_bytes body;
    if (!open_state(client, bytes, &header, &body))
        return fk_handshake_read(&client->handshake, &client->protocol, bytes, &client->problem);
    const fk_status status = read_state(client, header, body);
    if (status != FK_OK) return fk_fail(&client->problem, status, "%s", words_for(status));
    client->handshake.is_agreed = true;
    return FK_OK;
}
