// A struct as it is sent: a flat list of lanes, each one number, character or half of an id.
//
// An image is the struct with its own layout, but with each quantized float as its level, each
// signed number cut to its bits, and 0 in every byte that a receiver does not get. So two structs
// look alike to a receiver exactly if their images are the same bytes. The cases of a union
// overlap, so each has an area of its own after the struct, which is zeroed while it is not in use.
//
// A number outside its range is escaped: it stays as it is, and its lane's bit is set in a mask at
// the end of the image. The lane's word is then its low bits.
#ifndef FK_NET_SHAPE_H
#define FK_NET_SHAPE_H

#include "schema/values.h"

#include <firkin/allocator.h>

/// How many lanes one word has a mask of.
#define FK_GROUP 64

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
    bool may_escape;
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
    uint32_t first_lane, lane_count; ///< Of an array or a case.
    uint16_t field;
    uint8_t kind;
} fk_trim;

typedef struct fk_shape {
    const fk_schema *schema;
    uint32_t size; ///< Of an image: a multiple of 8. Another 8 bytes after one are always readable.
    uint32_t lane_count, trim_count, field_count;
    uint32_t mask_context; ///< The first of those that say which lanes changed.
    uint32_t escapes;      ///< Where the mask of escaped lanes is in an image, or 0 if none may be.
    bool is_plain;         ///< An image is the struct under the `sent` mask.
    size_t tables_size;    ///< Of the one block that all below lie in.
    fk_lane *lanes;
    fk_trim *trims; ///< An outer one comes before those inside it.
    fk_quantizer *quantizers;
    unsigned char *sent;    ///< All ones in the bytes of each lane.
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

/// How many lanes make one number with this one, which is no FK_LANE_PART.
static inline uint32_t fk_lane_span(const fk_lane *lane) {
    return lane->kind == FK_LANE_ROTATION ? 4 : 1;
}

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

FK_INLINE uint64_t fk_escapes_in(const fk_shape *shape, uint32_t group,
                                 const unsigned char *image) {
    return fk_load(image + shape->escapes + 8 * (size_t)group, sizeof(uint64_t));
}

static inline void fk_set_escaped(const fk_shape *shape, uint32_t lane, unsigned char *image,
                                  bool is_escaped) {
    unsigned char *byte = image + shape->escapes + lane / 8;
    *byte = (unsigned char)((*byte & ~(1U << lane % 8)) | (unsigned)is_escaped << lane % 8);
}

#endif
