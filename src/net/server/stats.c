// What a server has sent.
#include "net/server/server.h"

static bool is_settled(const fk_server *server, const fk_remote *remote) {
    for (size_t i = 0; i < fk_words64_count(&remote->pending); i++)
        if (*fk_words64_at(&remote->pending, i) | *fk_words64_at(&remote->unconfirmed, i))
            return false;
    return server->has_tick && remote->reference != 0;
}

fk_status fk_server_peer_stats(const fk_server *server, fk_peer peer, fk_peer_stats *stats) {
    const fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    *stats = remote->stats;
    stats->is_connected = remote->handshake.is_agreed;
    stats->is_refused = remote->handshake.is_disputed;
    stats->is_settled = is_settled(server, remote);
    stats->round_trip = fk_round_trip_in_ticks(remote->round_trip);
    return FK_OK;
}

static double bytes_in(const fk_server *server, fk_peer peer, uint32_t account) {
    const fk_remote *remote = fk_remote_of(server, peer);
    uint64_t cost = remote ? remote->costs[account] : 0;
    if (!peer.bits) cost = server->costs[account];
    for (size_t i = 0; !peer.bits && i < fk_remote_map_count(&server->remotes); i++)
        cost += fk_remote_map_data(&server->remotes)[i]->costs[account];
    return (double)cost / FK_COST_OF_A_BYTE;
}

static uint32_t fields_of(const fk_sent_component *component) {
    const fk_schema *schema = component->options->schema;
    return schema ? schema->field_count : 0;
}

double fk_server_component_bytes(const fk_server *server, fk_peer peer, fk_component component) {
    const fk_protocol *protocol = &server->protocol;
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
    const fk_protocol *protocol = &server->protocol;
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
