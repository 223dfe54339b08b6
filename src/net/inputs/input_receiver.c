// Reads a client's inputs, and tells it how they came.
#include "net/coder/image_delta.h"
#include "net/inputs/inputs.h"

enum { NEXT, LATEST };

fk_status fk_input_receiver_init(fk_input_receiver *receiver,
                                 const fk_compiled_protocol *protocol) {
    *receiver = (fk_input_receiver){.value = NULL};
    const fk_status status = fk_input_ring_init(&receiver->ring, protocol);
    if (!receiver->ring.inputs) return status;
    receiver->value =
        fk_allocate(fk_recycler_allocator(protocol->memory), FK_MAX_INPUT_SIZE, FK_MAX_ALIGN);
    return receiver->value ? FK_OK : FK_NO_MEMORY;
}

void fk_input_receiver_clear(fk_input_receiver *receiver) {
    fk_input_ring_clear(&receiver->ring);
    receiver->has_used = receiver->has_earliness[NEXT] = receiver->has_earliness[LATEST] = false;
}

void fk_input_receiver_free(fk_input_receiver *receiver) {
    if (receiver->value) fk_recycle(receiver->ring.protocol->memory, receiver->value);
    fk_input_ring_free(&receiver->ring);
}

// `input` starts as the one before.
static void read_input(fk_decoder *in, const fk_shape *shape, unsigned form, fk_input *input) {
    input->tick +=
        1 +
        (form & FK_INPUTS_HAVE_GAPS ? fk_read_number(in, FK_CONTEXT_TICK, FK_MAX_INPUT_LEAD) : 0);
    if (fk_read_bits(in, 1)) {
        unsigned char base[FK_INPUT_IMAGE_ROOM];
        memcpy(base, fk_input_image(input), shape->size + sizeof(uint64_t));
        fk_read_image(in, shape, fk_input_image(input), base, 0);
    }
    if (form & FK_INPUTS_HAVE_DELAYS && fk_read_bits(in, 1))
        input->delay += (uint32_t)fk_unzigzag(
            fk_read_number(in, FK_CONTEXT_TICK_ERROR, (uint64_t)2 * FK_MOST_DELAY) + 1);
    fk_expect(in, input->delay <= FK_MOST_DELAY, FK_CORRUPT);
}

// The game may rely on an input's ranges, so it is one that fk_client_input() would have taken.
static bool is_allowed(const fk_shape *shape, const fk_input *input) {
    FK_ALIGNAS(FK_MAX_ALIGN) unsigned char value[FK_MAX_INPUT_SIZE];
    unsigned char image[FK_INPUT_IMAGE_ROOM];
    fk_input_to_value(shape, input, value);
    return fk_input_from_value(shape, value, image) == FK_OK;
}

// False if its baseline has left the ring, as that of an overtaken packet may have.
static bool read_baseline(fk_decoder *in, const fk_input_ring *ring, unsigned form,
                          uint64_t acked_tick, fk_lone_input *out) {
    const fk_shape *shape = &ring->protocol->input;
    const uint64_t tick =
        acked_tick + fk_unzigzag(fk_read_number(in, FK_CONTEXT_TICK_ERROR, UINT64_MAX));
    const fk_input *known = form & FK_INPUTS_LACK_BASELINE ? NULL : fk_input_at(ring, tick);
    out->input = (fk_input){tick, known ? known->delay : 0, false};
    memcpy(out->image, known ? fk_input_image(known) : shape->blank, shape->size);
    memset(out->image + shape->size, 0, sizeof(uint64_t));
    return known || form & FK_INPUTS_LACK_BASELINE;
}

static bool is_wanted(const fk_input_ring *ring, uint64_t tick, uint64_t next_tick) {
    return tick - next_tick + FK_MAX_INPUT_LEAD < (uint64_t)2 * FK_MAX_INPUT_LEAD &&
           (!ring->has_newest || fk_is_before(ring->newest, tick));
}

static void note_earliness(fk_input_receiver *receiver, uint64_t tick, uint64_t next_tick) {
    const bool is_taken = receiver->has_chosen && receiver->chosen_for == next_tick;
    const int32_t earliness = (int32_t)(int64_t)(tick - next_tick) - is_taken;
    if (!receiver->has_earliness[NEXT] || earliness < receiver->earliness[NEXT])
        receiver->earliness[NEXT] = earliness;
    receiver->has_earliness[NEXT] = true;
}

// The new ones take their places at once, but are not there until all have been read. What they
// overwrite is too old to be chosen.
fk_status fk_inputs_read(fk_input_receiver *receiver, fk_bytes bytes, uint64_t acked_tick,
                         uint64_t next_tick) {
    fk_input_ring *ring = &receiver->ring;
    const unsigned last_byte = ((const unsigned char *)bytes.data)[bytes.size - 1];
    if (!ring->inputs || !last_byte) return FK_CORRUPT;
    const uint64_t end = 8 * (uint64_t)(bytes.size - 1) + fk_highest_bit(last_byte);
    const fk_shape *shape = &ring->protocol->input;
    fk_decoder in = fk_decoder_of(bytes, ring->protocol->built_in);
    const unsigned form =
        (unsigned)fk_read_number(&in, FK_CONTEXT_TICK, 2 * FK_INPUTS_HAVE_GAPS - 1);
    fk_lone_input at;
    if (!read_baseline(&in, ring, form, acked_tick, &at)) return in.status;

    fk_input *added[FK_MAX_INPUT_LEAD];
    size_t count = 0;
    for (size_t read = 0; in.bits.at < end && fk_expect(&in, read < FK_MAX_INPUT_LEAD, FK_CORRUPT);
         read++) {
        read_input(&in, shape, form, &at.input);
        if (is_wanted(ring, at.input.tick, next_tick) &&
            fk_expect(&in, is_allowed(shape, &at.input), FK_CORRUPT))
            added[count++] =
                memcpy(fk_input_place(ring, at.input.tick), &at, sizeof at.input + shape->size);
    }
    if (!fk_expect(&in, in.bits.at == end, FK_CORRUPT) || count == 0) return in.status;
    for (size_t i = 0; i < count; i++) added[i]->is_there = true;
    note_earliness(receiver, added[0]->tick, next_tick);
    ring->newest = added[count - 1]->tick;
    ring->has_newest = true;
    return FK_OK;
}

void fk_input_receiver_tick(fk_input_receiver *receiver, uint64_t tick) {
    if (!receiver->ring.inputs) return;
    fk_choose_input(receiver, tick);
    receiver->earliness[LATEST] = receiver->earliness[NEXT];
    receiver->has_earliness[LATEST] = receiver->has_earliness[NEXT];
    receiver->has_earliness[NEXT] = false;
}

void fk_input_report_write(fk_input_receiver *receiver, uint64_t tick, fk_outgoing *out) {
    const fk_input_ring *ring = &receiver->ring;
    if (!ring->inputs) return;
    const uint64_t newest = fk_zigzag(ring->newest - tick);
    const bool is_recent = ring->has_newest && newest < (uint64_t)8 * FK_MAX_INPUT_LEAD;
    fk_writer front = fk_writer_to(out->payload, out->payload_room);
    fk_write_varint(&front, is_recent ? newest + 1 : 0);
    if (is_recent)
        fk_write_varint(&front, receiver->has_earliness[LATEST]
                                    ? fk_zigzag((uint64_t)(int64_t)receiver->earliness[LATEST]) + 1
                                    : 0);
    receiver->has_earliness[LATEST] = false;
    fk_outgoing_advance(out, (size_t)front.size);
}
