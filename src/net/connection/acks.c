#include "net/connection/acks.h"

#include <firkin/assertion.h>

enum { SEQUENCE_BITS = 15, SEQUENCE_SIZE = 2, IS_CUT = 0x80, FATE_BITS = 2 };

// After this many acknowledgements with no late packet, the delay gets shorter.
#define CALM_ACKS 128

FK_STATIC_ASSERT(FK_WINDOW % 64 == 0 && FK_WINDOW / 8 < IS_CUT, "the window fits its bits");

bool fk_was_received(const fk_received_window *window, uint64_t sequence) {
    return window->newest - sequence < FK_WINDOW &&
           window->arrived[sequence % FK_WINDOW / 64] >> sequence % 64 & 1;
}

static uint64_t newest_at(const fk_received_window *window, uint32_t acks_ago) {
    const uint32_t low =
        window->newest_at[(window->ack_count - acks_ago) % (FK_MOST_ACK_DELAY + 1)];
    return window->newest - ((uint32_t)window->newest - low);
}

bool fk_received_expects(fk_received_window *window, uint64_t sequence) {
    if (sequence > window->newest) return true;
    if (fk_was_received(window, sequence) || window->newest - sequence >= FK_WINDOW) return false;
    if (sequence < newest_at(window, 0)) window->last_late_ack = window->ack_count;
    window->was_too_early |= sequence <= window->horizon;
    return sequence > window->horizon;
}

void fk_received_add(fk_received_window *window, uint64_t sequence, uint64_t reference) {
    for (uint64_t gap = sequence; gap > window->newest && sequence - gap < FK_WINDOW; gap--)
        window->arrived[gap % FK_WINDOW / 64] &= ~((uint64_t)1 << gap % 64);
    window->arrived[sequence % FK_WINDOW / 64] |= (uint64_t)1 << sequence % 64;
    if (sequence > window->newest) window->newest = sequence;
    if (reference > window->reference) window->reference = reference;
}

static void move_horizon(fk_received_window *window) {
    window->newest_at[++window->ack_count % (FK_MOST_ACK_DELAY + 1)] = (uint32_t)window->newest;
    if (window->delay && (window->ack_count - window->last_late_ack) % CALM_ACKS == 0)
        window->delay--;
    if (window->was_too_early && window->delay < FK_MOST_ACK_DELAY) window->delay++;
    window->was_too_early = false;
    uint64_t horizon = newest_at(window, window->delay);
    if (horizon < window->horizon) horizon = window->horizon;
    if (!fk_was_received(window, horizon)) horizon = window->newest;
    while (fk_was_received(window, horizon + 1)) horizon++;
    window->horizon = horizon;
}

void fk_ack_write(fk_writer *out, fk_received_window *window, size_t room) {
    FK_ASSERT(window->newest && room > SEQUENCE_SIZE, "there is a packet to name, and room to");
    move_horizon(window);
    unsigned char losses[FK_WINDOW / 8] = {0};
    size_t size = 0;
    for (uint64_t sequence = window->horizon - 1, bit = 0;
         sequence > window->reference && window->newest - sequence < FK_WINDOW; sequence--, bit++) {
        if (fk_was_received(window, sequence)) continue;
        losses[bit / 8] |= (unsigned char)(1U << bit % 8);
        size = (size_t)bit / 8 + 1;
    }
    fk_write_word(out, window->horizon << 1 | (size != 0), SEQUENCE_SIZE);
    if (size == 0) return;
    const size_t written = fk_min_size(size, room - SEQUENCE_SIZE - 1);
    fk_write_word(out, written | (written < size ? IS_CUT : 0), 1);
    fk_write_bytes(out, losses, written);
}

fk_ack fk_ack_read(fk_reader *in, uint64_t newest) {
    const uint64_t first = fk_read_word(in, SEQUENCE_SIZE),
                   age = fk_low_bits(newest - (first >> 1), SEQUENCE_BITS),
                   size = first & 1 ? fk_read_word(in, 1) : 0;
    fk_require(in, age < newest, FK_CORRUPT);
    return (fk_ack){
        newest - age, {fk_read_bytes(in, size % IS_CUT), (size_t)size % IS_CUT}, size >= IS_CUT};
}

void fk_sent_add(fk_sent_window *window, uint64_t tick) {
    if (window->newest - window->resolved == FK_WINDOW) window->resolved++;
    window->packets[++window->newest % FK_WINDOW] = (uint32_t)tick << FATE_BITS | FK_IN_FLIGHT;
}

fk_fate fk_fate_of(const fk_sent_window *window, uint64_t sequence) {
    if (window->newest - sequence >= FK_WINDOW) return FK_FORGOTTEN;
    return (fk_fate)fk_low_bits(window->packets[sequence % FK_WINDOW], FATE_BITS);
}

uint64_t fk_tick_of_sent(const fk_sent_window *window, uint64_t sequence, uint64_t tick) {
    const uint32_t low = window->packets[sequence % FK_WINDOW] >> FATE_BITS;
    return tick - fk_low_bits(tick - low, 32 - FATE_BITS);
}

static fk_fate reported_fate(const fk_ack *ack, uint64_t sequence) {
    if (sequence == ack->sequence) return FK_ARRIVED;
    const uint64_t bit = ack->sequence - sequence - 1;
    if (bit / 8 >= ack->losses.size) return ack->is_cut ? FK_FORGOTTEN : FK_ARRIVED;
    return ((const unsigned char *)ack->losses.data)[bit / 8] >> bit % 8 & 1 ? FK_LOST : FK_ARRIVED;
}

uint32_t fk_sent_acknowledge(fk_sent_window *window, const fk_ack *ack, uint64_t tick) {
    FK_ASSERT(ack->sequence > window->resolved && ack->sequence <= window->newest,
              "the packet is in flight");
    uint32_t lost = 0;
    while (window->resolved < ack->sequence) {
        const fk_fate fate = reported_fate(ack, ++window->resolved);
        window->packets[window->resolved % FK_WINDOW] |= fate;
        lost += fate == FK_LOST;
    }
    window->reference = ack->sequence;
    window->reference_tick = fk_tick_of_sent(window, ack->sequence, tick);
    return lost;
}
