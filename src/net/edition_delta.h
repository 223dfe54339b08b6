// How one edition of a container differs from another: not at all, by the codec's delta, or wholly.
#ifndef FK_NET_EDITION_DELTA_H
#define FK_NET_EDITION_DELTA_H

#include "net/decoder.h"
#include "net/edition.h"
#include "net/script.h"

/// `base` may be NULL. Returns whether they differ.
bool fk_say_edition(fk_script *script, const fk_topic *topic, fk_recycler *memory,
                    const fk_edition *edition, const fk_edition *base);

/// Returns an edition that has no `newer`, for the caller to release, or NULL.
fk_edition *fk_hear_edition(fk_decoder *in, const fk_topic *topic, fk_recycler *memory,
                            fk_edition *base, uint64_t seed);

#endif
