// How one image differs from another: which lanes changed, and then their words.
#ifndef FK_NET_IMAGE_DELTA_H
#define FK_NET_IMAGE_DELTA_H

#include "net/coder/decoder.h"
#include "net/coder/symbols.h"
#include "net/coder/shape.h"

uint32_t fk_mask_contexts(uint32_t lane_count);

/// `prior` is the image that `base` was written against, or NULL if `base` is borrowed. Returns
/// whether the images differ.
bool fk_write_image(fk_symbols *symbols, const fk_shape *shape, const unsigned char *image,
                    const unsigned char *base, const unsigned char *prior);

/// `image` starts as a copy of the baseline.
void fk_read_image(fk_decoder *in, const fk_shape *shape, unsigned char *image,
                   const unsigned char *prior);

/// About how many bits `image` takes with `base` borrowed, going by the first lanes. It may stop
/// once that is past `most`.
unsigned fk_image_distance(const fk_shape *shape, const unsigned char *image,
                           const unsigned char *base, unsigned most);

#endif
