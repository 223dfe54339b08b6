// How a lane's word is written, given the one in the baseline and the one before that: as one
// symbol, which mostly gives the length and the sign of a residual, and then its lower bits.
#ifndef FK_NET_WORD_DELTA_H
#define FK_NET_WORD_DELTA_H

#include "net/coder/decoder.h"
#include "net/coder/shape.h"

/// A scale is how many of a lane's last steps its new one is expected to be, in these units.
#define FK_UNIT_SCALE 16

/// What the lanes of one struct have in common. It starts zeroed but for the scale.
typedef struct fk_motion {
    uint32_t scale;
    /// One more than the length of the last residual, or 0. The second is for those in a float's
    /// last places, and has the exponent added.
    uint32_t lengths[2];
} fk_motion;

/// What a struct is written against. `prior` came before `base`, or is `base`.
typedef struct fk_past {
    const unsigned char *base, *prior;
    bool is_borrowed; ///< Both are a blank image or another entity's.
} fk_past;

/// The longest residual that needs no second symbol.
#define FK_NEAR_LENGTH 24

enum {
    FK_WORD_SAME,
    FK_WORD_GUESS, ///< The baseline plus the scaled last step.
    // These four have a second symbol.
    FK_WORD_LONG_STEP,
    FK_WORD_LONG_MISS,
    FK_WORD_LITERAL,     ///< Of a float.
    FK_WORD_OTHER_UNITS, ///< A float's step, where it becomes whole or stops being so.
    FK_WORD_ZERO,
    FK_WORD_PRIOR,
    FK_WORD_FREQUENT,                                     ///< Plus its entry in the dictionary.
    FK_WORD_STEP = FK_WORD_FREQUENT + FK_DICTIONARY_SIZE, ///< From the baseline.
    FK_WORD_MISS = FK_WORD_STEP + 2 * FK_NEAR_LENGTH      ///< From the guess.
};

/// A lane's contexts are rows. A column is the class of the length of the last residual.
enum {
    FK_ROW_MOVING,                      ///< Plus the class of the length of the scaled last step.
    FK_ROW_RESTING = FK_ROW_MOVING + 9, ///< Plus what the baseline is.
    FK_ROW_BORROWED = FK_ROW_RESTING + 3,
    FK_ROW_SECOND = FK_ROW_BORROWED + 3 ///< Its columns are the first symbols.
};

enum { FK_BASE_ZERO, FK_BASE_WHOLE, FK_BASE_FRACTIONAL };

/// These are by the length, and the last is for all longer ones too.
extern const uint8_t fk_row_of_length[FK_NEAR_LENGTH + 1], fk_column_of_length[FK_NEAR_LENGTH + 1];

/// The second symbol of a float's literal is its sign and one of this many exponents around 0.
#define FK_LITERAL_EXPONENTS 64

/// Writes the lanes of a mask, and charges each to the account of its field. A word is the
/// baseline's only if the prior's is not.
void fk_write_words(fk_encoder *out, const fk_lane *lanes, uint64_t mask,
                    const unsigned char *image, const fk_past *past, fk_motion *motion,
                    uint32_t first_account);

/// `image` is the baseline too.
void fk_read_words(fk_decoder *in, const fk_lane *lanes, uint64_t mask, unsigned char *image,
                   const fk_past *past, fk_motion *motion);

/// It keeps the bits above the word, which an escape sets. FK_CORRUPT for a word that the lane does
/// not allow; one that may escape takes any, and showing it makes that safe.
FK_INLINE void fk_accept_word(fk_decoder *in, const fk_lane *lane, uint64_t word,
                              unsigned char *image) {
    if (!fk_expect(in, word <= (lane->may_escape ? lane->mask : lane->most), FK_CORRUPT)) return;
    if (lane->may_escape) word |= fk_load(image + lane->offset, lane->size) & ~lane->mask;
    fk_store(image + lane->offset, word, lane->size);
}

/// The scale that the first two lanes with long steps agree on, or else `usual`, which is also kept
/// if they are near it. 0 if there are no two such lanes.
uint32_t fk_fit_scale(const fk_shape *shape, const unsigned char *image, const fk_past *past,
                      uint32_t usual);

/// About how many bits a word takes with a borrowed baseline.
unsigned fk_word_distance(const fk_lane *lane, uint64_t word, uint64_t base);

#endif
