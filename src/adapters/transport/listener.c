#include "adapters/transport/listener.h"

#include "adapters/os/system.h"
#include "base/errors/problem.h"

#define DEFAULT_MAX_PEERS 256
#define DEFAULT_MAX_HANDSHAKES 64
#define MOST_OF_EITHER 0x100000

// Links that have no peer yet

// One subscriber has a whole network of IPv6.
static fk_ip host_of(fk_ip ip) {
    if (!fk_ip_is_v4(&ip)) memset(ip.bytes + sizeof ip / 2, 0, sizeof ip / 2);
    return ip;
}

static void end_handshake(fk_listener *self, const fk_server_link *link) {
    self->transport.stats.handshakes--;
    if (--*fk_host_counts_find(&self->handshakes, link->host) == 0)
        fk_host_counts_remove(&self->handshakes, link->host);
}

// So that no host can keep the others out, the one with the most loses its oldest.
static bool make_room_for(fk_listener *self, fk_ip host) {
    uint32_t most = fk_host_counts_get_or(&self->handshakes, host, 0) + 1;
    fk_server_link *loser = NULL;
    for (fk_server_links_iter it = fk_server_links_iterate(&self->links);
         fk_server_links_next(&it);) {
        fk_server_link *link = *it.value;
        if (link->peer.bits || link->is_ended) continue;
        const uint32_t count = *fk_host_counts_find(&self->handshakes, link->host);
        if (count <= most) continue;
        most = count;
        loser = link;
    }
    if (loser) fk_listener_end(self, loser, false);
    return loser != NULL;
}

bool fk_listener_add(fk_listener *self, fk_server_link *link, fk_ip from) {
    fk_transport *transport = &self->transport;
    *link =
        (fk_server_link){.host = host_of(from), .deadline = transport->now + FK_HANDSHAKE_SECONDS};
    if (transport->stats.handshakes == self->max_handshakes && !make_room_for(self, link->host))
        return false;
    if (fk_server_links_push(&self->links, link) != FK_OK) {
        transport->failure = fk_explain(&transport->problem, FK_NO_MEMORY);
        return false;
    }
    ++*fk_host_counts_get_or_add(&self->handshakes, link->host, NULL); // It has room for all.
    transport->stats.handshakes++;
    return true;
}

void *fk_listener_new_link(fk_listener *self, size_t size, fk_ip from) {
    fk_server_link *made = fk_transport_take(&self->transport, size);
    if (made && fk_listener_add(self, made, from)) return made;
    fk_transport_give_back(&self->transport, made, size);
    return NULL;
}

// Peers

void fk_listener_end(fk_listener *self, fk_server_link *link, bool is_farewell) {
    if (link->is_ended) return;
    link->is_ended = self->has_ended_links = true;
    if (!link->peer.bits) {
        end_handshake(self, link);
        return;
    }
    fk_listener_peers_find(&self->peers, link->key)->link = NULL;
    if (is_farewell)
        (void)fk_server_disconnect(self->server, link->peer, "the client has disconnected");
}

// NULL if there is no room even to say so.
static fk_listener_peer *add_peer(fk_listener *self, fk_resume_key key) {
    fk_transport *transport = &self->transport;
    const size_t surplus = fk_listener_peers_count(&self->peers) - transport->stats.peers;
    const fk_kick *kick = fk_kicks_find(&self->kicks, key);
    fk_listener_peer made = {.is_surplus = kick || transport->stats.peers == self->max_peers};
    if (made.is_surplus && surplus == self->max_handshakes) return NULL;
    fk_status status = fk_server_join(self->server, &self->peer_options, &made.peer);
    if (status == FK_OK) status = fk_listener_peers_add(&self->peers, key, made);
    if (status != FK_OK) {
        (void)fk_server_leave(self->server, made.peer);
        transport->failure = fk_explain(&transport->problem, status);
        return NULL;
    }
    if (made.is_surplus)
        (void)fk_server_kick(self->server, made.peer, kick ? kick->reason : "the server is full");
    else
        transport->stats.peers++;
    return fk_listener_peers_find(&self->peers, key);
}

static bool attach(fk_listener *self, fk_server_link *link, fk_bytes message) {
    if (message.size < sizeof link->key) return false;
    memcpy(&link->key, message.data, sizeof link->key);
    fk_listener_peer *known = fk_listener_peers_find(&self->peers, link->key);
    if (!known && !(known = add_peer(self, link->key))) return false;
    if (known->link) fk_listener_end(self, known->link, false);
    end_handshake(self, link);
    known->link = link;
    link->peer = known->peer;
    self->transport.stats.connections++;
    return true;
}

// Without memory, it is tried again in the next tick.
static bool remember_kick(fk_listener *self, fk_resume_key key, const char *reason) {
    if (fk_kicks_count(&self->kicks) == self->max_peers) {
        fk_kicks_iter oldest = fk_kicks_iterate(&self->kicks);
        (void)fk_kicks_next(&oldest);
        fk_kicks_remove_at(&oldest);
    }
    fk_kick *kick = fk_kicks_get_or_add(&self->kicks, key, NULL);
    if (kick) memcpy(kick->reason, reason, strlen(reason) + 1);
    return kick != NULL;
}

static void follow_peers(fk_listener *self) {
    for (fk_listener_peers_iter it = fk_listener_peers_iterate(&self->peers);
         fk_listener_peers_next(&it);) {
        fk_listener_peer *known = it.value;
        fk_peer_stats stats;
        if (fk_server_peer_stats(self->server, known->peer, &stats) != FK_OK) {
            if (known->link) fk_listener_end(self, known->link, false);
            self->transport.stats.peers -= !known->is_surplus;
            fk_listener_peers_remove_at(&it);
        } else if (stats.kick_reason && !known->is_surplus && !known->is_kicked) {
            known->is_kicked = remember_kick(self, *it.key, stats.kick_reason);
        }
    }
}

// Messages

void fk_listener_read(fk_listener *self, fk_server_link *link, fk_bytes message) {
    if (link->is_ended) return;
    if (!link->peer.bits && !attach(self, link, message)) {
        fk_listener_end(self, link, false);
        return;
    }
    const size_t key_size = sizeof link->key;
    if (message.size >= key_size && memcmp(message.data, &link->key, key_size) == 0) {
        link->owes_answer = true;
        message = (fk_bytes){(const char *)message.data + key_size, message.size - key_size};
    }
    // What one client sends is no failure of the server's.
    if (message.size) (void)fk_server_read(self->server, link->peer, message.data, message.size);
}

size_t fk_listener_write(fk_listener *self, fk_server_link *link, unsigned char *out, size_t room) {
    if (!fk_server_link_has_peer(link)) return 0;
    const size_t size = fk_server_write(self->server, link->peer, out, room);
    const bool answers = link->owes_answer && size == 0; // A packet is an answer too.
    link->owes_answer = false;
    if (answers) out[0] = 0;
    return answers ? FK_KEY_ANSWER_SIZE : size;
}

// The transport

static void close_ended_links(fk_listener *self) {
    if (!self->has_ended_links) return;
    self->has_ended_links = false;
    fk_server_link **links = fk_server_links_data(&self->links);
    size_t kept = 0;
    for (size_t i = 0; i < fk_server_links_count(&self->links); i++) {
        if (links[i]->is_ended)
            self->ops->close_link(self, links[i]);
        else
            links[kept++] = links[i];
    }
    (void)fk_server_links_resize(&self->links, kept);
}

static void end_late_links(fk_listener *self) {
    for (fk_server_links_iter it = fk_server_links_iterate(&self->links);
         fk_server_links_next(&it);)
        if (!(*it.value)->peer.bits && self->transport.now > (*it.value)->deadline)
            fk_listener_end(self, *it.value, false);
}

static void receive(fk_transport *transport) {
    fk_listener *self = (fk_listener *)transport;
    self->ops->receive(self);
    if (transport->is_first_round && transport->stats.handshakes) end_late_links(self);
    close_ended_links(self);
}

static void wait_for_input(fk_transport *transport, double seconds) {
    fk_listener *self = (fk_listener *)transport;
    self->ops->wait(self, seconds);
}

static void flush(fk_transport *transport) {
    fk_listener *self = (fk_listener *)transport;
    self->ops->send(self);
    follow_peers(self);
    close_ended_links(self);
}

static void disconnect_all(fk_listener *self) {
    for (fk_server_links_iter it = fk_server_links_iterate(&self->links);
         fk_server_links_next(&it);)
        fk_listener_end(self, *it.value, false);
    close_ended_links(self);
    for (fk_listener_peers_iter it = fk_listener_peers_iterate(&self->peers);
         fk_listener_peers_next(&it);)
        (void)fk_server_disconnect(self->server, it.value->peer, "the transport has closed");
}

static void close_all(fk_transport *transport) {
    fk_listener *self = (fk_listener *)transport;
    if (self->server) disconnect_all(self);
    self->ops->close(self);
    fk_server_links_free(&self->links);
    fk_listener_peers_free(&self->peers);
    fk_kicks_free(&self->kicks);
    fk_host_counts_free(&self->handshakes);
}

static fk_status choose_limits(fk_listener *self, const fk_listen_options *options,
                               fk_problem *problem) {
    self->max_peers = options->max_peers ? options->max_peers : DEFAULT_MAX_PEERS;
    self->max_handshakes =
        options->max_handshakes ? options->max_handshakes : DEFAULT_MAX_HANDSHAKES;
    self->peer_options = options->peer;
    self->peer_options.is_managed = true;
    if (self->max_peers > MOST_OF_EITHER || self->max_handshakes > MOST_OF_EITHER)
        return fk_fail(problem, FK_TOO_LARGE, "max_peers and max_handshakes are at most %d",
                       MOST_OF_EITHER);
    if (options->peer.bytes_per_tick && options->peer.bytes_per_tick < FK_MIN_PACKET_SIZE)
        return fk_fail(problem, FK_INVALID, "bytes_per_tick is at least %d", FK_MIN_PACKET_SIZE);
    return FK_OK;
}

static fk_status make_tables(fk_listener *self, fk_problem *problem) {
    const fk_allocator allocator = self->transport.allocator;
    if (!fk_random_bytes(&self->seed, sizeof self->seed))
        return fk_fail(problem, FK_IO, "the system gives no random numbers");
    const fk_options growing = {.seed = self->seed},
                     whole = {.capacity = self->max_handshakes, .seed = self->seed};
    fk_status status = fk_server_links_init(&self->links, allocator, 0);
    if (status == FK_OK) status = fk_listener_peers_init_with(&self->peers, allocator, &growing);
    if (status == FK_OK) status = fk_kicks_init_with(&self->kicks, allocator, &growing);
    if (status == FK_OK) status = fk_host_counts_init_with(&self->handshakes, allocator, &whole);
    return fk_explain(problem, status);
}

static fk_status start(fk_listener *self, fk_server *server, const fk_listen_options *options,
                       fk_problem *problem) {
    fk_address_list found;
    const char *name = options->address ? options->address : "127.0.0.1";
    fk_status status = choose_limits(self, options, problem);
    if (status == FK_OK) status = fk_resolve(name, options->port, &found, problem);
    if (status == FK_OK) status = make_tables(self, problem);
    if (status != FK_OK) return status;
    self->address = found.items[0];
    self->server = server;
    status = self->ops->start(self, options, problem);
    self->transport.stats.port = (uint16_t)self->address.port;
    return status;
}

fk_status fk_listener_create(fk_transport **transport, const fk_listener_ops *ops,
                             fk_server *server, fk_allocator allocator,
                             const fk_listen_options *options, fk_problem *problem) {
    static const fk_transport_ops transport_ops = {receive, wait_for_input, flush, close_all};
    static const fk_listen_options defaults = {0};
    fk_listener *self = (fk_listener *)fk_transport_new(&transport_ops, ops->size, allocator);
    if (!self) return fk_explain(problem, FK_NO_MEMORY);
    self->ops = ops;
    const fk_status status = start(self, server, options ? options : &defaults, problem);
    return fk_transport_finish(&self->transport, status, transport);
}
