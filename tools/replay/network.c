#include "replay/network.h"

enum {
    SMALLEST_WORLD = 1 << 16,
    WORLDS_SHARE = 4, // The worlds take at most one part in so many of the address space.

    DRAIN_GRACE_TICKS = 1000,
    SLOWEST_DRAIN_PACKETS = 16 // In a tick.
};

static bool can_reserve(size_t count, const fk_world_options *options) {
    if (count == 0) return true;
    fk_world *world = NULL;
    const bool can = fk_world_create(&world, options) == FK_OK && can_reserve(count - 1, options);
    fk_world_free(world);
    return can;
}

// A world cannot outgrow its size, but costs only address space until it is used. Where that is
// limited, most of it must be left for the heap.
static size_t largest_world_size(size_t count, size_t components) {
    fk_world_options options = {.size = FK_MAX_WORLD_SIZE, .max_components = components};
    while (options.size / 2 >= SMALLEST_WORLD && !can_reserve(WORLDS_SHARE * count, &options))
        options.size /= 2;
    return options.size;
}

static fk_status create_world(fk_world **world, const fk_world_options *options,
                              const fk_component_options *components) {
    fk_status status = fk_world_create(world, options);
    fk_component component;
    for (size_t i = 0; i < options->max_components && status == FK_OK; i++)
        status = fk_world_register(*world, &components[i], &component);
    return status;
}

static fk_status connect_player(network *net, player *one) {
    const fk_client_options client = {
        .session = one->owner, .max_bytes = SIZE_MAX, .ignores_events = true};
    fk_status status = fk_client_create(&one->client, one->world, fk_heap(), &client);
    one->links = (links){net->server, one->client, .traffic = &net->traffic};
    if (status == FK_OK) status = links_open(&one->links, &net->options, one->owner, one->owner);
    if (status != FK_OK) return status;

    unsigned char greeting[FK_DEFAULT_PACKET_SIZE];
    const size_t size = fk_client_write(one->client, greeting, sizeof greeting);
    net->traffic.bytes_back += size;
    return fk_server_read(net->server, one->links.peer, greeting, size);
}

bool network_open(network *net, const network_options *options,
                  const fk_component_options *components, size_t count, problem *why) {
    *net = (network){.options = *options};
    if (!options->packet_size) net->options.packet_size = FK_DEFAULT_PACKET_SIZE;
    const fk_world_options worlds = {
        .size = largest_world_size((size_t)options->clients + 1, count), .max_components = count};
    const fk_server_options server = {.max_packet_size = (size_t)net->options.packet_size,
                                      .timeout = UINT64_MAX};
    fk_status status = create_world(&net->world, &worlds, components);
    if (status == FK_OK) status = fk_server_create(&net->server, net->world, fk_heap(), &server);
    for (uint32_t i = 0; i < options->clients && status == FK_OK; i++) {
        net->players[i].owner = i + 1;
        status = create_world(&net->players[i].world, &worlds, components);
        if (status == FK_OK) status = connect_player(net, &net->players[i]);
    }
    return status == FK_OK ||
           fail(why, "cannot set up the server and its clients: %s", fk_status_text(status));
}

void network_close(network *net) {
    for (player *one = net->players; one < net->players + net->options.clients; one++) {
        links_close(&one->links);
        fk_client_free(one->client);
        fk_world_free(one->world);
    }
    fk_server_free(net->server);
    fk_world_free(net->world);
}

static bool was_cut_short(const network *net, const player *one, fk_link_sim_stats before) {
    if (net->drain_limit ||
        fk_client_current_tick(one->client) == fk_server_current_tick(net->server))
        return false;
    const fk_link_sim_stats after = fk_link_sim_stats_of(one->links.down);
    return after.sent - before.sent >= FK_MAX_UNANSWERED_PACKETS ||
           (after.lost == before.lost && !after.in_transit);
}

bool network_tick(network *net, problem *why) {
    if (!server_succeeded(net->server, fk_server_tick(net->server), why)) return false;
    for (player *one = net->players; one < net->players + net->options.clients; one++) {
        const links *both = &one->links;
        const fk_link_sim_stats before = fk_link_sim_stats_of(both->down);
        if (!links_server_send(both, why) || !links_client_receive(both, &one->has_news, why) ||
            !links_client_send(both, why) || !links_server_receive(both, why))
            return false;
        net->traffic.ticks_cut_short += was_cut_short(net, one, before);
        links_tick(both);
    }
    return true;
}

bool network_has_settled(const network *net, const player *one) {
    fk_peer_stats stats;
    return fk_server_peer_stats(net->server, one->links.peer, &stats) == FK_OK &&
           stats.is_settled && fk_link_sim_stats_of(one->links.down).in_transit == 0;
}

static bool begin_drain(network *net, problem *why) {
    size_t largest = fk_world_bytes(net->world).size;
    for (player *one = net->players; one < net->players + net->options.clients; one++) {
        links_mend(&one->links);
        if (!links_server_receive(&one->links, why)) return false;
        largest = fk_max_size(largest, fk_world_bytes(one->world).size);
    }
    net->drain_limit =
        DRAIN_GRACE_TICKS + largest / (SLOWEST_DRAIN_PACKETS * net->options.packet_size);
    return true;
}

bool network_drain(network *net, problem *why) {
    if (!net->drain_limit && !begin_drain(net, why)) return false;
    size_t settled = 0;
    while (settled < net->options.clients && network_has_settled(net, &net->players[settled]))
        settled++;
    if (settled == net->options.clients || net->traffic.drain_ticks == net->drain_limit)
        return false;
    net->traffic.drain_ticks++;
    return network_tick(net, why);
}
