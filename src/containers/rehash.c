// Rehashing in place, which serves growth, shrinking and a new seed alike.
//
// All entries are first marked unsettled. Each then goes to the first slot from its home that holds
// no settled entry, changing places with an unsettled one if need be. Settled entries never move
// again, so no empty slot appears between an entry and its home.
#include "containers/seed.h"
#include "containers/swap.h"
#include "containers/table.h"

// A grown table is settled this many slots at a time, taking every STRIDE-th entry in turn.
#define BATCH 256
#define STRIDE 16

// A private copy of the table, whose keys and slot size are constants in the common cases.
typedef struct rehash {
    fk_table table;
    uint64_t seed;
    size_t last_home, last_to; // The latest probe, all of whose slots are settled.
} rehash;

FK_INLINE uint64_t hash_of(const rehash *r, const unsigned char *entry) {
    return fk_key_hash_erased(r->table.type, entry, r->seed);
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
        table->control[to] = fk_control_at_distance(table, hash, distance);
        longest = fk_max_size(longest, distance);
        r->last_home = home;
        r->last_to = to;
    }
    return longest;
}

// Settles the slots from `bottom` to `top` in a table that has grown, where nearly every window has
// an empty slot. Neighbours go to the same window, and reading it just after a write would stall,
// so they are taken some way apart. Returns whether none is left for settle_slot().
FK_INLINE bool spread_slots(rehash *r, size_t bottom, size_t top) {
    const fk_table copy = r->table, *table = &copy;
    uint8_t offsets[BATCH];
    size_t count = 0;
    for (size_t i = 0; i < top - bottom; i++) {
        offsets[count] = (uint8_t)i;
        count += table->control[bottom + i] == FK_CONTROL_UNSETTLED;
    }
    size_t left = count;
    for (size_t first = 0; first < STRIDE; first++) {
        for (size_t i = first; i < count; i += STRIDE) {
            const size_t from = bottom + offsets[i];
            const unsigned char *entry = fk_table_slot(table, from);
            const uint64_t hash = hash_of(r, entry);
            const size_t home = fk_table_home(table, hash);
            const fk_lanes empty = fk_window_zeros(fk_window_load(table->control + home));
            if (FK_UNLIKELY(!empty)) continue;
            const size_t distance = fk_first_lane(empty);
            table->control[from] = FK_CONTROL_EMPTY;
            table->control[home + distance] = fk_near_controls[fk_table_tag(table, hash)][distance];
            fk_copy_element(fk_table_slot(table, home + distance), entry, table->slot_size);
            left--;
        }
    }
    return left == 0;
}

FK_INLINE size_t settle_as(const fk_table *table, const fk_table *old, const fk_type *keys,
                           size_t slot_size) {
    rehash r = {.table = *table, .seed = table->block->seed};
    r.table.type = keys;
    r.table.slot_size = slot_size;
    size_t longest = 0;
    for (size_t top = old->slot_count, bottom; top > 0; top = bottom) {
        // Most entries go to twice their index or beyond, which is then clear of their batch.
        bottom = top - fk_min_size(BATCH, (top + 1) / 2);
        if (table->shift < old->shift && spread_slots(&r, bottom, top)) continue;
        for (size_t from = top; from-- > bottom;)
            longest = fk_max_size(longest, settle_slot(&r, from));
    }
    return longest;
}

// Settles the entries in as many slots as `old` has. Returns the longest probe, unless growing.
static size_t settle(const fk_table *table, const fk_table *old) {
    uint8_t *control = table->control;
    size_t i = 0;
    for (const size_t end = old->slot_count & ~(size_t)7; i < end; i += 8)
        fk_store(control + i, fk_nonzero_bytes(fk_load(control + i, 8)) * FK_CONTROL_UNSETTLED, 8);
    for (; i < old->slot_count; i++)
        control[i] = control[i] ? FK_CONTROL_UNSETTLED : FK_CONTROL_EMPTY;
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;

    const size_t size = table->slot_size;
    if (fk_table_has_keys(table, &fk_keys_32) && size == 4)
        return settle_as(table, old, &fk_keys_32, 4);
    if (fk_table_has_keys(table, &fk_keys_32) && size == 8)
        return settle_as(table, old, &fk_keys_32, 8);
    if (fk_table_has_keys(table, &fk_keys_64) && size == 8)
        return settle_as(table, old, &fk_keys_64, 8);
    if (fk_table_has_keys(table, &fk_keys_64) && size == 16)
        return settle_as(table, old, &fk_keys_64, 16);
    return settle_as(table, old, table->type, size);
}

// A table whose entries lie in as many slots as `old` has.
typedef struct unsettled_table {
    const fk_table *table, *old;
} unsettled_table;

static bool settle_and_audit(const void *context) {
    const unsettled_table *it = context;
    return fk_table_is_clustered(it->table, settle(it->table, it->old));
}

void fk_table_resize(const fk_table *table, const fk_table *old) {
    FK_ASSERT(table->block->count <= table->slot_count, "the entries fit the new table");
    if (table->slot_count > old->slot_count) {
        // The old control bytes lie where new slots will be.
        memmove(table->control, old->control, old->slot_count);
        size_t uncovered = (size_t)(table->control - old->control);
        memset(old->control, 0, fk_min_size(uncovered, old->slot_count + FK_CONTROL_TAIL));
        memset(table->control + old->slot_count, FK_CONTROL_EMPTY,
               table->slot_count - old->slot_count);
        if (table->shift != old->shift) settle(table, old);
    } else {
        // The new control bytes will lie where old slots are, so they move last.
        fk_table interim = *table;
        interim.control = old->control;
        if (fk_resize_needs_a_seed(table, old))
            fk_reseed(table->block, table->block->count, settle_and_audit,
                      &(unsettled_table){&interim, old});
        else
            settle(&interim, old);
        memmove(table->control, old->control, table->slot_count);
    }
    fk_table_write_tail(table);
}

void fk_table_reseed(const fk_table *table, uint64_t salt) {
    fk_reseed(table->block, salt, settle_and_audit, &(unsettled_table){table, table});
}
