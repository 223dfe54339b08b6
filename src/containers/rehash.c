// Rehashing in place, which serves growth, shrinking and a new seed alike.
//
// All entries are first marked unsettled. Each then goes to the first slot from its home that holds
// no settled entry, changing places with an unsettled one if need be. Settled entries never move
// again, so no empty slot appears between an entry and its home.
#include "containers/swap.h"
#include "containers/table.h"

// A doubled table is split this many slots at a time. With the window before them, that is 64.
#define SPLIT_STEP 48

// A private copy of the table, whose sizes are constants in the common cases.
typedef struct rehash {
    fk_table table;
    uint64_t seed;
    size_t word_size;          // Of a key that is hashed as one word, or 0.
    size_t last_home, last_to; // The latest probe, all of whose slots are settled.
} rehash;

FK_INLINE uint64_t hash_of(const rehash *r, const unsigned char *entry) {
    return r->word_size ? fk_hash_u64(fk_load(entry, r->word_size), r->seed)
                        : fk_key_hash(r->table.type, entry, r->seed);
}

// Settles what is in slot `from`, and whatever it changes places with. Returns the longest probe.
FK_INLINE size_t settle_slot(rehash *r, size_t from) {
    const fk_table *table = &r->table;
    unsigned char *entry = fk_table_slot(table, from);
    size_t longest = 0;
    while (table->control[from] == FK_CONTROL_UNSETTLED) {
        uint64_t hash = hash_of(r, entry);
        table->control[from] = FK_CONTROL_EMPTY;
        // Equal keys, as in a block with zeroed pages, would otherwise take quadratic time.
        size_t home = fk_table_home(table, hash);
        size_t to = home == r->last_home ? r->last_to : home;
        while (table->control[to] > FK_CONTROL_UNSETTLED) to = fk_table_slot_after(table, to);
        size_t distance = fk_table_distance(table, hash, to);
        if (FK_UNLIKELY(table->control[to] == FK_CONTROL_UNSETTLED)) {
            fk_swap(fk_table_slot(table, to), entry, table->slot_size);
            table->control[from] = FK_CONTROL_UNSETTLED;
        } else {
            memmove(fk_table_slot(table, to), entry, table->slot_size);
        }
        table->control[to] = fk_tag_at_distance(hash, distance);
        longest = fk_max_size(longest, distance);
        r->last_home = home;
        r->last_to = to;
    }
    return longest;
}

// Does what settle_slot() would for the slots from `first` on, in a table that has doubled from
// `half` homes, and returns where it stopped. An entry then stays about where it is, or moves up by
// `half`, so two bitmaps can answer its probe with no branch to mispredict.
FK_INLINE size_t split_slots(const rehash *r, size_t first, size_t half) {
    const fk_table *table = &r->table;
    size_t base = first - FK_WINDOW_SIZE;
    uint8_t *control = table->control + base;
    uint64_t low = ~fk_bytes_below(control, FK_CONTROL_END);
    uint64_t high = ~fk_bytes_below(control + half, FK_CONTROL_END);
    uint64_t unsettled = ~low & ~fk_bytes_below(control, FK_CONTROL_UNSETTLED);
    for (; unsettled; unsettled &= unsettled - 1) {
        size_t from = fk_lowest_bit(unsettled);
        unsigned char *entry = fk_table_slot(table, base + from);
        uint64_t hash = hash_of(r, entry);
        size_t lift = (size_t)hash & half, home = ((size_t)hash & (half - 1)) - base;
        uint64_t goes_high = 0 - (uint64_t)(lift != 0);
        uint64_t taken = low ^ ((low ^ high) & goes_high);
        // The carry runs through the taken slots from the home on, and stops at a free one.
        uint64_t spot = ~taken & (taken + ((uint64_t)1 << (home & 63)));
        // Only a near entry that moves no further from its home is sure to stay near.
        if (FK_UNLIKELY(from - home >= FK_WINDOW_SIZE || spot - 1 >= (unsettled & (0 - unsettled))))
            return base + from;
        low |= spot & ~goes_high;
        high |= spot & goes_high;
        size_t to = fk_lowest_bit(spot);
        control[from] = FK_CONTROL_EMPTY;
        control[to + lift] = (uint8_t)fk_near_tag(hash);
        memmove(fk_table_slot(table, base + to + lift), entry, table->slot_size);
    }
    return first + SPLIT_STEP;
}

FK_INLINE size_t settle_sized(const fk_table *table, const fk_table *old, size_t slot_size,
                              size_t word_size) {
    rehash r = {.table = *table, .seed = table->block->seed, .word_size = word_size};
    r.table.slot_size = slot_size;
    const size_t half = old->mask + 1, old_slots = old->slot_count;
    const bool doubled = table->mask == 2 * half - 1;
    size_t longest = 0;
    for (size_t from = 0; from < old_slots; from++) {
        // The two bitmaps must keep clear of the old last window, which lies in the upper half.
        while (doubled && from >= 2 * (size_t)FK_WINDOW_SIZE && from + SPLIT_STEP < old_slots) {
            size_t end = from + SPLIT_STEP;
            from = split_slots(&r, from, half);
            if (from != end) break;
        }
        longest = fk_max_size(longest, settle_slot(&r, from));
    }
    return longest;
}

// Settles the entries in as many slots as `old` has. Returns the longest probe, unless doubling.
static size_t settle(const fk_table *table, const fk_table *old) {
    uint8_t *control = table->control;
    for (size_t i = 0, count = old->slot_count; i < count; i += 8) {
        size_t size = fk_min_size(count - i, 8);
        uint64_t used = fk_nonzero_bytes(fk_load(control + i, size));
        fk_store(control + i, used * FK_CONTROL_UNSETTLED, size);
    }
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;

    size_t key_size = table->type->keying == FK_KEYING_BYTES ? table->type->key.size : 0;
    size_t slot_size = table->slot_size;
    if (key_size == 4 && slot_size == 4) return settle_sized(table, old, 4, 4);
    if (key_size == 4 && slot_size == 8) return settle_sized(table, old, 8, 4);
    if (key_size == 8 && slot_size == 8) return settle_sized(table, old, 8, 8);
    if (key_size == 8 && slot_size == 16) return settle_sized(table, old, 16, 8);
    return settle_sized(table, old, slot_size, 0);
}

void fk_table_resize(const fk_table *table, const fk_table *old) {
    if (table->slot_count > old->slot_count) {
        // The old control bytes lie where new slots will be.
        memmove(table->control, old->control, old->slot_count);
        size_t uncovered = (size_t)(table->control - old->control);
        memset(old->control, 0, fk_min_size(uncovered, old->slot_count + FK_CONTROL_TAIL));
        memset(table->control + old->slot_count, FK_CONTROL_EMPTY,
               table->slot_count - old->slot_count);
        if (table->mask != old->mask) settle(table, old);
    } else {
        // The new control bytes will lie where old slots are, so they move last.
        fk_table interim = *table;
        interim.control = old->control;
        settle(&interim, old);
        memmove(table->control, old->control, table->slot_count);
    }
    fk_table_write_tail(table);
}

void fk_table_reseed(const fk_table *table, uint64_t salt) {
    table->block->seed = fk_next_seed(table->block->seed, salt);
    // If the run survives, the keys' own hashes are equal, and no seed will part them.
    if (settle(table, table) >= FK_LONG_PROBE - 1) table->block->flags |= FK_FLAG_CROWDED;
}
