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
    bool has_shifted;
} comparison;

// Whether a slot map's handle has the same place, and its slot the same next generation.
FK_INLINE bool slots_are_same(const comparison *c, size_t from, size_t to) {
    fk_slots a = c->from.tables, b = c->to.tables;
    uint32_t slot = fk_handle_slot(a.by_place[from]);
    return from == to && a.by_place[from].bits == b.by_place[to].bits &&
           a.by_slot[slot].generation == b.by_slot[slot].generation;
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

// Of `used`, the places from `start` on where the other state does not have the very same entry.
static uint64_t unsettled(const comparison *c, const side *own, size_t start, uint64_t used) {
    const fk_type *type = c->codec->type;
    if (!used) return used;
    uint64_t shared = used & fk_entry_span_in_use(own->other, start), settled = shared;
    if (!shared) return used;
    const unsigned char *a = fk_entry_span_entry(&own->span, start);
    const unsigned char *b = fk_entry_span_entry(own->other, start);
    size_t count = fk_min_size(fk_min_size(own->span.end, own->other->end) - start, FK_SPAN_STEP);
    size_t size = type->entry_size;
    if (memcmp(a, b, count * size) != 0)
        for (uint64_t rest = shared; rest; rest &= rest - 1) {
            unsigned i = fk_lowest_bit(rest);
            settled ^= (uint64_t)!fk_bytes_same(a + i * size, b + i * size, size) << i;
        }
    for (uint64_t rest = c->codec->ops->has_generations ? settled : 0; rest; rest &= rest - 1) {
        unsigned i = fk_lowest_bit(rest);
        settled ^= (uint64_t)!slots_are_same(c, start + i, start + i) << i;
    }
    if (type->keying == FK_KEYING_SPAN && settled) settled = with_same_chunks(c, start, settled);
    return used & ~settled;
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
    for (size_t start = span->first; start < span->end && !c->differ->is_stopped;
         start += FK_SPAN_STEP)
        for (uint64_t rest = unsettled(c, &c->from, start, fk_entry_span_in_use(span, start)); rest;
             rest &= rest - 1)
            compare_entry(c, start + fk_lowest_bit(rest));
}

// Marks the longest run of origins that is already in order, so that the fewest entries move.
// `ends[n]` is the end of the best run of n + 1 so far, and `before` links each run backwards.
static void keep_longest_run(uint32_t *origins, uint32_t count, uint32_t *ends, uint32_t *before) {
    uint32_t longest = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (origins[i] == IS_NEW) continue;
        uint32_t low = longest && origins[ends[longest - 1]] < origins[i] ? longest : 0;
        for (uint32_t high = longest; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (origins[ends[middle]] < origins[i])
                low = middle + 1;
            else
                high = middle;
        }
        before[i] = low ? ends[low - 1] : FK_NO_INDEX;
        ends[low] = i;
        longest += low == longest;
    }
    for (uint32_t i = longest ? ends[longest - 1] : FK_NO_INDEX; i != FK_NO_INDEX; i = before[i])
        origins[i] = STAYS;
}

static void emit_placement(comparison *c, const fk_walk *at, bool is_new, uint32_t rank) {
    uint32_t place = fk_codec_has_moves(c->codec) ? rank : 0;
    fk_emit(c->differ,
            (fk_op){is_new ? FK_OP_ADD : FK_OP_MOVE, at->key, .place = place,
                    .new_value = is_new ? at->value : NULL},
            1);
}

static fk_status find_new_order(comparison *c) {
    uint32_t count = c->differ->to->count, rank = 0;
    uint32_t *origins =
        fk_workspace_take(c->differ->memory, 3 * (uint64_t)count * sizeof count, sizeof count);
    if (!origins) return FK_NO_MEMORY;
    for (fk_scan scan = {.span = &c->to.span}; fk_scan_next(&scan);) {
        fk_walk twin;
        bool is_old = find_twin(c, &c->to, scan.at.cursor.place, &scan.at, &twin);
        origins[rank++] = is_old ? (uint32_t)twin.cursor.place : IS_NEW;
    }
    keep_longest_run(origins, count, origins + count, origins + 2 * (size_t)count);
    rank = 0;
    for (fk_scan scan = {.span = &c->to.span}; fk_scan_next(&scan); rank++)
        if (origins[rank] != STAYS) emit_placement(c, &scan.at, origins[rank] == IS_NEW, rank);
    return FK_OK;
}

static void find_additions(comparison *c) {
    const fk_entry_span *span = &c->to.span;
    uint32_t rank = 0;
    for (size_t start = span->first; start < span->end && !c->differ->is_stopped;
         start += FK_SPAN_STEP) {
        uint64_t used = fk_entry_span_in_use(span, start);
        for (uint64_t rest = unsettled(c, &c->to, start, used); rest; rest &= rest - 1) {
            fk_walk at, twin;
            size_t place = start + fk_lowest_bit(rest);
            bool is_new = !find_twin(c, &c->to, place, &at, &twin);
            if (is_new || (c->has_shifted && !slots_are_same(c, twin.cursor.place, place)))
                emit_placement(c, &at, is_new, rank + fk_count_bits(used & ~rest & (rest - 1)));
        }
        rank += fk_count_bits(used);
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
    find_removals_and_changes(&c);
    if (differ->is_stopped) return FK_OK;
    if (c.has_shifted && codec->family == FK_FAMILY_ORDERED) return find_new_order(&c);
    if (c.has_shifted || c.survivors != differ->to->count) find_additions(&c);
    return FK_OK;
}
