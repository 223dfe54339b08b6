// The packets that are on their way to a peer, and what becomes of them.
#include "net/transfer.h"

#define STARVING_TICKS 8

typedef enum fate { ARRIVED, LOST, FORGOTTEN } fate;

static void launch(const fk_server *server, fk_remote *remote, fk_flight *flight) {
    fk_sight *sight = fk_sight_pool_at(&remote->sights, flight->sight);
    flight->waiting_since = sight->is_waiting ? sight->waiting_since : fk_short_tick(server) - 1;
    sight->is_waiting = true;
    sight->waiting_since = fk_short_tick(server);
    if (flight->is_fragment) {
        sight->transfer->id = flight->fragment.transfer;
        fk_remote_charge(remote, sight->transfer->account,
                         (uint64_t)fk_transfer_cells(sight->transfer, flight->fragment).size *
                             FK_COST_OF_A_BYTE);
        fk_transfer_set_wanted(sight->transfer, flight->fragment, false);
    } else {
        if (flight->result.state != sight->last_sent) sight->outdated = sight->in_flight;
        sight->last_sent = fk_baseline_hold(flight->result).state;
        sight->is_confirmed = false;
        // A removal may only stand in for a state that cannot be sent.
        if (flight->result.state || !fk_is_sent(&remote->visibility, flight->slot))
            fk_slot_set_remove(&remote->pending, flight->slot);
        fk_slot_set_add(&remote->flying, flight->slot);
        sight->in_flight++;
    }
}

void fk_launch(fk_server *server, fk_remote *remote, size_t count) {
    const size_t end = fk_flight_list_count(&remote->flights);
    for (size_t i = end - count; i < end; i++)
        launch(server, remote, fk_flight_list_at(&remote->flights, i));
    remote->packets[++remote->sequence % FK_WINDOW] =
        (fk_sent_packet){fk_short_tick(server), (uint32_t)count};
}

static void acknowledge(fk_server *server, fk_sight *sight, fk_baseline held) {
    fk_baseline_release(&server->memory, sight->acked);
    sight->acked = held;
    sight->is_unknown = false;
    sight->repeat_size = 0;
}

static void land_fragment(fk_server *server, fk_remote *remote, fk_sight *sight,
                          const fk_flight *flight, fate end) {
    fk_transfer *transfer = sight->transfer;
    if (!transfer || transfer->id != flight->fragment.transfer) return;
    if (end != ARRIVED) {
        fk_transfer_set_wanted(transfer, flight->fragment, true);
    } else if ((transfer->unacked -= flight->fragment.cell_count) == 0) {
        acknowledge(server, sight, fk_baseline_hold(transfer->result));
        fk_transfer_free(server, remote, sight);
    }
}

static void land_update(fk_server *server, fk_sight *sight, const fk_flight *flight, fate end) {
    sight->is_confirmed |= end == ARRIVED && !sight->outdated;
    if (sight->outdated) sight->outdated--;
    sight->in_flight--;
    if (end == ARRIVED)
        acknowledge(server, sight, flight->result);
    else
        fk_baseline_release(&server->memory, flight->result);
    if (end == FORGOTTEN) fk_sight_start_over(server, sight);
}

// A slot that is sent but never arrives must gain urgency all the same, or a link that drops the
// end of each burst would starve it.
static void correct_wait(const fk_server *server, fk_remote *remote, fk_sight *sight,
                         const fk_flight *flight, fate end) {
    const uint32_t now = fk_short_tick(server), wait = now - sight->waiting_since;
    const uint32_t sent = remote->packets[remote->resolved % FK_WINDOW].tick;
    if (end == ARRIVED) {
        if (wait > now - sent) sight->waiting_since = sent;
        return;
    }
    if (wait < now - flight->waiting_since) sight->waiting_since = flight->waiting_since;
    remote->is_starving |= sent - flight->waiting_since > STARVING_TICKS;
}

static void land(fk_server *server, fk_remote *remote, const fk_flight *flight, fate end) {
    fk_sight *sight = fk_sight_at(remote, flight->is_fragment ? fk_sight_index(remote, flight->slot)
                                                              : flight->sight);
    if (!sight) return;
    correct_wait(server, remote, sight, flight, end);
    fk_slot_set_remove(&remote->oversized, flight->slot); // The baseline may be another now.
    if (flight->is_fragment)
        land_fragment(server, remote, sight, flight, end);
    else
        land_update(server, sight, flight, end);
    if (sight->in_flight && !fk_sight_is_sure(sight)) {
        fk_slot_set_add(&remote->flying, flight->slot);
        return;
    }
    fk_state *target;
    fk_slot_set_remove(&remote->flying, flight->slot);
    if (fk_sight_is_sure(sight) && fk_find_target(server, remote, flight->slot, &target) &&
        target == sight->acked.state)
        fk_sight_settle(remote, sight, flight->slot);
    else
        fk_slot_set_add(&remote->pending, flight->slot);
}

FK_INLINE void prefetch_landings(const fk_remote *remote, const fk_flight *flights,
                                 uint32_t count) {
    const fk_sight *sights = fk_sight_pool_data(&remote->sights);
    for (uint32_t i = 0; i < count; i++) FK_PREFETCH(&sights[flights[i].sight]);
    for (uint32_t i = 0; i < count; i++) {
        FK_PREFETCH(sights[flights[i].sight].acked.state);
        FK_PREFETCH(sights[flights[i].sight].acked.prior);
    }
}

static void resolve_oldest(fk_server *server, fk_remote *remote, fate end) {
    const uint32_t count = remote->packets[++remote->resolved % FK_WINDOW].flight_count;
    fk_flight *flights = fk_flight_list_data(&remote->flights);
    const fk_flight *own = flights + remote->first_flight;
    prefetch_landings(remote, own, count);
    for (uint32_t i = 0; i < count; i++) land(server, remote, &own[i], end);
    remote->first_flight += count;
    const size_t left = fk_flight_list_count(&remote->flights) - remote->first_flight;
    if (left <= remote->first_flight) {
        memcpy(flights, flights + remote->first_flight, left * sizeof *flights);
        (void)fk_flight_list_resize(&remote->flights, left);
        remote->first_flight = 0;
    }
    remote->stats.packets_lost += end == LOST;
    if (remote->teacher != remote->resolved) return;
    remote->teacher = 0;
    if (end != ARRIVED) return;
    fk_model_learn(&remote->model, fk_lesson_list_data(&remote->lessons),
                   fk_lesson_list_count(&remote->lessons), &remote->teacher_memo);
    remote->model_number = !remote->model_number;
}

void fk_take_ack(fk_server *server, fk_remote *remote, const fk_ack *ack) {
    if (ack->sequence <= remote->resolved) return;
    const uint32_t age = fk_short_tick(server) - remote->packets[ack->sequence % FK_WINDOW].tick;
    remote->round_trip = fk_smooth_round_trip(remote->round_trip, (uint64_t)age + 1);
    remote->reference = ack->sequence;
    while (remote->resolved < ack->sequence)
        resolve_oldest(server, remote,
                       fk_ack_reports_loss(ack, remote->resolved + 1) ? LOST : ARRIVED);
}

void fk_forget_packets(fk_server *server, fk_remote *remote, uint64_t sequence) {
    while (remote->resolved < sequence) resolve_oldest(server, remote, FORGOTTEN);
}
