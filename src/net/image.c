// Between a struct and its image.
#include "net/shape.h"

// Returns whether the string ended, or the count was within the array.
static bool trim(const fk_trim *what, unsigned char *value) {
    const fk_field *member = what->member;
    unsigned char *start = value + what->offset;
    if (what->kind == FK_TRIM_ENTITY) {
        if (fk_load(start, sizeof(fk_entity)) & FK_ENTITY_LOCAL)
            fk_store(start, 0, sizeof(fk_entity));
        return true;
    }
    if (what->kind == FK_TRIM_TEXT) {
        const size_t size = fk_text_in((const char *)start, member->size - 1).size;
        const bool has_ended = start[size] == 0;
        memset(start + size, 0, member->size - size);
        return has_ended;
    }
    const uint32_t count = fk_elements_in_use(member, start);
    memset(fk_element(member, start, count), 0, (size_t)(member->length - count) * member->size);
    return count == fk_member_count(member, start);
}

static bool convert(const fk_shape *shape, const fk_lane *lane, unsigned char *image) {
    unsigned char *element = image + lane->offset;
    if (lane->kind == FK_LANE_LEVEL) {
        const fk_level level = fk_level_of(&shape->quantizers[lane->quantizer], element);
        fk_store(element, level.number, lane->size);
        return level.fits;
    }
    const uint64_t word = fk_low_bits(fk_load(element, sizeof word), 8U * lane->size);
    if (lane->kind != FK_LANE_SIGNED) return word <= lane->most;
    return fk_sign_extend(word, lane->bits) == fk_sign_extend(word, 8U * lane->size);
}

const fk_field *fk_image_of(const fk_shape *shape, const void *value, unsigned char *image) {
    fk_store(image + shape->size - sizeof(uint64_t), 0, sizeof(uint64_t));
    memcpy(image, value, shape->schema->size);
    for (const fk_trim *what = shape->trims; what < shape->trims + shape->trim_count; what++)
        if (!trim(what, image)) return &shape->schema->fields[what->field];
    bool levels_fit = true;
    for (uint32_t i = 0; !shape->is_plain && i < shape->lane_count; i++) {
        const fk_lane *lane = &shape->lanes[i];
        if (convert(shape, lane, image)) continue;
        if (lane->kind != FK_LANE_LEVEL) return &shape->schema->fields[lane->field];
        levels_fit = false;
    }
    for (uint32_t at = 0; at < shape->size; at += 8)
        fk_store(image + at, fk_load(image + at, 8) & fk_load(shape->sent + at, 8), 8);
    // An unused element of a bounded array is 0 here, which need not be in its range.
    return levels_fit ? NULL : fk_member_out_of_range(shape->schema, value);
}

void fk_image_show(const fk_shape *shape, const unsigned char *image, void *value) {
    for (const fk_lane *lane = shape->lanes; lane < shape->lanes + shape->lane_count; lane++) {
        unsigned char *element = (unsigned char *)value + lane->offset;
        const uint64_t word = fk_lane_word(lane, image);
        if (lane->kind == FK_LANE_LEVEL)
            fk_store_level(&shape->quantizers[lane->quantizer], (uint32_t)word, element);
        else
            fk_store(element,
                     lane->kind == FK_LANE_SIGNED ? fk_sign_extend(word, lane->bits) : word,
                     lane->size);
    }
    for (uint32_t i = 0; i < shape->trim_count; i++) (void)trim(&shape->trims[i], value);
}
