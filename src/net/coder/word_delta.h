// How a lane's new word is written, given the one in the baseline and the one before that.
#ifndef FK_NET_WORD_DELTA_H
#define FK_NET_WORD_DELTA_H

#include "net/coder/decoder.h"
#include "net/coder/shape.h"

typedef struct fk_past {
    uint64_t base, prior;
    bool is_borrowed; ///< Both are a blank image's or another entity's.
} fk_past;

uint32_t fk_lane_contexts(const fk_lane *lane);

/// `word` is not the baseline's.
void fk_write_lane(fk_encoder *out, const fk_lane *lane, uint64_t word, fk_past past);

/// FK_CORRUPT for a word that the lane does not allow.
uint64_t fk_read_lane(fk_decoder *in, const fk_lane *lane, fk_past past);

/// About how many bits fk_write_lane() takes with a borrowed baseline.
unsigned fk_word_distance(const fk_lane *lane, uint64_t word, uint64_t base);

#endif
