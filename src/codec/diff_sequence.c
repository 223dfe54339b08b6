// Compares sequences: arrays, strings, interners, and the values of each key of a multimap.
//
// A search for the shortest edit takes quadratic time when much has changed, which in a game is
// every tick. These linear passes find the edits that games make: entries that changed in place,
// with one stretch inserted or removed anywhere, or with the oldest dropped and new ones appended.
#include "codec/diff.h"
#include "codec/patch.h"
#include "containers/entries.h"
#include "containers/entry_span.h"

#include <firkin/detail/multimap_core.h>

// The rest of a sequence.
typedef struct subsequence {
    const unsigned char *entries;
    const fk_group_link *links; // NULL if the entries are adjacent.
    uint32_t position, index, left;
} subsequence;

typedef struct edit_script {
    uint32_t split;          // This many entries are compared in place,
    uint32_t removed, added; // then come these, and the rest is compared in place again.
    uint32_t cost;           // In entries written.
} edit_script;

static subsequence skipped(subsequence s, uint32_t count) {
    FK_ASSERT(count <= s.left, "no entry past the end is skipped");
    for (uint32_t i = 0; s.links && i < count; i++) s.position = s.links[s.position].next;
    return (subsequence){s.entries, s.links, s.links ? s.position : s.position + count,
                         s.index + count, s.left - count};
}

static const unsigned char *entry_of(const fk_codec *codec, subsequence s) {
    return s.entries + (size_t)s.position * codec->type->entry_size;
}

static const void *value_of(const fk_codec *codec, subsequence s) {
    return entry_of(codec, s) + codec->type->value.offset;
}

static bool heads_same(const fk_codec *codec, subsequence a, subsequence b) {
    return fk_values_same(&codec->value, value_of(codec, a), value_of(codec, b)) &&
           fk_keys_spelled_alike(codec->type, entry_of(codec, a), entry_of(codec, b));
}

// Moves both past the entries that are the same, at most `most`, and returns how many they were.
static uint32_t skip_same(const fk_codec *codec, subsequence *a, subsequence *b, uint32_t most) {
    const size_t step_size = (size_t)FK_SPAN_STEP * codec->type->entry_size;
    uint32_t count = 0;
    while (count < most && heads_same(codec, *a, *b)) {
        bool can_leap = !a->links && a->index % FK_SPAN_STEP == 0 && most - count >= FK_SPAN_STEP &&
                        memcmp(entry_of(codec, *a), entry_of(codec, *b), step_size) == 0;
        uint32_t step = can_leap ? FK_SPAN_STEP : 1;
        *a = skipped(*a, step);
        *b = skipped(*b, step);
        count += step;
    }
    return count;
}

static uint32_t shorter(subsequence a, subsequence b) {
    return a.left < b.left ? a.left : b.left;
}

// What it costs to compare in place and append what is left of `b`, or at least `enough`.
static uint32_t cost_in_place(const fk_codec *codec, subsequence a, subsequence b,
                              uint32_t enough) {
    uint32_t cost = b.left - shorter(a, b);
    for (; cost < enough; cost++, a = skipped(a, 1), b = skipped(b, 1)) {
        (void)skip_same(codec, &a, &b, shorter(a, b));
        if (shorter(a, b) == 0) break;
    }
    return cost;
}

// Puts the difference in length where the fewest entries change, and as late as that allows.
static edit_script best_splice(const fk_codec *codec, subsequence a, subsequence b) {
    const uint32_t shared = shorter(a, b);
    edit_script best = {shared, a.left - shared, b.left - shared, 0};
    // A multimap can only append.
    if (a.left == b.left || (a.links && best.added)) {
        best.cost = cost_in_place(codec, a, b, UINT32_MAX);
        return best;
    }
    subsequence a_after = skipped(a, best.removed), b_after = skipped(b, best.added);
    uint32_t after = cost_in_place(codec, a_after, b_after, UINT32_MAX), before = 0;
    best.split = 0;
    best.cost = after;
    for (uint32_t split = 1; split <= shared && before <= best.cost; split++) {
        before += !heads_same(codec, a, b);
        after -= !heads_same(codec, a_after, b_after);
        if (before + after <= best.cost)
            best = (edit_script){split, best.removed, best.added, before + after};
        a = skipped(a, 1), b = skipped(b, 1);
        a_after = skipped(a_after, 1), b_after = skipped(b_after, 1);
    }
    best.cost += best.added;
    return best;
}

// How many entries, up to `most`, dropped from the front of `a` make the longest match with `b` at
// `anchor`, or 0. It gives up after a few comparisons per entry.
static uint32_t likeliest_drop(const fk_codec *codec, subsequence a, subsequence b, uint32_t anchor,
                               uint32_t most) {
    if (anchor >= a.left) return 0;
    a = skipped(a, anchor);
    b = skipped(b, anchor);
    uint32_t best = 0, longest = 0;
    uint64_t budget = 4 * (uint64_t)a.left;
    for (uint32_t drop = 1; drop <= most && longest < shorter(a, b); drop++) {
        a = skipped(a, 1);
        subsequence rest = a, twin = b;
        uint32_t length = skip_same(codec, &rest, &twin, shorter(a, b));
        if (length > longest) {
            best = drop;
            longest = length;
        }
        if (length > budget) break;
        budget -= length;
    }
    return best;
}

// The second anchor is for a queue whose head has also changed.
static edit_script best_script(const fk_codec *codec, subsequence a, subsequence b) {
    edit_script best = best_splice(codec, a, b);
    for (uint32_t turn = 0; turn < 2 && best.cost > 1; turn++) {
        // After dropping more, the appended entries alone would cost more.
        uint32_t most = best.cost + (a.left - shorter(a, b));
        uint32_t drop = likeliest_drop(codec, a, b, turn * (b.left + 2) / 4, most);
        uint32_t cost = drop ? 1 + cost_in_place(codec, skipped(a, drop), b, best.cost) : best.cost;
        if (cost < best.cost) best = (edit_script){0, drop, 0, cost};
    }
    return best;
}

static void emit(fk_differ *differ, fk_op_kind kind, subsequence a, subsequence b, uint32_t run) {
    const fk_codec *codec = differ->codec;
    subsequence own = kind == FK_OP_ADD ? b : a;
    fk_op op = {kind, &own.index, .place = b.index};
    if (own.links) op = (fk_op){kind, entry_of(codec, own), .ordinal = own.index};
    if (kind != FK_OP_ADD) op.old_value = value_of(codec, a);
    if (kind != FK_OP_REMOVE) op.new_value = value_of(codec, b);
    fk_emit(differ, op, run);
}

static void emit_changes(fk_differ *differ, subsequence *a, subsequence *b, uint32_t count) {
    const fk_codec *codec = differ->codec;
    while (!differ->is_stopped && (count -= skip_same(codec, a, b, count)) > 0) {
        uint32_t run = 1;
        while (!a->links && run < count && !heads_same(codec, skipped(*a, run), skipped(*b, run)))
            run++;
        for (uint32_t i = 0; i < run; i++, *a = skipped(*a, 1), *b = skipped(*b, 1))
            emit(differ, FK_OP_CHANGE, *a, *b, i == 0 ? run : 0);
        count -= run;
    }
}

static void emit_splice(fk_differ *differ, subsequence *a, subsequence *b, uint32_t removed,
                        uint32_t added) {
    for (uint32_t i = 0; i < removed && !differ->is_stopped; i++, *a = skipped(*a, 1))
        emit(differ, FK_OP_REMOVE, *a, *b, i == 0 ? removed : 0);
    for (uint32_t i = 0; i < added && !differ->is_stopped; i++, *b = skipped(*b, 1))
        emit(differ, FK_OP_ADD, *a, *b, i == 0 ? added : 0);
}

static bool keys_all_spelled(const fk_codec *codec, subsequence s, const void *key) {
    for (; codec->type->keying == FK_KEYING_CUSTOM && s.left > 0; s = skipped(s, 1))
        if (!fk_keys_spelled_alike(codec->type, entry_of(codec, s), key)) return false;
    return true;
}

static void diff_subsequences(fk_differ *differ, subsequence a, subsequence b) {
    const fk_codec *codec = differ->codec;
    (void)skip_same(codec, &a, &b, shorter(a, b));
    // A change cannot respell a key.
    if (shorter(a, b) > 0 && keys_all_spelled(codec, a, entry_of(codec, a)) &&
        keys_all_spelled(codec, b, entry_of(codec, a))) {
        edit_script edits = best_script(codec, a, b);
        emit_changes(differ, &a, &b, edits.split);
        emit_splice(differ, &a, &b, edits.removed, edits.added);
        emit_changes(differ, &a, &b, shorter(a, b));
    }
    emit_splice(differ, &a, &b, a.left, b.left);
}

void fk_diff_array(fk_differ *differ) {
    const fk_type *type = differ->codec->type;
    diff_subsequences(differ,
                      (subsequence){fk_body(type, differ->from), .left = differ->from->count},
                      (subsequence){fk_body(type, differ->to), .left = differ->to->count});
}

static subsequence subsequence_of_group(const fk_table *index, fk_stretch group) {
    subsequence s = {index->keys, fk_group_at(index, 0), group.first, 0,
                     group.first != FK_NO_INDEX};
    for (uint32_t at = group.first; at != group.last; at = s.links[at].next) s.left++;
    return s;
}

// Whether the other state has the very same ring at the same positions, as an edited copy mostly
// does. Returns its size if so, and otherwise 0.
static uint32_t untouched_size(const fk_entries *own, const fk_entries *other, fk_stretch group) {
    const size_t entry_size = own->index.key_stride;
    for (uint32_t at = group.first, size = 1;; size++) {
        const fk_group_link *link = fk_group_at(&own->index, at);
        if (!fk_entries_is_live(other, at) ||
            memcmp(link, fk_group_at(&other->index, at), sizeof *link) != 0 ||
            !fk_bytes_same(fk_entries_at(own, at), fk_entries_at(other, at), entry_size))
            return 0;
        if (at == group.last) return size;
        at = link->next;
    }
}

// Compares each key of one state with the other; for the new state, only the keys that the old one
// lacks. Returns how many entries of the other state that has accounted for.
static uint64_t diff_groups(fk_differ *differ, const fk_entries *own, const fk_entries *other,
                            bool own_is_new) {
    uint64_t seen = 0;
    fk_cursor keys = fk_multimap_begin(own->index.type, own->index.block);
    while (!differ->is_stopped && fk_multimap_next_key(&own->index, &keys)) {
        fk_stretch group = {keys.upcoming, keys.limit};
        uint32_t untouched = untouched_size(own, other, group);
        seen += untouched;
        if (untouched) continue;
        subsequence mine = subsequence_of_group(&own->index, group);
        subsequence twin = subsequence_of_group(
            &other->index, fk_group_find(&other->index, fk_entries_at(own, group.last)));
        seen += twin.left;
        if (!own_is_new) diff_subsequences(differ, mine, twin);
        if (own_is_new && twin.left == 0) diff_subsequences(differ, twin, mine);
    }
    return seen;
}

void fk_diff_multimap(fk_differ *differ) {
    const fk_type *type = differ->codec->type;
    fk_entries from = fk_entries_of(type, differ->from), to = fk_entries_of(type, differ->to);
    if (diff_groups(differ, &from, &to, false) != differ->to->count)
        (void)diff_groups(differ, &to, &from, true);
}

// An interner can lose only its last texts, so everything after the first difference is replaced.
void fk_diff_interner(fk_differ *differ) {
    const fk_codec *codec = differ->codec;
    fk_entry_span from = fk_entry_span_of(codec->type, differ->from),
                  to = fk_entry_span_of(codec->type, differ->to);
    fk_walk a, b;
    uint32_t kept = 0, old_count = differ->from->count, new_count = differ->to->count;
    for (; fk_min_size(old_count, new_count) - kept >= FK_SPAN_STEP; kept += FK_SPAN_STEP)
        if (memcmp(fk_entry_span_entry(&from, kept), fk_entry_span_entry(&to, kept),
                   FK_SPAN_STEP * sizeof(fk_span)) != 0 ||
            !fk_chunks_are_same(differ, kept, kept + FK_SPAN_STEP - 1))
            break;
    for (; kept < old_count && kept < new_count; kept++) {
        fk_entry_span_show(&from, kept, &a);
        fk_entry_span_show(&to, kept, &b);
        if (!fk_values_same(&codec->value, a.value, b.value)) break;
    }
    for (uint32_t i = kept; i < old_count && !differ->is_stopped; i++) {
        fk_entry_span_show(&from, i, &a);
        fk_emit(differ, (fk_op){FK_OP_REMOVE, a.key, .place = kept, .old_value = a.value},
                i == kept ? old_count - kept : 0);
    }
    for (uint32_t i = kept; i < new_count && !differ->is_stopped; i++) {
        fk_entry_span_show(&to, i, &b);
        fk_emit(differ, (fk_op){FK_OP_ADD, b.key, .place = i, .new_value = b.value},
                i == kept ? new_count - kept : 0);
    }
}
