#include "net/connection/packet.h"

#include <firkin/hash.h>

enum { IS_LONG = 0x80, FIRST_BITS = 3, FLAG_BITS = 4, MOST_SHORT_DISTANCE = 16 };

uint64_t fk_check_seed(fk_packet_kind kind, uint64_t session, uint64_t connection) {
    const uint64_t seed = fk_hash_u64(kind, fk_hash_u64(session, FK_ROOT_43));
    return fk_hash_u64(0, fk_hash_u64(connection, seed));
}

uint32_t fk_data_check(uint64_t hash, uint64_t sequence, uint64_t ack) {
    return (uint32_t)fk_hash_u64(sequence, fk_hash_u64(ack, hash));
}

bool fk_packet_split(fk_bytes packet, fk_bytes *content, uint32_t *check) {
    if (!packet.data || packet.size <= FK_CHECK_SIZE || packet.size > FK_MAX_PACKET_SIZE)
        return false;
    *content = (fk_bytes){packet.data, packet.size - FK_CHECK_SIZE};
    *check = (uint32_t)fk_load((const char *)packet.data + content->size, FK_CHECK_SIZE);
    return true;
}

fk_status fk_choose_packet_size(size_t *size) {
    if (*size == 0) *size = FK_DEFAULT_PACKET_SIZE;
    if (*size > FK_MAX_PACKET_SIZE) return FK_TOO_LARGE;
    return *size < FK_MIN_PACKET_SIZE ? FK_INVALID : FK_OK;
}

// With a reference, enough to leave the receiver four numbers to try.
static size_t further_sequence_bytes(const fk_packet_header *header) {
    if (!(header->flags & FK_WANTS_ACK)) return 2;
    return header->distance <= 4U << FIRST_BITS         ? 0
           : header->distance <= 4U << (FIRST_BITS + 8) ? 1
                                                        : 4;
}

void fk_packet_header_write(fk_writer *out, const fk_packet_header *header) {
    const uint64_t first_bits = fk_low_bits(header->sequence, FIRST_BITS);
    if (header->flags == FK_WANTS_ACK && header->distance <= MOST_SHORT_DISTANCE) {
        fk_write_word(out, (header->distance - 1) << FIRST_BITS | first_bits, 1);
        return;
    }
    fk_write_word(out, IS_LONG | header->flags << FIRST_BITS | first_bits, 1);
    if (header->flags & FK_WANTS_ACK) fk_write_varint(out, header->distance - 1);
    fk_write_word(out, header->sequence >> FIRST_BITS, further_sequence_bytes(header));
    if (header->flags & FK_IS_OPENING) fk_write_varint(out, header->connection);
}

fk_packet_header fk_packet_header_read(fk_reader *in) {
    const uint64_t first = fk_read_word(in, 1),
                   middle = fk_low_bits(first >> FIRST_BITS, FLAG_BITS);
    fk_packet_header header = {fk_low_bits(first, FIRST_BITS), middle + 1, 0, FK_WANTS_ACK,
                               FIRST_BITS};
    if (!(first & IS_LONG)) return header;
    header.flags = (unsigned)middle;
    header.distance =
        header.flags & FK_WANTS_ACK ? fk_read_varint(in, ((uint64_t)1 << 35) - 1) + 1 : 0;
    const size_t further = further_sequence_bytes(&header);
    if (further) header.sequence |= fk_read_word(in, further) << FIRST_BITS;
    header.sequence_bits += 8 * (unsigned)further;
    if (header.flags & FK_IS_OPENING) header.connection = (uint32_t)fk_read_varint(in, UINT32_MAX);
    return header;
}
