#include "common/network.h"

#include <firkin/hash.h>

#include <time.h>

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

static fk_status create_link(fk_link_sim **link, const network_options *options, uint64_t latency,
                             uint64_t stream) {
    const fk_link_sim_options chosen = {
        .loss = options->loss,
        .latency = (uint32_t)latency,
        .jitter = (uint32_t)options->jitter,
        .seed = fk_hash_u64(stream, fk_hash_u64(options->seed, FK_ROOT_23))};
    return fk_link_sim_create(link, fk_heap(), &chosen);
}

// Nothing is limited, so that the figures show all that the state costs.
static fk_status connect_player(network *net, player *one) {
    const uint64_t number = one->owner;
    const fk_client_options client = {
        .session = number, .max_bytes = SIZE_MAX, .ignores_events = true};
    const fk_peer_options peer = {.session = number,
                                  .owner = one->owner,
                                  .bytes_per_tick = SIZE_MAX,
                                  .max_transfer_bytes = (size_t)1 << 31};
    fk_status status = fk_client_create(&one->client, one->world, fk_heap(), &client);
    if (status == FK_OK) status = fk_server_join(net->server, &peer, &one->peer);
    if (status == FK_OK) status = create_link(&one->down, &net->options, 0, 2 * number);
    if (status == FK_OK)
        status = create_link(&one->up, &net->options, net->options.latency, 2 * number + 1);
    if (status != FK_OK) return status;

    unsigned char greeting[FK_DEFAULT_PACKET_SIZE];
    const size_t size = fk_client_write(one->client, greeting, sizeof greeting);
    net->traffic.bytes_back += size;
    return fk_server_read(net->server, one->peer, greeting, size);
}

bool network_open(network *net, const network_options *options,
                  const fk_component_options *components, size_t count, problem *why) {
    *net = (network){.options = *options};
    if (!options->packet_size) net->options.packet_size = FK_DEFAULT_PACKET_SIZE;
    if (!options->world_size)
        net->options.world_size = largest_world_size((size_t)options->clients + 1, count);
    const fk_world_options worlds = {.size = net->options.world_size, .max_components = count};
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
        fk_link_sim_free(one->down);
        fk_link_sim_free(one->up);
        fk_client_free(one->client);
        fk_world_free(one->world);
    }
    fk_server_free(net->server);
    fk_world_free(net->world);
}

static struct timespec now(void) {
    struct timespec time = {0};
#ifdef TIME_UTC
    (void)timespec_get(&time, TIME_UTC);
#else // MinGW's older C library lacks C11's clock.
    const clock_t ticks = clock();
    time.tv_sec = ticks / CLOCKS_PER_SEC;
    time.tv_nsec = ticks % CLOCKS_PER_SEC * (1000000000 / CLOCKS_PER_SEC);
#endif
    return time;
}

static void charge_server(network *net, struct timespec start) {
    const struct timespec end = now();
    net->traffic.server_seconds +=
        (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

static bool server_succeeded(const network *net, fk_status status, problem *why) {
    return status == FK_OK || fail(why, "the server stopped: %s", fk_server_problem(net->server));
}

static bool send_state(network *net, const player *one, problem *why) {
    unsigned char packet[FK_MAX_PACKET_SIZE];
    for (size_t bytes = 0;;) {
        const struct timespec start = now();
        const size_t size = fk_server_write(net->server, one->peer, packet, sizeof packet);
        charge_server(net, start);
        if (size == 0) return true;
        bytes += size;
        net->traffic.bytes += size;
        net->traffic.most_bytes = fk_max_size(net->traffic.most_bytes, bytes);
        if (!succeeded(why, fk_link_sim_send(one->down, packet, size))) return false;
    }
}

static bool run_client(network *net, player *one, problem *why) {
    unsigned char packet[FK_MAX_PACKET_SIZE];
    size_t size;
    one->has_news = false;
    while ((size = fk_link_sim_receive(one->down, packet, sizeof packet)) > 0) {
        const fk_status status = fk_client_read(one->client, packet, size);
        if (status != FK_OK && status != FK_EXISTS)
            return fail(why, "a client stopped: %s", fk_client_problem(one->client));
        one->has_news |= status == FK_OK;
    }
    size = fk_client_write(one->client, packet, sizeof packet);
    net->traffic.bytes_back += size;
    return succeeded(why, fk_link_sim_send(one->up, packet, size));
}

static bool take_answers(network *net, const player *one, problem *why) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    for (size_t size; (size = fk_link_sim_receive(one->up, packet, sizeof packet)) > 0;) {
        const struct timespec start = now();
        const fk_status status = fk_server_read(net->server, one->peer, packet, size);
        charge_server(net, start);
        if (!server_succeeded(net, status, why)) return false;
    }
    return true;
}

static void count_packets(network *net, const player *one, fk_link_sim_stats before) {
    const fk_link_sim_stats after = fk_link_sim_stats_of(one->down);
    const uint64_t sent = after.sent - before.sent, lost = after.lost - before.lost;
    net->traffic.packets += sent;
    net->traffic.packets_lost += lost;
    if (net->drain_limit ||
        fk_client_current_tick(one->client) == fk_server_current_tick(net->server))
        return;
    net->traffic.ticks_cut_short +=
        sent >= FK_MAX_UNANSWERED_PACKETS || (!lost && !after.in_transit);
}

bool network_tick(network *net, problem *why) {
    const struct timespec start = now();
    const fk_status status = fk_server_tick(net->server);
    charge_server(net, start);
    if (!server_succeeded(net, status, why)) return false;
    for (player *one = net->players; one < net->players + net->options.clients; one++) {
        const fk_link_sim_stats before = fk_link_sim_stats_of(one->down);
        if (!send_state(net, one, why) || !run_client(net, one, why) ||
            !take_answers(net, one, why))
            return false;
        count_packets(net, one, before);
        fk_link_sim_tick(one->down);
        fk_link_sim_tick(one->up);
    }
    return true;
}

bool network_has_settled(const network *net, const player *one) {
    fk_peer_stats stats;
    return fk_server_peer_stats(net->server, one->peer, &stats) == FK_OK && stats.is_settled &&
           fk_link_sim_stats_of(one->down).in_transit == 0;
}

static void mend_link(fk_link_sim *link, uint64_t longest_delay) {
    (void)fk_link_sim_configure(link, NULL);
    for (uint64_t i = 0; i < longest_delay; i++) fk_link_sim_tick(link);
}

static bool begin_drain(network *net, problem *why) {
    size_t largest = fk_world_bytes(net->world).size;
    for (player *one = net->players; one < net->players + net->options.clients; one++) {
        mend_link(one->down, net->options.jitter);
        mend_link(one->up, net->options.latency + net->options.jitter);
        if (!take_answers(net, one, why)) return false;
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

double per_client_tick(double total, uint64_t clients, uint64_t ticks) {
    return ticks ? total / (double)clients / (double)ticks : 0;
}
