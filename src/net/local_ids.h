// Keeps the ids of the server's local entities out of the containers that are sent. On a client
// they would name that client's own.
#ifndef FK_NET_LOCAL_IDS_H
#define FK_NET_LOCAL_IDS_H

#include "net/protocol.h"

/// If the block names a local entity, makes `*out` a copy in which such ids are null, and which
/// lacks the entries whose keys have one. Otherwise `*out` is zeroed. Either way it is to be freed.
fk_status fk_without_local_ids(const fk_sent_component *component, fk_recycler *memory,
                               fk_bytes block, fk_container *out);

#endif
