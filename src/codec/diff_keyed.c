// Compares containers whose entries keep their identity: first removals and changes, by their
// place in the old state, and then additions and moves, by their place in the new one.
//
// One state is usually an edited copy of the other, so most entries are where they were. Those are
// settled by memcmp(), 64 places at a time, and only the rest are looked up.
#include "codec/diff.h"
#include "codec/patch.h"
#include "containers/free_slots.h"
#include "containers/entry_span.h"

// Where an entry of the new state came from, if it is not a place in the old one.
#define IS_NEW FK_NO_INDEX
#define STAYS (FK_NO_INDEX - 1)

// One state, and how far the last entry lay from its twin in the other.
typedef struct side {
    fk_entry_span span;
    const fk_entry_span *other;
    size_t drift;
    fk_slots tables; // Of a slot map.
} side;

typedef struct comparison {
    fk_differ *differ;
    const fk_codec *codec;
    side from, to;
    uint32_t survivors;
    size_t shared_first, shared_end; // The places that lie in both spans.
    size_t settled_end;              // Below this place, each entry of the new state is as it was.
    bool has_shifted;
    bool has_adopted; // A slot map's entry has another generation, though its slot's next is as it
                      // was.
} comparison;

// Entries of the new state that follow one another in both states. Each array has one item a run.
typedef struct run_list {
    uint32_t *origins, *ends, *before;
    uint8_t *lengths;
    uint32_t count;
} run_list;

// Whether a slot map's handle has the same place, and its slot the same next generation.
FK_INLINE bool slots_are_same(const comparison *c, size_t from, size_t to) {
    fk_slots a = c->from.tables, b = c->to.tables;
    uint32_t slot = fk_handle_slot(a.by_place[from]);
    return from == to && a.by_place[from].bits == b.by_place[to].bits &&
           a.by_slot[slot].generation == b.by_slot[slot].generation;
}

// Only adopting a handle does that, so the list by place nearly always tells all.
static bool finds_adoption(const comparison *c) {
    const fk_header *from = c->differ->from, *to = c->differ->to;
    const fk_slots a = c->from.tables, b = c->to.tables;
    const size_t end = fk_min_size(from->slot_counts.end, to->slot_counts.end);
    for (size_t start = 0; start < end; start += FK_SPAN_STEP) {
        const size_t count = fk_min_size(end - start, FK_SPAN_STEP);
        if (memcmp(a.by_slot + start, b.by_slot + start, count * sizeof(fk_slot)) == 0) continue;
        for (size_t slot = start; slot < start + count; slot++) {
            const uint32_t place = a.by_slot[slot].place;
            if (a.by_slot[slot].generation != b.by_slot[slot].generation && place < from->count &&
                place < to->count && a.by_place[place].bits == b.by_place[place].bits)
                return true;
        }
    }
    return false;
}

// Of `places`, those whose slots are the same.
static uint64_t with_same_slots(const comparison *c, size_t start, uint64_t places) {
    if (!c->has_adopted && memcmp(c->from.tables.by_place + start, c->to.tables.by_place + start,
                                  (fk_highest_bit(places) + 1) * sizeof(fk_handle)) == 0)
        return places;
    for (uint64_t rest = places; rest; rest &= rest - 1) {
        unsigned i = fk_lowest_bit(rest);
        places ^= (uint64_t)!slots_are_same(c, start + i, start + i) << i;
    }
    return places;
}

// Of `places`, where the entries are the same, those whose chunks are too.
static uint64_t with_same_chunks(const comparison *c, size_t start, uint64_t places) {
    if (fk_chunks_are_same(c->differ, start + fk_lowest_bit(places),
                           start + fk_highest_bit(places)))
        return places;
    for (uint64_t rest = places; rest; rest &= rest - 1) {
        unsigned i = fk_lowest_bit(rest);
        places ^= (uint64_t)!fk_chunks_are_same(c->differ, start + i, start + i) << i;
    }
    return places;
}

// Of `shared`, which both states use, the places from `start` on where they have the very same
// entry.
FK_INLINE uint64_t settled_among(const comparison *c, size_t start, uint64_t shared) {
    const fk_type *type = c->codec->type;
    uint64_t settled = shared;
    if (!shared) return 0;
    const fk_entry_span *from = &c->from.span, *to = &c->to.span;
    const unsigned char *a = fk_entry_span_entry(from, start), *b = fk_entry_span_entry(to, start);
    const size_t size = type->entry_size, first = fk_max_size(start, c->shared_first) - start;
    const size_t end = fk_min_size(c->shared_end - start, FK_SPAN_STEP);
    if (memcmp(a + first * size, b + first * size, (end - first) * size) != 0)
        for (uint64_t rest = shared; rest; rest &= rest - 1) {
            unsigned i = fk_lowest_bit(rest);
            settled ^= (uint64_t)!fk_bytes_same(a + i * size, b + i * size, size) << i;
        }
    if (c->codec->ops->has_generations && settled) settled = with_same_slots(c, start, settled);
    if (type->keying == FK_KEYING_SPAN && settled) settled = with_same_chunks(c, start, settled);
    return settled;
}

// Shows the entry at `place`, and the one of the same identity in the other state if there is one.
static bool find_twin(const comparison *c, side *own, size_t place, fk_walk *at, fk_walk *twin) {
    const fk_type *type = c->codec->type;
    fk_entry_span_show(&own->span, place, at);
    size_t guess = place + own->drift;
    if (type->key.size && type->keying != FK_KEYING_SPAN && fk_entry_span_has(own->other, guess) &&
        fk_bytes_same(at->key, fk_entry_span_entry(own->other, guess), type->key.size)) {
        fk_entry_span_show(own->other, guess, twin);
        return true;
    }
    if (!fk_block_find(type, (fk_bytes){own->other->block, 0}, at->key, twin)) return false;
    if (c->codec->family == FK_FAMILY_ORDERED) own->drift = twin->cursor.place - place;
    return fk_keys_spelled_alike(type, at->key, twin->key);
}

static void compare_entry(comparison *c, size_t place) {
    fk_walk at, twin;
    if (!find_twin(c, &c->from, place, &at, &twin)) {
        c->survivors--;
        fk_emit(c->differ, (fk_op){FK_OP_REMOVE, at.key, .old_value = at.value}, 1);
        return;
    }
    if (c->codec->family == FK_FAMILY_ORDERED) c->has_shifted |= twin.cursor.place != place;
    if (c->codec->ops->has_generations)
        c->has_shifted |= !slots_are_same(c, place, twin.cursor.place);
    if (!fk_values_same(&c->codec->value, at.value, twin.value))
        fk_emit(c->differ,
                (fk_op){FK_OP_CHANGE, at.key, .old_value = at.value, .new_value = twin.value}, 1);
}

static void find_removals_and_changes(comparison *c) {
    const fk_entry_span *span = &c->from.span;
    c->settled_end = c->to.span.first < span->first ? 0 : span->end;
    for (size_t start = span->first; start < span->end && !c->differ->is_stopped;
         start += FK_SPAN_STEP) {
        const uint64_t old = fk_entry_span_in_use(span, start);
        if (!old && start >= c->settled_end) continue;
        const uint64_t now = fk_entry_span_in_use(&c->to.span, start);
        const uint64_t settled = settled_among(c, start, old & now);
        if (now != settled && start < c->settled_end) c->settled_end = start;
        for (uint64_t rest = old & ~settled; rest; rest &= rest - 1)
            compare_entry(c, start + fk_lowest_bit(rest));
    }
}

// Marks the most entries that are already in order, so that the fewest move. `ends[n]` is the last
// run of the best choice of n + 1 entries so far, and `before` links each choice backwards.
static void keep_most_in_order(run_list runs) {
    uint32_t *origins = runs.origins, *ends = runs.ends, longest = 0;
    for (uint32_t i = 0; i < runs.count; i++) {
        if (origins[i] == IS_NEW) continue;
        uint32_t low = longest && origins[ends[longest - 1]] < origins[i] ? longest : 0;
        for (uint32_t high = longest; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (origins[ends[middle]] < origins[i])
                low = middle + 1;
            else
                high = middle;
        }
        runs.before[i] = low ? ends[low - 1] : FK_NO_INDEX;
        for (uint32_t end = low + runs.lengths[i]; low < end;) ends[low++] = i;
        if (low > longest) longest = low;
    }
    for (uint32_t i = longest ? ends[longest - 1] : FK_NO_INDEX; i != FK_NO_INDEX;
         i = runs.before[i])
        origins[i] = STAYS;
}

static void emit_placement(comparison *c, const fk_walk *at, bool is_new, uint32_t rank) {
    uint32_t place = fk_codec_has_moves(c->codec) ? rank : 0;
    fk_emit(c->differ,
            (fk_op){is_new ? FK_OP_ADD : FK_OP_MOVE, at->key, .place = place,
                    .new_value = is_new ? at->value : NULL},
            1);
}

// A step of places that both states have alike is one run. Elsewhere each entry is its own.
static void list_runs(comparison *c, run_list *runs) {
    const fk_entry_span *span = &c->to.span;
    for (size_t start = span->first; start < span->end; start += FK_SPAN_STEP) {
        uint64_t used = fk_entry_span_in_use(span, start);
        if (used && used == fk_entry_span_in_use(&c->from.span, start) &&
            (start + FK_SPAN_STEP <= c->settled_end || settled_among(c, start, used) == used)) {
            runs->origins[runs->count] = (uint32_t)start;
            runs->lengths[runs->count++] = (uint8_t)fk_count_bits(used);
            continue;
        }
        for (fk_walk at, twin; used; used &= used - 1) {
            bool is_old = find_twin(c, &c->to, start + fk_lowest_bit(used), &at, &twin);
            runs->origins[runs->count] = is_old ? (uint32_t)twin.cursor.place : IS_NEW;
            runs->lengths[runs->count++] = 1;
        }
    }
}

static void place_runs(comparison *c, const run_list *runs) {
    const fk_entry_span *span = &c->to.span;
    uint32_t rank = 0, run = 0;
    for (size_t start = span->first; start < span->end; start += FK_SPAN_STEP)
        for (uint64_t used = fk_entry_span_in_use(span, start); used; run++) {
            const uint32_t origin = runs->origins[run], end = rank + runs->lengths[run];
            if (origin == STAYS && runs->lengths[run] > 1) rank = end, used = 0;
            for (fk_walk at; rank < end; rank++, used &= used - 1) {
                if (origin == STAYS) continue;
                fk_entry_span_show(span, start + fk_lowest_bit(used), &at);
                emit_placement(c, &at, origin == IS_NEW, rank);
            }
        }
}

static fk_status find_new_order(comparison *c) {
    const size_t count = c->differ->to->count;
    uint32_t *words =
        fk_workspace_take(c->differ->memory, (3 * sizeof *words + 1) * (uint64_t)count, 4);
    if (!words) return FK_NO_MEMORY;
    run_list runs = {words, words + count, words + 2 * count, (uint8_t *)(words + 3 * count), 0};
    list_runs(c, &runs);
    keep_most_in_order(runs);
    place_runs(c, &runs);
    return FK_OK;
}

static void find_additions(comparison *c) {
    const fk_entry_span *span = &c->to.span;
    const bool has_ranks = fk_codec_has_moves(c->codec);
    uint32_t rank = 0, missing = c->differ->to->count - c->survivors;
    for (size_t start = span->first;
         start < span->end && (missing || c->has_shifted) && !c->differ->is_stopped;
         start += FK_SPAN_STEP) {
        const bool is_settled = start + FK_SPAN_STEP <= c->settled_end;
        if (is_settled && !has_ranks) continue;
        const uint64_t used = fk_entry_span_in_use(span, start);
        const uint64_t settled =
            is_settled ? used
                       : settled_among(c, start, used & fk_entry_span_in_use(&c->from.span, start));
        for (uint64_t rest = used & ~settled; rest; rest &= rest - 1) {
            fk_walk at, twin;
            size_t place = start + fk_lowest_bit(rest);
            bool is_new = !find_twin(c, &c->to, place, &at, &twin);
            if (is_new || (c->has_shifted && !slots_are_same(c, twin.cursor.place, place)))
                emit_placement(c, &at, is_new, rank + fk_count_bits(used & ~rest & (rest - 1)));
            missing -= is_new;
        }
        if (has_ranks) rank += fk_count_bits(used);
    }
}

static side side_of(const fk_type *type, const fk_header *block, const side *other) {
    side made = {fk_entry_span_of(type, block), .other = &other->span};
    if (fk_ops_of(type)->has_generations) made.tables = fk_slots_of(type, block);
    return made;
}

fk_status fk_diff_keyed(fk_differ *differ) {
    const fk_codec *codec = differ->codec;
    comparison c = {differ, codec, .survivors = differ->from->count};
    c.from = side_of(codec->type, differ->from, &c.to);
    c.to = side_of(codec->type, differ->to, &c.from);
    c.shared_first = fk_max_size(c.from.span.first, c.to.span.first);
    c.shared_end = fk_min_size(c.from.span.end, c.to.span.end);
    c.has_adopted = codec->ops->has_generations && finds_adoption(&c);
    find_removals_and_changes(&c);
    if (differ->is_stopped) return FK_OK;
    if (c.has_shifted && codec->family == FK_FAMILY_ORDERED) return find_new_order(&c);
    find_additions(&c);
    return FK_OK;
}
