// A server's messages and inputs.
#include "net/server/server.h"

#include "world/entities.h"

static bool is_in_latest_tick(const fk_server *server, fk_entity entity) {
    return fk_node_of(&server->capture.nodes, (uint32_t)entity.bits)->generation ==
           entity.bits >> 32;
}

static bool is_sent_to(const fk_remote *remote, fk_entity entity) {
    return fk_is_sent(fk_peer_slot_of(&remote->slots, (uint32_t)entity.bits));
}

typedef struct recipient {
    const fk_server *server;
    const fk_remote *remote;
} recipient;

static bool is_for_recipient(void *context, const fk_queued_message *message) {
    const recipient *to = context;
    return is_in_latest_tick(to->server, message->about) ? is_sent_to(to->remote, message->about)
                                                         : message->was_seen;
}

bool fk_write_front(const fk_server *server, fk_remote *remote, fk_outgoing *out) {
    if (out->header.flags & FK_IS_OPENING) {
        fk_writer front = fk_writer_to(out->payload, out->payload_room);
        fk_write_varint(&front, remote->options.owner);
        fk_outgoing_advance(out, (size_t)front.size);
    }
    fk_input_report_write(&remote->inputs, remote->tick, out);
    const fk_departure departure = {remote->tick, is_for_recipient, &(recipient){server, remote}};
    return fk_mailbox_write(&remote->mailbox, &departure, out);
}

void fk_flush_messages(const fk_server *server, fk_remote *remote) {
    fk_mailbox_flush(&remote->mailbox,
                     &(fk_departure){remote->tick, is_for_recipient, &(recipient){server, remote}});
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

typedef enum fate {
    PASSED_OVER,
    QUEUED_IN_CASE, // The peer does not see the entity, but may when the message leaves.
    QUEUED,
    QUEUED_PAST_LIMIT,
    OVERFLOWS
} fate;

static fk_message_queue *queue_of(const posting *p, fk_remote *remote) {
    return fk_mailbox_queue_for(
        &remote->mailbox, &p->message,
        fk_min_size(p->server->options.max_packet_size, remote->options.bytes_per_tick));
}

static fate fate_of(const posting *p, fk_remote *remote) {
    const fk_connection *connection = &remote->connection;
    const bool is_listening = connection->is_open && !fk_connection_is_timed_out(connection);
    if (connection->closing.cause || (!p->is_to_one && !fk_is_admitted(p->server, remote)))
        return PASSED_OVER;
    if (p->message.is_unreliable && !is_listening) return PASSED_OVER;
    fk_mailbox_expire(&remote->mailbox, p->server->capture.tick);
    const size_t load = fk_mailbox_load(&remote->mailbox, queue_of(p, remote), &p->message),
                 limit = p->server->protocol.declared.max_queued_bytes;
    if (p->about.bits) {
        fk_remote_catch_up(p->server, remote);
        fk_visibility_review_all(&p->server->capture, remote);
        if (!is_in_latest_tick(p->server, p->about) || !is_sent_to(remote, p->about))
            return is_listening && load <= limit ? QUEUED_IN_CASE : PASSED_OVER;
    }
    if (load <= limit) return QUEUED;
    return p->message.is_unreliable || load > 2 * limit ? OVERFLOWS : QUEUED_PAST_LIMIT;
}

static bool is_queued(fate of_message) {
    return of_message != PASSED_OVER && of_message != OVERFLOWS;
}

static fk_status reserve(const posting *p) {
    bool some_have_room = false, some_lack_room = false;
    for (size_t i = 0; i < p->count; i++) {
        const fate own = fate_of(p, p->remotes[i]);
        some_have_room |= own == QUEUED || own == QUEUED_IN_CASE;
        some_lack_room |= own > QUEUED;
        if (is_queued(own) && !fk_message_queue_reserve(queue_of(p, p->remotes[i]),
                                                        &p->server->memory, p->message.size))
            return FK_NO_MEMORY;
    }
    return some_lack_room && !some_have_room ? FK_FULL : FK_OK;
}

static void commit(const posting *p, fk_remote *remote) {
    const fate own = fate_of(p, remote);
    if (own == OVERFLOWS && !p->message.is_unreliable) {
        (void)fk_connection_close(&remote->connection, FK_CLOSED_TOO_SLOW,
                                  "too many messages were waiting");
        fk_connection_continue_closing(&remote->connection, false);
    }
    fk_message_queue *queue = queue_of(p, remote);
    // An unreliable queue that has just expired has lost its room.
    if (is_queued(own) && fk_message_queue_reserve(queue, &p->server->memory, p->message.size))
        fk_message_queue_push(queue,
                              (fk_queued_message){p->server->capture.tick + 1, p->about,
                                                  p->message.size, own != QUEUED_IN_CASE, false},
                              p->message.bytes);
}

static fk_status post(posting *p, uint32_t type, const void *value) {
    fk_status status = fk_message_encode(&p->server->protocol, type, value, &p->message);
    if (status == FK_OK) status = reserve(p);
    for (size_t i = 0; i < p->count && status == FK_OK; i++) commit(p, p->remotes[i]);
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

static bool take_message(fk_server *server, fk_remote *remote, fk_message *message) {
    const fk_closing *closing = &remote->connection.closing;
    fk_message taken;
    while (!(closing->cause && closing->is_ours) &&
           remote->messages_taken < remote->options.messages_per_tick &&
           fk_mailbox_take(&remote->mailbox, 0, server->message_value, NULL, NULL, &taken)) {
        remote->messages_taken++;
        // No honest client sends such a one.
        if (taken.value && !fk_floats_are_finite(
                               server->protocol.declared.messages[taken.type].schema, taken.value))
            continue;
        *message = (fk_message){taken.type, taken.value, remote->peer, remote->options.owner,
                                server->capture.tick + 1};
        return true;
    }
    return false;
}

bool fk_server_message(fk_server *server, fk_message *message) {
    const size_t count = fk_remote_map_count(&server->remotes);
    for (size_t passed = 0; passed < count; passed++, server->next_sender++) {
        server->next_sender %= count;
        if (take_message(server, fk_remote_map_data(&server->remotes)[server->next_sender],
                         message))
            return true;
    }
    return false;
}

// NULL if there is none.
static const fk_input_receiver *chosen_input(const fk_server *server, fk_peer peer) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote || !remote->inputs.value) return NULL;
    fk_choose_input(&remote->inputs, server->capture.tick + 1);
    return &remote->inputs;
}

const void *fk_server_input(fk_server *server, fk_peer peer) {
    const fk_input_receiver *inputs = chosen_input(server, peer);
    return inputs ? inputs->value : NULL;
}

fk_input_info fk_server_input_info(fk_server *server, fk_peer peer) {
    const fk_input_receiver *inputs = chosen_input(server, peer);
    return inputs ? inputs->info : (fk_input_info){.kind = FK_INPUT_NEUTRAL};
}
