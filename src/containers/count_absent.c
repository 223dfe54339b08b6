// Counts the distinct new keys of a batch, with no memory to spare.
#include "containers/table.h"

// Up to this many keys, comparing all pairs is quickest.
#define SMALL_BATCH 32

static size_t count_by_pairs(const fk_table *table, const unsigned char *keys, size_t count) {
    const fk_type *type = table->type;
    size_t absent = 0;
    fk_probe probe;
    for (size_t i = 0; i < count; i++) {
        const unsigned char *key = keys + i * type->key.size, *earlier = keys;
        // Neither key is stored, so neither float is canonical.
        while (earlier < key &&
               !(type->keying == FK_KEYING_FLOAT ? fk_field_compare(&type->key, earlier, key) == 0
                                                 : fk_key_equal(type, earlier, key)))
            earlier += type->key.size;
        absent += earlier == key && !fk_table_find(table, key, fk_table_hash(table, key), &probe);
    }
    return absent;
}

// A larger batch borrows the table's empty slots, marked unsettled, for the keys seen so far. They
// have homes of their own, or keys in another table's order would pile up.
static size_t borrowed_home(const fk_table *table, uint64_t hash) {
    return fk_table_home(table, fk_hash_u64(hash, FK_ROOT_31));
}

// If `key` is in no borrowed slot, `*index` is the empty one where it would go, if there is any.
static bool find_borrowed(const fk_table *table, const void *key, uint64_t hash, size_t *index) {
    *index = borrowed_home(table, hash);
    for (size_t left = table->slot_count; left > 0 && table->control[*index]; left--) {
        if (table->control[*index] == FK_CONTROL_UNSETTLED &&
            fk_key_equal(table->type, fk_table_slot(table, *index), key))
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
            memset(fk_table_slot(table, index), 0, table->type->key.size);
            table->control[index] = FK_CONTROL_EMPTY;
        }
        index = fk_table_slot_after(table, index);
    }
}

bool fk_table_has_room_for(const fk_table *table, const unsigned char *keys, size_t count) {
    size_t room = table->block->capacity - table->block->count, key_size = table->type->key.size;
    if (count <= SMALL_BATCH) return count_by_pairs(table, keys, count) <= room;
    size_t seen = 0;
    for (; seen < count; seen++) {
        const unsigned char *key = keys + seen * key_size;
        uint64_t hash = fk_table_hash(table, key);
        size_t index;
        fk_probe probe;
        if (fk_table_find(table, key, hash, &probe) || find_borrowed(table, key, hash, &index))
            continue;
        if (room-- == 0) break;
        fk_key_store(table->type, fk_table_slot(table, index), key);
        table->control[index] = FK_CONTROL_UNSETTLED;
    }
    for (size_t i = 0; i < seen; i++)
        return_borrowed(table, fk_table_hash(table, keys + i * key_size));
    return seen == count;
}
