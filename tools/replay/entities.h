// The entities of a trace's current tick and of the one before, by their ids. Each has a number and
// a record, which it keeps for as long as it has a row in every tick.
#ifndef TOOLS_REPLAY_ENTITIES_H
#define TOOLS_REPLAY_ENTITIES_H

#include <firkin/interner.h>

#define FK_NAME word_list
#define FK_VALUE uint64_t
#include <firkin/array.h>

typedef struct tick_rows {
    fk_interner ids, decimals;
    word_list rows; ///< In the order of the ids. Each is the number, and then the record.
} tick_rows;

typedef struct entities {
    tick_rows current, previous;
    size_t row_words;
    uint32_t spawned;
} entities;

/// Call entities_free() either way.
fk_status entities_init(entities *all, size_t record_size);

/// Adds an entity to the current tick, with its record of the tick before, or else a zeroed one.
/// It is known by `decimal`, or by `id` if that is empty, as it must then be in all later calls.
/// `*record` lasts until the next call. FK_EXISTS if the tick has the entity already.
fk_status entities_add(entities *all, fk_text id, fk_text decimal, uint32_t *number, void **record);

static inline size_t entities_count(const entities *all) {
    return fk_interner_count(&all->current.ids);
}

void entities_end_tick(entities *all);

/// Safe if zeroed.
void entities_free(entities *all);

#endif
