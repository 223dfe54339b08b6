#include "containers/table.h"

// Up to this many slots, every window ends in zeros, so the table may fill up.
#define SMALL_TABLE 8

static uint64_t most_entries(uint64_t slots) {
    return slots <= SMALL_TABLE ? slots : slots / 4 * 3;
}

void fk_table_plan(fk_header *header, uint32_t capacity) {
    uint64_t slots = 1;
    while (most_entries(slots) < capacity) slots *= 2;
    uint64_t most = most_entries(slots) < FK_MAX_CAPACITY ? most_entries(slots) : FK_MAX_CAPACITY;
    header->mask = (uint32_t)(slots - 1);
    header->capacity = header->flags & FK_FLAG_FIXED ? capacity : (uint32_t)most;
}

uint64_t fk_table_size(size_t mask, size_t slot_size) {
    return ((uint64_t)mask + 1) * (slot_size + 1) + FK_CONTROL_TAIL;
}

void fk_table_clear(const fk_table *table) {
    memset(table->control, FK_CONTROL_EMPTY, table->mask + 1 + FK_CONTROL_TAIL);
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;
}

bool fk_table_is_sound(const fk_table *table, size_t count) {
    size_t slots = table->mask + 1, used = 0, reserved = 0;
    unsigned lowest_tag = slots <= FK_WINDOW_SIZE ? FK_CONTROL_NEAR : FK_CONTROL_FAR;
    for (size_t i = 0; i < slots; i++) {
        used += table->control[i] != FK_CONTROL_EMPTY;
        reserved += table->control[i] - 1U < lowest_tag - 1;
    }
    for (size_t i = 0; i < FK_CONTROL_TAIL; i++)
        if (table->control[slots + i] != (i < table->mask ? table->control[i] : 0)) return false;
    return used == count && reserved == 0;
}

uint64_t fk_table_used_below(const uint8_t *control, size_t top, size_t count) {
    const uint8_t *bottom = control + top - count;
    uint64_t empty = 0;
    for (size_t i = 0; i < count; i += FK_WINDOW_SIZE)
        empty |= fk_lanes_packed(fk_window_zeros(fk_window_load(bottom + i))) << i;
    return fk_reverse_bits(~empty) >> ((64 - count) & 63);
}

// How far from `start` the first control byte below `limit` is.
FK_INLINE size_t distance_to_below(const fk_table *table, size_t start, unsigned limit) {
    for (size_t distance = 0;; distance += FK_WINDOW_SIZE) {
        fk_window window = fk_window_load(table->control + ((start + distance) & table->mask));
        fk_lanes lanes = fk_window_below(window, limit);
        if (lanes) return distance + fk_first_lane(lanes);
    }
}

size_t fk_table_claim(const fk_table *table, const void *key, uint64_t hash) {
    size_t distance = distance_to_below(table, fk_table_home(table, hash), 1);
    // Keys that come in the order of another table with the same seed pile up in one run, and
    // would take quadratic time. Under a new seed that order means nothing.
    if (FK_UNLIKELY(distance >= FK_LONG_PROBE) && !(table->block->flags & FK_FLAG_CROWDED)) {
        fk_table_reseed(table, hash);
        hash = fk_table_hash(table, key);
        distance = distance_to_below(table, fk_table_home(table, hash), 1);
    }
    size_t index = (fk_table_home(table, hash) + distance) & table->mask;
    fk_table_set_control(table, index, fk_tag_at_distance(hash, distance));
    return index;
}

void fk_table_close_gap(const fk_table *table, size_t gap) {
    size_t mask = table->mask;
    for (size_t index = gap;;) {
        index = (index + 1 + distance_to_below(table, index + 1, FK_CONTROL_NEAR)) & mask;
        if (table->control[index] == FK_CONTROL_EMPTY) return;
        uint64_t hash = fk_table_hash(table, fk_table_slot(table, index));
        size_t home = fk_table_home(table, hash);
        size_t new_distance = (gap - home) & mask;
        if (new_distance >= ((index - home) & mask)) continue;
        memcpy(fk_table_slot(table, gap), fk_table_slot(table, index), table->slot_size);
        fk_table_set_control(table, gap, fk_tag_at_distance(hash, new_distance));
        fk_table_set_control(table, index, FK_CONTROL_EMPTY);
        gap = index;
    }
}

// Looks for `key` among the unsettled slots, and otherwise gives the empty slot where it would go.
static bool find_unsettled(const fk_table *table, const void *key, uint64_t hash, size_t *index) {
    *index = fk_table_home(table, hash);
    for (size_t step = 0; step <= table->mask; step++, *index = (*index + 1) & table->mask) {
        if (table->control[*index] == FK_CONTROL_EMPTY) break;
        if (table->control[*index] == FK_CONTROL_UNSETTLED &&
            fk_key_equal(table->type, fk_table_slot(table, *index), key))
            return true;
    }
    return false;
}

size_t fk_table_count_absent(const fk_table *table, const unsigned char *keys, size_t count,
                             size_t room) {
    // With no memory to spare, the table's own empty slots remember the keys seen so far.
    size_t absent = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned char *key = keys + i * table->type->key.size;
        uint64_t hash = fk_table_hash(table, key);
        size_t index;
        if (fk_table_find(table, key, hash, &index) || find_unsettled(table, key, hash, &index))
            continue;
        if (++absent > room) break;
        fk_key_store(table->type, fk_table_slot(table, index), key);
        fk_table_set_control(table, index, FK_CONTROL_UNSETTLED);
    }
    for (size_t i = 0, left = fk_min_size(absent, room); left > 0; i++) {
        if (table->control[i] != FK_CONTROL_UNSETTLED) continue;
        memset(fk_table_slot(table, i), 0, table->type->key.size);
        fk_table_set_control(table, i, FK_CONTROL_EMPTY);
        left--;
    }
    return absent;
}
