// Counts the symbols of some of the updates that are sent, and now and then makes a better model.
#ifndef FK_NET_CODER_LEARNER_H
#define FK_NET_CODER_LEARNER_H

#include "net/coder/model.h"

/// The counts of one context that has been in use lately.
typedef struct fk_histogram {
    uint32_t context;
    uint16_t counts[FK_SYMBOLS];
} fk_histogram;

/// The word that leads the vote for an entry of a dictionary.
typedef struct fk_candidate {
    uint32_t word, votes;
} fk_candidate;

/// A zeroed one is safe to free.
typedef struct fk_learner {
    size_t size; ///< Of the block that these three lie in.
    fk_histogram *histograms;
    fk_candidate *candidates;
    uint16_t *histogram_of; ///< By context, from 1.
    uint32_t histogram_count, histogram_room;
    uint32_t appetite;
    int64_t least_gain;          ///< The bits that a code must save to have a place.
    uint64_t ticks, next_review; ///< It counts only the ticks with a sample.
} fk_learner;

fk_status fk_learner_init(fk_learner *learner, fk_allocator allocator, const fk_model *built_in);
void fk_learner_free(fk_learner *learner, fk_allocator allocator);

void fk_learner_count(fk_learner *learner, uint32_t context, unsigned symbol);

/// The word would have saved about `bits` as that entry of the dictionaries. Returns whether it is
/// set to become it.
bool fk_learner_vote(fk_learner *learner, uint32_t entry, uint32_t word, unsigned bits);

/// The most updates that the coming tick should count. It is at least 1.
static inline uint32_t fk_learner_appetite(const fk_learner *learner) {
    return learner->appetite;
}

/// Call it after each tick that had a sample. Returns a model that is worth sending, or NULL.
fk_model *fk_learner_tick(fk_learner *learner, const fk_model *present, fk_allocator allocator);

#endif
