// Losses follow a chain of two states, in which a packet's chance depends on the last one's fate.
#include <firkin/link_sim.h>

#include "net/recycler.h"

#include <firkin/hash.h>

// Chances are whole numbers of 2^-31, so that they are the same everywhere.
#define CERTAIN ((uint64_t)1 << 31)

typedef struct parcel {
    struct parcel *next;
    size_t size;
    unsigned char bytes[];
} parcel;

typedef struct queue {
    parcel *first, *last;
} queue;

#define FK_NAME timetable
#define FK_KEY uint64_t
#define FK_VALUE queue
#include <firkin/map.h>

struct fk_link_sim {
    fk_recycler memory;
    uint64_t loss_after[2]; // After a packet that got through, and after one that did not.
    uint64_t duplication;
    uint32_t latency, jitter;
    uint64_t seed, draws, tick;
    bool has_just_lost;
    queue due;
    timetable later;
    fk_link_sim_stats stats;
};

// The bits of a double that is not negative rise with it, and those of all others lie beyond.
static bool lies_up_to(double number, double most) {
    return fk_canonical_float(fk_load(&number, sizeof number), sizeof number) <=
           fk_load(&most, sizeof most);
}

fk_status fk_link_sim_configure(fk_link_sim *link, const fk_link_sim_options *options) {
    const fk_link_sim_options chosen = options ? *options : (fk_link_sim_options){0};
    if (!lies_up_to(chosen.loss, 1) || !lies_up_to(chosen.duplication, 1) ||
        !lies_up_to(chosen.burst, (double)CERTAIN))
        return FK_INVALID;
    const uint64_t loss = (uint64_t)(chosen.loss * (double)CERTAIN);
    uint64_t recovery = CERTAIN - loss;
    if (chosen.burst > 1 && (CERTAIN << 16) / (uint64_t)(chosen.burst * 65536) < recovery)
        recovery = (CERTAIN << 16) / (uint64_t)(chosen.burst * 65536);
    link->loss_after[false] = loss == CERTAIN ? CERTAIN : loss * recovery / (CERTAIN - loss);
    link->loss_after[true] = loss ? CERTAIN - recovery : 0;
    link->duplication = (uint64_t)(chosen.duplication * (double)CERTAIN);
    link->latency = chosen.latency;
    link->jitter = chosen.jitter;
    return FK_OK;
}

fk_status fk_link_sim_create(fk_link_sim **link, fk_allocator allocator,
                             const fk_link_sim_options *options) {
    fk_recycler *memory;
    fk_status status = fk_recycler_create(&memory, sizeof(fk_link_sim), allocator, SIZE_MAX);
    if (status != FK_OK) return status;
    fk_link_sim *made = (fk_link_sim *)(void *)memory;
    made->seed = fk_hash_u64(options ? options->seed : 0, FK_ROOT_23);
    status = fk_link_sim_configure(made, options);
    if (status == FK_OK) status = timetable_init(&made->later, fk_recycler_allocator(memory), 0);
    if (status == FK_OK)
        *link = made;
    else
        fk_recycler_destroy(memory, sizeof *made);
    return status;
}

static void discard(fk_link_sim *link, queue parcels) {
    for (parcel *next; parcels.first; parcels.first = next) {
        next = parcels.first->next;
        fk_recycle(&link->memory, parcels.first);
    }
}

void fk_link_sim_free(fk_link_sim *link) {
    if (!link) return;
    discard(link, link->due);
    for (timetable_iter it = timetable_iterate(&link->later); timetable_next(&it);)
        discard(link, *it.value);
    timetable_free(&link->later);
    fk_recycler_destroy(&link->memory, sizeof *link);
}

static uint64_t draw(fk_link_sim *link, uint64_t sides) {
    return fk_hash_u64(fk_hash_u64(++link->draws, link->seed), FK_ROOT_29) % sides;
}

static queue joined(queue a, queue b) {
    if (!a.first || !b.first) return a.first ? a : b;
    a.last->next = b.first;
    return (queue){a.first, b.last};
}

// The timetable has room.
static void dispatch(fk_link_sim *link, parcel *copy) {
    const uint64_t delay = link->latency + draw(link, (uint64_t)link->jitter + 1);
    queue *others =
        delay ? timetable_get_or_add(&link->later, link->tick + delay, NULL) : &link->due;
    const queue own = {copy, copy};
    *others = link->jitter && draw(link, 2) ? joined(own, *others) : joined(*others, own);
    link->stats.in_transit++;
}

static parcel *wrap(fk_link_sim *link, const void *packet, size_t size) {
    parcel *copy = fk_recycler_take(&link->memory, sizeof *copy + size);
    if (!copy) return NULL;
    *copy = (parcel){NULL, size};
    memcpy(copy->bytes, packet, size);
    return copy;
}

fk_status fk_link_sim_send(fk_link_sim *link, const void *packet, size_t size) {
    if (size > FK_MAX_PACKET_SIZE) return FK_TOO_LARGE;
    if (size == 0 || !packet) return size ? FK_INVALID : FK_OK;
    const size_t needed = timetable_count(&link->later) + 2;
    parcel *copies[] = {wrap(link, packet, size),
                        link->duplication ? wrap(link, packet, size) : NULL};
    const bool has_room = copies[0] && (copies[1] || !link->duplication) &&
                          (needed <= timetable_capacity(&link->later) ||
                           timetable_reserve(&link->later, 2 * needed) == FK_OK);
    size_t count = 0;
    if (has_room) {
        link->has_just_lost = draw(link, CERTAIN) < link->loss_after[link->has_just_lost];
        if (!link->has_just_lost)
            count = copies[1] && draw(link, CERTAIN) < link->duplication ? 2 : 1;
        link->stats.sent++;
        link->stats.lost += count == 0;
        link->stats.duplicated += count == 2;
    }
    for (size_t i = 0; i < 2; i++) {
        if (i < count)
            dispatch(link, copies[i]);
        else
            fk_recycle(&link->memory, copies[i]);
    }
    return has_room ? FK_OK : FK_NO_MEMORY;
}

void fk_link_sim_tick(fk_link_sim *link) {
    link->due = joined(link->due, timetable_get_or(&link->later, ++link->tick, (queue){0}));
    (void)timetable_remove(&link->later, link->tick);
}

size_t fk_link_sim_receive(fk_link_sim *link, void *packet, size_t size) {
    parcel *taken = link->due.first;
    if (!taken || !packet || size == 0) return 0;
    link->due.first = taken->next;
    size = fk_min_size(size, taken->size);
    memcpy(packet, taken->bytes, size);
    fk_recycle(&link->memory, taken);
    link->stats.received++;
    link->stats.in_transit--;
    return size;
}

fk_link_sim_stats fk_link_sim_stats_of(const fk_link_sim *link) {
    return link->stats;
}
