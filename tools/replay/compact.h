// Sends a trace as one whole payload each tick, and checks what arrives.
#ifndef TOOLS_REPLAY_COMPACT_H
#define TOOLS_REPLAY_COMPACT_H

#include <firkin/codec.h>

#define FK_NAME entity_set
#define FK_KEY uint32_t
#include <firkin/set.h>

#define FK_NAME byte_buffer
#define FK_VALUE unsigned char
#include <firkin/array.h>

/// It must stay at its address.
typedef struct compact_run {
    fk_type type;
    fk_container sent, received;  ///< Maps from entity to record.
    entity_set present, previous; ///< The entities of this tick, and of the one before.
    byte_buffer payload;
    uint64_t bytes, mismatches;
    size_t largest_payload;
} compact_run;

/// `record` must outlive the run, and may have no fields. Call compact_free() either way.
fk_status compact_init(compact_run *run, const fk_schema *record);

/// Gives an entity's state in the current tick, once.
fk_status compact_put(compact_run *run, uint32_t entity, const void *record);

/// Drops the entities that this tick did not mention, then encodes, decodes and compares.
fk_status compact_end_tick(compact_run *run);

/// Safe on a zeroed run.
void compact_free(compact_run *run);

/// How many entries differ between two maps, or are in only one.
uint64_t count_mismatches(const fk_type *type, fk_bytes a, fk_bytes b);

#endif
