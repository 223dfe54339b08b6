// Inputs as either end keeps them.
#include "net/inputs/inputs.h"

#define RING_LENGTH ((size_t)2 * FK_MAX_INPUT_LEAD)

static size_t stride_of(const fk_input_ring *ring) {
    return sizeof(fk_input) + ring->protocol->input.size;
}

fk_status fk_input_ring_init(fk_input_ring *ring, const fk_compiled_protocol *protocol) {
    *ring = (fk_input_ring){.protocol = protocol};
    if (!protocol->declared.input) return FK_OK;
    ring->inputs =
        fk_recycler_take_zeroed(protocol->memory, RING_LENGTH * stride_of(ring) + sizeof(uint64_t));
    return ring->inputs ? FK_OK : FK_NO_MEMORY;
}

void fk_input_ring_clear(fk_input_ring *ring) {
    if (ring->has_newest) memset(ring->inputs, 0, RING_LENGTH * stride_of(ring));
    ring->has_newest = false;
}

void fk_input_ring_free(fk_input_ring *ring) {
    if (ring->inputs) fk_recycle(ring->protocol->memory, ring->inputs);
}

fk_input *fk_input_place(const fk_input_ring *ring, uint64_t tick) {
    return (fk_input *)(void *)(ring->inputs + (size_t)(tick % RING_LENGTH) * stride_of(ring));
}

const fk_input *fk_input_at(const fk_input_ring *ring, uint64_t tick) {
    const fk_input *place = fk_input_place(ring, tick);
    return place->is_there && place->tick == tick ? place : NULL;
}

fk_status fk_input_from_value(const fk_shape *shape, const void *value, unsigned char *image) {
    FK_ALIGNAS(FK_MAX_ALIGN) unsigned char neutral[FK_MAX_INPUT_SIZE];
    uint64_t escapes = 0;
    if (!value) fk_input_to_value(shape, NULL, neutral);
    if (value && !fk_floats_are_finite(shape->schema, value)) return FK_INVALID;
    memset(image + shape->size, 0, sizeof(uint64_t));
    return fk_image_of(shape, value ? value : neutral, image, &escapes) || escapes ? FK_TOO_LARGE
                                                                                   : FK_OK;
}

void fk_input_to_value(const fk_shape *shape, const fk_input *input, void *value) {
    fk_schema_write_defaults(shape->schema, value);
    if (input) fk_image_show(shape, fk_input_image(input), value);
}

// A number that counts or drifts soon flips many bits both ways at once. Buttons seldom do.
static bool may_be_buttons(uint64_t from, uint64_t to) {
    return !(from & ~to) || !(to & ~from) || (fk_count_bits(from) <= 2 && fk_count_bits(to) <= 2);
}

static bool has_press_in(const fk_shape *shape, const fk_lane *lane,
                         const unsigned char *const *images, size_t count) {
    const uint64_t before = fk_lane_word(lane, images[0]), first = fk_lane_word(lane, images[1]);
    const bool is_enum = lane->kind == FK_LANE_LEVEL &&
                         shape->quantizers[lane->quantizer].field->enumeration,
               is_axis = lane->kind == FK_LANE_SIGNED && before == 0,
               is_mask = lane->kind == FK_LANE_UNSIGNED && may_be_buttons(before, first);
    for (size_t i = 2; before != first && (is_enum || is_axis || is_mask) && i < count; i++) {
        const uint64_t word = fk_lane_word(lane, images[i]);
        if (is_enum ? word != first : is_axis && word == 0) return true;
        if (is_mask && (word ^ first) & (first ^ before))
            return may_be_buttons(fk_lane_word(lane, images[i - 1]), word);
    }
    return false;
}

bool fk_has_press(const fk_shape *shape, const unsigned char *const *images, size_t count) {
    for (uint32_t i = 0; i < shape->lane_count; i++)
        if (has_press_in(shape, &shape->lanes[i], images, count)) return true;
    return false;
}
