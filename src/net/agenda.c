// An entry is a slot's complement, under its urgency once the agenda is ranked. So the greatest
// comes first either way.
#include "net/server.h"

#include <float.h>

#define IS_NEWS ((uint64_t)1 << 63)
#define LONGEST_WAIT (1U << 24)

void fk_agenda_open(fk_remote *remote) {
    fk_agenda *agenda = &remote->agenda;
    *agenda = (fk_agenda){agenda->entries, .budget = agenda->budget, .is_open = true};
    fk_words64_clear(&agenda->entries);
    for (uint32_t word = (uint32_t)fk_words64_count(&remote->pending); word-- > 0;) {
        for (uint64_t bits = *fk_words64_at(&remote->pending, word); bits;) {
            const unsigned bit = fk_highest_bit(bits);
            bits ^= (uint64_t)1 << bit;
            agenda->is_behind |= fk_words64_push(&agenda->entries, ~(64 * word + bit)) != FK_OK;
        }
    }
    agenda->count = fk_words64_count(&agenda->entries);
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

// Repeating what is on its way comes after all news. The bits of a positive float rise with it.
static uint64_t urgency_of(const fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_state *target;
    fk_sight *sight = fk_sight_map_find(&remote->sights, slot);
    (void)fk_find_target(server, remote, sight, slot, &target);
    if (!sight && target) sight = fk_sight_for(remote, slot);
    if (!sight) return IS_NEWS;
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
    const bool is_repeat = sight->in_flight && sight->last_sent == target;
    return (is_repeat ? 0 : IS_NEWS) | fk_load(&rounded, sizeof rounded) << 32;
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
