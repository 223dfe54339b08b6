// Ends a connection, and tells the game what has become of it.
#include "net/connection/connection.h"

static void begin_closing(fk_connection *connection, uint8_t cause, bool is_ours, fk_bytes reason) {
    fk_closing *closing = &connection->closing;
    *closing = (fk_closing){cause, is_ours, .since = connection->tick};
    if (reason.size) memcpy(closing->reason, reason.data, fk_cut_text(reason, UINT8_MAX));
    connection->news.has_request = false;
}

static void make_final(fk_connection *connection) {
    if (!connection->closing.is_final) connection->closing.since = connection->tick;
    connection->closing.is_final = true;
}

static bool has_lingered(const fk_connection *connection) {
    return connection->tick - connection->closing.since >= connection->linger;
}

static fk_bytes bytes_of(const char *reason) {
    return (fk_bytes){reason, reason ? strlen(reason) : 0};
}

fk_status fk_connection_close(fk_connection *connection, fk_close_cause cause, const char *reason) {
    if (connection->closing.cause) return FK_EXISTS;
    begin_closing(connection, (uint8_t)cause, true, bytes_of(reason));
    return FK_OK;
}

void fk_connection_abort(fk_connection *connection, const char *reason) {
    fk_closing *closing = &connection->closing;
    if (!closing->cause) begin_closing(connection, FK_CLOSED_DISCONNECTED, false, bytes_of(reason));
    make_final(connection);
    closing->is_shared = true;
    closing->owes_farewell = false;
}

void fk_connection_continue_closing(fk_connection *connection, bool has_messages) {
    if (connection->closing.cause &&
        (!has_messages || !connection->is_open || has_lingered(connection)))
        make_final(connection);
}

bool fk_closing_take_farewell(fk_connection *connection) {
    fk_closing *closing = &connection->closing;
    const bool is_due =
        closing->owes_farewell || (!closing->is_shared && !has_lingered(connection));
    closing->owes_farewell = false;
    return is_due;
}

// A client that has had no data knows no number, and nor does a server that has refused it.
static bool is_of_this_connection(const fk_connection *connection, const fk_greeting *greeting) {
    if (!connection->handshake.is_server)
        return greeting->attempt == connection->attempt &&
               (!greeting->number || !connection->is_open ||
                !fk_is_later(connection->number, greeting->number));
    if (!connection->is_open) return !greeting->number || connection->closing.cause;
    return greeting->attempt == connection->attempt &&
           (greeting->number ? greeting->number == connection->number : !connection->is_confirmed);
}

static bool may_give(bool is_server, uint8_t cause) {
    return is_server ? cause >= FK_CLOSED_REFUSED && cause <= FK_CLOSED_TOO_SLOW
                     : cause == FK_CLOSED_LEFT;
}

static void read_farewell(fk_connection *connection, const fk_greeting *greeting) {
    fk_closing *closing = &connection->closing;
    const bool is_echo = closing->is_ours && greeting->farewell == closing->cause;
    if (!is_of_this_connection(connection, greeting) ||
        !(is_echo || may_give(!connection->handshake.is_server, greeting->farewell)))
        return;
    if (!closing->cause) begin_closing(connection, greeting->farewell, false, greeting->note);
    make_final(connection);
    closing->is_shared = true;
    closing->owes_farewell = !closing->is_ours;
}

void fk_closing_read(fk_connection *connection, const fk_greeting *greeting) {
    fk_closing *closing = &connection->closing;
    if (connection->handshake.verdict && !closing->cause) {
        begin_closing(connection, FK_CLOSED_MISMATCH, true, (fk_bytes){0});
        make_final(connection);
    }
    if (connection->handshake.is_disputed) return;
    // A farewell has to name the attempt that the client is making now.
    if (connection->handshake.is_server &&
        (!connection->is_open || (closing->is_final && closing->is_ours && !greeting->farewell)))
        connection->attempt = greeting->attempt;
    if (greeting->farewell)
        read_farewell(connection, greeting);
    else
        closing->owes_farewell |= closing->is_final && closing->is_ours;
}

static fk_connection_event_kind take_news(fk_connection *connection, bool has_messages) {
    fk_connection_news *news = &connection->news;
    const fk_closing *closing = &connection->closing;
    // A client knows its owner only from a packet that it could apply.
    if (news->has_opening && (connection->handshake.is_server || connection->received.newest)) {
        const bool is_first = !news->told_opening;
        news->has_opening = false;
        news->told_opening = true;
        return is_first ? FK_CONNECTION_OPENED : FK_CONNECTION_REOPENED;
    }
    if (news->has_request) {
        news->has_request = false;
        return FK_CONNECTION_REQUESTED;
    }
    if (closing->cause) {
        const bool is_over = closing->is_final &&
                             ((closing->is_shared && !closing->owes_farewell && !has_messages) ||
                              has_lingered(connection));
        if (!is_over || news->told_closing) return 0;
        news->told_closing = true;
        return FK_CONNECTION_CLOSED;
    }
    if (news->told_timeout == fk_connection_is_timed_out(connection)) return 0;
    news->told_timeout = !news->told_timeout;
    return news->told_timeout ? FK_CONNECTION_TIMED_OUT : FK_CONNECTION_RESUMED;
}

bool fk_connection_next_event(fk_connection *connection, bool has_messages, fk_problem *words,
                              fk_connection_event *event) {
    const fk_connection_event_kind kind = take_news(connection, has_messages);
    if (!kind) return false;
    *event = (fk_connection_event){kind, .reason = ""};
    if (kind == FK_CONNECTION_TIMED_OUT)
        event->reason = connection->handshake.is_server ? "the client has fallen silent"
                                                        : "the server has fallen silent";
    if (kind != FK_CONNECTION_CLOSED) return true;
    event->cause = (fk_close_cause)connection->closing.cause;
    event->reason = fk_explain_verdict(&connection->handshake, words) == FK_OK
                        ? connection->closing.reason
                        : words->text;
    return true;
}
