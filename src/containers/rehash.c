// Rehashing in place, which serves growth, shrinking and a new seed alike.
//
// All entries are first marked unsettled. Each then goes to the first slot from its home that holds
// no settled entry, changing places with an unsettled one if need be. Settled entries never move
// again, so no empty slot appears between an entry and its home.
#include "containers/swap.h"
#include "containers/table.h"

// Returns the longest probe. `slot_size` and `word_key_size` are constants in the common cases.
FK_INLINE size_t settle_sized(const fk_table *table, size_t old_slots, size_t slot_size,
                              size_t word_key_size) {
    unsigned char *slots = table->slots;
    uint8_t *control = table->control;
    const size_t mask = table->mask;
    const uint64_t seed = table->block->seed;
    size_t longest = 0;
    for (size_t first = 0; first < old_slots; first += FK_WINDOW_SIZE) {
        fk_window marks = fk_window_repeat(FK_CONTROL_UNSETTLED * 0x01010101U);
        fk_lanes lanes = fk_window_equal(fk_window_load(control + first), marks);
        for (; lanes; lanes &= lanes - 1) {
            size_t from = first + fk_first_lane(lanes);
            unsigned char *entry = slots + from * slot_size;
            while (control[from] == FK_CONTROL_UNSETTLED) {
                uint64_t hash = word_key_size ? fk_hash_u64(fk_load(entry, word_key_size), seed)
                                              : fk_key_hash(table->type, entry, seed);
                control[from] = FK_CONTROL_EMPTY;
                size_t to = (size_t)hash & mask, distance = 0;
                for (; control[to] > FK_CONTROL_UNSETTLED; to = (to + 1) & mask) distance++;
                if (FK_UNLIKELY(control[to] == FK_CONTROL_UNSETTLED)) {
                    fk_swap(slots + to * slot_size, entry, slot_size);
                    control[from] = FK_CONTROL_UNSETTLED;
                } else {
                    memmove(slots + to * slot_size, entry, slot_size);
                }
                control[to] = (uint8_t)fk_tag_at_distance(hash, distance);
                longest = fk_max_size(longest, distance);
            }
        }
    }
    return longest;
}

// Settles the entries of the first `old_slots` slots. The tail of the control bytes is left zero.
static size_t settle(const fk_table *table, size_t old_slots) {
    uint8_t *control = table->control;
    for (size_t i = 0; i < old_slots; i++) control[i] = control[i] != FK_CONTROL_EMPTY;
    memset(control + old_slots, FK_CONTROL_EMPTY, FK_CONTROL_TAIL);
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;

    size_t key_size = table->type->keying == FK_KEYING_BYTES ? table->type->key.size : 0;
    size_t slot_size = table->slot_size;
    if (key_size == 4 && slot_size == 4) return settle_sized(table, old_slots, 4, 4);
    if (key_size == 4 && slot_size == 8) return settle_sized(table, old_slots, 8, 4);
    if (key_size == 8 && slot_size == 8) return settle_sized(table, old_slots, 8, 8);
    if (key_size == 8 && slot_size == 16) return settle_sized(table, old_slots, 16, 8);
    return settle_sized(table, old_slots, slot_size, 0);
}

static void write_tail(const fk_table *table) {
    uint8_t *tail = table->control + table->mask + 1;
    memset(tail, FK_CONTROL_EMPTY, FK_CONTROL_TAIL);
    memcpy(tail, table->control, fk_min_size(table->mask, FK_CONTROL_TAIL));
}

void fk_table_resize(const fk_table *table, const fk_table *old) {
    size_t old_slots = old->mask + 1;
    if (table->mask > old->mask) {
        // The old control bytes lie where new slots will be.
        memmove(table->control, old->control, old_slots);
        size_t uncovered = (size_t)(table->control - old->control);
        memset(old->control, 0, fk_min_size(uncovered, old_slots + FK_CONTROL_TAIL));
        memset(table->control + old_slots, FK_CONTROL_EMPTY, table->mask - old->mask);
        settle(table, old_slots);
    } else {
        // The new control bytes will lie where old slots are, so they move last.
        fk_table interim = *table;
        interim.control = old->control;
        settle(&interim, old_slots);
        memmove(table->control, old->control, table->mask + 1);
    }
    write_tail(table);
}

void fk_table_reseed(const fk_table *table, uint64_t salt) {
    table->block->seed = fk_hash_u64(salt + FK_ROOT_29, table->block->seed);
    // If the run survives, the keys' own hashes are equal, and no seed will part them.
    if (settle(table, table->mask + 1) >= FK_LONG_PROBE - 1) table->block->flags |= FK_FLAG_CROWDED;
    write_tail(table);
}
