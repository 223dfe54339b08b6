// A container as it was at one time, shared by all the states that have it.
//
// The newest snapshot is a block. An older one may give its block up for the delta that leads back
// to it from the next, so a large container costs its live entries once, plus its changes. Once
// those deltas outweigh the entries, a snapshot keeps its block, and the chain starts anew.
#ifndef FK_NET_SNAPSHOT_H
#define FK_NET_SNAPSHOT_H

#include "net/state/protocol.h"

typedef struct fk_container_snapshot {
    void *bytes; ///< The block, or the delta from `newer`.
    size_t size;
    struct fk_container_snapshot *newer;
    uint64_t burden; ///< What the deltas of the chain that ends here take.
    uint32_t holders;
    uint32_t pins; ///< Events that are still to be read from its block.
} fk_container_snapshot;

/// Of a snapshot that has no `newer`.
static inline fk_bytes fk_snapshot_block(const fk_container_snapshot *snapshot) {
    FK_ASSERT(!snapshot->newer, "a snapshot that is a delta has no block");
    return (fk_bytes){snapshot->bytes, snapshot->size};
}

static inline bool fk_snapshot_has_bytes(const fk_container_snapshot *snapshot, fk_bytes block) {
    return snapshot->size == block.size && memcmp(snapshot->bytes, block.data, block.size) == 0;
}

/// A container with no entries, which takes any that the sent component's can hold.
fk_status fk_snapshot_empty(const fk_sent_component *component, fk_recycler *memory, uint64_t seed,
                            fk_container *out);

/// fk_encode_delta() or, if `from` has no data, fk_encode(), into memory to recycle.
fk_status fk_snapshot_encode(const fk_sent_component *component, fk_recycler *memory, fk_bytes from,
                             fk_bytes to, fk_bytes *out);

/// Copies a block, without its spare room if that is most of it.
fk_status fk_snapshot_copy(const fk_sent_component *component, fk_recycler *memory, fk_bytes block,
                           fk_container_snapshot **out);

/// The same for a container in the recycler, which it takes over or frees.
fk_status fk_snapshot_adopt(const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, fk_container_snapshot **out);

/// Makes a container that a receiver could not tell from the snapshot.
fk_status fk_snapshot_open(const fk_sent_component *component, fk_recycler *memory,
                           const fk_container_snapshot *snapshot, fk_container *out);

/// Whether a receiver could not tell the block from the snapshot, which has no `newer`.
fk_status fk_snapshot_matches(const fk_sent_component *component, fk_recycler *memory,
                              fk_container_snapshot *snapshot, fk_bytes block, bool *matches);

/// Lets `old` give up its block if that pays. Neither has a `newer` yet.
void fk_snapshot_succeed(const fk_sent_component *component, fk_recycler *memory,
                         fk_container_snapshot *old, fk_container_snapshot *newer);

/// `snapshot` may be NULL.
void fk_snapshot_release(fk_recycler *memory, fk_container_snapshot *snapshot);

#endif
