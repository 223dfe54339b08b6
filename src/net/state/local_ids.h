// Keeps the ids of the server's local entities out of what is sent. On a client they would name
// that client's own.
#ifndef FK_NET_LOCAL_IDS_H
#define FK_NET_LOCAL_IDS_H

#include "codec/ids.h"

static inline uint64_t fk_null_if_local(void *context, const fk_field *field, uint64_t id) {
    (void)context;
    (void)field;
    return id & FK_ENTITY_LOCAL ? 0 : id;
}

/// Such ids become null, and an entry whose key has one is left out.
static inline fk_id_mapping fk_without_local_ids(void) {
    return (fk_id_mapping){FK_HAS_ENTITIES, fk_null_if_local, NULL, true};
}

static inline void fk_null_local_ids(const fk_step *step, void *value) {
    const fk_id_mapping mapping = fk_without_local_ids();
    fk_map_ids(step, value, &mapping);
}

#endif
