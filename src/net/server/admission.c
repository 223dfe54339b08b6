// Lets clients in and sends them away, and tells the game of both.
#include "net/server/server.h"

static void open_connection(fk_server *server, fk_remote *remote) {
    // What was queued for a client that had not come yet is for this one.
    if (remote->connection.is_open) fk_mailbox_clear(&remote->mailbox);
    fk_input_receiver_clear(&remote->inputs);
    fk_connection_open(&remote->connection, remote->admission.request, ++server->connection_count);
    fk_remote_start_over(server, remote);
}

static bool is_same_ticket(fk_bytes a, fk_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

// Its approval goes with the old ticket, and so does the connection that was opened with that.
static bool replace_ticket(fk_server *server, fk_remote *remote, fk_bytes ticket) {
    fk_bytes *own = &remote->admission.request.note;
    void *copy = fk_recycler_take(&server->memory, ticket.size);
    if (!copy) return false;
    fk_recycle(&server->memory, (void *)own->data);
    *own = (fk_bytes){memcpy(copy, ticket.data, ticket.size), ticket.size};
    if (remote->admission.stage == FK_ADMISSION_ACCEPTED)
        (void)fk_server_rejoin(server, remote->peer, remote->options.session);
    return true;
}

// While the game decides on one ticket, no other takes its place.
fk_status fk_admit(fk_server *server, fk_remote *remote, fk_greeting greeting) {
    fk_admission *admission = &remote->admission;
    if (!is_same_ticket(admission->request.note, greeting.note)) {
        if (admission->stage == FK_ADMISSION_WAITING) return FK_OK;
        if (!replace_ticket(server, remote, greeting.note)) return FK_NO_MEMORY;
    }
    greeting.note = admission->request.note;
    admission->request = greeting;
    if (fk_is_admitted(server, remote)) {
        open_connection(server, remote);
    } else if (admission->stage == FK_ADMISSION_UNASKED) {
        admission->stage = FK_ADMISSION_WAITING;
        remote->connection.keeps_client_waiting = remote->connection.news.has_request = true;
    }
    return FK_OK;
}

fk_status fk_server_accept(fk_server *server, fk_peer peer, uint32_t owner) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    if (remote->admission.stage != FK_ADMISSION_WAITING || remote->connection.closing.cause)
        return FK_INVALID;
    fk_remote_catch_up(server, remote);
    if (remote->options.owner != owner) {
        // The next tick finds the new owner's team.
        remote->options.owner = owner;
        remote->visibility.team = 0;
        remote->visibility.must_review_all = true;
    }
    remote->admission.stage = FK_ADMISSION_ACCEPTED;
    open_connection(server, remote);
    return FK_OK;
}

fk_status fk_close_peer(fk_remote *remote, fk_close_cause cause, const char *reason, bool waits) {
    const fk_status status = fk_connection_close(&remote->connection, cause, reason);
    if (status != FK_OK) return status;
    fk_input_receiver_clear(&remote->inputs);
    fk_connection_continue_closing(&remote->connection,
                                   waits && fk_mailbox_is_sending(&remote->mailbox));
    return FK_OK;
}

fk_status fk_server_kick(fk_server *server, fk_peer peer, const char *reason) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    const bool has_had_state = remote->connection.sent.newest != 0;
    return fk_close_peer(remote, has_had_state ? FK_CLOSED_KICKED : FK_CLOSED_REFUSED, reason,
                         has_had_state);
}

fk_status fk_server_disconnect(fk_server *server, fk_peer peer, const char *reason) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_input_receiver_clear(&remote->inputs);
    fk_connection_abort(&remote->connection, reason);
    return FK_OK;
}

// A game that takes events is to get the last one, however late it asks.
static bool is_done_with(const fk_server *server, const fk_connection *connection) {
    const fk_closing *closing = &connection->closing;
    if (server->is_asked_for_events) return connection->news.told_closing;
    return closing->is_final && connection->tick - closing->since > connection->linger;
}

// From the back, since the last peer takes the place of one that leaves.
void fk_expire_peers(fk_server *server) {
    for (size_t i = fk_remote_map_count(&server->remotes); i-- > 0;) {
        const fk_remote *remote = fk_remote_map_data(&server->remotes)[i];
        const fk_connection *connection = &remote->connection;
        if (!remote->options.is_managed) continue;
        if (is_done_with(server, connection))
            (void)fk_server_leave(server, remote->peer);
        else if (fk_connection_silence(connection) / 2 >= connection->timeout)
            (void)fk_server_disconnect(server, remote->peer, "the client has been silent too long");
    }
}

static bool take_event(fk_server *server, fk_remote *remote, fk_connection_event *event) {
    const fk_closing *closing = &remote->connection.closing;
    const bool has_messages =
        closing->cause && !closing->is_ours && fk_mailbox_has_mail(&remote->mailbox);
    if (!fk_connection_next_event(&remote->connection, has_messages, &server->problem, event))
        return false;
    event->peer = remote->peer;
    event->owner = remote->options.owner;
    event->ticket = remote->admission.request.note;
    return true;
}

bool fk_server_connection_event(fk_server *server, fk_connection_event *event) {
    const size_t count = fk_remote_map_count(&server->remotes);
    server->is_asked_for_events = true;
    for (size_t passed = 0; passed < count; passed++, server->next_with_news++) {
        server->next_with_news %= count;
        if (take_event(server, fk_remote_map_data(&server->remotes)[server->next_with_news], event))
            return true;
    }
    return false;
}
