// The order of a tick's updates. An entry is a slot's complement, so that the lower of two that are
// equally urgent comes first, and above that its urgency once the agenda is ranked.
#include "net/server.h"

#include <float.h>

#define LONGEST_WAIT (1U << 24)

// From the end down, so that the first lies on top. Returns the new end.
static uint64_t *stack_slots(uint64_t *end, const uint64_t *pending, const uint64_t *replaced,
                             uint32_t words, uint64_t flip) {
    for (uint32_t word = 0; word < words; word++)
        for (uint64_t bits = pending[word] & (replaced[word] ^ flip); bits; bits &= bits - 1)
            *--end = ~(64 * word + fk_lowest_bit(bits));
    return end;
}

// New entities come last, since a shot or an effect is much like what has just made it.
void fk_agenda_open(const fk_server *server, fk_remote *remote) {
    fk_agenda *agenda = &remote->agenda;
    *agenda =
        (fk_agenda){agenda->entries, .budget = agenda->budget, .first_needed = remote->resolved + 1,
                    .is_open = true, .must_rank = remote->is_starving};
    remote->is_starving = false;
    const uint64_t *pending = fk_words64_data(&remote->pending),
                   *replaced = fk_words64_data(&server->capture.replaced);
    const uint32_t words = (uint32_t)fk_words64_count(&remote->pending);
    size_t count = 0;
    for (uint32_t word = 0; word < words; word++) count += fk_count_bits(pending[word]);
    agenda->is_behind = fk_words64_resize_uninitialized(&agenda->entries, count) != FK_OK;
    if (agenda->is_behind) return;
    agenda->count = count;
    uint64_t *entries = fk_words64_data(&agenda->entries),
             *end = stack_slots(entries + count, pending, replaced, words, UINT64_MAX);
    if (end != entries) (void)stack_slots(end, pending, replaced, words, 0);
}

// Unless it is inlined, gcc takes a function that only prefetches for one that does nothing.
FK_INLINE void prefetch_index(const fk_remote *remote, uint32_t slot) {
    const fk_table table = fk_map_table(fk_sight_map_type(), remote->indexes.base.block);
    const size_t home = fk_table_home(&table, fk_table_hash(&table, &slot));
    FK_PREFETCH(table.control + home);
    FK_PREFETCH(fk_table_slot(&table, home));
}

// The first to need a take reads the states, and the others only hold two of them.
FK_INLINE void prefetch_update(const fk_server *server, const fk_captured *known,
                               const fk_sight *sight) {
    if (!sight) return;
    if (known->first_take) {
        FK_PREFETCH(fk_take_list_at(&server->takes.list, known->first_take - 1));
        FK_PREFETCH(known->state);
        FK_PREFETCH(sight->acked.state);
    } else {
        fk_state_prefetch(known->state);
        fk_state_prefetch(sight->acked.state);
        fk_state_prefetch(sight->acked.prior);
    }
}

size_t fk_agenda_look_ahead(const fk_server *server, const fk_remote *remote,
                            uint32_t sights[FK_LOOK_AHEAD]) {
    const fk_agenda *agenda = &remote->agenda;
    if (agenda->is_ranked) {
        sights[0] = fk_sight_index(remote, fk_agenda_next(agenda));
        return 1;
    }
    const size_t count = fk_min_size(agenda->count, FK_LOOK_AHEAD);
    uint32_t slots[FK_LOOK_AHEAD];
    for (size_t i = 0; i < count; i++) {
        slots[i] = ~(uint32_t)*fk_words64_at(&agenda->entries, agenda->count - 1 - i);
        prefetch_index(remote, slots[i]);
        FK_PREFETCH(fk_captured_at(&server->capture, slots[i]));
    }
    for (size_t i = 0; i < count; i++)
        FK_PREFETCH(fk_sight_at(remote, sights[i] = fk_sight_index(remote, slots[i])));
    for (size_t i = 0; i < count; i++)
        prefetch_update(server, fk_captured_at(&server->capture, slots[i]),
                        fk_sight_at(remote, sights[i]));
    return count;
}

static void sift_down(fk_agenda *agenda, size_t place) {
    uint64_t *heap = fk_words64_data(&agenda->entries);
    const uint64_t entry = heap[place];
    for (size_t child; (child = 2 * place + 1) < agenda->count; place = child) {
        child += child + 1 < agenda->count && heap[child + 1] > heap[child];
        if (heap[child] <= entry) break;
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

// The bits of a positive float rise with it.
static uint64_t urgency_of(const fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_state *target;
    fk_sight *sight = fk_sight_of(remote, slot);
    (void)fk_find_target(server, remote, slot, &target);
    if (!sight && target) sight = fk_sight_for(remote, slot);
    if (!sight) return (uint64_t)UINT32_MAX << 32;
    if (!sight->is_waiting) sight->waiting_since = fk_short_tick(server) - 1;
    sight->is_waiting = true;

    // A removal goes by the default priority, so that no stream of them holds up the rest.
    const float priority = fk_visibility_priority(&remote->visibility, slot);
    // The product is exact, so it rounds alike everywhere.
    const double urgency =
        (double)priority *
        (double)fk_min_size(fk_short_tick(server) - sight->waiting_since, LONGEST_WAIT);
    const float rounded = urgency < FLT_MAX ? (float)urgency : FLT_MAX;
    return fk_load(&rounded, sizeof rounded) << 32;
}

void fk_agenda_rank(const fk_server *server, fk_remote *remote) {
    fk_agenda *agenda = &remote->agenda;
    uint64_t *entries = fk_words64_data(&agenda->entries);
    for (size_t i = 0; i < agenda->count; i++)
        entries[i] |= urgency_of(server, remote, ~(uint32_t)entries[i]);
    for (size_t i = agenda->count / 2; i-- > 0;) sift_down(agenda, i);
    agenda->is_ranked = true;
}

void fk_agenda_drop(fk_agenda *agenda) {
    agenda->count--;
    if (!agenda->is_ranked) return;
    *fk_words64_at(&agenda->entries, 0) = *fk_words64_at(&agenda->entries, agenda->count);
    sift_down(agenda, 0);
}

void fk_agenda_postpone(fk_agenda *agenda) {
    *fk_words64_at(&agenda->entries, 0) &= UINT32_MAX;
    sift_down(agenda, 0);
}
