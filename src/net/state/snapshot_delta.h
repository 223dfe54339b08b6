// How one snapshot of a container differs from another: not at all, by the codec's delta, or
// wholly.
#ifndef FK_NET_SNAPSHOT_DELTA_H
#define FK_NET_SNAPSHOT_DELTA_H

#include "net/coder/decoder.h"
#include "net/state/snapshot.h"

/// `base` may be NULL.
void fk_write_snapshot(fk_encoder *out, const fk_sent_component *component, fk_recycler *memory,
                       const fk_container_snapshot *snapshot, const fk_container_snapshot *base);

/// Returns a snapshot that has no `newer`, for the caller to release, or NULL. Unless it
/// `has_changed`, nothing is read and it is like `base`.
fk_container_snapshot *fk_read_snapshot(fk_decoder *in, const fk_sent_component *component,
                                        fk_recycler *memory, fk_container_snapshot *base,
                                        bool has_changed, uint64_t seed);

#endif
