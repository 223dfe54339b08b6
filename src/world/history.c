// Rollback, and the test of it.
#include "world/difference.h"

#include <firkin/history.h>

#include <inttypes.h>

// A large snapshot starts where the world does in a page. A copy to a place just ahead of that
// makes each load wait for an unrelated store, and can take four times as long.
#define PAGE 4096
#define LARGE ((size_t)64 * PAGE)

typedef struct snapshot {
    fk_world world;
    uint64_t tick;
    unsigned char *memory;
    size_t room;
    uint64_t hash; // Of its bytes, if the history is checked.
} snapshot;

// The snapshots are a ring, by ascending tick.
struct fk_history {
    fk_world *world;
    fk_allocator allocator;
    fk_history_alarm alarm;
    size_t length, oldest, count;
    snapshot snapshots[];
};

static size_t size_for(size_t length) {
    return sizeof(fk_history) + length * sizeof(snapshot);
}

static snapshot *nth(const fk_history *history, size_t n) {
    return (snapshot *)&history->snapshots[(history->oldest + n) % history->length];
}

static size_t count_before(const fk_history *history, uint64_t tick) {
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (nth(history, middle)->tick < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t hash_of(const snapshot *past) {
    return fk_hash_bytes(past->world.front.host.base, past->world.size, 0);
}

static void check_unchanged(const fk_history *history, const snapshot *past) {
    if (history->alarm && past->hash != hash_of(past)) history->alarm();
}

fk_status(fk_history_create)(fk_history **history, fk_world *world, fk_allocator allocator,
                             size_t length) {
    return fk_history_create_checked(history, world, allocator, length, NULL);
}

fk_status fk_history_create_checked(fk_history **history, fk_world *world, fk_allocator allocator,
                                    size_t length, fk_history_alarm alarm) {
    if (!world->is_writable || !allocator.resize || length == 0) return FK_INVALID;
    if (length > FK_MAX_HISTORY_LENGTH) return FK_TOO_LARGE;
    fk_history *made = fk_allocate(allocator, size_for(length), FK_ALIGNOF(fk_history));
    if (!made) return FK_NO_MEMORY;
    *made = (fk_history){.world = world, .allocator = allocator, .alarm = alarm, .length = length};
    for (size_t i = 0; i < length; i++) made->snapshots[i] = (snapshot){.memory = NULL};
    *history = made;
    return FK_OK;
}

void fk_history_free(fk_history *history) {
    if (!history) return;
    for (size_t n = 0; n < history->count; n++) check_unchanged(history, nth(history, n));
    for (size_t i = history->length; i-- > 0;)
        fk_deallocate(history->allocator, history->snapshots[i].memory, history->snapshots[i].room,
                      FK_MAX_ALIGN);
    fk_deallocate(history->allocator, history, size_for(history->length), FK_ALIGNOF(fk_history));
}

// With room to spare, so that a world whose size wavers causes no more of this.
static bool enlarge(const fk_history *history, snapshot *into, size_t size) {
    size_t room = size + fk_min_size(size / 4, SIZE_MAX - size);
    fk_allocator allocator = history->allocator;
    void *memory =
        allocator.resize(allocator.context, into->memory, into->room, room, FK_MAX_ALIGN);
    if (!memory) return false;
    into->memory = memory;
    into->room = room;
    return true;
}

fk_status fk_history_record(fk_history *history, uint64_t tick) {
    const fk_world *world = history->world;
    const fk_bytes state = fk_world_bytes(world);
    const size_t kept = count_before(history, tick), leeway = state.size < LARGE ? 0 : PAGE - 1;
    snapshot *into = nth(history, kept);
    for (size_t n = kept; n < history->count; n++) check_unchanged(history, nth(history, n));
    if (kept == history->length) check_unchanged(history, into);
    if (state.size + leeway > into->room && !enlarge(history, into, state.size + leeway))
        return FK_NO_MEMORY;
    unsigned char *bytes =
        into->memory + (((uintptr_t)state.data - (uintptr_t)into->memory) & leeway);
    if (history->alarm)
        memcpy(bytes, state.data, state.size); // So that no byte of the hash is uninitialised.
    else
        fk_tlsf_copy(bytes, state.data);
    fk_tlsf_poison(&world->tlsf, state.size);

    const uint64_t changes = into->world.front.host.changes;
    into->world = fk_world_over((fk_bytes){bytes, state.size},
                                (void *)(bytes + fk_world_offset(world, world->roots)),
                                world->front.storage_count, world->registry);
    into->world.preamble = (void *)(bytes + fk_world_offset(world, world->preamble));
    into->world.front.host.changes = changes + 1;
    FK_ASSERT(kept == 0 || nth(history, kept - 1)->tick < tick, "the ticks of the ring ascend");
    into->tick = tick;
    if (history->alarm) into->hash = hash_of(into);
    if (kept == history->length) history->oldest = (history->oldest + 1) % history->length;
    history->count = fk_min_size(kept + 1, history->length);
    return FK_OK;
}

const fk_world *fk_history_world(const fk_history *history, uint64_t tick) {
    size_t n = count_before(history, tick);
    if (n == history->count || nth(history, n)->tick != tick) return NULL;
    check_unchanged(history, nth(history, n));
    return &nth(history, n)->world;
}

fk_status fk_history_restore(fk_history *history, uint64_t tick) {
    const fk_world *past = fk_history_world(history, tick);
    if (!past) return FK_NOT_FOUND;
    // Pages that were used stay committed.
    fk_world_take_block(history->world, fk_world_bytes(past), true);
    return FK_OK;
}

size_t fk_history_count(const fk_history *history) {
    return history->count;
}

uint64_t fk_history_tick_at(const fk_history *history, size_t age) {
    return age < history->count ? nth(history, history->count - 1 - age)->tick : 0;
}

// FK_OK if the world is as it was at that tick.
static fk_status compare(const fk_history *history, uint64_t tick, fk_allocator scratch,
                         fk_string *out) {
    const fk_world *first = fk_history_world(history, tick);
    fk_report report = fk_report_to(out, false);
    fk_printf(&report.printer, "tick %" PRIu64 ": ", tick);
    fk_report_worlds(&report, first, history->world, false, scratch);
    fk_status status = fk_report_finish(&report);
    return status == FK_OK ? FK_MISMATCH : status == FK_NOT_FOUND ? FK_OK : status;
}

fk_status fk_history_sync_test(fk_history *history, uint64_t tick, fk_world_step step,
                               void *context, fk_allocator scratch, fk_string *out) {
    if (history->length < 2 || tick == UINT64_MAX || !step || fk_lies_in(out, history->world))
        return FK_INVALID;
    fk_status status = fk_history_record(history, tick);
    if (status != FK_OK) return status;
    step(context, history->world, tick);
    status = fk_history_record(history, tick + 1);
    if (status != FK_OK) {
        (void)fk_history_restore(history, tick);
        return status;
    }
    uint64_t at = tick;
    while (at > 0 && fk_history_world(history, at - 1)) at--;
    for (status = fk_history_restore(history, at); status == FK_OK && at <= tick; at++) {
        step(context, history->world, at);
        status = compare(history, at + 1, scratch, out);
    }
    (void)fk_history_restore(history, tick + 1);
    return status;
}
