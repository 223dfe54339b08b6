// The rare path of the perfect map's lookup, and its erased interface.
#include "containers/kind.h"

#include <firkin/detail/perfect_core.h>

static uint64_t hash_at(const fk_type *type, const fk_header *block, size_t index) {
    return fk_perfect_hash(type, fk_array_element(type, block, index), block->seed);
}

void *fk_perfect_map_find_spilled(const fk_type *type, const fk_header *block, const void *key) {
    uint64_t hash = fk_perfect_hash(type, key, block->seed);
    size_t low = block->count - block->spilled;
    for (size_t high = block->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (hash_at(type, block, middle) < hash)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < block->count && hash_at(type, block, low) == hash; low++) {
        unsigned char *entry = fk_array_element(type, block, low);
        if (fk_key_equal(type, entry, key)) return entry + type->value.offset;
    }
    return NULL;
}

static void plan(fk_header *header, uint32_t capacity) {
    header->flags = FK_FLAG_FIXED;
    header->capacity = capacity;
    header->hash_shift = 0;
    if (header->spilled >= capacity) header->spilled = 0;
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    fk_perfect_layout at = fk_perfect_lay_out(type, header);
    return at.pilots + at.buckets - fk_body_offset(type);
}

static void copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source) {
    fk_perfect_layout at = fk_perfect_lay_out(type, block);
    memcpy(fk_words_at(block, at.stand_ins),
           fk_words_at(source, fk_perfect_lay_out(source_type, source).stand_ins),
           (size_t)(at.pilots + at.buckets - at.stand_ins));
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    fk_perfect_layout at = fk_perfect_lay_out(type, block);
    for (uint32_t spare = 0; spare < at.spares; spare++)
        if (fk_words_at(block, at.stand_ins)[spare] >= fk_max_size(at.placed, 1)) return false;
    return block->count == block->capacity;
}

static void *find_in(const fk_type *type, const fk_header *block, const void *key) {
    const fk_perfect_layout at = fk_perfect_lay_out(type, block);
    uint32_t entry;
    if (!fk_perfect_entry(&at, block, fk_perfect_hash(type, key, block->seed), &entry)) return NULL;
    return fk_perfect_match(type, block, entry, key);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    return fk_cursor_at_value(type, cursor, find_in(type, cursor->block, key));
}

static fk_status overwrite(fk_container *map, const void *key, const void *value) {
    void *old = find_in(map->type, fk_block_of(map), key);
    if (!old) return FK_INVALID;
    memcpy(old, value, map->type->value.size);
    return FK_OK;
}

const fk_kind_ops fk_perfect_map_ops = {
    FK_KIND_NAMED(FK_KIND_PERFECT_MAP, "perfect_map"),
    .family = FK_FAMILY_UNORDERED,
    .takes_key = true,
    .takes_value = true,
    .version = 1,
    .is_hashed = true,
    .plan = plan,
    .body_size = body_size,
    .copy_bookkeeping = copy_bookkeeping,
    .is_sound = is_sound,
    .begin = fk_dense_begin,
    .next = fk_dense_next,
    .resume = fk_dense_resume,
    .find = find,
    .put = overwrite,
    .build = fk_container_build,
};
