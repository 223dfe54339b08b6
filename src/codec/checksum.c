// The checksum: the sum of a hash of each entry, so that the order of a walk does not matter.
// Where order does, an entry's hash starts from its rank. docs/formats.md has the definition.
#include "codec/any.h"
#include "containers/entry_span.h"
#include "containers/free_slots.h"

#include <firkin/detail/key.h>

#include <stdlib.h>

// Values that are hashed side by side, so that each step is looked at once for all of them.
typedef struct rows {
    size_t count;
    const unsigned char **at;
    uint64_t *hashes;
} rows;

// Of fk_sign_extend(), gcc would not make one load.
FK_INLINE uint64_t load_signed(const void *at, unsigned size) {
    const uint64_t word = fk_load(at, size);
    return size == 1   ? (uint64_t)(int8_t)word
           : size == 2 ? (uint64_t)(int16_t)word
           : size == 4 ? (uint64_t)(int32_t)word
                       : word;
}

FK_INLINE uint64_t mix_word(const void *at, bool is_signed, unsigned size, uint64_t hash) {
    return fk_hash_u64(is_signed ? load_signed(at, size) : fk_load(at, size), hash);
}

FK_INLINE void mix_words(const rows *given, bool is_signed, unsigned size, size_t offset,
                         size_t length) {
    const rows some = *given;
    for (; length > 0; length--, offset += size)
        for (size_t i = 0; i < some.count; i++)
            some.hashes[i] = mix_word(some.at[i] + offset, is_signed, size, some.hashes[i]);
}

FK_INLINE void mix_sized_words(const rows *some, bool is_signed, size_t size, size_t offset,
                               size_t length) {
    switch (size) {
    case 1: mix_words(some, is_signed, 1, offset, length); break;
    case 2: mix_words(some, is_signed, 2, offset, length); break;
    case 4: mix_words(some, is_signed, 4, offset, length); break;
    default: mix_words(some, is_signed, 8, offset, length);
    }
}

// A value that has no level is like no other, as it is in a comparison.
static uint64_t hash_text_or_level(const fk_step *step, const void *element, uint64_t hash) {
    if (step->kind == FK_STEP_TEXT) return fk_hash_text(fk_text_in(element, step->size), hash);
    const fk_level level = fk_level_of(step->quantizer, element);
    if (level.fits) return fk_hash_u64(level.number, hash);
    hash = fk_hash_u64(UINT64_MAX, hash);
    return step->size > sizeof hash ? fk_hash_bytes(element, step->size, hash)
                                    : fk_hash_u64(fk_load(element, step->size), hash);
}

static void mix(const rows *some, const fk_step *step, size_t offset, size_t length);

static void mix_member(const rows *some, const fk_step *member, size_t whole) {
    const fk_field *field = member->field;
    if (!fk_member_varies(field))
        mix(some, member, whole + member->offset, fk_member_length(field));
    for (size_t i = 0; fk_member_varies(field) && i < some->count; i++) {
        if (field->count_size)
            some->hashes[i] =
                fk_hash_u64(fk_member_count(field, some->at[i] + whole), some->hashes[i]);
        mix(&(rows){1, some->at + i, some->hashes + i}, member, whole + member->offset,
            fk_elements_in_use(field, some->at[i] + whole));
    }
}

// Mixes in the `length` elements that each row has from `offset` on.
static void mix(const rows *some, const fk_step *step, size_t offset, size_t length) {
    fk_lone_step spare;
    if (step->kind == FK_STEP_WORD && step->is_signed)
        mix_sized_words(some, true, step->size, offset, length);
    else if (step->kind == FK_STEP_WORD)
        mix_sized_words(some, false, step->size, offset, length);
    else if (step->kind == FK_STEP_STRUCT)
        for (; length > 0; length--, offset += step->size)
            for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));)
                mix_member(some, m, offset);
    else if (step->size != 0)
        for (; length > 0; length--, offset += step->size)
            for (size_t i = 0; i < some->count; i++)
                some->hashes[i] = hash_text_or_level(step, some->at[i] + offset, some->hashes[i]);
}

static uint64_t sum_entries(const fk_codec *codec, const rows *some) {
    uint64_t sum = 0;
    mix(some, codec->key.step, 0, 1);
    mix(some, codec->value.step, codec->type->value.offset, 1);
    for (size_t i = 0; i < some->count; i++) sum += some->hashes[i];
    return sum;
}

static uint64_t rank_at(const fk_codec *codec, size_t place, uint64_t rank) {
    return codec->family == FK_FAMILY_SLOTS ? place : rank;
}

FK_INLINE uint64_t mix_handle(const fk_entry_span *span, size_t place, uint64_t hash) {
    return fk_hash_u64(fk_slot_map_handle_at(span->type, span->block, place).bits, hash);
}

FK_INLINE uint64_t mix_generation(const fk_entry_span *span, size_t place, uint64_t hash) {
    return fk_hash_u64(fk_next_generation(span->type, span->block, place), hash);
}

// Each mix waits for the multiplies of the one before. So where entries are nothing but words and
// lie side by side, this many are hashed at a time, each in a register.
enum { LANES = 8, MOST_RUNS = 32 };

#if defined(__GNUC__) && (defined(__clang__) || __GNUC__ >= 8)
#define FOR_EACH_LANE _Pragma("GCC unroll 8") for (size_t lane = 0; lane < LANES; lane++)
#else
#define FOR_EACH_LANE for (size_t lane = 0; lane < LANES; lane++)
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

FK_INLINE void mix_run(uint64_t *hashes, const unsigned char *entry, size_t stride,
                       const word_run *run, bool is_signed, unsigned size) {
    for (const unsigned char *at = entry + run->start, *end = entry + run->end; at < end;
         at += size)
        FOR_EACH_LANE hashes[lane] = mix_word(at + lane * stride, is_signed, size, hashes[lane]);
}

// `count` is a multiple of LANES.
static uint64_t sum_lanes(const fk_codec *codec, const word_list *list, const fk_entry_span *span,
                          size_t place, size_t count, uint64_t rank) {
    const size_t stride = codec->type->entry_size;
    uint64_t sum = 0, hashes[LANES];
    for (; count > 0; count -= LANES, place += LANES, rank += LANES) {
        const unsigned char *entry = span->entries + place * stride;
        if (codec->family == FK_FAMILY_UNORDERED)
            FOR_EACH_LANE hashes[lane] = fk_hash_u64(0, FK_ROOT_23);
        else
            FOR_EACH_LANE hashes[lane] = fk_hash_u64(rank + lane, FK_ROOT_23);
        if (codec->ops->has_generations) {
            FOR_EACH_LANE hashes[lane] = mix_handle(span, place + lane, hashes[lane]);
            FOR_EACH_LANE hashes[lane] = mix_generation(span, place + lane, hashes[lane]);
        }
        for (const word_run *run = list->runs; run < list->runs + list->count; run++) {
            switch (run->size) {
            case 1: mix_run(hashes, entry, stride, run, false, 1); break;
            case 2: mix_run(hashes, entry, stride, run, false, 2); break;
            case 4: mix_run(hashes, entry, stride, run, false, 4); break;
            case -1: mix_run(hashes, entry, stride, run, true, 1); break;
            case -2: mix_run(hashes, entry, stride, run, true, 2); break;
            case -4: mix_run(hashes, entry, stride, run, true, 4); break;
            default: mix_run(hashes, entry, stride, run, false, 8);
            }
        }
        FOR_EACH_LANE sum += hashes[lane];
    }
    return sum;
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
            mix_word(key, key_size < 0, (unsigned)abs(key_size), fk_hash_u64(0, FK_ROOT_23));
        if (value_size)
            hash =
                mix_word(key + some.value_offset, value_size < 0, (unsigned)abs(value_size), hash);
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

// Many small tables, as on a world's entities, measure faster in sum_span().
static bool is_large_table_of_words(const fk_codec *codec, const fk_entry_span *span) {
    const fk_step *key = codec->key.step, *value = codec->value.step;
    return span->control && span->end >= FK_SPAN_STEP && key->kind == FK_STEP_WORD &&
           key->size >= 4 && (value->kind == FK_STEP_WORD || value->size == 0);
}

FK_NOINLINE static uint64_t sum_table(const fk_codec *codec, const fk_entry_span *span) {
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

// For the kinds whose entries are their keys and values.
static uint64_t sum_span(const fk_codec *codec, const fk_entry_span *span, uint64_t rank) {
    const size_t count = span->count;
    const unsigned char *at[FK_SPAN_STEP];
    uint64_t hashes[FK_SPAN_STEP], sum = 0;
    size_t start = span->first;
    word_list list;
    list.count = 0;
    if (count >= LANES && count == span->end - start && list_words(&list, codec->key.step, 0, 1) &&
        list_words(&list, codec->value.step, codec->type->value.offset, 1)) {
        const size_t most = count - count % LANES;
        sum = sum_lanes(codec, &list, span, start, most, rank_at(codec, start, rank));
        start += most;
        rank += most;
    }
    for (; start < span->end; start += FK_SPAN_STEP) {
        rows some = {0, at, hashes};
        for (uint64_t rest = fk_entry_span_in_use(span, start); rest; rest &= rest - 1) {
            const size_t place = start + fk_lowest_bit(rest);
            uint64_t hash = codec->family == FK_FAMILY_UNORDERED
                                ? fk_hash_u64(0, FK_ROOT_23)
                                : fk_hash_u64(rank_at(codec, place, rank++), FK_ROOT_23);
            if (codec->ops->has_generations)
                hash = mix_generation(span, place, mix_handle(span, place, hash));
            at[some.count] = fk_entry_span_entry(span, place);
            hashes[some.count++] = hash;
        }
        sum += sum_entries(codec, &some);
    }
    return sum;
}

// Only a walk knows ordinals.
static uint64_t sum_walk(const fk_codec *codec, fk_bytes block) {
    const unsigned char *at[FK_SPAN_STEP];
    uint64_t hashes[FK_SPAN_STEP], sum = 0;
    rows some = {FK_SPAN_STEP, at, hashes};
    for (fk_walk walk = fk_block_walk(codec->type, block); some.count == FK_SPAN_STEP;) {
        for (some.count = 0; some.count < FK_SPAN_STEP && fk_walk_next(&walk); some.count++) {
            at[some.count] = walk.cursor.entry;
            hashes[some.count] = fk_hash_u64(walk.ordinal, FK_ROOT_23);
        }
        sum += sum_entries(codec, &some);
    }
    return sum;
}

static uint64_t hash_view(const fk_part *part, const void *view, uint64_t hash) {
    if (part->step->kind != FK_STEP_VIEW) {
        mix(&(rows){1, &(const unsigned char *){view}, &hash}, part->step, 0, 1);
        return hash;
    }
    if (part->field->kind != FK_DATA_ANY) return fk_hash_text(fk_load_text(view), hash);
    const fk_any *any = view;
    hash = fk_hash_u64(any->kind, hash);
    if (fk_any_is_string(any)) return fk_hash_text(fk_any_string(any), hash);
    fk_any_step held;
    const fk_step *step = fk_step_of_any(part, any, &held);
    const unsigned char *at = any->data;
    hash = any->kind == FK_DATA_STRUCT ? fk_hash_name(step->field->schema->name, hash)
                                       : fk_hash_u64(any->size, hash);
    mix(&(rows){1, &at, &hash}, step, 0, 1);
    return hash;
}

static uint64_t hash_entries(const fk_codec *codec, fk_bytes block) {
    fk_entry_span span;
    fk_entry_span_init(&span, codec->ops, codec->type, block.data);
    if (codec->ops->is_text) return fk_hash_bytes(span.entries, span.end, 0);
    if (codec->family == FK_FAMILY_MULTIMAP) return sum_walk(codec, block);
    if (is_large_table_of_words(codec, &span)) return sum_table(codec, &span);
    uint64_t sum = 0, rank = 0;
    if (codec->type->keying != FK_KEYING_SPAN) {
        sum = sum_span(codec, &span, 0);
        rank = span.count;
        return fk_entry_span_wrap(&span) ? sum + sum_span(codec, &span, rank) : sum;
    }
    for (fk_scan scan = {.span = &span}; fk_scan_next(&scan);) {
        const uint64_t hash = hash_view(&codec->key, scan.at.key, fk_hash_u64(rank, FK_ROOT_23));
        sum += hash_view(&codec->value, scan.at.value, hash);
        rank += codec->family != FK_FAMILY_UNORDERED;
    }
    return sum;
}

uint64_t fk_sum_elements(const fk_codec *codec, const void *elements, size_t count, uint64_t rank) {
    const fk_header array = {.count = (uint32_t)count};
    const fk_entry_span run = {codec->type, &array, (void *)elements, .end = count, .count = count};
    return sum_span(codec, &run, rank);
}

uint64_t fk_checksum_of_sum(uint64_t sum, uint32_t count) {
    return fk_hash_u64(sum, fk_hash_u64(count, FK_ROOT_29));
}

uint64_t fk_checksum_block(const fk_codec *codec, fk_bytes block) {
    const fk_header *header = block.data;
    uint64_t hash = fk_checksum_of_sum(hash_entries(codec, block), header->count);
    for (uint32_t depth = 0; codec->family == FK_FAMILY_SLOTS && depth < fk_free_slot_count(header);
         depth++)
        hash = fk_hash_u64(fk_free_slot_at(codec->type, header, depth).bits, hash);
    return hash;
}

fk_status fk_checksum(const fk_type *type, fk_bytes block, uint64_t *checksum,
                      const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init_on(&codec, type, block, options, FK_TO_INSPECT);
    if (status == FK_OK) *checksum = fk_checksum_block(&codec, block);
    return status;
}
