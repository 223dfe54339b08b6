// Resizes and reseeds a table.
#include "containers/rehash.h"

#include "containers/seed.h"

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
