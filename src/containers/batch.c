// Makes room for a batch of keys, which means counting the distinct new ones with no memory to
// spare.
#include "containers/key.h"
#include "containers/table.h"

#include <firkin/detail/map_core.h>

// Up to this many keys, comparing all pairs is quickest.
#define SMALL_BATCH 32

static bool is_absent(const fk_table *table, const void *key) {
    fk_probe probe;
    return !fk_table_find(table, key, fk_table_hash(table, key), &probe);
}

static size_t count_by_pairs(const fk_table *table, const unsigned char *keys, size_t count) {
    size_t absent = 0, key_size = table->type->key.size;
    for (size_t i = 0; i < count; i++) {
        const unsigned char *key = keys + i * key_size, *earlier = keys;
        while (earlier < key && !fk_given_keys_equal(table->type, earlier, key))
            earlier += key_size;
        absent += earlier == key && is_absent(table, key);
    }
    return absent;
}

// A larger batch borrows the table's empty slots, marked unsettled, for the keys seen so far. They
// have homes of their own, or keys in another table's order would pile up.
static size_t borrowed_home(const fk_table *table, uint64_t hash) {
    return fk_table_home(table, fk_hash_u64(hash, FK_ROOT_31));
}

// A borrowed slot holds its key or, in an index, the key's position in the batch.
static void borrow(const fk_table *table, size_t index, const unsigned char *keys,
                   size_t position) {
    size_t key_size = table->type->key.size;
    unsigned char *slot = fk_table_slot(table, index);
    if (table->link_words)
        fk_store(slot, position, table->slot_size);
    else
        memcpy(slot, keys + position * key_size, key_size);
    table->control[index] = FK_CONTROL_UNSETTLED;
}

static const void *borrowed_key(const fk_table *table, size_t index, const unsigned char *keys) {
    const unsigned char *slot = fk_table_slot(table, index);
    return table->link_words ? keys + (size_t)fk_index_entry(slot) * table->type->key.size : slot;
}

// If `key` is in no borrowed slot, `*index` is the empty one where it would go, if there is any.
static bool find_borrowed(const fk_table *table, const unsigned char *keys, const void *key,
                          size_t *index) {
    *index = borrowed_home(table, fk_table_hash(table, key));
    for (size_t left = table->slot_count; left > 0 && table->control[*index]; left--) {
        if (table->control[*index] == FK_CONTROL_UNSETTLED &&
            fk_given_keys_equal(table->type, borrowed_key(table, *index, keys), key))
            return true;
        *index = fk_table_slot_after(table, *index);
    }
    return false;
}

// Empties every borrowed slot up to the end of the run, so none is left stranded behind a gap.
static void return_borrowed(const fk_table *table, uint64_t hash) {
    size_t index = borrowed_home(table, hash);
    for (size_t left = table->slot_count; left > 0 && table->control[index]; left--) {
        if (table->control[index] == FK_CONTROL_UNSETTLED) {
            memset(fk_table_slot(table, index), 0, table->slot_size);
            table->control[index] = FK_CONTROL_EMPTY;
        }
        index = fk_table_slot_after(table, index);
    }
}

static bool has_room_for(const fk_table *table, const unsigned char *keys, size_t count) {
    size_t room = table->block->capacity - table->block->count, key_size = table->type->key.size;
    if (count <= SMALL_BATCH) return count_by_pairs(table, keys, count) <= room;
    size_t seen = 0;
    for (; seen < count; seen++) {
        const unsigned char *key = keys + seen * key_size;
        size_t index;
        if (!is_absent(table, key) || find_borrowed(table, keys, key, &index)) continue;
        if (room-- == 0) break;
        borrow(table, index, keys, seen);
    }
    for (size_t i = 0; i < seen; i++)
        return_borrowed(table, fk_table_hash(table, keys + i * key_size));
    return seen == count;
}

fk_status fk_table_reserve_for(fk_container *container, const fk_table *table,
                               const unsigned char *keys, size_t count) {
    size_t room = table->block->capacity - table->block->count;
    if (count <= room) return FK_OK;
    if (count > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    size_t absent = 0;
    const size_t key_size = table->type->key.size;
    const bool prefetches = fk_is_worth_prefetching(table->type, table->block);
    for (size_t i = 0; i < count; i++) {
        if (prefetches && i + FK_PREFETCH_GROUP < count)
            fk_table_prefetch(table, keys + (i + FK_PREFETCH_GROUP) * key_size, FK_PREFETCH_TO_ADD);
        absent += is_absent(table, keys + i * key_size);
    }
    // That count includes duplicates, and without them the keys may fit after all.
    if (absent <= room || has_room_for(table, keys, count)) return FK_OK;
    return fk_container_reserve(container, table->block->count + absent);
}

// It is here so that a program which never asks for it does not link this file.
fk_status fk_map_reserve_for(fk_container *map, const void *keys, size_t count) {
    fk_table table = fk_map_table(map->type, fk_block_of(map));
    return fk_table_reserve_for(map, &table, keys, count);
}
