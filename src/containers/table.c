#include "containers/table.h"

#define SMALL_CAPACITY (FK_WINDOW_SIZE - 1)
#define LEAST_HOMES 32

void fk_table_plan(fk_header *header, uint32_t capacity) {
    if (capacity <= SMALL_CAPACITY) {
        // With no slot at all, the tail alone would be a byte short of a window.
        header->last_window = (uint8_t)fk_max_size(capacity, 1);
        header->mask = 0;
        header->capacity = header->flags & FK_FLAG_FIXED ? capacity : header->last_window;
        return;
    }
    uint64_t homes = LEAST_HOMES;
    while (homes / 4 * 3 < capacity) homes *= 2;
    uint64_t most = homes / 4 * 3 < FK_MAX_CAPACITY ? homes / 4 * 3 : FK_MAX_CAPACITY;
    header->last_window = FK_WINDOW_SIZE;
    header->mask = (uint32_t)(homes - 1);
    header->capacity = header->flags & FK_FLAG_FIXED ? capacity : (uint32_t)most;
}

size_t fk_table_next_capacity(size_t capacity) {
    if (capacity >= SMALL_CAPACITY) return capacity + 1;
    return capacity < 4 ? 4 : capacity < 8 ? 8 : SMALL_CAPACITY;
}

void fk_table_clear(const fk_table *table) {
    memset(table->control, FK_CONTROL_EMPTY, table->slot_count);
    fk_table_write_tail(table);
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;
}

bool fk_table_is_sound(const fk_table *table, size_t count) {
    size_t used = 0, reserved = 0;
    unsigned lowest_tag = table->mask ? FK_CONTROL_FAR : FK_CONTROL_NEAR;
    for (size_t i = 0; i < table->slot_count; i++) {
        used += table->control[i] != FK_CONTROL_EMPTY;
        reserved += table->control[i] - 1U < lowest_tag - 1;
    }
    for (size_t i = 0; i < FK_CONTROL_TAIL; i++)
        if (table->control[table->slot_count + i] != fk_table_tail_byte(table)) return false;
    return used == count && reserved == 0;
}

uint64_t fk_table_used_below(const uint8_t *control, size_t top, size_t count) {
    return fk_reverse_bits(fk_table_used_from(control + top - count, count)) >> ((64 - count) & 63);
}

size_t fk_table_claim(const fk_table *table, const void *key) {
    uint64_t hash = fk_table_hash(table, key);
    size_t index = fk_table_first_below(table, fk_table_home(table, hash), FK_CONTROL_UNSETTLED);
    // Keys that come in the order of another table with the same seed pile up in one run, and
    // would take quadratic time. Under a new seed that order means nothing.
    if (FK_UNLIKELY(fk_table_distance(table, hash, index) >= FK_LONG_PROBE) &&
        !(table->block->flags & FK_FLAG_CROWDED)) {
        fk_table_reseed(table, hash);
        hash = fk_table_hash(table, key);
        index = fk_table_first_below(table, fk_table_home(table, hash), FK_CONTROL_UNSETTLED);
    }
    table->control[index] = fk_tag_at_distance(hash, fk_table_distance(table, hash, index));
    return index;
}

void fk_table_close_gap(const fk_table *table, size_t gap) {
    for (size_t index = gap;;) {
        index = fk_table_first_below(table, fk_table_slot_after(table, index), FK_CONTROL_NEAR);
        if (table->control[index] == FK_CONTROL_EMPTY) return;
        const unsigned char *slot = fk_table_slot(table, index);
        uint64_t hash = fk_table_hash_stored(table, fk_table_key(table, slot));
        size_t distance = fk_table_distance(table, hash, gap);
        if (distance >= fk_table_distance(table, hash, index)) continue;
        if (table->link_words)
            fk_index_bind(table, gap, fk_index_entry(slot));
        else
            memcpy(fk_table_slot(table, gap), slot, table->slot_size);
        table->control[gap] = fk_tag_at_distance(hash, distance);
        table->control[index] = FK_CONTROL_EMPTY;
        gap = index;
    }
}
