// Queues a server's messages, and writes them to the front of its packets.
//
// A message leaves with the next tick. Who sees the entities in it is decided as of that tick,
// however long it then waits.
#include "net/server/server.h"

static bool is_in_latest_tick(const fk_server *server, fk_entity entity) {
    return fk_node_of(&server->capture.nodes, (uint32_t)entity.bits)->generation ==
           entity.bits >> 32;
}

// NULL unless the peer sees the entity. After a failed tick, a peer's slot may be a dead one's.
static fk_peer_slot *slot_if_seen(const fk_server *server, const fk_remote *remote,
                                  fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    if (!(entity.bits >> 32) || !is_in_latest_tick(server, entity) ||
        (!server->capture.is_complete && fk_changes_of(&server->capture, slot) & FK_REPLACED))
        return NULL;
    fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
    return fk_is_sent(own) ? own : NULL;
}

static bool is_for(const fk_server *server, const fk_remote *remote,
                   const fk_queued_message *message) {
    if (!message->about.bits) return true;
    return is_in_latest_tick(server, message->about)
               ? slot_if_seen(server, remote, message->about) != NULL
               : message->was_seen;
}

// The client is to wait only for entities that are on their way.
static void mark_awaited(const fk_server *server, fk_remote *remote, fk_queued_message *message) {
    for (unsigned i = 0; i < message->named_count; i++) {
        fk_peer_slot *own = slot_if_seen(server, remote, fk_named_entities(message)[i]);
        if (!own || (own->stage == FK_SLOT_SETTLED && remote->connection.is_open)) continue;
        *fk_waits_of(message) |= (unsigned char)(1U << i);
        // If it goes before it is sent, only its removal ends the wait.
        own->was_sent |= own->stage != FK_SLOT_SETTLED;
    }
}

static void decide_all(fk_server *server, fk_remote *remote, fk_message_queue *queue) {
    size_t kept = queue->end - queue->undecided;
    for (size_t at = kept, size; at < queue->end; at += size) {
        fk_queued_message *message = (fk_queued_message *)(void *)(queue->bytes + at);
        size = fk_queued_size(message);
        if (!is_for(server, remote, message)) continue;
        mark_awaited(server, remote, message);
        memmove(queue->bytes + kept, message, size);
        kept += size;
    }
    queue->end = kept;
    queue->undecided = queue->unlikely = 0;
    if (queue->first == kept) fk_message_queue_drop(queue, &server->memory, NULL);
}

static void close_as_too_slow(fk_remote *remote) {
    (void)fk_close_peer(remote, FK_CLOSED_TOO_SLOW, "too many messages were waiting", false);
}

static bool has_undecided(const fk_remote *remote) {
    return remote->mailbox.reliable.undecided || remote->mailbox.unreliable.undecided;
}

void fk_decide_messages(fk_server *server, fk_remote *remote) {
    fk_mailbox *box = &remote->mailbox;
    if (!has_undecided(remote) || fk_is_before(server->capture.tick, remote->undecided_tick))
        return;
    fk_remote_catch_up(server, remote);
    fk_visibility_review_all(&server->capture, remote);
    if (!server->capture.is_complete || remote->visibility.must_review_all) return;
    decide_all(server, remote, &box->reliable);
    decide_all(server, remote, &box->unreliable);
    if (fk_mailbox_load(box) > 2 * server->protocol.declared.max_queued_bytes)
        close_as_too_slow(remote);
}

// Undecided messages stay, with all behind them.
static uint64_t last_decided_tick(const fk_remote *remote) {
    return has_undecided(remote) ? remote->first_undecided_tick - 1 : remote->tick;
}

void fk_flush_messages(fk_remote *remote) {
    fk_mailbox_flush(&remote->mailbox, last_decided_tick(remote));
}

bool fk_write_front(fk_remote *remote, fk_outgoing *out) {
    if (out->header.flags & FK_IS_OPENING) {
        fk_writer front = fk_writer_to(out->payload, out->payload_room);
        fk_write_varint(&front, remote->options.owner);
        fk_outgoing_advance(out, (size_t)front.size);
    }
    fk_input_report_write(&remote->inputs, remote->tick, out);
    return fk_mailbox_write(&remote->mailbox, last_decided_tick(remote), out);
}

// One message on its way to the queues of some peers.
typedef struct posting {
    fk_server *server;
    fk_remote *const *remotes;
    size_t count;
    bool is_to_one;
    fk_entity about;
    fk_encoded_message message;
} posting;

static bool is_eligible(const posting *p, const fk_remote *remote) {
    const fk_connection *connection = &remote->connection;
    const bool is_listening = connection->is_open && !fk_connection_is_timed_out(connection);
    return !connection->closing.cause && (p->is_to_one || fk_is_admitted(p->server, remote)) &&
           (is_listening || !p->message.is_unreliable);
}

// Anyone may see an entity that has had no tick yet.
static bool is_likely(const posting *p, const fk_remote *remote) {
    return !p->about.bits || !is_in_latest_tick(p->server, p->about) ||
           slot_if_seen(p->server, remote, p->about);
}

static fk_queue_choice choose_queue(const posting *p, fk_remote *remote, bool may_see) {
    fk_queue_choice choice = fk_mailbox_choose_queue(
        &remote->mailbox, &p->message,
        fk_min_size(p->server->options.max_packet_size, remote->options.bytes_per_tick));
    choice.has_room &= may_see || choice.queue->unlikely + fk_queued_size(&p->message.head) <=
                                      p->server->protocol.declared.max_queued_bytes;
    return choice;
}

static void prepare(const posting *p, fk_remote *remote) {
    fk_decide_messages(p->server, remote);
    fk_mailbox_expire(&remote->mailbox, p->server->capture.tick);
    if (!p->about.bits) return;
    fk_remote_catch_up(p->server, remote);
    fk_visibility_review_all(&p->server->capture, remote);
}

// Those who do not see the entity yet have a say only if nobody does.
static fk_status reserve(const posting *p) {
    struct tally {
        size_t count, with_room;
    } likely = {0}, unlikely = {0};
    for (size_t i = 0; i < p->count; i++) {
        prepare(p, p->remotes[i]);
        if (!is_eligible(p, p->remotes[i])) continue;
        const bool may_see = is_likely(p, p->remotes[i]);
        const fk_queue_choice choice = choose_queue(p, p->remotes[i], may_see);
        struct tally *tally = may_see ? &likely : &unlikely;
        tally->count++;
        tally->with_room += choice.has_room;
        if (!fk_message_queue_reserve(choice.queue, &p->server->memory,
                                      fk_queued_size(&p->message.head)))
            return FK_NO_MEMORY;
    }
    const struct tally deciding = likely.count ? likely : unlikely;
    return deciding.count && !deciding.with_room ? FK_FULL : FK_OK;
}

static void commit(const posting *p, fk_remote *remote) {
    const bool may_see = is_likely(p, remote);
    const fk_queue_choice choice = choose_queue(p, remote, may_see);
    if (p->message.is_unreliable && !choice.has_room) return;
    if (choice.overflows && !p->about.bits) {
        close_as_too_slow(remote);
        return;
    }
    fk_message_queue *queue = choice.queue;
    fk_queued_message *added = fk_message_queue_push(queue, p->message.head, p->message.bytes);
    memcpy(fk_named_entities(added), p->message.named, added->named_count * sizeof(fk_entity));
    added->tick = p->server->capture.tick + 1;
    added->about = p->about;
    added->was_seen = slot_if_seen(p->server, remote, p->about) != NULL;
    if (!queue->undecided && !added->about.bits && !added->named_count) return;
    if (!has_undecided(remote)) remote->first_undecided_tick = added->tick;
    remote->undecided_tick = added->tick;
    queue->undecided += fk_queued_size(added);
    queue->unlikely += may_see ? 0 : fk_queued_size(added);
}

static fk_status post(posting *p, uint32_t type, const void *value) {
    fk_status status = fk_message_encode(&p->server->protocol, type, value, true, &p->message);
    if (status == FK_OK) status = reserve(p);
    for (size_t i = 0; i < p->count && status == FK_OK; i++)
        if (is_eligible(p, p->remotes[i])) commit(p, p->remotes[i]);
    fk_recycle(&p->server->memory, p->message.bytes);
    return status;
}

static posting posting_to_all(fk_server *server, fk_entity about) {
    return (posting){server, fk_remote_map_data(&server->remotes),
                     fk_remote_map_count(&server->remotes), .about = about};
}

fk_status fk_server_send(fk_server *server, fk_peer peer, uint32_t type, const void *value) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (peer.bits && (!remote || remote->connection.closing.cause)) return FK_NOT_FOUND;
    posting p = remote ? (posting){server, &remote, 1, .is_to_one = true}
                       : posting_to_all(server, (fk_entity){0});
    return post(&p, type, value);
}

fk_status fk_server_send_to_viewers(fk_server *server, fk_entity entity, uint32_t type,
                                    const void *value) {
    if (fk_entity_is_local(entity)) return FK_INVALID;
    if (!(entity.bits >> 32) ||
        (!fk_world_is_alive(server->capture.world, entity) && !is_in_latest_tick(server, entity)))
        return FK_NOT_FOUND;
    posting p = posting_to_all(server, entity);
    return post(&p, type, value);
}
