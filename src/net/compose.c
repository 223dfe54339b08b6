// Fills a packet from a peer's agenda. Nothing counts as sent until the packet is done, so one that
// began in the order of slots, which is the cheapest to say, can start again in that of urgency.
#include "base/problem.h"
#include "net/gap.h"
#include "net/transfer.h"

enum {
    TRAILER_SIZE = 7,        // The end of the updates and whether the tick is whole, at worst.
    FRAGMENT_HEAD_SIZE = 12, // Usually.

    RETRY_TICKS = 32 // An update that was too large is measured again this often.
};

typedef enum outcome {
    DONE,      // It is in the packet, or needs nothing.
    LEFT_OUT,  // Of this tick.
    CONTINUES, // More of its fragments can follow.
    NO_ROOM,   // In this packet.
    OVERSIZED
} outcome;

typedef struct composer {
    fk_server *server;
    fk_remote *remote;
    uint64_t sequence;
    size_t room, full_room; // For the body: in this packet, and in the first of a tick.
    size_t first_flight;
    fk_route route;
    fk_memo memo;
    fk_company company;
} composer;

static size_t flight_count(const composer *c) {
    return fk_flight_list_count(&c->remote->flights) - c->first_flight;
}

static fk_script *begin_lead(const composer *c) {
    fk_script_truncate(&c->server->lead, 0);
    return &c->server->lead;
}

static fk_script *say_slot(const composer *c, uint32_t slot) {
    fk_script *lead = begin_lead(c);
    fk_say_slot(lead, &c->route, slot);
    return lead;
}

static fk_status code_lead(const composer *c, fk_passage rest, size_t room) {
    const fk_script *lead = &c->server->lead;
    if (lead->status != FK_OK) return lead->status;
    return fk_encoder_add(&c->server->packets, fk_passage_of(lead), rest, room, c->full_room);
}

static fk_status board(composer *c, fk_flight flight, fk_passage update) {
    fk_status status = fk_flight_list_push(&c->remote->flights, flight);
    if (status != FK_OK) return FK_NO_MEMORY;
    status = code_lead(c, update, c->room);
    if (status == FK_OK)
        fk_route_visit(&c->route, flight.slot);
    else
        (void)fk_flight_list_pop(&c->remote->flights, NULL);
    return status;
}

// `problem` has the cause in words.
static outcome give_up(const composer *c, uint32_t slot, fk_status status, fk_problem *problem,
                       const fk_topic *topic) {
    fk_server *server = c->server;
    if (server->deferred != FK_OK) return LEFT_OUT;
    server->deferred = fk_fail_for_entity(
        problem, status, slot, fk_captured_at(&server->capture, slot)->generation, topic);
    server->deferred_problem = *problem;
    return LEFT_OUT;
}

static outcome lack_memory(const composer *c, uint32_t slot) {
    fk_problem problem;
    return give_up(c, slot, fk_explain(&problem, FK_NO_MEMORY), &problem, NULL);
}

static outcome refuse_transfer(const composer *c, uint32_t slot) {
    fk_problem problem;
    (void)fk_fail(&problem, FK_TOO_LARGE, "its update is larger than a peer's max_transfer_bytes");
    return give_up(c, slot, FK_TOO_LARGE, &problem, NULL);
}

static outcome add_fragment(composer *c, uint32_t slot, fk_sight *sight) {
    fk_transfer *transfer = sight->transfer;
    const size_t used = fk_encoder_size(&c->server->packets) + FRAGMENT_HEAD_SIZE;
    fk_flight flight = {
        .transfer = transfer->id ? transfer->id : c->sequence, .sight = sight, .slot = slot};
    if (transfer->last_packet == c->sequence) return NO_ROOM;
    flight.cell_count = fk_transfer_next_run(
        transfer, used + FK_CELL_SIZE < c->room ? (c->room - used) / FK_CELL_SIZE : 1,
        &flight.first_cell);
    if (flight.cell_count == 0) return LEFT_OUT;
    for (; flight.cell_count > 0; flight.cell_count--) {
        fk_transfer_say(say_slot(c, slot), transfer, &flight, c->sequence);
        fk_status status = board(c, flight, (fk_passage){0});
        if (status == FK_NO_MEMORY) return lack_memory(c, slot);
        if (status != FK_OK) continue;
        transfer->last_packet = c->sequence;
        return CONTINUES;
    }
    return NO_ROOM;
}

// False if the update has been given up.
static bool find_update(const composer *c, uint32_t slot, const fk_sight *sight,
                        const fk_state *target, const fk_company *company, fk_passage *update,
                        bool *differs) {
    fk_server *server = c->server;
    fk_speaker speaker = {&server->protocol, company, c->remote->options.owner, 0};
    fk_problem problem;
    fk_status status =
        fk_takes_find(&server->takes, &speaker, fk_captured_at(&server->capture, slot), slot,
                      target, sight->acked, update, differs);
    if (status != FK_OK)
        (void)give_up(c, slot, fk_fail_for_container(&problem, status), &problem,
                      status == FK_NO_MEMORY ? NULL
                                             : &server->protocol.topics[speaker.topic_at_fault]);
    return status == FK_OK;
}

// It starts once the client surely has the baseline as its newest state, which it then keeps.
static outcome start_transfer(composer *c, uint32_t slot, fk_sight *sight, fk_state *target) {
    static const fk_company alone = {0};
    fk_agenda *agenda = &c->remote->agenda;
    fk_passage update;
    bool differs;
    if (!sight->oversize) sight->oversize = 1;
    if (sight->in_flight || agenda->delays_transfers ||
        !find_update(c, slot, sight, target, &alone, &update, &differs))
        return LEFT_OUT;
    fk_status status = fk_transfer_start(c->server, c->remote, sight,
                                         fk_baseline_after(sight->acked, target), update);
    if (status == FK_OK) return add_fragment(c, slot, sight);
    agenda->delays_transfers = status == FK_FULL;
    if (status == FK_FULL) return LEFT_OUT;
    return status == FK_TOO_LARGE ? refuse_transfer(c, slot) : lack_memory(c, slot);
}

// Saves working out a large update in every tick that it has to wait.
static bool goes_on_waiting(const composer *c, uint32_t slot, const fk_sight *sight) {
    fk_remote *remote = c->remote;
    const size_t limit = remote->options.max_transfer_bytes;
    if (!sight->oversize || fk_short_tick(c->server) % RETRY_TICKS == 0) return false;
    if (sight->oversize > limit) return !fk_slot_set_has(&c->server->capture.changed, slot);
    remote->agenda.delays_transfers |= sight->oversize > limit - remote->frozen_bytes;
    return sight->in_flight || remote->agenda.delays_transfers;
}

static outcome add_update(composer *c, uint32_t slot, fk_sight *sight, fk_state *target) {
    fk_passage update;
    bool differs;
    if ((target && goes_on_waiting(c, slot, sight)) ||
        !find_update(c, slot, sight, target, &c->company, &update, &differs))
        return LEFT_OUT;
    if (!differs && fk_sight_is_sure(sight)) {
        fk_state_release(&c->server->memory, sight->acked.state);
        sight->acked.state = fk_state_hold(target);
        fk_sight_settle(c->server, c->remote, sight, slot);
        return DONE;
    }
    const bool has_all_room = flight_count(c) == 0 && c->room == c->full_room;
    const uint64_t bits = fk_encoder_bits(&c->server->packets);
    (void)say_slot(c, slot);
    fk_status status =
        board(c,
              (fk_flight){
                  .result = fk_baseline_after(sight->acked, target), .sight = sight, .slot = slot},
              update);
    if (status == FK_OK) {
        fk_company_add(&c->company, target);
        sight->repeat_bits = (uint32_t)(fk_encoder_bits(&c->server->packets) - bits);
        return DONE;
    }
    if (status == FK_NO_MEMORY) return lack_memory(c, slot);
    if (!target || (status == FK_FULL && !has_all_room)) return NO_ROOM;
    return c->remote->agenda.is_ranked ? start_transfer(c, slot, sight, target) : OVERSIZED;
}

static outcome add_slot(composer *c, uint32_t slot) {
    fk_remote *remote = c->remote;
    fk_sight *sight = fk_sight_of(remote, slot);
    fk_state *target;
    if (!fk_find_target(c->server, remote, sight, slot, &target)) return LEFT_OUT;
    if (sight ? fk_sight_is_sure(sight) && target == sight->acked.state : !target) {
        fk_sight_settle(c->server, remote, sight, slot);
        return DONE;
    }
    if (!sight) sight = fk_sight_for(c->server, remote, slot);
    if (!sight) return lack_memory(c, slot);
    if (sight->transfer) {
        if (!fk_transfer_is_forbidden(c->server, remote, sight->transfer, target))
            return add_fragment(c, slot, sight);
        fk_transfer_free(c->server, remote, sight);
        fk_sight_start_over(c->server, sight);
    }
    return add_update(c, slot, sight, target);
}

// The contexts of the last teacher are likely to be this packet's.
static void fetch_model(const fk_remote *remote) {
    for (size_t i = 0; i < fk_lesson_list_count(&remote->lessons); i++)
        FK_PREFETCH(&remote->model.odds[fk_lesson_list_at(&remote->lessons, i)->context]);
}

// Returns why it stopped.
static outcome fill(composer *c) {
    fk_remote *remote = c->remote;
    fk_agenda *agenda = &remote->agenda;
    (void)fk_flight_list_resize(&remote->flights, c->first_flight);
    c->company.count = 0;
    c->memo.tick = c->server->options.tick;
    c->route = fk_route_begin(&remote->model.memo, &c->memo);
    fetch_model(remote);
    fk_encoder_begin(&c->server->packets, &remote->model);
    fk_say_number(begin_lead(c), FK_CONTEXT_TICK, c->memo.tick - remote->model.memo.tick);
    fk_say_number(&c->server->lead, FK_CONTEXT_REFERENCE, c->sequence - remote->reference);
    if (code_lead(c, (fk_passage){0}, c->room) != FK_OK) return LEFT_OUT;
    while (agenda->count > 0) {
        if (!agenda->is_ranked) fk_agenda_prefetch(c->server, remote);
        const outcome result = add_slot(c, fk_agenda_next(agenda));
        if (result == NO_ROOM || result == OVERSIZED) return result;
        agenda->is_behind |= result != DONE;
        if (result == CONTINUES)
            fk_agenda_postpone(agenda);
        else
            fk_agenda_drop(agenda);
    }
    return DONE;
}

static uint64_t repeats_in(const fk_remote *remote, uint32_t word) {
    return *fk_words64_at(&remote->flying, word) & ~*fk_words64_at(&remote->pending, word);
}

// Better odds may have made them smaller since they were sent, but hardly by half.
static bool repeats_may_fit(const composer *c) {
    const uint64_t most = 2 * (uint64_t)(c->room - fk_encoder_size(&c->server->packets) + 1) * 8;
    uint64_t cost = 0;
    for (uint32_t word = 0; word < fk_words64_count(&c->remote->flying) && cost <= most; word++)
        for (uint64_t bits = repeats_in(c->remote, word); bits; bits &= bits - 1)
            cost += fk_sight_of(c->remote, 64 * word + fk_lowest_bit(bits))->repeat_bits;
    return cost <= most;
}

// What is in flight is only said again if this one packet then holds the whole tick. Where it takes
// more, repeats would multiply the traffic by the round trip, so a loss waits for its report.
static bool add_repeats(composer *c) {
    if (!repeats_may_fit(c)) return false;
    for (uint32_t word = 0; word < fk_words64_count(&c->remote->flying); word++)
        for (uint64_t bits = repeats_in(c->remote, word); bits; bits &= bits - 1)
            if (add_slot(c, 64 * word + fk_lowest_bit(bits)) != DONE) return false;
    return true;
}

static size_t unanswered(const fk_remote *remote) {
    return (size_t)(remote->sequence - remote->resolved);
}

// Whether the rest of the agenda, at twice the size that the first part had, still fits the budget.
static bool all_will_fit(const composer *c, size_t done) {
    const fk_agenda *agenda = &c->remote->agenda;
    const size_t allowed =
        FK_MOST_UNANSWERED - fk_min_size(unanswered(c->remote), FK_MOST_UNANSWERED);
    const size_t packets =
        fk_min_size(agenda->budget / c->server->options.max_packet_size, allowed);
    return flight_count(c) > 0 && 2 + 2 * agenda->count / done <= packets;
}

static bool compose(composer *c) {
    fk_agenda *agenda = &c->remote->agenda;
    if (!agenda->is_ranked && c->remote->frozen_bytes) fk_agenda_rank(c->server, c->remote);
    const size_t count = agenda->count;
    outcome result = fill(c);
    if (!agenda->is_ranked &&
        (result == OVERSIZED || (result == NO_ROOM && !all_will_fit(c, count - agenda->count)))) {
        agenda->count = count;
        fk_agenda_rank(c->server, c->remote);
        result = fill(c);
    }
    // With nothing in it, it is still worth sending to say what tick it is, or that this is whole.
    const bool is_whole = agenda->count == 0 && !agenda->is_behind;
    if (result == LEFT_OUT || (flight_count(c) == 0 && agenda->packets > 0 && !is_whole))
        return false;
    if (is_whole && agenda->packets == 0 && !agenda->is_ranked && add_repeats(c))
        agenda->first_needed = c->sequence;
    const uint64_t needed = c->sequence + 1 - agenda->first_needed;
    fk_say_number(say_slot(c, FK_NO_MORE_SLOTS), FK_CONTEXT_WHOLE,
                  is_whole && needed <= FK_WINDOW ? needed : 0);
    return code_lead(c, (fk_passage){0}, c->room + TRAILER_SIZE) == FK_OK;
}

static void charge(const fk_server *server, const fk_remote *remote) {
    const fk_draft *draft = &server->packets.draft;
    for (const fk_lesson *lesson = draft->lessons; lesson < draft->lessons + draft->count; lesson++)
        fk_remote_charge(remote, server->protocol.accounts[lesson->context], lesson->cost);
}

// One packet at a time is a teacher. More would each start from the same model, and learn no more.
static bool appoint_teacher(const composer *c) {
    fk_remote *remote = c->remote;
    const fk_draft *draft = &c->server->packets.draft;
    if (remote->teacher) return false;
    fk_lesson_list_clear(&remote->lessons);
    if (fk_lesson_list_append(&remote->lessons, draft->lessons, draft->count) != FK_OK)
        return false;
    remote->teacher = c->sequence;
    remote->teacher_memo = c->memo;
    return true;
}

static size_t write_state(fk_server *server, fk_remote *remote, unsigned char *packet, size_t cap) {
    fk_agenda *agenda = &remote->agenda;
    if (unanswered(remote) == FK_WINDOW) fk_forget_packets(server, remote, remote->resolved + 1);
    if (!agenda->is_open) fk_agenda_open(server, remote);
    fk_state_header header = {remote->sequence + 1, remote->model_number, .teaches = false};
    header.size = fk_state_header_size(header.sequence, remote->reference);
    const size_t envelope = header.size + FK_CHECK_SIZE + TRAILER_SIZE;
    composer c = {server,
                  remote,
                  header.sequence,
                  .room = fk_min_size(cap, agenda->budget) - envelope,
                  .full_room = fk_min_size(cap, remote->budget) - envelope,
                  .first_flight = fk_flight_list_count(&remote->flights)};
    if (!compose(&c)) {
        (void)fk_flight_list_resize(&remote->flights, c.first_flight);
        return 0;
    }
    header.teaches = appoint_teacher(&c);
    fk_state_header_write(header, packet);
    const size_t size = fk_packet_seal(
        packet, header.size + fk_encoder_finish(&server->packets, packet + header.size),
        fk_seal_of(&remote->handshake, &server->protocol, header.sequence));
    fk_launch(server, remote, flight_count(&c));
    charge(server, remote);
    return size;
}

size_t fk_server_write(fk_server *server, fk_peer peer, void *packet, size_t size) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote || !packet || size < FK_MIN_PACKET_SIZE || !server->has_tick) return 0;
    fk_agenda *agenda = &remote->agenda;
    const size_t cap = fk_min_size(size, server->options.max_packet_size);
    if (agenda->budget < FK_MIN_PACKET_SIZE) return 0;
    if (remote->handshake.is_agreed) {
        size = write_state(server, remote, packet, cap);
    } else if (remote->handshake.is_disputed) {
        size = fk_handshake_write(&remote->handshake, &server->protocol, packet,
                                  fk_min_size(cap, agenda->budget));

    } else {
        return 0;
    }
    const bool goes_on = size && agenda->count > 0 && unanswered(remote) < FK_MOST_UNANSWERED;
    agenda->budget = goes_on ? agenda->budget - size : 0;
    agenda->packets++;
    remote->costs[FK_OVERHEAD_ACCOUNT] += (uint64_t)size * FK_COST_OF_A_BYTE;
    remote->stats.bytes += size;
    remote->stats.packets += size != 0;
    return size;
}
