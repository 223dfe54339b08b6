// Compares sequences: arrays and the like, interners, and the values of each key of a multimap.
//
// A search for the shortest edit takes quadratic time when much has changed, which in a game is
// every tick. So this compares in place, and each time that the number of changes has doubled it
// looks for a splice that would bring the two sides back in line. It looks only as far as those
// changes pay for.
#include "codec/diff.h"
#include "codec/patch.h"
#include "containers/entries.h"
#include "containers/entry_span.h"
#include "containers/sequence.h"

#include <firkin/detail/group.h>

// A search tries splices of up to this many entries, and of so many more for each change.
#define LEAST_REACH 32
#define REACH_PER_CHANGE 4
// It compares about this many entries for each that it tries,
#define WORK_PER_TRY 8
// and all searches together this many for each entry.
#define WORK_PER_ENTRY 16
// A splice that saves this many changes is no accident.
#define SURE_GAIN 32
// This many entries that are the same end a burst of changes.
#define CALM 16

// The rest of a sequence.
typedef struct subsequence {
    const unsigned char *entries;
    const fk_group_link *links; // NULL if the entries are adjacent.
    uint32_t position, index, left;
    uint32_t wrap; // The position from which a deque goes on at its first place.
} subsequence;

typedef struct splice {
    uint32_t removed, added;
    uint32_t cost, gain; // In entries written.
} splice;

// Entries that are compared in place, with a splice somewhere among them.
typedef struct segment {
    uint32_t length;
    uint32_t changes; // With the splice at the end.
    splice shift;
} segment;

typedef struct search {
    const fk_codec *codec;
    subsequence a, b;
    splice best;
    uint64_t work; // Entries that all searches so far have compared.
} search;

static subsequence skipped(subsequence s, uint32_t count) {
    FK_ASSERT(count <= s.left, "no entry past the end is skipped");
    for (uint32_t i = 0; s.links && i < count; i++) s.position = s.links[s.position].next;
    return (subsequence){s.entries,       s.links,        s.links ? s.position : s.position + count,
                         s.index + count, s.left - count, s.wrap};
}

static subsequence stepped_back(subsequence s, uint32_t count) {
    FK_ASSERT(!s.links || count == 1, "a ring is walked back one entry at a time");
    return (subsequence){s.entries,
                         s.links,
                         s.links ? s.links[s.position].previous : s.position - count,
                         s.index - count,
                         s.left + count,
                         s.wrap};
}

static const unsigned char *entry_of(const fk_codec *codec, subsequence s) {
    return s.entries + fk_wrap(s.position, s.wrap) * codec->type->entry_size;
}

static const void *value_of(const fk_codec *codec, subsequence s) {
    return entry_of(codec, s) + codec->type->value.offset;
}

static bool heads_same(const fk_codec *codec, subsequence a, subsequence b) {
    return fk_values_same(&codec->value, value_of(codec, a), value_of(codec, b)) &&
           fk_keys_spelled_alike(codec->type, entry_of(codec, a), entry_of(codec, b));
}

static bool step_wraps(subsequence s) {
    return s.wrap - s.position - 1 < FK_SPAN_STEP - 1;
}

// Whether the next FK_SPAN_STEP entries are adjacent, and the same bytes.
static bool steps_same(const fk_codec *codec, subsequence a, subsequence b) {
    return !step_wraps(a) && !step_wraps(b) &&
           memcmp(entry_of(codec, a), entry_of(codec, b),
                  (size_t)FK_SPAN_STEP * codec->type->entry_size) == 0;
}

// Moves both past the entries that are the same, at most `most`, and returns how many they were.
static uint32_t skip_same(const fk_codec *codec, subsequence *a, subsequence *b, uint32_t most) {
    subsequence x = *a, y = *b;
    uint32_t count = 0;
    while (count < most && heads_same(codec, x, y)) {
        uint32_t step = 0;
        while (!x.links && x.index % FK_SPAN_STEP == 0 && most - count - step >= FK_SPAN_STEP &&
               steps_same(codec, skipped(x, step), skipped(y, step)))
            step += FK_SPAN_STEP;
        step += step == 0;
        x = skipped(x, step);
        y = skipped(y, step);
        count += step;
    }
    *a = x;
    *b = y;
    return count;
}

static uint32_t shorter(subsequence a, subsequence b) {
    return a.left < b.left ? a.left : b.left;
}

// The splice that makes both as long.
static splice levelling(subsequence a, subsequence b) {
    return (splice){.removed = a.left - shorter(a, b), .added = b.left - shorter(a, b)};
}

// Among the next `length` entries, and at most `enough`.
static uint32_t count_changes(const fk_codec *codec, subsequence a, subsequence b, uint32_t length,
                              uint32_t enough) {
    uint32_t changes = 0;
    for (; changes < enough && (length -= skip_same(codec, &a, &b, length)) > 0;
         changes++, length--)
        a = skipped(a, 1), b = skipped(b, 1);
    return changes;
}

// Weighs the splice after which the sides go on at `a` and `b`, by the changes that it saves in the
// entries that then match.
static void try_splice(search *s, subsequence a, subsequence b) {
    splice tried = {.removed = s->a.left - a.left, .added = s->b.left - b.left};
    // What is removed beyond the difference in length has to be made up for by additions.
    tried.cost = 1 + tried.added + levelling(a, b).added - levelling(s->a, s->b).added;
    const uint32_t length = skip_same(s->codec, &a, &b, shorter(a, b));
    const bool is_last = shorter(a, b) == 0;
    const uint32_t shared = shorter(s->a, s->b);
    const uint32_t start = is_last ? 0 : (uint32_t)fk_min_size(tried.added, shared);
    const uint32_t window = is_last ? shared : (uint32_t)fk_min_size(length, shared - start);
    s->work += length;
    if (length == 0 || window <= tried.cost) return;
    s->work += window;
    const uint32_t saved = count_changes(s->codec, skipped(s->a, start), skipped(s->b, start),
                                         window, tried.cost + SURE_GAIN);
    if (saved <= tried.cost) return;
    tried.gain = saved - tried.cost;
    // If the match is an accident, the way back costs as much as the splice is long.
    if (!is_last && tried.gain < SURE_GAIN && tried.gain <= tried.removed + tried.added) return;
    if (tried.gain > s->best.gain || (tried.gain == s->best.gain && tried.cost < s->best.cost))
        s->best = tried;
}

// Tries ever longer ones, up to the first that is sure.
static void try_splices(search *s, bool adds, uint64_t reach) {
    const uint64_t most_work = s->work + WORK_PER_TRY * reach;
    subsequence a = s->a, b = s->b, *moved = adds ? &b : &a;
    for (; reach > 0 && moved->left > 1 && s->work <= most_work; reach--) {
        *moved = skipped(*moved, 1);
        if (!heads_same(s->codec, a, b)) continue;
        try_splice(s, a, b);
        if (s->best.gain == SURE_GAIN && (s->best.added != 0) == adds) return;
    }
}

static void find_splice(search *s, uint32_t changes) {
    const uint64_t reach = LEAST_REACH + REACH_PER_CHANGE * (uint64_t)changes;
    const splice whole = levelling(s->a, s->b);
    try_splices(s, false, reach);
    if (s->a.links) return; // A multimap can only append.
    try_splices(s, true, reach);
    if (whole.removed + whole.added > 0)
        try_splice(s, skipped(s->a, whole.removed), skipped(s->b, whole.added));
}

// Up to the next splice that pays, or else to the end.
static segment next_segment(search *s, subsequence a, subsequence b, uint64_t most_work) {
    segment next = {0};
    s->a = a;
    s->b = b;
    s->best = (splice){0};
    for (uint32_t burst = 0;; s->a = skipped(s->a, 1), s->b = skipped(s->b, 1), next.changes++) {
        const uint32_t same = skip_same(s->codec, &s->a, &s->b, shorter(s->a, s->b));
        if (shorter(s->a, s->b) == 0) break;
        // After many scattered changes, a burst of them is still looked into at once.
        burst = same < CALM ? burst + 1 : 1;
        const bool has_doubled = fk_is_power_of_two(next.changes + 1);
        if (s->work <= most_work && (has_doubled || (burst > 2 && fk_is_power_of_two(burst))))
            find_splice(s, has_doubled ? next.changes + 1 : burst);
        if (s->best.gain) break;
    }
    next.length = a.left - s->a.left;
    next.shift = s->best.gain ? s->best : levelling(s->a, s->b);
    return next;
}

// How many of the segment's entries go before its splice: so that the fewest change, and as many as
// that allows.
static uint32_t best_split(const fk_codec *codec, subsequence a, subsequence b, segment part) {
    const splice shift = part.shift;
    if (!part.changes || (!shift.removed && (!shift.added || a.links))) return part.length;
    a = skipped(a, part.length);
    b = skipped(b, part.length);
    subsequence a_after = skipped(a, shift.removed), b_after = skipped(b, shift.added);
    uint32_t best = part.length, fewest = part.changes, before = part.changes, after = 0;
    for (uint32_t split = part.length; split > 0 && after < fewest;) {
        const uint32_t leap = FK_SPAN_STEP;
        const bool can_leap =
            !a.links && split % leap == 0 &&
            steps_same(codec, stepped_back(a, leap), stepped_back(b, leap)) &&
            steps_same(codec, stepped_back(a_after, leap), stepped_back(b_after, leap));
        const uint32_t step = can_leap ? leap : 1;
        a = stepped_back(a, step), b = stepped_back(b, step);
        a_after = stepped_back(a_after, step), b_after = stepped_back(b_after, step);
        split -= step;
        before -= !heads_same(codec, a, b);
        after += !heads_same(codec, a_after, b_after);
        if (before + after < fewest) {
            best = split;
            fewest = before + after;
        }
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
    const bool can_change = shorter(a, b) > 0 && keys_all_spelled(codec, a, entry_of(codec, a)) &&
                            keys_all_spelled(codec, b, entry_of(codec, a));
    const uint64_t most_work = WORK_PER_ENTRY * ((uint64_t)a.left + b.left);
    for (search s = {.codec = codec}; can_change && shorter(a, b) > 0 && !differ->is_stopped;) {
        const segment next = next_segment(&s, a, b, most_work);
        const uint32_t split = best_split(codec, a, b, next);
        emit_changes(differ, &a, &b, split);
        emit_splice(differ, &a, &b, next.shift.removed, next.shift.added);
        emit_changes(differ, &a, &b, next.length - split);
    }
    emit_splice(differ, &a, &b, a.left, b.left);
}

static subsequence whole_sequence(const fk_type *type, const fk_header *block) {
    const fk_sequence all = fk_sequence_of(type, block);
    return (subsequence){all.elements, NULL, (uint32_t)all.head, 0, block->count, block->capacity};
}

void fk_diff_array(fk_differ *differ) {
    const fk_codec *codec = differ->codec;
    subsequence a = whole_sequence(codec->type, differ->from);
    subsequence b = whole_sequence(codec->type, differ->to);
    if (codec->ops->has_bits) emit_changes(differ, &a, &b, shorter(a, b));
    diff_subsequences(differ, a, b);
}

static subsequence subsequence_of_group(const fk_table *index, fk_stretch group) {
    subsequence s = {index->keys, fk_group_at(index, 0),      group.first,
                     0,           group.first != FK_NO_INDEX, UINT32_MAX};
    for (uint32_t at = group.first; at != group.last; at = s.links[at].next) s.left++;
    return s;
}

// Whether the other state has the very same entries and links at `count` positions from `at` on, as
// an edited copy mostly does.
static bool are_untouched(const fk_entries *own, const fk_entries *other, size_t at, size_t count) {
    return at >= other->usage->first && at + count <= other->usage->end &&
           memcmp(fk_group_at(&own->index, at), fk_group_at(&other->index, at),
                  count * sizeof(fk_group_link)) == 0 &&
           fk_bytes_same(fk_entries_at(own, at), fk_entries_at(other, at),
                         count * own->index.key_stride);
}

// Sets a bit for each touched entry, and for the newer ones of its key.
static void mark_touched(const fk_entries *own, const fk_entries *other, uint64_t *marks) {
    const fk_group_link *links = fk_group_at(&own->index, 0);
    for (size_t start = own->usage->first; start < own->usage->end; start += FK_SPAN_STEP) {
        const size_t end = fk_min_size(own->usage->end, start + FK_SPAN_STEP);
        if (are_untouched(own, other, start, end - start)) continue;
        for (size_t first = start; first < end; first++) {
            if (fk_entries_is_hole(own, first) || are_untouched(own, other, first, 1)) continue;
            for (size_t at = first; !(marks[at / 64] >> at % 64 & 1); at = links[at].next) {
                marks[at / 64] |= (uint64_t)1 << at % 64;
                if (links[at].slot != FK_LINK_MEMBER) break;
            }
        }
    }
}

// Compares the key whose newest entry is at `anchor`; for the new state, only if the old one lacks
// it. Returns how many more entries the other state has under it.
static int64_t diff_group(fk_differ *differ, const fk_entries *own, const fk_entries *other,
                          uint32_t anchor, bool own_is_new) {
    const fk_stretch twins = fk_group_find(&other->index, fk_entries_at(own, anchor));
    if (own_is_new && twins.first != FK_NO_INDEX) return 0;
    const fk_stretch group = {fk_group_at(&own->index, anchor)->next, anchor};
    const subsequence mine = subsequence_of_group(&own->index, group);
    const subsequence twin = subsequence_of_group(&other->index, twins);
    diff_subsequences(differ, own_is_new ? twin : mine, own_is_new ? mine : twin);
    return (int64_t)twin.left - mine.left;
}

// The marks only save time: without memory for them, every key is compared.
static int64_t diff_groups(fk_differ *differ, const fk_entries *own, const fk_entries *other,
                           bool own_is_new) {
    const size_t words = own->usage->end / 64 + 1, size = words * sizeof(uint64_t);
    uint64_t *marks = fk_workspace_take(differ->memory, size, sizeof *marks);
    if (marks) mark_touched(own, other, memset(marks, 0, size));
    int64_t growth = 0;
    for (size_t word = 0; word < words && !differ->is_stopped; word++)
        for (uint64_t rest = marks ? marks[word] : UINT64_MAX; rest; rest &= rest - 1) {
            const uint32_t at = (uint32_t)(64 * word + fk_lowest_bit(rest));
            if (fk_entries_is_live(own, at) && fk_group_at(&own->index, at)->slot != FK_LINK_MEMBER)
                growth += diff_group(differ, own, other, at, own_is_new);
        }
    return growth;
}

void fk_diff_multimap(fk_differ *differ) {
    const fk_type *type = differ->codec->type;
    fk_entries from = fk_entries_of(type, differ->from), to = fk_entries_of(type, differ->to);
    if (differ->from->count + diff_groups(differ, &from, &to, false) != differ->to->count)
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
