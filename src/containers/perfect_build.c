// Builds a perfect map: sorts the keys into buckets, finds pilots, and copies the entries in.
#include "containers/key.h"
#include "containers/kind.h"
#include "containers/pilots.h"
#include "containers/seed.h"
#include "containers/sort.h"

// A seed seldom fails, so only a hash that changes its mind gets through this many.
#define MOST_SEEDS 64
#define TRY_ANOTHER_SEED FK_INVALID
// Up to this many keys, comparing all pairs is quickest.
#define SMALL_BUCKET 16

typedef struct input {
    const unsigned char *keys, *values;
    size_t key_stride, value_stride;
    const fk_container *source; // If it is set, the rest is not yet.
} input;

typedef struct builder {
    const fk_type *type;
    fk_header *block;
    input from;
    fk_hashed_key *keys;
    uint32_t *starts;
    fk_pilot_search search;
    uint64_t digest; // Of the keys, in any order.
} builder;

static const unsigned char *key_of(const builder *b, size_t source) {
    return b->from.keys + source * b->from.key_stride;
}

static void sort_into_buckets(builder *b) {
    const fk_perfect_layout at = b->search.at;
    const uint32_t count = b->block->count;
    memset(b->starts, 0, ((size_t)at.buckets + 1) * sizeof *b->starts);
    for (uint32_t i = 0; i < count; i++)
        b->starts[fk_perfect_bucket(&at, fk_perfect_hash(b->type, key_of(b, i), b->block->seed))]++;
    for (uint32_t bucket = 1; bucket <= at.buckets; bucket++)
        b->starts[bucket] += b->starts[bucket - 1];
    // Each bucket fills from its end, which leaves its start.
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = fk_perfect_hash(b->type, key_of(b, i), b->block->seed);
        b->keys[--b->starts[fk_perfect_bucket(&at, hash)]] = (fk_hashed_key){hash, i, false};
        b->digest += hash;
    }
}

static int by_hash_then_key(const void *context, const void *left, const void *right) {
    const builder *b = context;
    const fk_hashed_key *one = left, *other = right;
    if (one->hash != other->hash) return one->hash < other->hash ? -1 : 1;
    return fk_field_compare(&b->type->key, key_of(b, one->source), key_of(b, other->source));
}

static bool may_share_hashes(const fk_hashed_key *keys, size_t count) {
    bool shares = count > SMALL_BUCKET;
    for (size_t i = 1; i < count && !shares; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            shares |= keys[earlier].hash == keys[i].hash;
    return shares;
}

// Marks all but the first key of each hash. FK_EXISTS if two keys are equal.
static fk_status mark_spills(const builder *b, fk_hashed_key *keys, size_t count) {
    fk_sort(keys, count, sizeof *keys, by_hash_then_key, b);
    for (size_t i = 1; i < count; i++) {
        for (size_t earlier = i; earlier > 0 && keys[earlier - 1].hash == keys[i].hash; earlier--)
            if (fk_given_keys_equal(b->type, key_of(b, keys[earlier - 1].source),
                                    key_of(b, keys[i].source)))
                return FK_EXISTS;
        keys[i].is_spilled = keys[i - 1].hash == keys[i].hash;
        // Only the user's hash collides under every seed.
        if (keys[i].is_spilled && b->type->keying != FK_KEYING_CUSTOM) return TRY_ANOTHER_SEED;
    }
    return FK_OK;
}

// Takes the spilled keys out of their buckets, to the end.
static fk_status spill(builder *b) {
    fk_hashed_key *keys = b->keys;
    uint32_t kept = 0;
    for (uint32_t bucket = 0; bucket < b->search.at.buckets; bucket++) {
        uint32_t first = b->starts[bucket], size = b->starts[bucket + 1] - first;
        fk_status status =
            may_share_hashes(keys + first, size) ? mark_spills(b, keys + first, size) : FK_OK;
        if (status != FK_OK) return status;
        b->starts[bucket] = kept;
        for (uint32_t i = first; i < first + size; i++) {
            if (keys[i].is_spilled) continue;
            fk_hashed_key key = keys[i];
            keys[i] = keys[kept];
            keys[kept++] = key;
        }
    }
    b->starts[b->search.at.buckets] = kept;
    b->block->spilled = b->block->count - kept;
    b->search.at = fk_perfect_lay_out(b->type, b->block);
    fk_sort(keys + kept, b->block->spilled, sizeof *keys, by_hash_then_key, b);
    return FK_OK;
}

static void copy_entries(const builder *b) {
    const fk_type *type = b->type;
    const fk_perfect_layout at = b->search.at;
    // As many slots are taken past the entries as are free among them.
    uint32_t *stand_ins = fk_words_at(b->block, at.stand_ins);
    for (uint32_t spare = 0, slot = 0; spare < at.spares; spare++) {
        if (!b->search.sizes[at.placed + spare]) continue;
        while (b->search.sizes[slot]) slot++;
        stand_ins[spare] = slot++;
    }
    for (uint32_t i = 0; i < b->block->count; i++) {
        const fk_hashed_key *key = &b->keys[i];
        uint32_t slot = i;
        if (!key->is_spilled) (void)fk_perfect_entry(&at, b->block, key->hash, &slot);
        unsigned char *entry = fk_array_element(type, b->block, slot);
        fk_key_store(type, entry, key_of(b, key->source));
        memcpy(entry + type->value.offset, b->from.values + key->source * b->from.value_stride,
               type->value.size);
    }
}

static fk_status fill(builder *b) {
    fk_status status = TRY_ANOTHER_SEED;
    for (int attempt = 0; attempt < MOST_SEEDS && status == TRY_ANOTHER_SEED; attempt++) {
        b->block->seed = fk_next_seed(b->block->seed, b->digest);
        sort_into_buckets(b);
        status = spill(b);
        if (status == FK_OK && !fk_find_pilots(&b->search)) status = TRY_ANOTHER_SEED;
    }
    if (status == FK_OK) copy_entries(b);
    return status;
}

static input gather(const fk_type *type, const fk_container *source, unsigned char *entries) {
    unsigned char *entry = entries;
    for (fk_walk walk = fk_block_walk(source->type, fk_container_bytes(source));
         fk_walk_next(&walk); entry += type->entry_size) {
        memcpy(entry, walk.key, type->key.size);
        memcpy(entry + type->value.offset, walk.value, type->value.size);
    }
    return (input){entries, entries + type->value.offset, type->entry_size, type->entry_size, NULL};
}

// All the working memory is one allocation, which an arena gets back whole.
static fk_status fill_with_scratch(const fk_container *map, input from, fk_allocator scratch) {
    const fk_type *type = map->type;
    const fk_perfect_layout at = fk_perfect_lay_out(type, map->block);
    const uint64_t count = map->block->count, slots = count + at.spares, word = sizeof(uint32_t);
    const uint64_t keys = from.source ? fk_align_up(count * type->entry_size, 8) : 0;
    const uint64_t starts = keys + count * sizeof(fk_hashed_key);
    const uint64_t waiting = starts + (at.buckets + 1) * word, owners = waiting + at.buckets * word;
    const uint64_t sizes = owners + slots * word, size = sizes + slots;
    if (size > PTRDIFF_MAX) return FK_TOO_LARGE;
    unsigned char *memory = fk_allocate(scratch, (size_t)size, fk_block_align(map->block));
    if (!memory) return FK_NO_MEMORY;

    builder b = {.type = type,
                 .block = map->block,
                 .from = from.source ? gather(type, from.source, memory) : from,
                 .keys = (void *)(memory + keys),
                 .starts = (void *)(memory + starts)};
    b.search = (fk_pilot_search){.at = at,
                                 .keys = b.keys,
                                 .starts = b.starts,
                                 .pilots = (uint8_t *)map->block + at.pilots,
                                 .sizes = memory + sizes,
                                 .owners = (void *)(memory + owners),
                                 .waiting = (void *)(memory + waiting)};
    fk_status status = fill(&b);
    fk_deallocate(scratch, memory, (size_t)size, fk_block_align(map->block));
    return status;
}

static fk_status build(fk_container *container, const fk_type *type, fk_allocator allocator,
                       fk_allocator scratch, input from, size_t count) {
    if (type->kind != FK_KIND_PERFECT_MAP || !scratch.resize) return FK_INVALID;
    if (count > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    fk_header header = fk_header_for(type, 0, (uint32_t)count);
    header.count = header.capacity;
    fk_container map;
    fk_status status = fk_container_create(&map, type, allocator, &header);
    if (status != FK_OK) return status;
    if (count != 0) status = fill_with_scratch(&map, from, scratch);
    if (status == FK_OK)
        *container = map;
    else
        fk_container_free(&map);
    return status;
}

fk_status fk_container_build(fk_container *container, const fk_type *type, fk_allocator allocator,
                             fk_allocator scratch, const void *keys, const void *values,
                             size_t count) {
    if (count != 0 && (!keys || !values)) return FK_INVALID;
    input from = {keys, values, type->key.size, type->value.size, NULL};
    return build(container, type, allocator, scratch, from, count);
}

// One stamp may name a struct's schema and the other not.
static bool are_alike(const fk_field *a, const fk_field *b) {
    if (a->size != b->size) return false;
    if (a->schema && b->schema) return fk_schema_id(a->schema) == fk_schema_id(b->schema);
    return (a->schema ? FK_DATA_OPAQUE : a->kind) == (b->schema ? FK_DATA_OPAQUE : b->kind);
}

fk_status fk_container_build_from(fk_container *container, const fk_type *type,
                                  fk_allocator allocator, fk_allocator scratch,
                                  const fk_container *source) {
    if (!fk_container_is_readable(source)) return FK_INVALID;
    if (!are_alike(&type->key, &source->type->key) ||
        !are_alike(&type->value, &source->type->value))
        return FK_MISMATCH;
    return build(container, type, allocator, scratch, (input){.source = source},
                 fk_block_of(source)->count);
}
