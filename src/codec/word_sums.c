#include "codec/word_sums.h"

#include "base/hash_wide.h"
#include "containers/free_slots.h"

#include <stdlib.h>

#define MOST_RUNS 32

// clang unrolls a short loop unasked, and would vectorise a long one badly if asked.
#if defined(__GNUC__) && __GNUC__ >= 8
#define FOR_EACH_LANE(count) _Pragma("GCC unroll 8") for (size_t lane = 0; lane < (count); lane++)
#else
#define FOR_EACH_LANE(count) for (size_t lane = 0; lane < (count); lane++)
#endif

// Neighbouring words of one size and sign, by their offsets in an entry.
typedef struct word_run {
    uint32_t start, end;
    int size; ///< Negative if they are signed.
} word_run;

typedef struct word_list {
    size_t count;
    word_run runs[MOST_RUNS];
} word_list;

static int signed_size(const fk_step *word) {
    return word->is_signed ? -(int)word->size : (int)word->size;
}

static bool list_members(word_list *list, const fk_step *step, uint32_t offset, uint32_t length);

// False if the elements hold anything but words, or too many runs.
FK_INLINE bool list_words(word_list *list, const fk_step *step, uint32_t offset, uint32_t length) {
    if (step->kind == FK_STEP_STRUCT) return list_members(list, step, offset, length);
    if (step->kind != FK_STEP_WORD) return step->size == 0;
    const int size = signed_size(step);
    word_run *next = list->runs + list->count;
    if (list->count && next[-1].end == offset && next[-1].size == size) {
        next[-1].end += length * step->size;
        return true;
    }
    if (list->count == MOST_RUNS) return false;
    list->runs[list->count++] = (word_run){offset, offset + length * step->size, size};
    return true;
}

static bool list_members(word_list *list, const fk_step *step, uint32_t offset, uint32_t length) {
    fk_lone_step spare;
    for (; length > 0; length--, offset += step->size)
        for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));)
            if (fk_member_varies(m->field) ||
                !list_words(list, m, offset + m->offset, fk_member_length(m->field)))
                return false;
    return true;
}

// The hashes of FK_LANES entries, which stay in registers, or else of FK_WIDE_LANES.
typedef struct lanes {
    size_t count;
    const fk_wide_hasher *wide;
    uint64_t *hashes;
} lanes;

FK_INLINE void mix_lanes(lanes all, const uint64_t *words) {
    if (all.count == FK_WIDE_LANES)
        all.wide->mix_words(all.hashes, words);
    else
        FOR_EACH_LANE(all.count) all.hashes[lane] = fk_hash_u64(words[lane], all.hashes[lane]);
}

FK_INLINE void begin_lanes(lanes all, uint64_t rank, uint64_t step) {
    if (all.count == FK_WIDE_LANES)
        all.wide->begin(all.hashes, rank, step, FK_ROOT_23);
    else
        FOR_EACH_LANE(all.count) all.hashes[lane] = fk_hash_u64(rank + lane * step, FK_ROOT_23);
}

FK_INLINE void mix_run(lanes all, const unsigned char *entry, size_t stride, const word_run *run,
                       bool is_signed, unsigned size) {
    const unsigned char *at = entry + run->start, *end = entry + run->end;
    FK_ALIGNAS(64) uint64_t words[FK_WIDE_LANES];
    // Floats are most of a game's state.
    for (; all.count == FK_WIDE_LANES && size == 4 && !is_signed && end - at >= 16; at += 16)
        all.wide->mix_quads(all.hashes, at, stride);
    for (; at < end; at += size) {
        FOR_EACH_LANE(all.count) words[lane] = fk_load_word(at + lane * stride, is_signed, size);
        mix_lanes(all, words);
    }
}

FK_INLINE void mix_handles(lanes all, const fk_entry_span *span, size_t place) {
    FK_ALIGNAS(64) uint64_t words[FK_WIDE_LANES];
    const fk_slots tables = fk_slots_of(span->type, span->block);
    FOR_EACH_LANE(all.count) {
        const uint32_t slot = fk_handle_slot(tables.by_place[place + lane]);
        words[lane] = fk_handle_of(slot, tables.by_slot[slot].generation).bits;
    }
    mix_lanes(all, words);
    FOR_EACH_LANE(all.count) words[lane] = fk_handle_generation(tables.by_place[place + lane]);
    mix_lanes(all, words);
}

// Some of a span's entries.
typedef struct stretch {
    size_t place, count;
    uint64_t rank;
} stretch;

// Takes as many from the stretch as fill all the lanes.
FK_INLINE uint64_t sum_lanes(size_t count, const fk_wide_hasher *wide, const fk_codec *codec,
                             const word_list *list, const fk_entry_span *span, stretch *rest) {
    const size_t stride = codec->type->entry_size;
    const bool is_ranked = codec->family != FK_FAMILY_UNORDERED;
    uint64_t sum = 0;
    stretch own = *rest;
    for (; own.count >= count; own.count -= count, own.place += count, own.rank += count) {
        const unsigned char *entry = span->entries + own.place * stride;
        FK_ALIGNAS(64) uint64_t hashes[FK_WIDE_LANES];
        const lanes all = {count, wide, hashes};
        begin_lanes(all, is_ranked ? own.rank : 0, is_ranked);
        if (codec->ops->has_generations) mix_handles(all, span, own.place);
        for (const word_run *run = list->runs; run < list->runs + list->count; run++) {
            switch (run->size) {
            case 1: mix_run(all, entry, stride, run, false, 1); break;
            case 2: mix_run(all, entry, stride, run, false, 2); break;
            case 4: mix_run(all, entry, stride, run, false, 4); break;
            case -1: mix_run(all, entry, stride, run, true, 1); break;
            case -2: mix_run(all, entry, stride, run, true, 2); break;
            case -4: mix_run(all, entry, stride, run, true, 4); break;
            default: mix_run(all, entry, stride, run, false, 8);
            }
        }
        FOR_EACH_LANE(count) sum += hashes[lane];
    }
    *rest = own;
    return sum;
}

size_t fk_sum_dense_words(const fk_codec *codec, const fk_entry_span *span, uint64_t rank,
                          uint64_t *sum) {
    word_list list;
    list.count = 0;
    if (!list_words(&list, codec->key.step, 0, 1) ||
        !list_words(&list, codec->value.step, codec->type->value.offset, 1))
        return 0;
    stretch rest = {span->first, span->count, rank};
#ifdef FK_MAY_HASH_WIDE
    if (rest.count >= FK_WIDE_LANES) {
        const fk_wide_hasher *wide = fk_avx512_hasher();
        if (!wide) wide = fk_avx2_hasher();
        if (wide) *sum += sum_lanes(FK_WIDE_LANES, wide, codec, &list, span, &rest);
    }
#endif
    *sum += sum_lanes(FK_LANES, NULL, codec, &list, span, &rest);
    return span->count - rest.count;
}

// Up to 64 of a table's entries, each of one word or two. They lie apart and so cannot share lanes,
// but one is so few instructions that the processor overlaps several by itself.
typedef struct word_entries {
    const unsigned char *first;
    uint64_t in_use;
    size_t stride, value_offset;
} word_entries;

FK_INLINE uint64_t sum_words_as(word_entries some, int key_size, int value_size) {
    uint64_t sum = 0;
    for (; some.in_use; some.in_use &= some.in_use - 1) {
        const unsigned char *key = some.first + fk_lowest_bit(some.in_use) * some.stride;
        uint64_t hash =
            fk_mix_word(key, key_size < 0, (unsigned)abs(key_size), fk_hash_u64(0, FK_ROOT_23));
        if (value_size)
            hash = fk_mix_word(key + some.value_offset, value_size < 0, (unsigned)abs(value_size),
                               hash);
        sum += hash;
    }
    return sum;
}

FK_INLINE uint64_t sum_words(word_entries some, int key_size, int value_size) {
    switch (value_size) {
    case 0: return sum_words_as(some, key_size, 0);
    case 1: return sum_words_as(some, key_size, 1);
    case 2: return sum_words_as(some, key_size, 2);
    case 4: return sum_words_as(some, key_size, 4);
    case -1: return sum_words_as(some, key_size, -1);
    case -2: return sum_words_as(some, key_size, -2);
    case -4: return sum_words_as(some, key_size, -4);
    default: return sum_words_as(some, key_size, 8);
    }
}

uint64_t fk_sum_table_words(const fk_codec *codec, const fk_entry_span *span) {
    const int key_size = signed_size(codec->key.step), value_size = signed_size(codec->value.step);
    word_entries some = {.stride = span->type->entry_size,
                         .value_offset = span->type->value.offset};
    uint64_t sum = 0;
    for (size_t start = 0; start < span->end; start += FK_SPAN_STEP) {
        some.first = span->entries + start * some.stride;
        some.in_use = fk_entry_span_in_use(span, start);
        sum += key_size == 4    ? sum_words(some, 4, value_size)
               : key_size == -4 ? sum_words(some, -4, value_size)
                                : sum_words(some, 8, value_size);
    }
    return sum;
}
