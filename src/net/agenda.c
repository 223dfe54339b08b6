// The order of a tick's updates. An entry is a slot's complement, so that the lower of two that are
// equally urgent comes first, and above that its urgency once the agenda is ranked.
#include "net/server.h"

#include <float.h>

#define FETCH_STEP 32
#define LONGEST_WAIT (1U << 24)

static bool add_slots(fk_agenda *agenda, const uint64_t *pending, const uint64_t *born,
                      uint32_t words, uint64_t flip) {
    for (uint32_t word = 0; word < words; word++) {
        uint64_t bits = pending[word] & (born[word] ^ flip);
        if (!bits) continue;
        if (fk_words64_resize_uninitialized(&agenda->entries, agenda->count + 64) != FK_OK)
            return false;
        uint64_t *entries = fk_words64_data(&agenda->entries);
        for (; bits; bits &= bits - 1)
            entries[agenda->count++] = ~(64 * word + fk_lowest_bit(bits));
    }
    return true;
}

// New entities come last, since a shot or an effect is much like what has just made it.
void fk_agenda_open(const fk_server *server, fk_remote *remote) {
    fk_agenda *agenda = &remote->agenda;
    *agenda = (fk_agenda){agenda->entries, .budget = agenda->budget,
                          .first_needed = remote->resolved + 1, .is_open = true};
    const uint64_t *pending = fk_words64_data(&remote->pending),
                   *born = fk_words64_data(&server->capture.born);
    const uint32_t words = (uint32_t)fk_words64_count(&remote->pending);
    agenda->is_behind = !add_slots(agenda, pending, born, words, UINT64_MAX) ||
                        !add_slots(agenda, pending, born, words, 0);
    uint64_t *entries = fk_words64_data(&agenda->entries);
    for (size_t i = 0; i < agenda->count / 2; i++) {
        const uint64_t entry = entries[i];
        entries[i] = entries[agenda->count - 1 - i];
        entries[agenda->count - 1 - i] = entry;
    }
    agenda->unfetched = agenda->count;
}

void fk_agenda_prefetch(const fk_server *server, fk_remote *remote) {
    fk_agenda *agenda = &remote->agenda;
    const uint64_t *entries = fk_words64_data(&agenda->entries);
    if (agenda->unfetched + FETCH_STEP / 4 < agenda->count) return;
    for (size_t i = fk_min_size(agenda->unfetched, FETCH_STEP); i > 0; i--) {
        const uint32_t slot = ~(uint32_t)entries[--agenda->unfetched];
        const fk_sight *sight = fk_sight_of(remote, slot);
        if (sight) fk_sight_prefetch(sight);
        FK_PREFETCH(fk_captured_at(&server->capture, slot));
    }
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
static uint64_t urgency_of(fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_state *target;
    fk_sight *sight = fk_sight_of(remote, slot);
    (void)fk_find_target(server, remote, sight, slot, &target);
    if (!sight && target) sight = fk_sight_for(server, remote, slot);
    if (!sight) return (uint64_t)UINT32_MAX << 32;
    if (!sight->is_waiting) sight->waiting_since = fk_short_tick(server) - 1;
    sight->is_waiting = true;

    // A removal goes by the default priority, so that no stream of them holds up the rest.
    const float own = fk_priority_of(remote, sight, slot, fk_captured_at(&server->capture, slot));
    const float priority =
        own > 0 ? own : (remote->default_priority > 0 ? remote->default_priority : 1);
    // The product is exact, so it rounds alike everywhere.
    const double urgency =
        (double)priority *
        (double)fk_min_size(fk_short_tick(server) - sight->waiting_since, LONGEST_WAIT);
    const float rounded = urgency < FLT_MAX ? (float)urgency : FLT_MAX;
    return fk_load(&rounded, sizeof rounded) << 32;
}

void fk_agenda_rank(fk_server *server, fk_remote *remote) {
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
