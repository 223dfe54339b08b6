#include "net/connection/handshake.h"

#include "base/errors/problem.h"

#include <firkin/hash.h>
#include <firkin/protocol.h>

// A farewell stands in place of a verdict, as its cause plus the last of these.
enum { UNDECIDED, DIFFERS, ONLY_ON_SERVER, ONLY_ON_CLIENT, OTHER_VERSION };
enum { HASH_SIZE = 8, TERM_SIZE = 2 * HASH_SIZE + 2 };

static uint32_t check_of(const fk_handshake *handshake, bool is_from_server, fk_bytes content) {
    const fk_packet_kind kind =
        is_from_server ? FK_PACKET_SERVER_GREETING : FK_PACKET_CLIENT_GREETING;
    return (uint32_t)fk_hash_bytes(content.data, content.size,
                                   fk_check_seed(kind, handshake->session, 0));
}

static uint64_t hash_of(const fk_term *term) {
    return fk_hash_bytes(term->name, strlen(term->name), term->noun);
}

size_t fk_cut_text(fk_bytes text, size_t most) {
    if (text.size <= most) return text.size;
    while (most > 0 && (((const unsigned char *)text.data)[most] & 0xC0) == 0x80) most--;
    return most;
}

static void write_text(fk_writer *out, fk_bytes text) {
    const size_t size =
        fk_cut_text(text, fk_min_size(UINT8_MAX, out->room - (size_t)out->size - 1));
    fk_write_word(out, size, 1);
    fk_write_bytes(out, text.data, size);
}

static void write_name(fk_writer *out, uint8_t noun, const char *name) {
    fk_write_word(out, noun, 1);
    write_text(out, (fk_bytes){name, strlen(name)});
}

static void write_terms(fk_writer *out, fk_handshake *handshake) {
    const fk_terms *terms = handshake->terms;
    for (uint32_t i = 0; i < terms->count; i++) {
        const fk_term *term = &terms->items[handshake->next_term];
        if (i > 0 && out->size + TERM_SIZE + strlen(term->name) > out->room) break;
        fk_write_word(out, hash_of(term), HASH_SIZE);
        fk_write_word(out, term->hash, HASH_SIZE);
        write_name(out, term->noun, term->name);
        handshake->next_term = (handshake->next_term + 1) % terms->count;
    }
}

size_t fk_greeting_write(fk_handshake *handshake, fk_greeting greeting, unsigned char *packet,
                         size_t room) {
    fk_writer out = fk_writer_to(packet, room - FK_CHECK_SIZE);
    fk_write_word(&out, FK_PROTOCOL_VERSION, 1);
    fk_write_word(&out, handshake->terms->hash, HASH_SIZE);
    fk_write_varint(&out, greeting.attempt);
    fk_write_varint(&out, greeting.number);
    if (handshake->verdict) {
        fk_write_word(&out, handshake->verdict, 1);
        write_name(&out, handshake->noun, handshake->name);
    } else if (greeting.farewell) {
        fk_write_word(&out, OTHER_VERSION + (uint64_t)greeting.farewell, 1);
        write_text(&out, greeting.note);
    } else {
        fk_write_word(&out, UNDECIDED, 1);
        fk_write_varint(&out, greeting.note.size);
        fk_write_bytes(&out, greeting.note.data, greeting.note.size);
        if (!handshake->is_server || handshake->is_disputed) write_terms(&out, handshake);
    }
    const size_t size = (size_t)out.size;
    fk_store(packet + size, check_of(handshake, handshake->is_server, (fk_bytes){packet, size}),
             FK_CHECK_SIZE);
    return size + FK_CHECK_SIZE;
}

static void read_name(fk_reader *in, fk_handshake *into) {
    into->noun = (uint8_t)fk_read_word(in, 1);
    fk_require(in, into->noun < FK_NOUNS, FK_CORRUPT);
    const size_t size = (size_t)fk_read_word(in, 1);
    const unsigned char *name = fk_read_bytes(in, size);
    if (name) memcpy(into->name, name, size);
    into->name[name ? size : 0] = 0;
}

static uint8_t judge_term(fk_reader *in, fk_handshake *received) {
    const uint64_t name = fk_read_word(in, HASH_SIZE), hash = fk_read_word(in, HASH_SIZE);
    uint8_t verdict = received->is_server ? ONLY_ON_CLIENT : ONLY_ON_SERVER;
    read_name(in, received);
    for (uint32_t i = 0; i < received->terms->count && verdict != UNDECIDED; i++)
        if (hash_of(&received->terms->items[i]) == name)
            verdict = received->terms->items[i].hash == hash ? UNDECIDED : DIFFERS;
    return verdict;
}

static fk_status read_content(fk_reader *in, fk_handshake *received, fk_greeting *greeting) {
    received->is_disputed = true;
    if (fk_read_word(in, 1) != FK_PROTOCOL_VERSION) {
        received->verdict = OTHER_VERSION;
        return FK_OK;
    }
    received->is_disputed = fk_read_word(in, HASH_SIZE) != received->terms->hash;
    greeting->attempt = (uint32_t)fk_read_varint(in, UINT32_MAX);
    greeting->number = (uint32_t)fk_read_varint(in, UINT32_MAX);
    const uint8_t verdict = (uint8_t)fk_read_word(in, 1);
    if (verdict != UNDECIDED && verdict <= OTHER_VERSION) {
        if (!received->is_disputed) return in->status;
        received->verdict = verdict;
        read_name(in, received);
        return in->status;
    }
    greeting->farewell = verdict ? (uint8_t)(verdict - OTHER_VERSION) : 0;
    const size_t size =
        (size_t)(verdict ? fk_read_word(in, 1) : fk_read_varint(in, FK_MAX_TICKET_SIZE));
    greeting->note = (fk_bytes){fk_read_bytes(in, size), size};
    while (received->is_disputed && !received->verdict && fk_unread(in) > 0)
        received->verdict = judge_term(in, received);
    return in->status;
}

fk_status fk_explain_verdict(const fk_handshake *handshake, fk_problem *problem) {
    static const char *const verdicts[] = {
        [DIFFERS] = "differs between the server and the client",
        [ONLY_ON_SERVER] = "is sent by the server, but the client does not expect it",
        [ONLY_ON_CLIENT] = "is expected by the client, but the server does not send it"};
    if (handshake->verdict == UNDECIDED) return FK_OK;
    if (handshake->verdict == OTHER_VERSION)
        return fk_fail(problem, FK_MISMATCH,
                       "the two sides have different versions of the protocol");
    return fk_fail(problem, FK_MISMATCH, "the %s \"%s\" %s",
                   handshake->terms->nouns[handshake->noun], handshake->name,
                   verdicts[handshake->verdict]);
}

fk_status fk_greeting_read(fk_handshake *handshake, fk_bytes packet, bool is_settled,
                           fk_greeting *greeting, fk_problem *problem) {
    fk_bytes content;
    uint32_t check;
    if (!fk_packet_split(packet, &content, &check) ||
        check != check_of(handshake, !handshake->is_server, content))
        return FK_CORRUPT;
    if (!handshake->verdict) {
        fk_handshake received = *handshake;
        fk_reader in = fk_reader_of(content, NULL, 0);
        if (read_content(&in, &received, greeting) != FK_OK || (is_settled && received.is_disputed))
            return FK_CORRUPT;
        *handshake = received;
    }
    return fk_explain_verdict(handshake, problem);
}
