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

// An approval is for one ticket. While the game decides, no other takes that one's place.
fk_status fk_admit(fk_server *server, fk_remote *remote, fk_greeting greeting) {
    fk_admission *admission = &remote->admission;
    const fk_bytes known = admission->request.note;
    const bool is_same = is_same_ticket(known, greeting.note);
    if (!is_same && admission->stage == FK_ADMISSION_WAITING) return FK_OK;
    void *ticket =
        is_same ? (void *)known.data : fk_recycler_take(&server->memory, greeting.note.size);
    if (!is_same) {
        if (!ticket) return FK_NO_MEMORY;
        memcpy(ticket, greeting.note.data, greeting.note.size);
        fk_recycle(&server->memory, (void *)known.data);
    }
    admission->request = greeting;
    admission->request.note.data = ticket;
    if (!server->options.needs_approval || (is_same && admission->stage == FK_ADMISSION_ACCEPTED)) {
        open_connection(server, remote);
    } else if (admission->stage != FK_ADMISSION_WAITING) {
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

fk_status fk_server_kick(fk_server *server, fk_peer peer, const char *reason) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_connection *connection = &remote->connection;
    const bool has_had_state = connection->sent.newest != 0;
    const fk_status status = fk_connection_close(
        connection, has_had_state ? FK_CLOSED_KICKED : FK_CLOSED_REFUSED, reason);
    if (status != FK_OK) return status;
    fk_input_receiver_clear(&remote->inputs);
    fk_connection_continue_closing(connection,
                                   has_had_state && fk_mailbox_is_sending(&remote->mailbox));
    return FK_OK;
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
    for (size_t passed = 0; passed < count; passed++, server->next_with_news++) {
        server->next_with_news %= count;
        if (take_event(server, fk_remote_map_data(&server->remotes)[server->next_with_news], event))
            return true;
    }
    return false;
}
