// Between a struct and its image.
#include "net/coder/shape.h"

static size_t size_of_case(const fk_trim *what) {
    return (size_t)fk_member_length(what->member) * what->member->size;
}

// Returns whether it is in use.
static bool move_to_area(const fk_trim *what, unsigned char *image) {
    const bool is_in_use = fk_member_count(what->member, image + what->offset) != 0;
    if (is_in_use)
        memcpy(image + what->area, image + what->offset + what->member->offset, size_of_case(what));
    else
        memset(image + what->area, 0, size_of_case(what));
    return is_in_use;
}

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
    memset(fk_element(member, start, count), 0,
           (size_t)(fk_member_length(member) - count) * member->size);
    return count == fk_member_count(member, start);
}

void fk_image_set_level(const fk_lane *lane, uint64_t level, unsigned char *image) {
    for (const fk_lane *end = lane + (lane->kind == FK_LANE_ROTATION ? 4 : 1); lane < end; lane++) {
        fk_store(image + lane->offset, level & lane->mask, lane->size);
        level >>= lane->bits;
    }
}

static uint64_t level_in(const fk_lane *lane, const unsigned char *image) {
    uint64_t level = 0;
    for (size_t i = lane->kind == FK_LANE_ROTATION ? 4 : 1; i-- > 0;)
        level = level << lane[i].bits | fk_lane_word(&lane[i], image);
    return level;
}

static bool convert(const fk_shape *shape, const fk_lane *lane, unsigned char *image) {
    unsigned char *element = image + lane->offset;
    if (fk_lane_has_level(lane)) {
        const fk_level level = fk_level_of(&shape->quantizers[lane->quantizer], element);
        if (lane->kind == FK_LANE_LEVEL)
            fk_store(element, level.number, lane->size);
        else
            fk_image_set_level(lane, level.number, image);
        return level.fits;
    }
    const uint64_t word = fk_low_bits(fk_load(element, sizeof word), 8U * lane->size);
    if (lane->kind != FK_LANE_SIGNED) return word <= lane->most;
    return fk_sign_extend(word, lane->bits) == fk_sign_extend(word, 8U * lane->size);
}

const fk_field *fk_image_of(const fk_shape *shape, const void *value, unsigned char *image,
                            uint64_t *escapes) {
    (void)escapes;
    fk_store(image + shape->size - sizeof(uint64_t), 0, sizeof(uint64_t));
    memcpy(image, value, shape->schema->size);
    for (const fk_trim *what = shape->trims; what < shape->trims + shape->trim_count; what++)
        if (what->kind == FK_TRIM_CASE)
            (void)move_to_area(what, image);
        else if (!trim(what, image))
            return &shape->schema->fields[what->field];
    bool levels_fit = true;
    for (uint32_t i = 0; !shape->is_plain && i < shape->lane_count; i++) {
        const fk_lane *lane = &shape->lanes[i];
        if (convert(shape, lane, image)) continue;
        if (!fk_lane_has_level(lane)) return &shape->schema->fields[lane->field];
        levels_fit = false;
    }
    for (uint32_t at = 0; at < shape->size; at += 8)
        fk_store(image + at, fk_load(image + at, 8) & fk_load(shape->sent + at, 8), 8);
    // An element or a case that is not in use is 0 here, which need not be in its range.
    return levels_fit ? NULL : fk_member_out_of_range(shape->schema, value);
}

// `value` has the layout of an image.
static void show_lanes(const fk_shape *shape, const unsigned char *image, unsigned char *value) {
    for (const fk_lane *lane = shape->lanes; lane < shape->lanes + shape->lane_count; lane++) {
        const uint64_t word = fk_lane_word(lane, image);
        if (fk_lane_has_level(lane))
            (void)fk_store_level(&shape->quantizers[lane->quantizer], level_in(lane, image),
                                 value + lane->offset);
        else if (lane->kind != FK_LANE_PART)
            fk_store(value + lane->offset,
                     lane->kind == FK_LANE_SIGNED ? fk_sign_extend(word, lane->bits) : word,
                     lane->size);
    }
    for (const fk_trim *what = shape->trims; what < shape->trims + shape->trim_count; what++)
        if (what->kind != FK_TRIM_CASE) (void)trim(what, value);
}

// A case that comes into use starts from its defaults, for the sake of its unsent members.
static void spread_cases(const fk_shape *shape, unsigned char *image) {
    for (const fk_trim *what = shape->trims; what < shape->trims + shape->trim_count; what++) {
        const fk_field *member = what->member;
        if (what->kind != FK_TRIM_CASE || move_to_area(what, image)) continue;
        for (size_t i = 0; member->kind == FK_DATA_STRUCT && i < fk_member_length(member); i++)
            fk_schema_write_defaults(member->schema, image + what->area + i * member->size);
    }
}

static void gather_cases(const fk_shape *shape, unsigned char *image) {
    for (const fk_trim *what = shape->trims + shape->trim_count; what > shape->trims;)
        if ((--what)->kind == FK_TRIM_CASE && fk_member_count(what->member, image + what->offset))
            memcpy(image + what->offset + what->member->offset, image + what->area,
                   size_of_case(what));
}

void fk_image_show(const fk_shape *shape, const unsigned char *image, void *value) {
    if (!shape->scratch) {
        show_lanes(shape, image, value);
        return;
    }
    spread_cases(shape, memcpy(shape->scratch, value, shape->schema->size));
    show_lanes(shape, image, shape->scratch);
    gather_cases(shape, shape->scratch);
    memcpy(value, shape->scratch, shape->schema->size);
}
