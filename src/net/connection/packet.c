#include "net/connection/packet.h"

#include <firkin/hash.h>

enum { MORE = 0x80, MODEL = 0x40, UPDATES_MODEL = 0x20, FIRST_BITS = 5, MOST_HEADER_SIZE = 9 };
enum { ACK_HEADER_SIZE = 2 };

FK_STATIC_ASSERT(ACK_HEADER_SIZE + FK_WINDOW / 8 + FK_CHECK_SIZE <= FK_MIN_PACKET_SIZE,
                 "an acknowledgement always fits");

static uint32_t check_of(const void *bytes, size_t size, fk_seal seal) {
    uint64_t seed = fk_hash_u64(seal.session, FK_ROOT_43);
    seed = fk_hash_u64(seal.protocol, fk_hash_u64(seal.kind, seed));
    return (uint32_t)fk_hash_bytes(bytes, size, fk_hash_u64(seal.sequence, seed));
}

size_t fk_packet_seal(unsigned char *packet, size_t size, fk_seal seal) {
    fk_store(packet + size, check_of(packet, size, seal), FK_CHECK_SIZE);
    return size + FK_CHECK_SIZE;
}

bool fk_packet_open(fk_bytes packet, fk_seal seal, size_t start, fk_bytes *body) {
    if (!packet.data || packet.size < start + FK_CHECK_SIZE || packet.size > FK_MAX_PACKET_SIZE)
        return false;
    const unsigned char *bytes = packet.data;
    const size_t end = packet.size - FK_CHECK_SIZE;
    *body = (fk_bytes){bytes + start, end - start};
    return fk_load(bytes + end, FK_CHECK_SIZE) == check_of(bytes, end, seal);
}

fk_status fk_choose_packet_size(size_t *size) {
    if (*size == 0) *size = FK_DEFAULT_PACKET_SIZE;
    if (*size > FK_MAX_PACKET_SIZE) return FK_TOO_LARGE;
    return *size < FK_MIN_PACKET_SIZE ? FK_INVALID : FK_OK;
}

static unsigned bits_in(size_t header_size) {
    return FIRST_BITS + 7 * (unsigned)(header_size - 1);
}

size_t fk_state_header_size(uint64_t sequence, uint64_t reference) {
    size_t size = 1;
    while (size < MOST_HEADER_SIZE && (sequence - reference) >> (bits_in(size) - 1)) size++;
    return size;
}

void fk_state_header_write(fk_state_header header, unsigned char *packet) {
    packet[0] =
        (unsigned char)(fk_low_bits(header.sequence, FIRST_BITS) | (header.model ? MODEL : 0) |
                        (header.updates_model ? UPDATES_MODEL : 0));
    for (size_t i = 1; i < header.size; i++) {
        packet[i - 1] |= MORE;
        packet[i] = (unsigned char)fk_low_bits(header.sequence >> bits_in(i), 7);
    }
}

fk_state_header fk_state_header_read(fk_bytes packet, uint64_t newest) {
    const unsigned char *bytes = packet.data;
    if (!bytes || packet.size == 0) return (fk_state_header){0};
    fk_state_header header = {fk_low_bits(bytes[0], FIRST_BITS), bytes[0] & MODEL,
                              bytes[0] & UPDATES_MODEL, 1, 0};
    for (;
         header.size < fk_min_size(packet.size, MOST_HEADER_SIZE) && bytes[header.size - 1] & MORE;
         header.size++)
        header.sequence |= fk_low_bits(bytes[header.size], 7) << bits_in(header.size);
    header.sequence = newest + fk_sign_extend(header.sequence - newest, bits_in(header.size));
    header.period = (uint64_t)1 << bits_in(header.size);
    return header;
}

size_t fk_ack_write(const fk_ack *ack, fk_seal seal, unsigned char *packet) {
    size_t size = sizeof ack->losses;
    while (size > 0 && ack->losses[size - 1] == 0) size--;
    fk_store(packet, ack->sequence, ACK_HEADER_SIZE);
    memcpy(packet + ACK_HEADER_SIZE, ack->losses, size);
    seal.kind = FK_PACKET_ACK;
    seal.sequence = ack->sequence;
    return fk_packet_seal(packet, ACK_HEADER_SIZE + size, seal);
}

bool fk_ack_read(fk_ack *ack, fk_seal seal, fk_bytes packet, uint64_t newest) {
    fk_bytes body;
    if (!packet.data || packet.size < ACK_HEADER_SIZE) return false;
    const uint64_t age =
        fk_low_bits(newest - fk_load(packet.data, ACK_HEADER_SIZE), 8 * ACK_HEADER_SIZE);
    seal.kind = FK_PACKET_ACK;
    seal.sequence = newest - age;
    if (age >= newest || !fk_packet_open(packet, seal, ACK_HEADER_SIZE, &body) ||
        body.size > sizeof ack->losses)
        return false;
    *ack = (fk_ack){.sequence = seal.sequence};
    memcpy(ack->losses, body.data, body.size);
    return true;
}
