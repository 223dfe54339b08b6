// Resizes and reseeds a table.
#include "containers/rehash.h"

#include "containers/seed.h"

size_t fk_list_unsettled(const uint8_t *control, size_t count, uint8_t offsets[FK_SETTLE_BATCH]) {
    // For each four lanes, the positions of those that are set, a byte each, and their number.
    static const uint32_t positions[16] = {0,      0,        1,        0x0100,    2,      0x0200,
                                           0x0201, 0x020100, 3,        0x0300,    0x0301, 0x030100,
                                           0x0302, 0x030200, 0x030201, 0x03020100};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    size_t listed = 0;
    uint32_t base = 0;
    for (size_t start = 0; start < count; start += FK_WINDOW_SIZE) {
        uint64_t lanes = fk_lanes_packed(fk_window_equal(fk_window_load(control + start),
                                                         fk_window_repeat(FK_CONTROL_UNSETTLED)));
        if (count - start < FK_WINDOW_SIZE) lanes = fk_low_bits(lanes, (unsigned)(count - start));
        for (int quarter = 0; quarter < 4; quarter++, lanes >>= 4, base += 0x04040404) {
            fk_store(offsets + listed, positions[lanes & 15] + base, 4);
            listed += counts[lanes & 15];
        }
    }
    return listed;
}

// The processor does not foresee slots that are taken a stride apart.
void fk_prefetch_batch_below(const fk_table *table, size_t top) {
    const size_t size = FK_SETTLE_BATCH * table->slot_size;
    const bool is_large = table->slot_count * table->slot_size >= (size_t)1 << 20;
    if (!is_large || table->slot_size > 128 || top < FK_SETTLE_BATCH || 2 * top > table->slot_count)
        return;
    const unsigned char *from = fk_table_slot(table, top) - size,
                        *to = fk_table_slot(table, 2 * top) - 2 * size;
    for (size_t at = 0; at < size; at += 64) {
        fk_prefetch(from + at);
        fk_prefetch(to + 2 * at);
        fk_prefetch(to + 2 * at + 64);
    }
}

// Marks the entries unsettled, and then runs fk_settle_as().
static size_t settle(const fk_table *table, const fk_table *old) {
    uint8_t *control = table->control;
    size_t i = 0;
    for (const size_t end = old->slot_count & ~(size_t)7; i < end; i += 8)
        fk_store(control + i, fk_nonzero_bytes(fk_load(control + i, 8)) * FK_CONTROL_UNSETTLED, 8);
    for (; i < old->slot_count; i++)
        control[i] = control[i] ? FK_CONTROL_UNSETTLED : FK_CONTROL_EMPTY;
    table->block->flags &= (uint8_t)~FK_FLAG_CROWDED;

    const size_t size = table->slot_size;
    if (!fk_has_common_keys(table->type)) return table->type->key_ops()->settle(table, old);
    if (size == 4) return fk_settle_as(table, old, &fk_keys_32, 4);
    if (size == 8 && table->type->key.size == 4) return fk_settle_as(table, old, &fk_keys_32, 8);
    if (size == 8) return fk_settle_as(table, old, &fk_keys_64, 8);
    if (size == 16) return fk_settle_as(table, old, &fk_keys_64, 16);
    return fk_settle_as(table, old, &fk_keys_64, size);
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
