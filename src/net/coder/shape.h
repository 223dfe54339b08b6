// A struct as it is sent: a flat list of lanes, each one number, character or half of an id.
//
// An image is the struct with its own layout, but with each quantized float as its level, each
// signed number cut to its bits, and 0 in every byte that a receiver does not get. So two structs
// look alike to a receiver exactly if their images are the same bytes. The cases of a union
// overlap, so each has an area of its own after the struct, which is zeroed while it is not in use.
#ifndef FK_NET_SHAPE_H
#define FK_NET_SHAPE_H

#include "schema/values.h"

#include <firkin/allocator.h>

typedef enum fk_lane_kind {
    FK_LANE_UNSIGNED,
    FK_LANE_SIGNED,
    FK_LANE_LEVEL,
    FK_LANE_FLOAT,
    FK_LANE_ROTATION, ///< Which number it leaves out. It converts the three lanes that follow too.
    FK_LANE_PART      ///< One of those.
} fk_lane_kind;

typedef struct fk_lane {
    uint64_t mask; ///< Of its bits.
    uint64_t most;
    uint32_t offset;
    uint32_t context; ///< The first of its field's, which all elements of an array share.
    uint16_t field;   ///< Which of the struct's own it lies in.
    uint16_t quantizer;
    uint8_t size, bits;
    uint8_t kind;
} fk_lane;

typedef enum fk_trim_kind {
    FK_TRIM_ARRAY,
    FK_TRIM_TEXT,
    FK_TRIM_ENTITY,
    FK_TRIM_CASE
} fk_trim_kind;

/// A bounded array or a fixed string, whose unused part is zeroed; an id, which is if local; or a
/// case, which goes to its area.
typedef struct fk_trim {
    const fk_field *member;
    uint32_t offset; ///< Of the string or the id, or of the struct that holds the member.
    uint32_t area;
    uint16_t field;
    uint8_t kind;
} fk_trim;

typedef struct fk_shape {
    const fk_schema *schema;
    uint32_t size; ///< Of an image: a multiple of 8. Another 8 bytes after one are always readable.
    uint32_t lane_count, trim_count, field_count;
    uint32_t mask_context; ///< The first of those that say which lanes changed.
    bool is_plain;         ///< An image is the struct under the `sent` mask.
    size_t tables_size;    ///< Of the one block that all below lie in.
    fk_lane *lanes;
    fk_trim *trims; ///< An outer one comes before those inside it.
    fk_quantizer *quantizers;
    unsigned char *sent;    ///< All ones where a lane has a bit.
    unsigned char *blank;   ///< The image of a zeroed struct.
    unsigned char *scratch; ///< Of an image's size, if it has cases.
} fk_shape;

/// Gives its lanes their contexts from `*contexts` on. It is safe to free even after a failure.
fk_status fk_shape_init(fk_shape *shape, const fk_schema *schema, fk_allocator allocator,
                        uint32_t *contexts);
void fk_shape_free(fk_shape *shape, fk_allocator allocator);

/// Returns NULL, or the struct's field that cannot be sent. It adds to `*escapes` the numbers that
/// are outside their ranges.
const fk_field *fk_image_of(const fk_shape *shape, const void *value, unsigned char *image,
                            uint64_t *escapes);

/// Writes a level to its lane, or a rotation's to its four.
void fk_image_set_level(const fk_lane *lane, uint64_t level, unsigned char *image);

static inline bool fk_lane_has_level(const fk_lane *lane) {
    return lane->kind == FK_LANE_LEVEL || lane->kind == FK_LANE_ROTATION;
}

/// Leaves the unsent members of `value` as they are.
void fk_image_show(const fk_shape *shape, const unsigned char *image, void *value);

FK_INLINE uint64_t fk_lane_word(const fk_lane *lane, const unsigned char *image) {
    return fk_load(image + lane->offset, sizeof(uint64_t)) & lane->mask;
}

#endif
