// A container as it was at one time, shared by all the states that have it.
//
// The newest snapshot is a block. An older one may give its block up for the delta that leads back
// to it from the next, so a large container costs its live entries once, plus its changes. Once
// those deltas outweigh the entries, a snapshot keeps its block, and the chain starts anew.
//
// Some kinds can take an entry back only at the tail, or by building everything again, and an any
// map is slow to copy. They get byte deltas (codec/byte_delta.h), whose sizes differ between
// platforms. That changes no packet, since such a snapshot has the same bytes whether it keeps its
// block or not.
//
// A function that takes a snapshot as const only reads it, and every function only reads the sent
// component. So several threads may call those at once, if the recycler allows that.
#ifndef FK_NET_SNAPSHOT_H
#define FK_NET_SNAPSHOT_H

#include "net/state/protocol.h"

typedef struct fk_container_snapshot {
    void *bytes; ///< The block, or the delta from `newer`.
    size_t size;
    void *room; ///< For its own block, while `bytes` is still the world's. Otherwise NULL.
    struct fk_container_snapshot *newer;
    struct fk_container_snapshot *older; ///< The one whose byte delta starts from these very bytes.
    /// A spare copy of a large block that has an `older`, or NULL. See fk_snapshot_borrow().
    fk_atomic_pointer scratch;
    uint64_t burden; ///< What the deltas of the chain that ends here take.
    uint32_t holders;
    uint32_t pins; ///< Events that are still to be read from its block.
    /// Its block has only the bytes that lookups use (containers/used_bytes.h). It can be walked,
    /// compared and encoded, but is fit for no world. Only a captured snapshot is like that.
    bool is_partial;
    /// Rises when a byte delta would be too large, and falls with each that is not.
    uint8_t unrest;
} fk_container_snapshot;

/// Of a snapshot that has no `newer`.
static inline fk_bytes fk_snapshot_block(const fk_container_snapshot *snapshot) {
    FK_ASSERT(!snapshot->newer, "a snapshot that is a delta has no block");
    return (fk_bytes){snapshot->bytes, snapshot->size};
}

/// A container with no entries, which takes any that the sent component's can hold.
fk_status fk_snapshot_empty(const fk_sent_component *component, fk_recycler *memory, uint64_t seed,
                            fk_container *out);

/// fk_encode_delta() or, if `from` has no data, fk_encode(), into memory to recycle. If a number in
/// it does not fit its field it has escapes, which a delta's version or a payload's flags then say.
fk_status fk_snapshot_encode(const fk_sent_component *component, fk_recycler *memory, fk_bytes from,
                             fk_bytes to, fk_bytes *out);

/// fk_decode() and fk_apply_delta(), for what that writes or for any other bytes.
fk_status fk_snapshot_decode(const fk_sent_component *component, fk_recycler *memory,
                             fk_container *container, fk_bytes payload);
fk_status fk_snapshot_apply(const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, fk_bytes delta);

/// False only if a receiver could not tell the block from the snapshot, which has no `newer`. It
/// mostly goes by the bytes, and leaves it to fk_snapshot_capture() whether they matter.
bool fk_snapshot_may_differ(const fk_sent_component *component, fk_recycler *memory,
                            const fk_container_snapshot *snapshot, fk_bytes block);

/// Gives `old`, with one more holder, if a receiver could not tell the block from it. Otherwise it
/// copies the block without its local ids, and adds to `*escapes` the numbers in new or changed
/// entries that do not fit. `old` may be NULL. Encoding the result against any baseline can fail
/// only for lack of memory, or from 4 GiB on. FK_TOO_LARGE for a string or a count that overruns,
/// FK_NOT_FOUND for a struct that is not listed.
///
/// The copy may be put off, since fk_snapshot_succeed() can often make it of the block that `old`
/// gives up. So the block must last until fk_snapshot_finish().
fk_status fk_snapshot_capture(const fk_sent_component *component, fk_recycler *memory,
                              fk_container_snapshot *old, fk_bytes block,
                              fk_container_snapshot **out, uint64_t *escapes);

/// Makes the copy that has been put off, if there is one.
void fk_snapshot_finish(const fk_sent_component *component, fk_container_snapshot *snapshot);

/// Makes a snapshot of a container in the recycler, which it takes over or frees.
fk_status fk_snapshot_adopt(const fk_sent_component *component, fk_recycler *memory,
                            fk_container *container, fk_container_snapshot **out);

/// Makes a container that a receiver could not tell from the snapshot. That of a captured one is
/// only to be encoded.
fk_status fk_snapshot_open(const fk_sent_component *component, fk_recycler *memory,
                           const fk_container_snapshot *snapshot, fk_container *out);

/// The same as a block that is only to be read, and then given back. For a large container with
/// byte deltas, the cost of both follows its changes.
fk_status fk_snapshot_borrow(const fk_sent_component *component, fk_recycler *memory,
                             const fk_container_snapshot *snapshot, fk_bytes *block);
void fk_snapshot_give_back(const fk_sent_component *component, fk_recycler *memory,
                           const fk_container_snapshot *snapshot, fk_bytes block);

/// Lets `old` give up its block if that pays. Neither has a `newer` yet.
void fk_snapshot_succeed(const fk_sent_component *component, fk_recycler *memory,
                         fk_container_snapshot *old, fk_container_snapshot *newer);

/// `snapshot` may be NULL.
void fk_snapshot_release(fk_recycler *memory, fk_container_snapshot *snapshot);

#endif
