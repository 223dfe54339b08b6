// Checks clients against what a trace said, with none of the library's comparisons. It keeps an
// entity's changes back to the oldest tick that a client may still claim for it.
//
// The server's packets must arrive in their own tick or never. So a tick becomes whole only while
// it is the latest, and no client can learn of an entity that has gone.
#ifndef TOOLS_REPLAY_AUDIT_H
#define TOOLS_REPLAY_AUDIT_H

#include "replay/network.h"

typedef struct life life;

#define FK_NAME life_map
#define FK_KEY fk_entity
#define FK_VALUE life *
#include <firkin/map.h>

#define FK_NAME entity_list
#define FK_VALUE fk_entity
#include <firkin/array.h>

typedef struct census {
    uint64_t tick;
    size_t entities;
} census;

typedef struct audit {
    const network *net;
    fk_component component;
    const fk_schema *record;
    life_map lives;
    entity_list departed; ///< Those that have gone, but that a client may still have.
    size_t next_sweep;    ///< How many of them make it worth asking the clients.
    census last_whole[MAX_CLIENTS];
    uint64_t last_claims[MAX_CLIENTS]; ///< Each client's current tick.
    uint64_t mismatches;
} audit;

/// `component` holds the record, or is a tag if that has no fields. Call audit_free() either way.
fk_status audit_init(audit *books, const network *net, fk_component component,
                     const fk_schema *record);

/// These tell what an entity is from the server's next tick on.
fk_status audit_note(audit *books, fk_entity entity, const void *record);
fk_status audit_note_departure(audit *books, fk_entity entity);

/// After a tick, checks each entity of each client that has news at the tick which it claims, and
/// the set of entities if the client says that it is whole.
void audit_claims(audit *books);

/// After the drain, checks that every client has the last state, whatever it claims.
void audit_end(audit *books);

/// Safe on a zeroed audit.
void audit_free(audit *books);

#endif
