#include "containers/table.h"

#include "containers/kind.h"
#include "containers/swap.h"

#define SMALL_CAPACITY (FK_WINDOW_SIZE - 1)
#define LEAST_HOME_BITS 5

// clang-format off
#define AT_HOME(tag) (8 + (tag) * 80 / 256)
#define CLOSE(tag)   (88 + (tag) * 56 / 256)
#define DISTANT(tag) (144 + (tag) * 112 / 256)
#define TWELVE(byte) byte, byte, byte, byte, byte, byte, byte, byte, byte, byte, byte, byte
#define ROW(tag)     {AT_HOME(tag), CLOSE(tag), CLOSE(tag), DISTANT(tag), TWELVE(DISTANT(tag))}
#define ROWS4(tag)   ROW(tag), ROW((tag) + 1), ROW((tag) + 2), ROW((tag) + 3)
#define ROWS16(tag)  ROWS4(tag), ROWS4((tag) + 4), ROWS4((tag) + 8), ROWS4((tag) + 12)
#define ROWS64(tag)  ROWS16(tag), ROWS16((tag) + 16), ROWS16((tag) + 32), ROWS16((tag) + 48)
// clang-format on

FK_ALIGNAS(64)
const uint8_t fk_near_controls[256][FK_WINDOW_SIZE] = {ROWS64(0), ROWS64(64), ROWS64(128),
                                                       ROWS64(192)};

void fk_table_plan(fk_header *header, uint32_t capacity) {
    unsigned home_bits = 0;
    // With no slot at all, the tail alone would be a byte short of a window.
    uint64_t most = fk_max_size(capacity, 1), slots = most;
    if (capacity > SMALL_CAPACITY) {
        home_bits = LEAST_HOME_BITS;
        while ((most = (uint64_t)3 << (home_bits - 2)) < capacity) home_bits++;
        slots = ((uint64_t)1 << home_bits) + FK_CONTROL_TAIL;
    }
    header->hash_shift = (uint8_t)(64 - FK_BITS_BELOW_HOME - home_bits);
    header->slot_count = slots > UINT32_MAX ? 0 : (uint32_t)slots;
    header->capacity =
        header->flags & FK_FLAG_FIXED || most > FK_MAX_CAPACITY ? capacity : (uint32_t)most;
}

size_t fk_table_next_capacity(size_t capacity) {
    if (capacity >= SMALL_CAPACITY) return capacity + 1;
    return capacity < 4 ? 4 : capacity < 8 ? 8 : SMALL_CAPACITY;
}

fk_status fk_table_grow(fk_container *container) {
    return fk_container_grow(container, fk_table_next_capacity(fk_block_of(container)->count), 0);
}

void fk_table_clear(const fk_table *table) {
    memset(table->control, FK_CONTROL_EMPTY, table->slot_count);
    fk_table_write_tail(table);
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;
}

// The tail lets a window start at any slot.
bool fk_table_is_sound(const fk_table *table, size_t count) {
    const unsigned lowest_tag = fk_table_is_small(table) ? FK_CONTROL_NEAR : FK_CONTROL_FAR;
    size_t used = 0;
    for (size_t start = 0; start < table->slot_count; start += FK_WINDOW_SIZE) {
        const fk_window window = fk_window_load(table->control + start);
        const unsigned slots = (unsigned)fk_min_size(table->slot_count - start, FK_WINDOW_SIZE);
        const uint64_t in_use = fk_low_bits(~fk_lanes_packed(fk_window_zeros(window)), slots);
        if (in_use & fk_lanes_packed(fk_window_below(window, lowest_tag))) return false;
        used += fk_count_bits(in_use);
    }
    const fk_lanes tail = fk_window_equal(fk_window_load(table->control + table->slot_count - 1),
                                          fk_window_repeat(fk_table_tail_byte(table)));
    return used == count && (tail | 1) == FK_ALL_LANES;
}

uint64_t fk_table_used_below(const uint8_t *control, size_t top, size_t count) {
    FK_ASSERT(count <= 64 && count <= top, "the slots lie in the table");
    if (FK_LIKELY(count == 64)) return fk_bytes_used_in_reverse(control + top - count);
    return fk_reverse_bits(fk_table_used_from(control + top - count, count)) >> ((64 - count) & 63);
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
            fk_copy_element(fk_table_slot(table, gap), slot, table->slot_size);
        table->control[gap] = fk_control_at_distance(table, hash, distance);
        table->control[index] = FK_CONTROL_EMPTY;
        gap = index;
    }
}
