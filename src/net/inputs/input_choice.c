// Chooses the input that a tick is made with.
#include "net/inputs/inputs.h"

// The newest that is due, unless one before it has a press that would then be lost. It is that
// whole input which is used, so that a shot keeps its aim. NULL if none has come since the last.
static const fk_input *next_unused(const fk_input_receiver *receiver, const fk_input *last,
                                   uint64_t tick) {
    const fk_input_ring *ring = &receiver->ring;
    const fk_shape *shape = &ring->protocol->input;
    if (!ring->has_newest || (receiver->has_used && receiver->used == ring->newest)) return NULL;
    const size_t span = receiver->has_used && tick - receiver->used < FK_MAX_INPUT_LEAD
                            ? (size_t)(tick - receiver->used)
                            : FK_MAX_INPUT_LEAD;
    unsigned char neutral[FK_INPUT_IMAGE_ROOM];
    const unsigned char *images[1 + FK_MAX_INPUT_LEAD] = {last ? fk_input_image(last) : neutral};
    const fk_input *inputs[FK_MAX_INPUT_LEAD];
    size_t count = 0;
    for (size_t age = span; age-- > 0;) {
        inputs[count] = fk_input_at(ring, tick - age);
        if (!inputs[count]) continue;
        images[1 + count] = fk_input_image(inputs[count]);
        count++;
    }
    if (count > 1 && !last) (void)fk_input_from_value(shape, NULL, neutral);
    for (size_t i = 0; i + 1 < count; i++)
        if (fk_has_press(shape, images + i, count + 1 - i)) return inputs[i];
    return count ? inputs[count - 1] : NULL;
}

static fk_input_info info_of(const fk_input *input, fk_input_kind kind, uint64_t tick) {
    fk_input_info info = {kind, input->tick, input->delay != 0, {0}};
    if (!info.has_seen) return info;
    const uint32_t units = input->delay - 1, ticks = (units + FK_DELAY_UNITS - 1) / FK_DELAY_UNITS;
    info.seen = (fk_moment){(kind == FK_INPUT_REPEATED ? tick : input->tick) - ticks,
                            (double)(ticks * FK_DELAY_UNITS - units) / FK_DELAY_UNITS};
    return info;
}

void fk_choose_input(fk_input_receiver *receiver, uint64_t tick) {
    const fk_compiled_protocol *protocol = receiver->ring.protocol;
    if (receiver->has_chosen && receiver->chosen_for == tick) return;
    const fk_input *last = receiver->has_used && receiver->info.kind != FK_INPUT_NEUTRAL
                               ? fk_input_at(&receiver->ring, receiver->used)
                               : NULL;
    const fk_input *chosen = next_unused(receiver, last, tick);
    if (chosen) {
        receiver->info =
            info_of(chosen, chosen->tick == tick ? FK_INPUT_ON_TIME : FK_INPUT_LATE, tick);
        receiver->used = chosen->tick;
        receiver->used_for = tick;
        receiver->has_used = true;
    } else if (last && tick - receiver->used_for <= fk_input_patience(protocol)) {
        receiver->info = info_of(chosen = last, FK_INPUT_REPEATED, tick);
    } else {
        receiver->info = (fk_input_info){.kind = FK_INPUT_NEUTRAL};
    }
    fk_input_to_value(&protocol->input, chosen, receiver->value);
    receiver->chosen_for = tick;
    receiver->has_chosen = true;
}
