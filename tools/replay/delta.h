// Puts a trace into a server's world, replicates that to clients, and has them audited.
#ifndef TOOLS_REPLAY_DELTA_H
#define TOOLS_REPLAY_DELTA_H

#include "replay/audit.h"

typedef struct actor {
    fk_entity entity;
    uint64_t last_tick; ///< In which it has a row.
} actor;

#define FK_NAME actor_map
#define FK_KEY uint32_t
#define FK_VALUE actor
#include <firkin/map.h>

#define FK_NAME id_list
#define FK_VALUE uint32_t
#include <firkin/array.h>

/// It must stay at its address.
typedef struct delta_run {
    network net;
    audit books;
    actor_map actors; ///< By the ids that delta_put() was given.
    id_list ids;      ///< The same, in the order of their arrival.
} delta_run;

/// `record` must outlive the run, and may have no fields. Call delta_free() either way.
bool delta_init(delta_run *run, const network_options *options, const fk_schema *record,
                problem *why);

/// Gives an entity's state in the current tick, once.
fk_status delta_put(delta_run *run, uint32_t id, const void *record);

/// Destroys the entities that this tick did not mention, then sends and checks.
bool delta_end_tick(delta_run *run, problem *why);

/// Drains the links, and checks the last state.
bool delta_finish(delta_run *run, problem *why);

/// Safe on a zeroed run.
void delta_free(delta_run *run);

#endif
