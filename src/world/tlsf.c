#include "world/tlsf.h"

#include "base/os/pages.h"
#include "base/poison.h"

#include <firkin/assertion.h>
#include <firkin/detail/bits.h>

#define IS_FREE 1U
#define ALIGN_BITS 6U
#define MAY_MOVE UINT32_MAX // In place of the size of the chunk before.
#define LEAST_LISTED 16
#define LEAST_SKIPPED 4096
#define MOST_SKIPPED 32
#define QUARANTINE_SIZE ((size_t)16 << 10)

typedef struct chunk {
    uint32_t word;
    uint32_t before; // While a compaction is planned, where it goes.
} chunk;

typedef struct links {
    uint32_t next, previous;
} links;

static chunk *chunk_at(const fk_tlsf *tlsf, uint32_t at) {
    return (chunk *)(void *)(tlsf->base + at);
}

static links *links_at(const fk_tlsf *tlsf, uint32_t at) {
    return (links *)(void *)(tlsf->base + at + sizeof(chunk));
}

static links *links_to_edit(const fk_tlsf *tlsf, uint32_t at) {
    fk_tlsf_mark(tlsf, at + sizeof(chunk), sizeof(links));
    return links_at(tlsf, at);
}

static uint32_t size_at(const fk_tlsf *tlsf, uint32_t at) {
    return chunk_at(tlsf, at)->word & ~7U;
}

static inline bool is_in_use(const fk_tlsf *tlsf, uint32_t offset) {
    return offset > fk_tlsf_state_of(tlsf)->first && offset <= fk_tlsf_state_of(tlsf)->used &&
           !(chunk_at(tlsf, offset - (uint32_t)sizeof(chunk))->word & IS_FREE);
}

static size_t align_at(const fk_tlsf *tlsf, uint32_t at) {
    return (size_t)8 << ((chunk_at(tlsf, at)->word & ALIGN_BITS) >> 1);
}

// The first place from `at` on for a chunk whose bytes have that alignment.
static uint64_t aligned_start(uint64_t at, size_t align) {
    return fk_align_up(at + sizeof(chunk), align) - sizeof(chunk);
}

static uint64_t chunk_size_for(size_t size) {
    return fk_align_up(fk_min_size(size, UINT32_MAX), 8) + sizeof(chunk);
}

// Below 128 bytes each size is a class, and from there each doubling has eight.
static uint32_t class_of(uint64_t size) {
    if (size < 128) return (uint32_t)size / 8;
    unsigned top = fk_highest_bit(size);
    return (top - 6) * FK_TLSF_CLASSES + (uint32_t)(size >> (top - 3));
}

static void list(const fk_tlsf *tlsf, uint32_t at) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    if (size_at(tlsf, at) < LEAST_LISTED) return;
    uint32_t number = class_of(size_at(tlsf, at)), next = state->heads[number];
    *links_to_edit(tlsf, at) = (links){next, 0};
    if (next) links_to_edit(tlsf, next)->previous = at;
    state->heads[number] = at;
    state->free_size += size_at(tlsf, at);
    state->classes[number / FK_TLSF_CLASSES] |= (uint8_t)(1U << number % FK_TLSF_CLASSES);
    state->levels |= 1U << number / FK_TLSF_CLASSES;
}

static void unlist(const fk_tlsf *tlsf, uint32_t at) {
    FK_ASSERT(chunk_at(tlsf, at)->word & IS_FREE, "only free chunks are listed");
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    if (size_at(tlsf, at) < LEAST_LISTED) return;
    uint32_t number = class_of(size_at(tlsf, at)), level = number / FK_TLSF_CLASSES;
    links own = *links_at(tlsf, at);
    state->free_size -= size_at(tlsf, at);
    if (own.next) links_to_edit(tlsf, own.next)->previous = own.previous;
    *(own.previous ? &links_to_edit(tlsf, own.previous)->next : &state->heads[number]) = own.next;
    if (state->heads[number]) return;
    state->classes[level] &= (uint8_t) ~(1U << number % FK_TLSF_CLASSES);
    if (!state->classes[level]) state->levels &= ~(1U << level);
}

// For the chunk that ends at `end`.
static void set_size_before(const fk_tlsf *tlsf, uint32_t end, uint32_t size) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    if (end != state->used) fk_tlsf_mark(tlsf, end, sizeof(chunk));
    *(end == state->used ? &state->last_size : &chunk_at(tlsf, end)->before) = size;
}

// A run of bytes that belongs to no chunk for the moment.
typedef struct stretch {
    uint32_t start, end;
    uint32_t before;
} stretch;

static void poison(const fk_tlsf *tlsf, size_t start, size_t end) {
    if (tlsf->poisons && start < end) fk_poison(tlsf->base + start, end - start);
}

static void unpoison(const fk_tlsf *tlsf, size_t start, size_t end) {
    if (tlsf->poisons) fk_unpoison(tlsf->base + start, end - start);
}

// Makes a chunk of the stretch's first `size` bytes.
static void cut(const fk_tlsf *tlsf, stretch *room, uint32_t size, uint32_t flags) {
    FK_ASSERT(size % 8 == 0, "the low bits of a size hold its flags");
    if (size == 0) return;
    const uint32_t in_use = flags & IS_FREE && size > LEAST_LISTED ? LEAST_LISTED : size;
    unpoison(tlsf, room->start, room->start + in_use);
    poison(tlsf, room->start + in_use, room->start + size);
    fk_tlsf_mark(tlsf, room->start, in_use);
    *chunk_at(tlsf, room->start) = (chunk){size | flags, room->before};
    if (flags & IS_FREE) list(tlsf, room->start);
    room->start += size;
    room->before = size;
}

// Frees the rest of a stretch that has no free chunk beside it.
static void give_back(const fk_tlsf *tlsf, stretch room) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    if (room.end >= state->used) {
        poison(tlsf, room.start, state->used);
        state->used = room.start;
    } else {
        cut(tlsf, &room, room.end - room.start, IS_FREE);
    }
    set_size_before(tlsf, room.start, room.before);
}

static uint32_t place(const fk_tlsf *tlsf, stretch room, uint32_t at, uint64_t size, size_t align) {
    cut(tlsf, &room, at - room.start, IS_FREE);
    cut(tlsf, &room, (uint32_t)size, 2 * fk_lowest_bit(align / 8));
    give_back(tlsf, room);
    return at + (uint32_t)sizeof(chunk);
}

static stretch stretch_of(const fk_tlsf *tlsf, uint32_t at) {
    return (stretch){at, at + size_at(tlsf, at), chunk_at(tlsf, at)->before};
}

static stretch with_free_neighbours(const fk_tlsf *tlsf, stretch room) {
    if (room.end < fk_tlsf_state_of(tlsf)->used && chunk_at(tlsf, room.end)->word & IS_FREE)
        room.end += size_at(tlsf, room.end);
    if (room.before && chunk_at(tlsf, room.start - room.before)->word & IS_FREE) {
        room.start -= room.before;
        room.before = chunk_at(tlsf, room.start)->before;
    }
    return room;
}

static void unlist_neighbours(const fk_tlsf *tlsf, stretch own, stretch all) {
    if (all.start != own.start) unlist(tlsf, all.start);
    if (all.end != own.end) unlist(tlsf, own.end);
}

// A free chunk of at least that size, or 0.
static uint32_t find_free(const fk_tlsf *tlsf, uint64_t size) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    if (size >= state->used) return 0;
    uint32_t number = class_of(size), head = state->heads[number];
    if (head && size_at(tlsf, head) >= size) return head;
    uint32_t level = number / FK_TLSF_CLASSES;
    uint32_t larger = state->classes[level] & ~1U << number % FK_TLSF_CLASSES;
    if (!larger) {
        uint32_t levels = state->levels & ~1U << level;
        if (!levels) return 0;
        level = fk_lowest_bit(levels);
        larger = state->classes[level];
    }
    return state->heads[level * FK_TLSF_CLASSES + fk_lowest_bit(larger)];
}

bool fk_tlsf_reach(fk_tlsf *tlsf, uint64_t size) {
    tlsf->refusal = FK_FULL;
    if (size > tlsf->limit) return false;
    // A huge page is given only if all of it is usable when it is first touched.
    const uint64_t margin =
        size >= FK_HUGE_PAGE ? fk_min_size(FK_HUGE_PAGE, tlsf->limit - (size_t)size) : 0;
    if (size + margin <= tlsf->committed) return true;
    unsigned char *start = tlsf->base + tlsf->committed;
    size_t more = (size_t)fk_align_up(size + margin - tlsf->committed, FK_PAGE_STEP);
    tlsf->refusal = FK_NO_MEMORY;
    // The step in which the marks start is committed, and doing so again may wipe it.
    const size_t fresh =
        tlsf->marks && tlsf->committed + more > tlsf->limit ? more - FK_PAGE_STEP : more;
    if (fresh && !fk_pages_commit(start, fresh)) return size <= tlsf->committed;
    if (size >= FK_HUGE_PAGE) fk_pages_prefer_huge_in(start, more);
    tlsf->committed += more;
    return true;
}

void fk_tlsf_reset(const fk_tlsf *tlsf, uint32_t reserved) {
    if (tlsf->marks) fk_tlsf_mark(tlsf, 0, fk_tlsf_state_of(tlsf)->used);
    memset(tlsf->base, 0, reserved);
    fk_tlsf_state_of(tlsf)->first = fk_tlsf_state_of(tlsf)->used = reserved;
}

uint32_t fk_tlsf_allocate(fk_tlsf *tlsf, size_t size, size_t align) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    const uint64_t needed = chunk_size_for(size);
    align = fk_max_size(align, 8);
    uint32_t found = find_free(tlsf, needed + align - 8);
    stretch room = {state->used, state->used, state->last_size};
    if (found) {
        room = stretch_of(tlsf, found);
        unlist(tlsf, found);
    }
    uint64_t at = aligned_start(room.start, align);
    if (!found && !fk_tlsf_reach(tlsf, at + needed)) return 0;
    return place(tlsf, room, (uint32_t)at, needed, align);
}

void fk_tlsf_free(const fk_tlsf *tlsf, uint32_t offset) {
    FK_ASSERT(is_in_use(tlsf, offset), "a chunk is freed once");
    stretch own = stretch_of(tlsf, offset - (uint32_t)sizeof(chunk));
    stretch all = with_free_neighbours(tlsf, own);
    fk_tlsf_mark(tlsf, own.start, own.end - own.start);
    unlist_neighbours(tlsf, own, all);
    give_back(tlsf, all);
}

// Makes the chunk of `own` one of `size` bytes at `at`, within `all`, which is it and what is free
// beside it.
static uint32_t slide(const fk_tlsf *tlsf, stretch own, stretch all, uint32_t at, uint64_t size) {
    const size_t align = align_at(tlsf, own.start);
    unlist_neighbours(tlsf, own, all);
    fk_tlsf_mark(tlsf, own.start, own.end - own.start);
    unpoison(tlsf, at, (size_t)(at + size));
    if (at != own.start)
        memmove(tlsf->base + at + sizeof(chunk), tlsf->base + own.start + sizeof(chunk),
                own.end - own.start - sizeof(chunk));
    return place(tlsf, all, at, size, align);
}

static uint32_t move_to(const fk_tlsf *tlsf, uint32_t offset, uint32_t moved) {
    memcpy(tlsf->base + moved, tlsf->base + offset, fk_tlsf_room(tlsf, offset));
    fk_tlsf_free(tlsf, offset);
    return moved;
}

uint32_t fk_tlsf_resize(fk_tlsf *tlsf, uint32_t offset, size_t size) {
    FK_ASSERT(is_in_use(tlsf, offset), "only a chunk that is in use is resized");
    const stretch own = stretch_of(tlsf, offset - (uint32_t)sizeof(chunk));
    const stretch all = with_free_neighbours(tlsf, own);
    const uint64_t needed = chunk_size_for(size);
    const size_t align = align_at(tlsf, own.start);
    // Growth slides down into a gap, which keeps the used part short.
    uint64_t at = own.start + needed <= all.end ? own.start : aligned_start(all.start, align);
    bool can_extend =
        all.end == fk_tlsf_state_of(tlsf)->used && !find_free(tlsf, needed + align - 8);
    // After a slide, a stale pointer would still point into the array. But a large one slides all
    // the same, or the world would be full sooner under a sanitizer.
    const bool avoids_slide = tlsf->poisons && at != own.start && needed <= tlsf->limit / 64;
    uint32_t moved = avoids_slide ? fk_tlsf_allocate(tlsf, size, align) : 0;
    if (!moved && (at + needed <= all.end || (can_extend && fk_tlsf_reach(tlsf, at + needed))))
        return slide(tlsf, own, all, (uint32_t)at, needed);
    if (!moved) moved = fk_tlsf_allocate(tlsf, size, align);
    return moved ? move_to(tlsf, offset, moved) : 0;
}

// The place in a stretch at which a chunk of that size and alignment ends nearest to `goal`, or 0.
static uint32_t best_place_in(stretch room, uint64_t size, size_t align, uint32_t goal) {
    const uint64_t first = aligned_start(room.start, align);
    if (first + size > room.end) return 0;
    if (first + size >= goal) return (uint32_t)first;
    const uint64_t last = fk_min_size(room.end, goal) - size;
    return (uint32_t)((last + sizeof(chunk)) / align * align - sizeof(chunk));
}

static uint64_t distance_to(uint32_t goal, uint32_t at, uint64_t size) {
    return !at ? UINT64_MAX : at + size > goal ? at + size - goal : goal - at - size;
}

uint32_t fk_tlsf_grow_towards(fk_tlsf *tlsf, uint32_t offset, size_t size, uint32_t goal) {
    FK_ASSERT(is_in_use(tlsf, offset), "only a chunk that is in use is resized");
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    const stretch own = stretch_of(tlsf, offset - (uint32_t)sizeof(chunk));
    const uint64_t needed = chunk_size_for(size);
    const size_t align = align_at(tlsf, own.start);
    const stretch all = with_free_neighbours(tlsf, own);
    stretch other = {state->used, (uint32_t)tlsf->limit, state->last_size};
    const uint32_t found =
        best_place_in(other, needed, align, goal) ? 0 : find_free(tlsf, needed + align - 8);
    if (found) other = stretch_of(tlsf, found);
    const uint32_t elsewhere = best_place_in(other, needed, align, goal);
    const uint32_t end = all.end == state->used ? (uint32_t)tlsf->limit : all.end;
    const uint32_t nearby = best_place_in((stretch){all.start, end, 0}, needed, align, goal);
    const uint32_t at = distance_to(goal, nearby, needed) <= distance_to(goal, elsewhere, needed)
                            ? nearby
                            : elsewhere;
    tlsf->refusal = FK_FULL;
    if (!at || !fk_tlsf_reach(tlsf, at + needed)) return 0;
    if (at > state->used) fk_tlsf_mark(tlsf, state->used, at - state->used);
    if (at == nearby) return slide(tlsf, own, all, at, needed);
    if (found) unlist(tlsf, found);
    return move_to(tlsf, offset, place(tlsf, other, at, needed, align));
}

static void poison_inside(const fk_tlsf *tlsf, uint32_t at) {
    poison(tlsf, (size_t)at + LEAST_LISTED, (size_t)at + size_at(tlsf, at));
}

uint32_t fk_tlsf_grow_with_quarantine(fk_tlsf *tlsf, uint32_t offset, size_t size) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    const uint32_t at = offset - (uint32_t)sizeof(chunk), old_size = size_at(tlsf, at);
    const bool has_room = tlsf->poisons && (uint64_t)state->quarantine_size + old_size <=
                                               fk_min_size(QUARANTINE_SIZE, tlsf->limit / 64);
    const uint32_t moved = has_room ? fk_tlsf_allocate(tlsf, size, align_at(tlsf, at)) : 0;
    if (!moved) return fk_tlsf_resize(tlsf, offset, size);
    memcpy(tlsf->base + moved, tlsf->base + offset, old_size - sizeof(chunk));
    fk_tlsf_mark(tlsf, at, old_size);
    links_at(tlsf, at)->next = state->quarantine;
    state->quarantine = at;
    state->quarantine_size += old_size;
    poison_inside(tlsf, at);
    return moved;
}

void fk_tlsf_end_quarantine(const fk_tlsf *tlsf) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    for (uint32_t at; (at = state->quarantine) != 0;) {
        state->quarantine = links_at(tlsf, at)->next;
        fk_tlsf_free(tlsf, at + (uint32_t)sizeof(chunk));
    }
    state->quarantine_size = 0;
}

uint32_t fk_tlsf_move_away(fk_tlsf *tlsf, uint32_t offset, uint32_t other) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    const stretch own = stretch_of(tlsf, offset - (uint32_t)sizeof(chunk));
    const stretch near =
        with_free_neighbours(tlsf, stretch_of(tlsf, other - (uint32_t)sizeof(chunk)));
    const size_t align = align_at(tlsf, own.start), size = own.end - own.start;
    const uint64_t at = aligned_start(state->used, align);
    if ((own.end != near.start && own.start != near.end) ||
        fk_max_size(own.end, near.end) == state->used || !fk_tlsf_reach(tlsf, at + size))
        return offset;
    return move_to(tlsf, offset,
                   place(tlsf, (stretch){state->used, state->used, state->last_size}, (uint32_t)at,
                         size, align));
}

size_t fk_tlsf_room(const fk_tlsf *tlsf, uint32_t offset) {
    return size_at(tlsf, offset - (uint32_t)sizeof(chunk)) - sizeof(chunk);
}

fk_widening fk_tlsf_plan_widening(fk_tlsf *tlsf, uint32_t offset, size_t size) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    FK_ASSERT(!state->quarantine, "nothing would change the offsets of a quarantine");
    const size_t room = fk_tlsf_room(tlsf, offset);
    uint64_t distance = fk_align_up(size - room, 8);
    uint32_t at = offset + (uint32_t)room;
    size_t moved = 0;
    for (; at < state->used; at += size_at(tlsf, at)) {
        const bool is_free = chunk_at(tlsf, at)->word & IS_FREE;
        if (is_free && size_at(tlsf, at) >= distance) break;
        if (!is_free) moved += size_at(tlsf, at) - sizeof(chunk);
        distance = fk_align_up(distance, align_at(tlsf, at));
    }
    const bool fits = at < state->used || fk_tlsf_reach(tlsf, state->used + distance);
    return (fk_widening){offset, at, fits ? (uint32_t)distance : 0, moved};
}

void fk_tlsf_widen(const fk_tlsf *tlsf, fk_widening plan) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    const uint32_t own = plan.offset - (uint32_t)sizeof(chunk), first = own + size_at(tlsf, own);
    const uint32_t distance = plan.distance;
    const bool is_last = plan.end == state->used;
    stretch gap = is_last ? (stretch){plan.end, plan.end + distance, state->last_size}
                          : stretch_of(tlsf, plan.end);
    for (uint32_t at = first; at < plan.end + !is_last; at += size_at(tlsf, at))
        if (chunk_at(tlsf, at)->word & IS_FREE) unlist(tlsf, at);
    if (is_last) state->used += distance;
    fk_tlsf_mark(tlsf, 0, state->used); // Offsets have changed everywhere.
    unpoison(tlsf, first, plan.end + distance);
    memmove(tlsf->base + first + distance, tlsf->base + first, plan.end - first);
    chunk_at(tlsf, own)->word += distance;
    *(first == plan.end ? &gap.before : &chunk_at(tlsf, first + distance)->before) =
        size_at(tlsf, own);
    for (uint32_t at = first + distance; at < plan.end + distance; at += size_at(tlsf, at))
        if (chunk_at(tlsf, at)->word & IS_FREE) list(tlsf, at);
    gap.start += distance;
    give_back(tlsf, gap);
}

void fk_tlsf_unpoison(const fk_tlsf *tlsf, size_t size) {
    unpoison(tlsf, 0, size);
}

void fk_tlsf_poison(const fk_tlsf *tlsf, size_t size) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    for (uint32_t at = state->first; tlsf->poisons && at < state->used; at += size_at(tlsf, at))
        if (chunk_at(tlsf, at)->word & IS_FREE) poison_inside(tlsf, at);
    for (uint32_t at = state->quarantine; at; at = links_at(tlsf, at)->next)
        poison_inside(tlsf, at);
    poison(tlsf, state->used, size);
}

// Returns how many, in the order of the block.
static size_t find_largest_free(const fk_tlsf *tlsf, uint32_t found[MOST_SKIPPED]) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    size_t count = 0;
    for (uint32_t number = class_of(state->used); number >= class_of(LEAST_SKIPPED); number--) {
        for (uint32_t at = state->heads[number]; at && count < MOST_SKIPPED;
             at = links_at(tlsf, at)->next) {
            size_t i = count++;
            for (; i > 0 && found[i - 1] > at; i--) found[i] = found[i - 1];
            found[i] = at;
        }
    }
    return count;
}

void fk_tlsf_copy(unsigned char *to, const unsigned char *from) {
    const fk_tlsf source = {.base = (unsigned char *)from};
    uint32_t gaps[MOST_SKIPPED], done = 0;
    size_t count = find_largest_free(&source, gaps), skipped = 0;
    for (size_t i = 0; i < count; i++) skipped += size_at(&source, gaps[i]);
    // One long copy may bypass the cache where several shorter ones do not, so little is not worth
    // it.
    if (skipped < fk_tlsf_state_of(&source)->used / 5) count = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(to + done, from + done, gaps[i] + LEAST_LISTED - done);
        done = gaps[i] + size_at(&source, gaps[i]);
    }
    memcpy(to + done, from + done, fk_tlsf_state_of(&source)->used - done);
}

void fk_tlsf_unpin(const fk_tlsf *tlsf, uint32_t offset) {
    chunk_at(tlsf, offset - (uint32_t)sizeof(chunk))->before = MAY_MOVE;
}

void fk_tlsf_plan(const fk_tlsf *tlsf) {
    const fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    for (uint32_t at = state->first, end = at; at < state->used; at += size_at(tlsf, at)) {
        chunk *own = chunk_at(tlsf, at);
        if (own->word & IS_FREE) continue;
        own->before =
            own->before == MAY_MOVE ? (uint32_t)aligned_start(end, align_at(tlsf, at)) : at;
        end = own->before + size_at(tlsf, at);
    }
}

uint32_t fk_tlsf_planned(const fk_tlsf *tlsf, uint32_t offset) {
    FK_ASSERT(is_in_use(tlsf, offset), "no offset in a world is that of a free chunk");
    return chunk_at(tlsf, offset - (uint32_t)sizeof(chunk))->before + (uint32_t)sizeof(chunk);
}

void fk_tlsf_slide(const fk_tlsf *tlsf) {
    fk_tlsf_state *state = fk_tlsf_state_of(tlsf);
    fk_tlsf_mark(tlsf, 0, state->used);
    unpoison(tlsf, 0, state->used);
    *state = (fk_tlsf_state){.first = state->first, .used = state->used};
    stretch room = {state->first, state->used, 0};
    for (uint32_t at = state->first, size; at < room.end; at += size) {
        const chunk own = *chunk_at(tlsf, at);
        size = size_at(tlsf, at);
        if (own.word & IS_FREE) continue;
        memmove(tlsf->base + own.before, tlsf->base + at, size);
        cut(tlsf, &room, own.before - room.start, IS_FREE);
        cut(tlsf, &room, size, own.word & ALIGN_BITS);
    }
    give_back(tlsf, room);
}
