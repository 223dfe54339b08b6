#include "world/history.h"

// A large copy starts where the world does in a page. A copy to a place just ahead of that makes
// each load wait for an unrelated store, and can take four times as long.
#define PAGE 4096
#define LARGE ((size_t)64 * PAGE)

typedef fk_world_snapshot snapshot;

static size_t size_for(size_t length) {
    return sizeof(fk_history) + length * sizeof(snapshot);
}

static size_t count_before(const fk_history *history, uint64_t tick) {
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (fk_snapshot_at(history, middle)->tick < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t fk_place_of_tick(const fk_history *history, uint64_t tick) {
    const size_t place = count_before(history, tick);
    return place < history->count && fk_snapshot_at(history, place)->tick == tick ? place
                                                                                  : history->count;
}

static uint64_t hash_of(const snapshot *past) {
    return fk_hash_bytes(past->copy.bytes, past->size, 0);
}

static void check_unchanged(const fk_history *history, const snapshot *past) {
    if (history->alarm && past->has_copy && past->hash != hash_of(past)) history->alarm();
}

fk_status(fk_history_create)(fk_history **history, fk_world *world, fk_allocator allocator,
                             size_t length) {
    return fk_history_create_checked(history, world, allocator, length, NULL);
}

fk_status fk_history_create_checked(fk_history **history, fk_world *world, fk_allocator allocator,
                                    size_t length, fk_alarm alarm) {
    if (!world->is_writable || !allocator.resize || length == 0) return FK_INVALID;
    if (length > FK_MAX_HISTORY_LENGTH) return FK_TOO_LARGE;
    fk_history *made = fk_allocate(allocator, size_for(length), FK_ALIGNOF(fk_history));
    if (!made) return FK_NO_MEMORY;
    *made = (fk_history){.world = world, .allocator = allocator, .alarm = alarm, .length = length};
    for (size_t i = 0; i < length; i++) made->snapshots[i] = (snapshot){.tick = 0};
    *history = made;
    return FK_OK;
}

static void free_copy(const fk_history *history, const fk_block_copy *copy) {
    fk_deallocate(history->allocator, copy->memory, copy->room, FK_MAX_ALIGN);
}

void fk_history_free(fk_history *history) {
    if (!history) return;
    for (size_t place = 0; place < history->count; place++)
        check_unchanged(history, fk_snapshot_at(history, place));
    for (size_t i = history->length; i-- > 0;) {
        fk_undo_log_free(&history->snapshots[i].log, history->allocator);
        free_copy(history, &history->snapshots[i].copy);
    }
    fk_undo_log_free(&history->spare_log, history->allocator);
    free_copy(history, &history->mirror);
    fk_deallocate(history->allocator, history, size_for(history->length), FK_ALIGNOF(fk_history));
}

static size_t capacity_of(const fk_block_copy *copy) {
    return copy->memory ? copy->room - (size_t)(copy->bytes - copy->memory) : 0;
}

// Keeps as many of its bytes as fit. It leaves room to spare, so that a world whose size wavers
// causes no more of this.
static bool fit(const fk_history *history, fk_block_copy *copy, size_t size) {
    const size_t had = capacity_of(copy);
    if (size <= had && had <= LARGE + (uint64_t)4 * size) return true;
    const size_t leeway = size < LARGE ? 0 : PAGE - 1;
    const size_t room = size + leeway + fk_min_size(size / 4, SIZE_MAX - size - leeway);
    const size_t old_start = copy->room - had;
    unsigned char *memory = history->allocator.resize(history->allocator.context, copy->memory,
                                                      copy->room, room + old_start, FK_MAX_ALIGN);
    if (!memory) return size <= had;
    const uintptr_t base = (uintptr_t)history->world->front.host.base;
    *copy =
        (fk_block_copy){memory, memory + ((base - (uintptr_t)memory) & leeway), room + old_start};
    if (copy == &history->mirror) {
        const size_t kept = fk_min_size(had, room - leeway);
        memmove(copy->bytes, memory + old_start, kept);
        memset(copy->bytes + kept, 0, capacity_of(copy) - kept);
    }
    return true;
}

static void open_copy(const fk_history *history, snapshot *past) {
    const fk_world *world = history->world;
    unsigned char *bytes = past->copy.bytes;
    const uint64_t changes = past->world.front.host.changes;
    past->world = fk_world_over((fk_bytes){bytes, past->size},
                                (void *)(bytes + fk_world_offset(world, world->roots)),
                                world->front.storage_count, world->registry);
    past->world.preamble = (void *)(bytes + fk_world_offset(world, world->preamble));
    past->world.front.host.changes = changes + 1;
    past->has_copy = true;
    if (history->alarm) past->hash = hash_of(past);
}

static bool record_copy(const fk_history *history, snapshot *into) {
    const fk_bytes state = fk_world_bytes(history->world);
    if (!fit(history, &into->copy, state.size)) return false;
    if (history->alarm)
        memcpy(into->copy.bytes, state.data, state.size); // So that all that is hashed is written.
    else
        fk_tlsf_copy(into->copy.bytes, state.data);
    into->size = state.size;
    open_copy(history, into);
    return true;
}

static fk_epochs epochs_since(const fk_history *history, uint64_t first) {
    return fk_take_epochs(history->world, &first);
}

static void mark_untracked_changes(const fk_history *history) {
    fk_tlsf_unpoison(&history->world->tlsf, fk_world_extent(history->world));
    fk_mark_untracked_changes(history->world, history->mirror.bytes,
                              fk_snapshot_at(history, history->mirrored)->size);
}

size_t fk_history_catch_unmarked_write(const fk_history *history) {
    const fk_world *world = history->world;
    if (!history->mirror.memory || history->count == 0) return 0;
    mark_untracked_changes(history);
    const size_t offset = fk_find_unmarked_write(
        world, history->mirror.bytes,
        epochs_since(history, fk_snapshot_at(history, history->mirrored)->epoch));
    if (offset) fk_tlsf_mark(&world->tlsf, 0, fk_world_used(world));
    return offset;
}

// Comes before each record and restore, so that every change has a mark.
static void complete_marks(const fk_history *history) {
    if (!history->world->alarm)
        mark_untracked_changes(history);
    else if (fk_history_catch_unmarked_write(history))
        history->world->alarm();
}

static void move_mirror(fk_history *history, size_t place) {
    while (history->mirrored > place)
        fk_swap_lines(&fk_snapshot_at(history, history->mirrored--)->log, history->mirror.bytes,
                      true);
    while (history->mirrored < place)
        fk_swap_lines(&fk_snapshot_at(history, ++history->mirrored)->log, history->mirror.bytes,
                      false);
}

static bool fit_mirror(fk_history *history) {
    size_t size = fk_world_extent(history->world);
    if (size > capacity_of(&history->mirror) || size < capacity_of(&history->mirror) / 4)
        for (size_t place = 0; place < history->count; place++)
            size = fk_max_size(size,
                               (size_t)fk_align_up(fk_snapshot_at(history, place)->size, FK_LINE));
    return fit(history, &history->mirror, size);
}

// The tick becomes the one at that place.
static bool record_log(fk_history *history, size_t place) {
    const fk_world *world = history->world;
    snapshot *into = fk_snapshot_at(history, place);
    const size_t was_at = history->mirrored;
    if (!fit_mirror(history)) return false;
    fk_tlsf_unpoison(&world->tlsf, fk_world_extent(world));
    if (history->count) complete_marks(history);
    // A rollback records again the tick that it has just restored, whose log is nearly right.
    const bool extends = place == was_at && into->size <= fk_world_used(world) &&
                         into->log.count < into->size / FK_LINE;
    if (place > 0 && !extends) move_mirror(history, place - 1);
    fk_undo_log *log = place == 0 ? NULL : extends ? &into->log : &history->spare_log;
    history->spare_log.count = 0;
    uint64_t epoch = fk_snapshot_at(history, history->mirrored)->epoch;
    const fk_epochs epochs = fk_take_epochs(world, &epoch);
    if (!log) {
        fk_copy_marked(history->mirror.bytes, world->front.host.base, fk_world_extent(world),
                       epochs, NULL);
    } else if (!fk_update_mirror(history->mirror.bytes, world, epochs, log, history->allocator)) {
        move_mirror(history, was_at);
        return false;
    }
    if (log == &history->spare_log) {
        const fk_undo_log made = *log;
        *log = into->log;
        into->log = made;
    }
    into->epoch = epoch;
    into->size = fk_world_used(world);
    into->has_copy = false;
    history->mirrored = fk_min_size(place, history->length - 1);
    return true;
}

fk_status fk_history_record(fk_history *history, uint64_t tick) {
    const fk_world *world = history->world;
    const size_t kept = count_before(history, tick);
    snapshot *into = fk_snapshot_at(history, kept);
    for (size_t place = kept; place < history->count; place++)
        check_unchanged(history, fk_snapshot_at(history, place));
    if (kept == history->length) check_unchanged(history, into);
    const bool keeps_logs =
        history->count ? history->mirror.memory != NULL : world->tlsf.marks != NULL;
    const bool is_recorded = keeps_logs ? record_log(history, kept) : record_copy(history, into);
    fk_tlsf_poison(&world->tlsf, keeps_logs ? fk_world_extent(world) : fk_world_used(world));
    if (!is_recorded) return FK_NO_MEMORY;
    into->tick = tick;
    if (kept == history->length) history->oldest = (history->oldest + 1) % history->length;
    history->count = fk_min_size(kept + 1, history->length);
    return FK_OK;
}

// The memory still has the tick that it was last read as, so only what has changed is copied.
static bool make_copy(const fk_history *history, size_t place) {
    snapshot *past = fk_snapshot_at(history, place);
    const size_t end = (size_t)fk_align_up(past->size, FK_LINE), room = past->copy.room;
    if (!fit(history, &past->copy, end)) return false;
    const fk_epochs epochs = epochs_since(history, past->copy.room == room ? past->copy_epoch : 0);
    fk_copy_marked(past->copy.bytes, history->mirror.bytes, end, epochs, NULL);
    for (size_t at = history->mirrored; at > place; at--)
        fk_copy_lines(&fk_snapshot_at(history, at)->log, past->copy.bytes, end, true);
    for (size_t at = history->mirrored; at < place; at++)
        fk_copy_lines(&fk_snapshot_at(history, at + 1)->log, past->copy.bytes, end, false);
    past->copy_epoch = past->epoch;
    open_copy(history, past);
    return true;
}

const fk_world *fk_history_world(const fk_history *history, uint64_t tick) {
    const size_t place = fk_place_of_tick(history, tick);
    if (place == history->count) return NULL;
    const snapshot *past = fk_snapshot_at(history, place);
    check_unchanged(history, past);
    return past->has_copy || make_copy(history, place) ? &past->world : NULL;
}

static void restore_from_logs(fk_history *history, size_t place) {
    fk_world *world = history->world;
    snapshot *past = fk_snapshot_at(history, place);
    const size_t had = fk_world_extent(world), kept = (size_t)fk_align_up(past->size, FK_LINE);
    const size_t start = fk_min_size(had, kept), end = fk_max_size(had, kept);
    complete_marks(history);
    move_mirror(history, place);
    fk_tlsf_unpoison(&world->tlsf, end);
    fk_tlsf_mark(&world->tlsf, start, end - start); // As if that were freed or allocated.
    fk_copy_marked(world->front.host.base, history->mirror.bytes, kept,
                   epochs_since(history, past->epoch), world->tlsf.marks);
    fk_tlsf_poison(&world->tlsf, end);
    past->epoch = fk_end_epoch(world->tlsf.marks);
    fk_world_note_replacement(world);
}

fk_status fk_history_restore(fk_history *history, uint64_t tick) {
    const size_t place = fk_place_of_tick(history, tick);
    if (place == history->count) return FK_NOT_FOUND;
    const snapshot *past = fk_snapshot_at(history, place);
    check_unchanged(history, past);
    // Pages that were used stay usable, unless the marks have taken them since.
    if (past->size > history->world->tlsf.limit) return FK_FULL;
    if (history->mirror.memory)
        restore_from_logs(history, place);
    else
        fk_world_take_block(history->world, fk_world_bytes(&past->world), true);
    return FK_OK;
}

size_t fk_history_count(const fk_history *history) {
    return history->count;
}

uint64_t fk_history_tick_at(const fk_history *history, size_t age) {
    return age < history->count ? fk_snapshot_at(history, history->count - 1 - age)->tick : 0;
}
