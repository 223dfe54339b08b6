// Sends a game's state over an imagined wire, tick by tick, and checks what arrives.
#ifndef TOOLS_REPLAY_H
#define TOOLS_REPLAY_H

#include <firkin/codec.h>

#include <stdio.h>

#define FK_NAME entity_set
#define FK_KEY uint32_t
#include <firkin/set.h>

#define FK_NAME byte_buffer
#define FK_VALUE unsigned char
#include <firkin/array.h>

typedef struct replay_totals {
    uint64_t ticks, rows, bytes, mismatches;
    size_t fields, columns_left_out, most_entities, largest_payload;
} replay_totals;

/// It must stay at its address.
typedef struct replay {
    fk_type type;
    fk_container sent, received;  ///< Maps from entity to record.
    entity_set present, previous; ///< The entities of this tick, and of the one before.
    byte_buffer payload;
    replay_totals totals;
} replay;

/// `record` must outlive the replay, and may have no fields. Call replay_free() either way.
fk_status replay_init(replay *run, const fk_schema *record);

/// Gives an entity's state in the current tick. FK_EXISTS if it has one already.
fk_status replay_put(replay *run, uint32_t entity, const void *record);

/// Drops the entities that this tick did not mention, then encodes, decodes and compares.
fk_status replay_end_tick(replay *run);

void replay_free(replay *run);

/// How many entries differ between two maps, or are in only one.
uint64_t count_mismatches(const fk_type *type, fk_bytes a, fk_bytes b);

/// Prints `name: value` lines, and returns the exit status: 1 after a mismatch, otherwise 0.
int replay_report(const replay_totals *totals, FILE *out);

#endif
