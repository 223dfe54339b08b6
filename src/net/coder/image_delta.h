// How one image differs from another: which lanes changed, and then their words.
#ifndef FK_NET_IMAGE_DELTA_H
#define FK_NET_IMAGE_DELTA_H

#include "net/coder/decoder.h"
#include "net/coder/shape.h"

typedef struct fk_accounts {
    uint32_t whole, first_field;
} fk_accounts;

uint32_t fk_mask_contexts(uint32_t lane_count);

/// `prior` is the image that came before `base`, or NULL if `base` is borrowed. The values are
/// charged to the accounts from `accounts.first_field` on.
void fk_write_image(fk_encoder *out, const fk_shape *shape, const unsigned char *image,
                    const unsigned char *base, const unsigned char *prior, fk_accounts accounts);

/// `image` starts as a copy of the baseline.
void fk_read_image(fk_decoder *in, const fk_shape *shape, unsigned char *image,
                   const unsigned char *prior);

/// About how many bits `image` takes with `base` borrowed, going by the first lanes. It may stop
/// once that is past `most`.
unsigned fk_image_distance(const fk_shape *shape, const unsigned char *image,
                           const unsigned char *base, unsigned most);

#endif
