// Looks at the entries that a block has added or changed since a snapshot. The others passed when
// they were new, so this is all that capturing a container has to know.
#ifndef FK_NET_SNAPSHOT_CHECK_H
#define FK_NET_SNAPSHOT_CHECK_H

#include "net/state/protocol.h"

typedef struct fk_findings {
    bool differs;
    bool has_local_ids; ///< Then it has stopped, and the rest says nothing.
    uint64_t escapes;
} fk_findings;

/// `old` may have no data. It fails as fk_count_escapes() does.
fk_status fk_check_changes(const fk_sent_component *component, fk_recycler *memory, fk_bytes old,
                           fk_bytes block, fk_findings *found);

#endif
