// Decides what a packet says of one slot: nothing, an update or a fragment.
#include "base/problem.h"
#include "net/composer.h"
#include "net/transfer.h"

enum {
    FRAGMENT_HEAD_SIZE = 12, // Usually.
    RETRY_TICKS = 32         // An update that was too large is measured again this often.
};

// Codes the lead and the update. Returns their flight for the caller to fill in, or sets `*status`.
FK_INLINE fk_flight *board(fk_composer *c, uint32_t slot, const fk_sight *sight, fk_passage update,
                           fk_status *status) {
    fk_flight *flight = fk_flight_list_push_zero(&c->remote->flights);
    *status = flight ? fk_code_lead(c, update, c->room) : FK_NO_MEMORY;
    if (*status != FK_OK) {
        if (flight) (void)fk_flight_list_pop(&c->remote->flights, NULL);
        return NULL;
    }
    fk_route_visit(&c->route, slot);
    flight->slot = slot;
    flight->sight = fk_sight_pool_index_of(&c->remote->sights, sight);
    return flight;
}

// `problem` has the cause in words.
static fk_outcome give_up(const fk_composer *c, uint32_t slot, fk_status status,
                          fk_problem *problem, const fk_topic *topic) {
    fk_server *server = c->server;
    if (server->deferred != FK_OK) return FK_LEFT_OUT;
    server->deferred = fk_fail_for_entity(
        problem, status, slot, fk_captured_at(&server->capture, slot)->generation, topic);
    server->deferred_problem = *problem;
    return FK_LEFT_OUT;
}

static fk_outcome lack_memory(const fk_composer *c, uint32_t slot) {
    fk_problem problem;
    return give_up(c, slot, fk_explain(&problem, FK_NO_MEMORY), &problem, NULL);
}

static fk_outcome refuse_transfer(const fk_composer *c, uint32_t slot) {
    fk_problem problem;
    (void)fk_fail(&problem, FK_TOO_LARGE, "its update is larger than a peer's max_transfer_bytes");
    return give_up(c, slot, FK_TOO_LARGE, &problem, NULL);
}

static fk_outcome add_fragment(fk_composer *c, uint32_t slot, fk_sight *sight) {
    fk_transfer *transfer = sight->transfer;
    const size_t used = fk_encoder_size(&c->server->packets) + FRAGMENT_HEAD_SIZE;
    if (transfer->last_packet == c->sequence) return FK_NO_ROOM;
    fk_fragment fragment = fk_transfer_next_run(
        transfer, c->sequence, used + FK_CELL_SIZE < c->room ? (c->room - used) / FK_CELL_SIZE : 1);
    if (fragment.cell_count == 0) return FK_LEFT_OUT;
    for (fk_status status; fragment.cell_count > 0; fragment.cell_count--) {
        fk_transfer_say(fk_lead_with_slot(c, slot), transfer, fragment, c->sequence);
        fk_flight *flight = board(c, slot, sight, (fk_passage){0}, &status);
        if (status == FK_NO_MEMORY) return lack_memory(c, slot);
        if (!flight) continue;
        flight->is_fragment = true;
        flight->fragment = fragment;
        transfer->last_packet = c->sequence;
        return FK_CONTINUES;
    }
    return FK_NO_ROOM;
}

// False if the update has been given up.
static bool make_update(const fk_composer *c, uint32_t slot, const fk_sight *sight,
                        const fk_state *target, const fk_company *company, fk_saying *update) {
    fk_server *server = c->server;
    fk_speaker speaker = {&server->protocol, company, c->remote->options.owner, 0};
    fk_problem problem;
    fk_status status =
        fk_takes_make(&server->takes, &speaker, fk_captured_at(&server->capture, slot), slot,
                      target, sight->acked, update);
    if (status != FK_OK)
        (void)give_up(c, slot, fk_fail_for_container(&problem, status), &problem,
                      status == FK_NO_MEMORY ? NULL
                                             : &server->protocol.topics[speaker.topic_at_fault]);
    return status == FK_OK;
}

FK_INLINE bool find_update(const fk_composer *c, uint32_t slot, const fk_sight *sight,
                           const fk_state *target, const fk_company *company, fk_saying *update) {
    return (target && fk_takes_find(&c->server->takes, fk_captured_at(&c->server->capture, slot),
                                    sight->acked, c->remote->options.owner, update)) ||
           make_update(c, slot, sight, target, company, update);
}

// It starts once the client surely has the baseline as its newest state, which it then keeps.
static fk_outcome start_transfer(fk_composer *c, uint32_t slot, fk_sight *sight, fk_state *target) {
    static const fk_company alone = {0};
    fk_agenda *agenda = &c->remote->agenda;
    fk_saying update;
    if (!sight->oversize) sight->oversize = 1;
    if (sight->in_flight || agenda->delays_transfers ||
        !find_update(c, slot, sight, target, &alone, &update))
        return FK_LEFT_OUT;
    fk_status status = fk_transfer_start(c->server, c->remote, sight,
                                         fk_baseline_after(sight->acked, target), update.passage);
    if (status == FK_OK) return add_fragment(c, slot, sight);
    agenda->delays_transfers = status == FK_FULL;
    if (status == FK_FULL) return FK_LEFT_OUT;
    return status == FK_TOO_LARGE ? refuse_transfer(c, slot) : lack_memory(c, slot);
}

// Saves working out a large update in every tick that it has to wait.
static bool goes_on_waiting(const fk_composer *c, uint32_t slot, const fk_sight *sight) {
    fk_remote *remote = c->remote;
    const size_t limit = remote->options.max_transfer_bytes;
    if (!sight->oversize || fk_short_tick(c->server) % RETRY_TICKS == 0) return false;
    if (sight->oversize > limit) return !fk_slot_set_has(&c->server->capture.changed, slot);
    remote->agenda.delays_transfers |= sight->oversize > limit - remote->frozen_bytes;
    return sight->in_flight || remote->agenda.delays_transfers;
}

static fk_outcome add_update(fk_composer *c, uint32_t slot, fk_sight *sight, fk_state *target) {
    fk_saying update;
    if ((target && goes_on_waiting(c, slot, sight)) ||
        !find_update(c, slot, sight, target, &c->company, &update))
        return FK_LEFT_OUT;
    if (!update.differs && fk_sight_is_sure(sight)) {
        fk_state_release(&c->server->memory, sight->acked.state);
        sight->acked.state = fk_state_hold(target);
        fk_sight_settle(c->server, c->remote, sight, slot);
        return FK_DONE;
    }
    const bool has_all_room = fk_flight_count(c) == 0 && c->room == c->full_room;
    const size_t written = fk_encoder_written(&c->server->packets);
    (void)fk_lead_with_slot(c, slot);
    fk_status status;
    fk_flight *flight = board(c, slot, sight, update.passage, &status);
    if (flight) {
        flight->result = fk_baseline_after(sight->acked, target);
        fk_company_add(&c->company, target);
        sight->repeat_size = (uint16_t)(fk_encoder_written(&c->server->packets) - written);
        return FK_DONE;
    }
    if (status == FK_NO_MEMORY) return lack_memory(c, slot);
    if (!target || (status == FK_FULL && !has_all_room)) return FK_NO_ROOM;
    return c->remote->agenda.is_ranked ? start_transfer(c, slot, sight, target) : FK_OVERSIZED;
}

fk_outcome fk_board_slot(fk_composer *c, uint32_t slot, fk_sight *sight) {
    fk_remote *remote = c->remote;

    fk_state *target;
    if (!fk_find_target(c->server, remote, sight, slot, &target)) return FK_LEFT_OUT;
    if (sight ? fk_sight_is_sure(sight) && target == sight->acked.state : !target) {
        fk_sight_settle(c->server, remote, sight, slot);
        return FK_DONE;
    }
    if (!sight) sight = fk_sight_for(remote, slot);
    if (!sight) return lack_memory(c, slot);
    if (sight->transfer) {
        if (!fk_transfer_is_forbidden(c->server, remote, sight->transfer, target))
            return add_fragment(c, slot, sight);
        fk_transfer_free(c->server, remote, sight);
        fk_sight_start_over(c->server, sight);
    }
    return add_update(c, slot, sight, target);
}
