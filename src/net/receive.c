// Reads a server's packet.
#include "base/problem.h"
#include "net/client.h"

typedef struct reader {
    fk_client *client;
    fk_decoder in;
    uint64_t sequence, tick, reference;
    fk_company company;
} reader;

static void hear_slot(reader *r, uint32_t slot) {
    fk_client *client = r->client;
    fk_record *record;
    fk_status status = fk_reading_visit(client, slot, &record);
    if (!fk_expect(&r->in, status == FK_OK, status)) return;
    const unsigned kind = fk_hear(&r->in, FK_CONTEXT_KIND);
    if (kind == FK_UPDATE_FRAGMENT) {
        fk_hear_fragment(client, &r->in, slot, record, r->sequence);
        return;
    }
    const fk_listener listener = {&client->bench, &r->company, client->handshake.session};
    const fk_baseline heard =
        fk_hear_update(&r->in, &listener, kind, fk_record_baseline(record, r->reference));
    if (r->in.status != FK_OK) return;
    status = fk_reading_add(client, slot, record, heard, r->sequence, r->tick);
    if (fk_expect(&r->in, status == FK_OK, status)) fk_company_add(&r->company, heard.state);
}

static void hear_slots(reader *r) {
    const uint64_t last = FK_ENTITY_LOCAL - 1;
    for (uint64_t next = 0, gap;
         (gap = fk_hear_number(&r->in, FK_CONTEXT_GAP, UINT32_MAX)) != FK_GAP_END;) {
        const uint64_t slot = gap == FK_GAP_BACK ? fk_hear_number(&r->in, FK_CONTEXT_SLOT, last)
                                                 : next + gap - FK_GAP_AHEAD;
        if (fk_expect(&r->in, slot <= last, FK_CORRUPT)) hear_slot(r, (uint32_t)slot);
        next = slot + 1;
    }
}

static void learn(fk_client *client, fk_state_header header, uint64_t tick) {
    fk_model *taught = &client->models[!header.model];
    if (!header.teaches || client->teachers[!header.model] > header.sequence) return;
    memcpy(taught->odds, client->models[header.model].odds,
           client->protocol.context_count * sizeof(fk_odds));
    fk_model_learn(taught, client->packets.lessons, client->packets.count, tick);
    client->teachers[!header.model] = header.sequence;
}

static fk_status read_state(fk_client *client, fk_state_header header, fk_bytes body) {
    fk_inbox *inbox = &client->inbox;
    const fk_model *model = &client->models[header.model];
    if (!fk_inbox_expects(inbox, header.sequence) ||
        client->teachers[header.model] > header.sequence)
        return FK_EXISTS;
    reader r = {client, fk_decoder_of(body, &client->packets, model), header.sequence, .tick = 0};
    r.tick = model->tick + fk_hear_number(&r.in, FK_CONTEXT_TICK, UINT64_MAX);
    r.reference = r.sequence - fk_hear_number(&r.in, FK_CONTEXT_REFERENCE, r.sequence);
    if (!fk_expect(&r.in, r.reference < r.sequence && r.reference <= inbox->horizon, FK_CORRUPT))
        return FK_CORRUPT;
    if (fk_floor_of(r.sequence, r.reference) < inbox->floor) return FK_EXISTS;

    fk_reading_begin(client);
    hear_slots(&r);
    const uint64_t whole_count =
        fk_hear_number(&r.in, FK_CONTEXT_WHOLE, r.sequence < FK_WINDOW ? r.sequence : FK_WINDOW);
    const fk_status status = fk_reading_end(client, fk_decoder_finish(&r.in));
    if (status != FK_OK) return status;
    learn(client, header, r.tick);
    fk_inbox_add(inbox, r.sequence, r.tick, r.reference, whole_count);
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

fk_status fk_client_read(fk_client *client, const void *packet, size_t size) {
    const fk_bytes bytes = {packet, size};
    const fk_state_header header = fk_state_header_read(bytes, client->inbox.newest);
    fk_bytes body;
    if (client->handshake.is_disputed ||
        !fk_packet_open(bytes, fk_seal_of(&client->handshake, &client->protocol, header.sequence),
                        header.size, &body))
        return fk_handshake_read(&client->handshake, &client->protocol, bytes, &client->problem);
    const fk_status status = read_state(client, header, body);
    if (status != FK_OK) return fk_fail(&client->problem, status, "%s", words_for(status));
    client->handshake.is_agreed = true;
    return FK_OK;
}
