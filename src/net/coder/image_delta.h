// How one image differs from another: which lanes changed, and then their words.
#ifndef FK_NET_IMAGE_DELTA_H
#define FK_NET_IMAGE_DELTA_H

#include "net/coder/word_delta.h"

/// A node of a mask's tree has a context for each symbol of the last change, and one for a borrowed
/// baseline.
#define FK_NODE_CONTEXTS (16 + 1)

/// The root's symbols, after the 16 of every node.
enum { FK_GROUP_ESCAPE = 16, FK_GROUP_PACKED };

typedef struct fk_accounts {
    uint32_t whole, first_field;
} fk_accounts;

/// The first is for the gaps between groups.
uint32_t fk_mask_contexts(uint32_t lane_count);

/// Which node the `index`th FK_NODE_CONTEXTS after that are for.
typedef struct fk_node_place {
    unsigned height, parts;
    bool is_root;
} fk_node_place;

fk_node_place fk_place_of_node(uint32_t lane_count, uint32_t index);

/// `prior` is the image that came before `base`, or NULL if `base` is borrowed. The values are
/// charged to the accounts from `accounts.first_field` on.
void fk_write_image(fk_encoder *out, const fk_shape *shape, const unsigned char *image,
                    const unsigned char *base, const unsigned char *prior, uint32_t scale,
                    fk_accounts accounts);

/// `image` starts as a copy of the baseline.
void fk_read_image(fk_decoder *in, const fk_shape *shape, unsigned char *image,
                   const unsigned char *prior, uint32_t scale);

/// About how many bits `image` takes with `base` borrowed, going by the first lanes. It may stop
/// once that is past `most`.
unsigned fk_image_distance(const fk_shape *shape, const unsigned char *image,
                           const unsigned char *base, unsigned most);

#endif
