// A container as it was at one time, shared by all the states that have it.
//
// The newest edition is a block. An older one may give its block up for the delta that leads back
// to it from the next, so a large container costs its live entries once, plus its changes. Once
// those deltas outweigh the entries, an edition keeps its block, and the chain starts anew.
#ifndef FK_NET_EDITION_H
#define FK_NET_EDITION_H

#include "net/protocol.h"

typedef struct fk_edition {
    void *bytes; ///< The block, or the delta from `newer`.
    size_t size;
    struct fk_edition *newer;
    uint64_t burden; ///< What the deltas of the chain that ends here take.
    uint32_t holders;
    uint32_t pins; ///< Events that are still to be read from its block.
} fk_edition;

/// Of an edition that has no `newer`.
static inline fk_bytes fk_edition_block(const fk_edition *edition) {
    return (fk_bytes){edition->bytes, edition->size};
}

static inline bool fk_edition_has_bytes(const fk_edition *edition, fk_bytes block) {
    return edition->size == block.size && memcmp(edition->bytes, block.data, block.size) == 0;
}

/// A container with no entries, which takes any that the topic's can hold.
fk_status fk_topic_empty(const fk_topic *topic, fk_recycler *memory, uint64_t seed,
                         fk_container *out);

/// fk_encode_delta() or, if `from` has no data, fk_encode(), into memory to recycle.
fk_status fk_topic_encode(const fk_topic *topic, fk_recycler *memory, fk_bytes from, fk_bytes to,
                          fk_bytes *out);

/// Copies a block, without its spare room if that is most of it.
fk_status fk_edition_copy(const fk_topic *topic, fk_recycler *memory, fk_bytes block,
                          fk_edition **out);

/// The same for a container in the recycler, which it takes over or frees.
fk_status fk_edition_adopt(const fk_topic *topic, fk_recycler *memory, fk_container *container,
                           fk_edition **out);

/// Makes a container that a receiver could not tell from the edition.
fk_status fk_edition_open(const fk_topic *topic, fk_recycler *memory, const fk_edition *edition,
                          fk_container *out);

/// Whether a receiver could not tell the block from the edition, which has no `newer`.
fk_status fk_edition_matches(const fk_topic *topic, fk_recycler *memory, fk_edition *edition,
                             fk_bytes block, bool *matches);

/// Lets `old` give up its block if that pays. Neither has a `newer` yet.
void fk_edition_succeed(const fk_topic *topic, fk_recycler *memory, fk_edition *old,
                        fk_edition *newer);

/// `edition` may be NULL.
void fk_edition_release(fk_recycler *memory, fk_edition *edition);

#endif
