#include "common/links.h"

#include <firkin/hash.h>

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
fk_status links_open(links *self, const network_options *options, uint32_t number, uint32_t owner) {
    const fk_peer_options peer = {.session = number,
                                  .owner = owner,
                                  .bytes_per_tick = SIZE_MAX,
                                  .max_transfer_bytes = (size_t)1 << 31};
    fk_status status = fk_server_join(self->server, &peer, &self->peer);
    if (status == FK_OK) status = create_link(&self->down, options, 0, 2ULL * number);
    if (status == FK_OK) status = fk_link_sim_create(&self->unread, fk_heap(), NULL);
    if (status != FK_OK) return status;
    return create_link(&self->up, options, options->latency, 2ULL * number + 1);
}

void links_close(links *self) {
    fk_link_sim_free(self->down);
    fk_link_sim_free(self->up);
    fk_link_sim_free(self->unread);
}

struct timespec wall_time(void) {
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

double seconds_since(struct timespec start) {
    const struct timespec end = wall_time();
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

bool server_succeeded(const fk_server *server, fk_status status, problem *why) {
    return status == FK_OK || fail(why, "the server stopped: %s", fk_server_problem(server));
}

bool links_server_send(const links *self, problem *why) {
    unsigned char packet[FK_MAX_PACKET_SIZE];
    traffic *sums = self->traffic;
    for (size_t bytes = 0;;) {
        const struct timespec start = wall_time();
        const size_t size = fk_server_write(self->server, self->peer, packet, sizeof packet);
        sums->server_seconds += seconds_since(start);
        if (size == 0) return true;
        const uint64_t lost = fk_link_sim_stats_of(self->down).lost;
        if (!succeeded(why, fk_link_sim_send(self->down, packet, size))) return false;
        bytes += size;
        sums->bytes += size;
        sums->most_bytes = fk_max_size(sums->most_bytes, bytes);
        sums->packets++;
        sums->packets_lost += fk_link_sim_stats_of(self->down).lost - lost;
    }
}

bool links_server_receive(const links *self, problem *why) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    for (size_t size; (size = fk_link_sim_receive(self->up, packet, sizeof packet)) > 0;) {
        const struct timespec start = wall_time();
        const fk_status status = fk_server_read(self->server, self->peer, packet, size);
        self->traffic->server_seconds += seconds_since(start);
        const bool has_left = status == FK_NOT_FOUND; // Its last packets were still on their way.
        if (!has_left && !server_succeeded(self->server, status, why)) return false;
    }
    return true;
}

bool links_client_send(const links *self, problem *why) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    const size_t size = fk_client_write(self->client, packet, sizeof packet);
    self->traffic->bytes_back += size;
    return succeeded(why, fk_link_sim_send(self->up, packet, size));
}

// A packet that finds no memory is lost.
static void gather(const links *self, unsigned char packet[FK_MAX_PACKET_SIZE]) {
    for (size_t size; (size = fk_link_sim_receive(self->down, packet, FK_MAX_PACKET_SIZE)) > 0;)
        (void)fk_link_sim_send(self->unread, packet, size);
}

bool links_client_receive(const links *self, bool *has_news, problem *why) {
    unsigned char packet[FK_MAX_PACKET_SIZE];
    if (has_news) *has_news = false;
    gather(self, packet);
    for (size_t size; (size = fk_link_sim_receive(self->unread, packet, sizeof packet)) > 0;) {
        const fk_status status = fk_client_read(self->client, packet, size);
        if (status != FK_OK && status != FK_EXISTS)
            return fail(why, "a client stopped: %s", fk_client_problem(self->client));
        if (has_news && status == FK_OK) *has_news = true;
    }
    return true;
}

void links_tick(const links *self) {
    unsigned char packet[FK_MAX_PACKET_SIZE];
    gather(self, packet);
    fk_link_sim_tick(self->down);
    fk_link_sim_tick(self->up);
}

void links_mend(const links *self) {
    (void)fk_link_sim_configure(self->down, NULL);
    (void)fk_link_sim_configure(self->up, NULL);
    for (int i = 0; i < MAX_LATENCY + MAX_JITTER; i++) links_tick(self);
}

double per_client_tick(double total, uint64_t clients, uint64_t ticks) {
    return ticks ? total / (double)clients / (double)ticks : 0;
}
