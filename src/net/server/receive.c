// Reads a client's packets, and gives the game their messages and inputs.
#include "base/errors/problem.h"
#include "net/server/server.h"

// Inputs count their ticks from the acknowledged packet's. If that is forgotten, a later packet
// brings them again.
static fk_status read_inputs(const fk_server *server, fk_remote *remote, const fk_incoming *in,
                             fk_bytes bytes) {
    const fk_connection *connection = &remote->connection;
    if (bytes.size == 0) return FK_OK;
    if (!in->ack.sequence || !remote->inputs.value) return FK_CORRUPT;
    if (connection->closing.cause || connection->sent.newest - in->ack.sequence >= FK_WINDOW)
        return FK_OK;
    return fk_inputs_read(&remote->inputs, bytes,
                          fk_tick_of_sent(&connection->sent, in->ack.sequence, connection->tick),
                          server->capture.tick + 1);
}

static bool has_only_messages(const fk_fragment_list *fragments) {
    for (uint32_t i = 0; i < fragments->count; i++)
        if (fragments->items[i].stream != FK_MESSAGE_STREAM) return false;
    return true;
}

static fk_status read_data(fk_server *server, fk_remote *remote, fk_incoming *in) {
    fk_reader payload = fk_reader_of(in->payload, NULL, 0);
    fk_mail mail = {0};
    if (fk_require_ok(&payload, fk_connection_begin_read(&remote->connection, in)) &&
        fk_require(&payload, has_only_messages(&in->fragments), FK_CORRUPT))
        mail = fk_mailbox_inspect(&remote->mailbox, in, &payload);
    fk_status status = payload.status;
    if (status == FK_OK)
        status = read_inputs(server, remote, in, (fk_bytes){payload.at, fk_unread(&payload)});
    fk_connection_end_read(&remote->connection, in, status == FK_OK);
    if (status == FK_OK) fk_mailbox_accept(&remote->mailbox, in, mail);
    // With no messages in the protocol, a fragment is nonsense and no excess.
    return status == FK_FULL && !server->protocol.declared.message_count ? FK_CORRUPT : status;
}

fk_status fk_server_read(fk_server *server, fk_peer peer, const void *packet, size_t size) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return fk_fail(&server->problem, FK_NOT_FOUND, "there is no such peer");
    fk_incoming in;
    fk_status status =
        fk_connection_inspect(&remote->connection, (fk_bytes){packet, size}, &in, &server->problem);
    if (status != FK_OK) return status == FK_EXISTS ? FK_OK : status;
    if (in.opens) status = fk_admit(server, remote, in.greeting);
    if (in.has_data) status = read_data(server, remote, &in);
    if (status == FK_CORRUPT) return fk_fail(&server->problem, status, "the packet makes no sense");
    if (status == FK_FULL)
        return fk_fail(&server->problem, status, "the client sends more messages than it may");
    return fk_explain(&server->problem, status);
}

static bool take_message(fk_server *server, fk_remote *remote, fk_message *message) {
    const fk_closing *closing = &remote->connection.closing;
    fk_status status = closing->cause && closing->is_ours ? FK_NOT_FOUND : FK_CORRUPT;
    while (status == FK_CORRUPT && remote->messages_taken < remote->options.messages_per_tick) {
        status = fk_mailbox_take(&remote->mailbox, 0, server->message_value, NULL, NULL, message);
        remote->messages_taken += status != FK_NOT_FOUND;
    }
    if (status != FK_OK) return false;
    message->peer = remote->peer;
    message->owner = remote->options.owner;
    message->tick = server->capture.tick + 1;
    return true;
}

// The peers take turns, so that none is starved in a game that takes only so many.
bool fk_server_message(fk_server *server, fk_message *message) {
    const size_t count = fk_remote_map_count(&server->remotes);
    for (size_t passed = 0; passed < count; passed++) {
        server->last_sender = (server->last_sender + 1) % count;
        if (take_message(server, fk_remote_map_data(&server->remotes)[server->last_sender],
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
