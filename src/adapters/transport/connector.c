#include "adapters/transport/connector.h"

#include "adapters/os/system.h"
#include "base/errors/problem.h"

// After so long a silence the client asks for an answer, and after so long without one it opens
// another link.
#define SILENT_SECONDS 0.25
#define UNANSWERED_SECONDS 1.0
// How long a link may take to open, until and after the first sign of a server.
#define SECONDS_TO_FIND 3.0
#define SECONDS_TO_OPEN 10.0
// The pause between rounds of all addresses grows by the first, up to the second.
#define PAUSE_STEP 0.125
#define LONGEST_PAUSE 2.0

void fk_connector_read(fk_connector *self, fk_bytes message) {
    fk_transport *transport = &self->transport;
    self->heard_at = transport->now;
    self->asked_at = 0;
    self->failures = 0;
    if (message.size <= FK_KEY_ANSWER_SIZE) return;
    const fk_status status = fk_client_read(self->client, message.data, message.size);
    // The rest are normal, or come as events.
    if (status == FK_FULL || status == FK_TOO_LARGE || status == FK_NO_MEMORY)
        transport->failure =
            fk_fail(&transport->problem, status, "%s", fk_client_problem(self->client));
}

void fk_connector_lose(fk_connector *self, fk_client_link *link, const char *reason) {
    if (link->state == FK_LINK_OPENING)
        (void)fk_fail(&self->transport.problem, FK_IO, "%s", reason);
    link->state = FK_LINK_LOST;
}

void fk_connector_refuse(fk_connector *self, const char *reason) {
    fk_transport *transport = &self->transport;
    transport->failure = fk_fail(&transport->problem, FK_MISMATCH, "%s", reason);
    fk_client_disconnect(self->client, transport->problem.text);
}

void fk_connector_wait(fk_connector *self, double seconds) {
    fk_socket sockets[FK_LINKS];
    size_t count = 0;
    for (size_t i = 0; i < FK_LINKS; i++)
        if (self->links[i]) sockets[count++] = self->links[i]->socket;
    fk_socket_wait(sockets, count, seconds);
}

static void close_link(fk_connector *self, size_t which, bool says_farewell) {
    fk_client_link *link = self->links[which];
    if (!link) return;
    self->ops->close_link(self, link, says_farewell && link->state == FK_LINK_OPEN);
    fk_transport_give_back(&self->transport, link, self->ops->link_size);
    self->links[which] = NULL;
}

// An attempt counts as failed until the server is heard on it.
static void begin_attempt(fk_connector *self) {
    fk_client_link *link = fk_transport_take(&self->transport, self->ops->link_size);
    if (!link) return;
    const size_t count = self->addresses.count;
    if (self->failures++) self->address = (self->address + 1) % count;
    const size_t rounds = self->failures / count;
    const double pause = self->failures % count ? 0 : PAUSE_STEP * (double)rounds;
    self->attempted_at = self->transport.now;
    self->retry_at = self->attempted_at + (pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE);
    self->links[FK_NEXT_LINK] = link;
    self->ops->open_link(self, link, &self->addresses.items[self->address]);
}

static void switch_links(fk_connector *self) {
    close_link(self, FK_CURRENT_LINK, false);
    self->links[FK_CURRENT_LINK] = self->links[FK_NEXT_LINK];
    self->links[FK_NEXT_LINK] = NULL;
    self->heard_at = self->asked_at = 0;
    self->transport.stats.connections++;
    self->transport.problem.text[0] = 0;
}

static bool needs_link(const fk_connector *self) {
    if (fk_client_is_closed(self->client)) return false;
    return !self->links[FK_CURRENT_LINK] ||
           (self->asked_at != 0 && self->transport.now - self->asked_at > UNANSWERED_SECONDS);
}

static void follow_attempt(fk_connector *self, fk_client_link *next) {
    const double allowed = next->is_answered ? SECONDS_TO_OPEN : SECONDS_TO_FIND;
    if (next->state == FK_LINK_OPENING && self->transport.now - self->attempted_at > allowed)
        fk_connector_lose(self, next, "the server does not answer");
    if (next->state == FK_LINK_LOST || !needs_link(self))
        close_link(self, FK_NEXT_LINK, false);
    else if (next->state == FK_LINK_OPEN)
        switch_links(self);
}

// A client that the game has rejoined after it closed is another to the server.
static void notice_rejoin(fk_connector *self) {
    const bool is_closed = fk_client_is_closed(self->client);
    if (self->was_closed && !is_closed) {
        close_link(self, FK_CURRENT_LINK, true);
        (void)fk_random_bytes(&self->key, sizeof self->key);
    }
    self->was_closed = is_closed;
}

static void receive(fk_transport *transport) {
    fk_connector *self = (fk_connector *)transport;
    fk_client_link **links = self->links;
    notice_rejoin(self);
    if (!links[FK_NEXT_LINK] && needs_link(self) && transport->now >= self->retry_at)
        begin_attempt(self);
    for (size_t i = 0; i < FK_LINKS; i++)
        if (links[i] && links[i]->state != FK_LINK_LOST) self->ops->receive(self, links[i]);
    if (links[FK_CURRENT_LINK] && links[FK_CURRENT_LINK]->state == FK_LINK_LOST)
        close_link(self, FK_CURRENT_LINK, false);
    if (links[FK_NEXT_LINK]) follow_attempt(self, links[FK_NEXT_LINK]);
    transport->stats.handshakes = links[FK_NEXT_LINK] != NULL;
    notice_rejoin(self);
}

static void wait_for_input(fk_transport *transport, double seconds) {
    fk_connector *self = (fk_connector *)transport;
    self->ops->wait(self, seconds);
}

// A packet is written even with no link, since that is how a client without a clock counts time.
static void flush(fk_transport *transport) {
    fk_connector *self = (fk_connector *)transport;
    notice_rejoin(self);
    fk_client_link *link = self->links[FK_CURRENT_LINK];
    const bool is_open = link && link->state == FK_LINK_OPEN;
    const bool asks = self->heard_at == 0 || transport->now - self->heard_at > SILENT_SECONDS;
    unsigned char message[FK_MAX_LINK_MESSAGE];
    const size_t room = is_open ? link->room : sizeof message, start = asks ? sizeof self->key : 0;
    memcpy(message, &self->key, start);
    const size_t size = fk_client_write(self->client, message + start, room - start);
    if (!is_open || (size == 0 && (!asks || fk_client_is_closed(self->client)))) return;
    if (asks && self->asked_at == 0) self->asked_at = transport->now;
    self->ops->send(self, link, (fk_bytes){message, start + size});
}

static void close_all(fk_transport *transport) {
    fk_connector *self = (fk_connector *)transport;
    close_link(self, FK_NEXT_LINK, false);
    close_link(self, FK_CURRENT_LINK, true);
    if (self->client) fk_client_disconnect(self->client, "the transport has closed");
    if (self->ops->close) self->ops->close(self);
}

fk_status fk_connector_create(fk_transport **transport, const fk_connector_ops *ops,
                              fk_client *client, fk_allocator allocator,
                              const fk_connect_options *options, fk_problem *problem) {
    static const fk_transport_ops transport_ops = {receive, wait_for_input, flush, close_all};
    static const fk_connect_options defaults = {0};
    fk_connector *self = (fk_connector *)fk_transport_new(&transport_ops, ops->size, allocator);
    if (!self) return fk_explain(problem, FK_NO_MEMORY);
    self->ops = ops;
    self->addresses.count = 1;
    const fk_status status = fk_random_bytes(&self->key, sizeof self->key)
                                 ? ops->start(self, options ? options : &defaults, problem)
                                 : fk_fail(problem, FK_IO, "the system gives no random numbers");
    if (status == FK_OK) self->client = client;
    return fk_transport_finish(&self->transport, status, transport);
}

fk_status fk_connector_host(fk_connector *self, const fk_connect_options *options,
                            const char **host, fk_problem *problem) {
    *host = options->address ? options->address : "localhost";
    self->transport.stats.port = options->port;
    return options->port ? FK_OK : fk_fail(problem, FK_INVALID, "the server's port is not given");
}

fk_status fk_connector_resolve(fk_connector *self, const fk_connect_options *options,
                               const char **host, fk_problem *problem) {
    const fk_status status = fk_connector_host(self, options, host, problem);
    return status == FK_OK ? fk_resolve(*host, options->port, &self->addresses, problem) : status;
}
