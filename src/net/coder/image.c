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
    for (const fk_lane *end = lane + fk_lane_span(lane); lane < end; lane++) {
        fk_store(image + lane->offset, level & lane->mask, lane->size);
        level >>= lane->bits;
    }
}

static uint64_t level_in(const fk_lane *lane, const unsigned char *image) {
    uint64_t level = 0;
    for (size_t i = fk_lane_span(lane); i-- > 0;)
        level = level << lane[i].bits | fk_lane_word(&lane[i], image);
    return level;
}

// Where the number that has a level starts.
static uint32_t start_of(const fk_lane *lane, const fk_quantizer *quantizer) {
    return lane->offset -
           (lane->kind == FK_LANE_ROTATION ? quantizer->field->schema->fields->offset : 0);
}

static bool is_escaped(const fk_shape *shape, uint32_t lane, const unsigned char *image) {
    return shape->escapes && image[shape->escapes + lane / 8] >> lane % 8 & 1;
}

// An element or a case that is not in use is 0, which need not be in its range. Until they are
// converted, such lanes are marked as escaped ones are.
static void mark_unused(const fk_shape *shape, const fk_trim *what, unsigned char *image) {
    const uint32_t each = what->lane_count / fk_member_length(what->member);
    for (uint32_t i = each * fk_elements_in_use(what->member, image + what->offset);
         i < what->lane_count; i++)
        fk_set_escaped(shape, what->first_lane + i, image, true);
}

// Returns false, and changes nothing, for a number outside its range.
FK_INLINE bool convert(const fk_shape *shape, const fk_lane *lane, unsigned char *image,
                       bool is_unused) {
    if (fk_lane_has_level(lane)) {
        const fk_quantizer *quantizer = &shape->quantizers[lane->quantizer];
        const fk_level level = fk_level_of(quantizer, image + start_of(lane, quantizer));
        if (!level.fits && !is_unused) return false;
        fk_image_set_level(lane, level.number, image);
        return true;
    }
    const uint64_t word = fk_low_bits(fk_load(image + lane->offset, sizeof word), 8U * lane->size);
    if (lane->kind != FK_LANE_SIGNED) return word <= lane->most;
    if (fk_sign_extend(word, lane->bits) != fk_sign_extend(word, 8U * lane->size)) return false;
    fk_store(image + lane->offset, word & lane->mask, lane->size);
    return true;
}

const fk_field *fk_image_of(const fk_shape *shape, const void *value, unsigned char *image,
                            uint64_t *escapes) {
    const uint32_t end = shape->escapes ? shape->escapes : shape->size;
    for (uint32_t at = end - 8; at < shape->size; at += 8) fk_store(image + at, 0, 8);
    memcpy(image, value, shape->schema->size);
    for (const fk_trim *what = shape->trims; what < shape->trims + shape->trim_count; what++) {
        if (what->kind == FK_TRIM_CASE)
            (void)move_to_area(what, image);
        else if (!trim(what, image))
            return &shape->schema->fields[what->field];
        if (shape->escapes && what->lane_count) mark_unused(shape, what, image);
    }
    for (uint32_t i = 0; !shape->is_plain && i < shape->lane_count;) {
        const fk_lane *lane = &shape->lanes[i];
        const bool is_unused = shape->trim_count && is_escaped(shape, i, image),
                   fits = convert(shape, lane, image, is_unused);
        if (!fits && !lane->may_escape) return &shape->schema->fields[lane->field];
        for (uint32_t part = 0; (is_unused || !fits) && part < fk_lane_span(lane); part++)
            fk_set_escaped(shape, i + part, image, !fits);
        *escapes += !fits;
        i += fk_lane_span(lane);
    }
    for (uint32_t at = 0; at < shape->size; at += 8)
        fk_store(image + at, fk_load(image + at, 8) & fk_load(shape->sent + at, 8), 8);
    return NULL;
}

// A level past the top one can only be forged.
static void show_level(const fk_shape *shape, const fk_lane *lane, const unsigned char *image,
                       unsigned char *value) {
    const fk_quantizer *quantizer = &shape->quantizers[lane->quantizer];
    const uint64_t level = level_in(lane, image);
    (void)fk_store_level(quantizer, level < quantizer->top ? level : quantizer->top,
                         value + start_of(lane, quantizer));
}

// `value` has the layout of an image.
static void show_lanes(const fk_shape *shape, const unsigned char *image, unsigned char *value) {
    for (uint32_t i = 0; i < shape->lane_count; i++) {
        const fk_lane *lane = &shape->lanes[i];
        const uint64_t word = fk_lane_word(lane, image);
        if (lane->may_escape && is_escaped(shape, i, image))
            memcpy(value + lane->offset, image + lane->offset, lane->size);
        else if (fk_lane_has_level(lane))
            show_level(shape, lane, image, value);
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
