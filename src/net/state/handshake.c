#include "net/state/handshake.h"

#include "base/errors/problem.h"
#include "codec/bytes.h"

enum { UNDECIDED, DIFFERS, ONLY_ON_SERVER, ONLY_ON_CLIENT, OTHER_VERSION };
enum { HASH_SIZE = 8, ENTRY_SIZE = 2 * HASH_SIZE + 1 };

static fk_seal seal_from(const fk_handshake *handshake, bool is_server) {
    return (fk_seal){is_server ? FK_PACKET_SERVER_GREETING : FK_PACKET_CLIENT_GREETING,
                     handshake->session, 0, 0};
}

// It is cut, between two characters, to fit.
static void write_name(fk_writer *out, const char *name) {
    size_t size =
        fk_min_size(strlen(name), fk_min_size(UINT8_MAX, out->room - (size_t)out->size - 1));
    while (size > 0 && ((unsigned char)name[size] & 0xC0) == 0x80) size--;
    fk_write_word(out, size, 1);
    fk_write_bytes(out, name, size);
}

size_t fk_handshake_write(fk_handshake *handshake, const fk_protocol *protocol,
                          unsigned char *packet, size_t room) {
    fk_writer out = fk_writer_to(packet, room - FK_CHECK_SIZE);
    fk_write_word(&out, FK_PROTOCOL_VERSION, 1);
    fk_write_word(&out, protocol->hash, HASH_SIZE);
    fk_write_word(&out, handshake->verdict, 1);
    if (handshake->verdict) write_name(&out, handshake->name);
    for (uint32_t i = 0; i < protocol->component_count && !handshake->verdict; i++) {
        const fk_sent_component *component = &protocol->components[handshake->next_component];
        if (i > 0 && out.size + ENTRY_SIZE + strlen(component->options->name) > out.room) break;
        fk_write_word(&out, fk_hash_name(component->options->name, 0), HASH_SIZE);
        fk_write_word(&out, component->hash, HASH_SIZE);
        write_name(&out, component->options->name);
        handshake->next_component = (handshake->next_component + 1) % protocol->component_count;
    }
    return fk_packet_seal(packet, (size_t)out.size, seal_from(handshake, handshake->is_server));
}

static void read_name(fk_reader *in, fk_handshake *into) {
    const size_t size = (size_t)fk_read_word(in, 1);
    const unsigned char *name = fk_read_bytes(in, size);
    if (name) memcpy(into->name, name, size);
    into->name[name ? size : 0] = 0;
}

static uint8_t judge(fk_reader *in, const fk_protocol *protocol, fk_handshake *received) {
    const uint64_t name = fk_read_word(in, HASH_SIZE), hash = fk_read_word(in, HASH_SIZE);
    read_name(in, received);
    for (uint32_t i = 0; i < protocol->component_count; i++)
        if (fk_hash_name(protocol->components[i].options->name, 0) == name)
            return protocol->components[i].hash == hash ? UNDECIDED : DIFFERS;
    return received->is_server ? ONLY_ON_CLIENT : ONLY_ON_SERVER;
}

static fk_status read_greeting(fk_reader *in, const fk_protocol *protocol, fk_handshake *received) {
    const bool is_known_version = fk_read_word(in, 1) == FK_PROTOCOL_VERSION;
    received->is_agreed = is_known_version && fk_read_word(in, HASH_SIZE) == protocol->hash;
    received->is_disputed = !received->is_agreed;
    if (received->is_agreed) return in->status;
    received->verdict = is_known_version ? (uint8_t)fk_read_word(in, 1) : OTHER_VERSION;
    if (is_known_version && received->verdict) read_name(in, received);
    while (!received->verdict && fk_unread(in) > 0)
        received->verdict = judge(in, protocol, received);
    return received->verdict <= OTHER_VERSION ? in->status : FK_CORRUPT;
}

fk_status fk_handshake_read(fk_handshake *handshake, const fk_protocol *protocol, fk_bytes packet,
                            fk_problem *problem) {
    static const char *const verdicts[] = {
        [DIFFERS] = "differs between the server and the client",
        [ONLY_ON_SERVER] = "is sent by the server, but the client does not expect it",
        [ONLY_ON_CLIENT] = "is expected by the client, but the server does not send it"};
    fk_bytes body;
    fk_status status = fk_packet_open(packet, seal_from(handshake, !handshake->is_server), 0, &body)
                           ? FK_OK
                           : FK_CORRUPT;
    if (status == FK_OK && !handshake->is_agreed && !handshake->verdict) {
        fk_handshake received = *handshake;
        fk_reader in = fk_reader_of(body, NULL, 0);
        status = read_greeting(&in, protocol, &received);
        if (status == FK_OK) *handshake = received;
    }
    if (status != FK_OK)
        return fk_fail(problem, status, "the packet is damaged, too old or of another session");
    if (handshake->verdict == UNDECIDED) return FK_OK;
    if (handshake->verdict == OTHER_VERSION)
        return fk_fail(problem, FK_MISMATCH,
                       "the two sides have different versions of the protocol");
    return fk_fail(problem, FK_MISMATCH, "the component \"%s\" %s", handshake->name,
                   verdicts[handshake->verdict]);
}
