// Writes a client's inputs, until the server says that it has them.
#include "net/coder/image_delta.h"
#include "net/inputs/inputs.h"

void fk_input_sender_clear(fk_input_sender *sender) {
    fk_input_ring_clear(&sender->ring);
    *sender = (fk_input_sender){.ring = sender->ring};
}

size_t fk_most_input_size(const fk_shape *shape) {
    size_t bits = (size_t)8 * FK_LONGEST_WORD;
    for (uint32_t i = 0; i < shape->lane_count; i++) {
        const unsigned own = shape->lanes[i].bits, symbols = own > FK_NEAR_LENGTH ? 2 : own > 1;
        bits += own + symbols * FK_LONGEST_WORD + FK_LONGEST_WORD / 3; // The last is for the mask.
    }
    return bits / 8;
}

static uint32_t delay_at(uint64_t tick, fk_drawn_moment seen) {
    if (!seen.is_known) return 0;
    const double units =
        ((double)(int64_t)(tick - seen.moment.tick) - seen.moment.fraction) * FK_DELAY_UNITS;
    return units <= 0 ? 1 : units >= FK_MOST_DELAY - 1 ? FK_MOST_DELAY : (uint32_t)(units + 1.5);
}

void fk_input_sender_add(fk_input_sender *sender, uint64_t tick, const unsigned char *image,
                         fk_drawn_moment seen) {
    fk_input *input = fk_input_place(&sender->ring, tick);
    *input = (fk_input){tick, delay_at(tick, seen), true};
    memcpy(fk_input_image(input), image, sender->ring.protocol->input.size);
    sender->ring.newest = tick;
    sender->ring.has_newest = true;
}

static void write_input(fk_encoder *out, const fk_shape *shape, unsigned form,
                        const fk_input *input, const fk_input *previous) {
    const unsigned char *image = fk_input_image(input), *base = fk_input_image(previous);
    const bool has_changed = memcmp(image, base, shape->size) != 0;
    if (form & FK_INPUTS_HAVE_GAPS)
        fk_write_number(out, FK_CONTEXT_TICK, input->tick - previous->tick - 1);
    fk_put_bits(&out->bits, has_changed, 1);
    if (has_changed) fk_write_image(out, shape, image, base, base, 0, (fk_accounts){0});
    if (!(form & FK_INPUTS_HAVE_DELAYS)) return;
    fk_put_bits(&out->bits, input->delay != previous->delay, 1);
    if (input->delay != previous->delay)
        fk_write_number(out, FK_CONTEXT_TICK_ERROR,
                        fk_zigzag((uint64_t)input->delay - previous->delay) - 1);
}

static void write_inputs(fk_encoder *out, const fk_input_sender *sender, uint64_t tick,
                         const fk_input *const *inputs, size_t count) {
    const fk_input_ring *ring = &sender->ring;
    const fk_shape *shape = &ring->protocol->input;
    const fk_input *previous = sender->has_acked && ring->newest - sender->acked < FK_MAX_INPUT_LEAD
                                   ? fk_input_at(ring, sender->acked)
                                   : NULL;
    unsigned form = previous ? 0 : FK_INPUTS_LACK_BASELINE;
    fk_lone_input blank;
    if (!previous) {
        blank.input = (fk_input){inputs[0]->tick - 1, 0, true};
        memcpy(blank.image, shape->blank, shape->size + sizeof(uint64_t));
        previous = &blank.input;
    }
    if (ring->newest - previous->tick != count) form |= FK_INPUTS_HAVE_GAPS;
    for (size_t i = 0; i < count; i++)
        if (inputs[i]->delay != previous->delay) form |= FK_INPUTS_HAVE_DELAYS;
    fk_write_number(out, FK_CONTEXT_TICK, form);
    fk_write_number(out, FK_CONTEXT_TICK_ERROR, fk_zigzag(previous->tick - tick));
    for (size_t i = 0; i < count; previous = inputs[i++])
        write_input(out, shape, form, inputs[i], previous);
    fk_put_bits(&out->bits, 1, 1);
}

size_t fk_inputs_write(const fk_input_sender *sender, uint64_t tick, unsigned char *out,
                       size_t room) {
    const fk_input_ring *ring = &sender->ring;
    if (!ring->has_newest) return 0;
    const fk_input *inputs[FK_MAX_INPUT_LEAD], **end = inputs + FK_MAX_INPUT_LEAD, **first = end;
    for (uint64_t at = ring->newest;
         ring->newest - at < FK_MAX_INPUT_LEAD && !(sender->has_acked && at == sender->acked); at--)
        if (fk_input_at(ring, at)) *--first = fk_input_at(ring, at);
    for (; first < end; first += (end - first + 3) / 4) {
        fk_encoder encoder = {fk_bit_writer_to(out, room, NULL), .model = ring->protocol->built_in};
        write_inputs(&encoder, sender, tick, first, (size_t)(end - first));
        if (fk_bits_fit(&encoder.bits)) return fk_bits_of(&encoder.bits).size;
    }
    return 0;
}

fk_input_report fk_input_report_read(const fk_input_sender *sender, fk_reader *payload) {
    fk_input_report report = {0};
    if (sender->ring.inputs) report.newest = (uint32_t)fk_read_varint(payload, UINT16_MAX);
    if (report.newest) report.earliness = (uint32_t)fk_read_varint(payload, UINT16_MAX);
    return report;
}

void fk_input_report_accept(fk_input_sender *sender, fk_input_report report, uint64_t tick) {
    if (!report.newest) return;
    const uint64_t newest = tick + fk_unzigzag(report.newest - 1);
    if (fk_input_at(&sender->ring, newest) &&
        (!sender->has_acked || fk_is_before(sender->acked, newest))) {
        sender->acked = newest;
        sender->has_acked = true;
    }
    if (report.earliness && sender->arrival_count < FK_KEPT_ARRIVALS)
        sender->arrivals[sender->arrival_count++] =
            (fk_input_arrival){tick + fk_unzigzag(report.earliness - 1), tick};
}
