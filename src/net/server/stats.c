// What a server has sent.
#include "net/server/server.h"

fk_status fk_server_peer_stats(const fk_server *server, fk_peer peer, fk_peer_stats *stats) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    // A peer puts its work off until it is needed, which changes nothing that a caller can see.
    fk_remote_catch_up((fk_server *)server, remote);
    const fk_connection *connection = &remote->connection;
    const fk_closing *closing = &connection->closing;
    const bool is_timed_out = fk_connection_is_timed_out(connection);
    *stats = (fk_peer_stats){
        .is_connected = fk_connection_carries_data(connection) && !is_timed_out,
        .is_refused = connection->handshake.is_disputed,
        .is_settled = server->capture.is_complete && connection->sent.reference &&
                      !remote->unsettled.total && !remote->visibility.must_review_all &&
                      fk_streams_are_idle(&connection->streams) &&
                      !fk_mailbox_is_sending(&remote->mailbox),
        .round_trip = fk_in_ticks(connection->round_trip.mean),
        .bytes = remote->bytes,
        .packets = remote->packets,
        .packets_lost = connection->packets_lost,
        .jitter = fk_in_ticks(connection->round_trip.deviation),
        .silent_ticks = fk_connection_silence(connection),
        .is_timed_out = is_timed_out,
        .kick_reason =
            closing->is_ours && closing->cause != FK_CLOSED_MISMATCH ? closing->reason : NULL};
    return FK_OK;
}

uint64_t fk_server_out_of_range_count(const fk_server *server) {
    return server->capture.out_of_range_count;
}

static uint64_t bits_in(const fk_server *server, uint64_t bytes, const uint64_t *costs,
                        uint32_t account) {
    if (account != FK_OVERHEAD_ACCOUNT) return costs[account];
    uint64_t rest = 8 * bytes;
    for (size_t i = FK_OVERHEAD_ACCOUNT + 1; i < server->account_count; i++) rest -= costs[i];
    return rest;
}

static double bytes_in(const fk_server *server, fk_peer peer, uint32_t account) {
    const fk_remote *remote = fk_remote_of(server, peer);
    uint64_t bits = remote ? bits_in(server, remote->bytes, remote->costs, account) : 0;
    if (!peer.bits) bits = bits_in(server, server->bytes, server->costs, account);
    for (size_t i = 0; !peer.bits && i < fk_remote_map_count(&server->remotes); i++) {
        remote = fk_remote_map_data(&server->remotes)[i];
        bits += bits_in(server, remote->bytes, remote->costs, account);
    }
    return (double)bits / 8;
}

static uint32_t fields_of(const fk_sent_component *component) {
    const fk_schema *schema = component->options->schema;
    return schema ? schema->field_count : 0;
}

double fk_server_component_bytes(const fk_server *server, fk_peer peer, fk_component component) {
    const fk_compiled_protocol *protocol = &server->protocol;
    if (!component.index) return bytes_in(server, peer, FK_OVERHEAD_ACCOUNT);
    double bytes = 0;
    for (uint32_t i = 0; i < protocol->component_count; i++) {
        const fk_sent_component *sent = &protocol->components[i];
        if (sent->id.index != component.index) continue;
        bytes += bytes_in(server, peer, fk_component_account(i));
        for (uint32_t field = 0; field < fields_of(sent); field++)
            bytes += bytes_in(server, peer, fk_field_account(protocol, sent->first_field + field));
    }
    return bytes;
}

bool fk_server_field_cost(const fk_server *server, size_t index, fk_field_cost *cost) {
    const fk_compiled_protocol *protocol = &server->protocol;
    for (const fk_sent_component *component = protocol->components;
         component < protocol->components + protocol->component_count; component++) {
        if (index - component->first_field >= fields_of(component)) continue;
        *cost = (fk_field_cost){
            component->id, component->options->schema->fields[index - component->first_field].name,
            bytes_in(server, (fk_peer){0}, fk_field_account(protocol, (uint32_t)index))};
        return true;
    }
    return false;
}
