#include "demo/demo.h"

#include "demo/comparison.h"

#include <inttypes.h>

static fk_status add_payload(const fk_type *type, fk_bytes block, uint64_t copies,
                             demo_totals *totals) {
    size_t size = 0;
    const fk_status status = fk_encode(type, block, NULL, 0, &size, NULL);
    totals->whole_state_bytes += copies * size;
    return status == FK_FULL ? FK_OK : status;
}

// As `replay --mode compact` has it: one map from a 32-bit id to the struct.
static fk_status measure_structs(const fk_world *world, fk_component component,
                                 demo_totals *totals) {
    const fk_field key = {.kind = FK_DATA_UNSIGNED, .size = sizeof(uint32_t)};
    const fk_field value = fk_field_of_schema(fk_world_describe(world, component)->schema);
    fk_type type;
    fk_container map = {0};
    fk_status status = fk_type_init(&type, FK_KIND_MAP, &key, &value);
    if (status == FK_OK)
        status = fk_container_init(&map, &type, fk_heap(), fk_world_count_of(world, component));
    for (fk_query q = fk_world_query(world, &component, 1); status == FK_OK && fk_query_next(&q);) {
        const uint32_t slot = (uint32_t)q.entity.bits;
        status = fk_container_put(&map, &slot, fk_query_get(&q, component));
    }
    if (status == FK_OK)
        status = add_payload(&type, fk_container_bytes(&map), totals->network.clients, totals);
    fk_container_free(&map);
    return status;
}

static fk_status measure_whole_state(const fk_world *world, demo_totals *totals) {
    fk_status status = FK_OK;
    for (fk_component c = {1}; c.index <= GAME_COMPONENTS && status == FK_OK; c.index++)
        if (fk_world_describe(world, c)->send == FK_SEND_ALL)
            status = measure_structs(world, c, totals);
    for (fk_query q = fk_world_query(world, &cargo_id, 1); status == FK_OK && fk_query_next(&q);) {
        if (fk_world_owner(world, q.entity) == FK_NO_OWNER) continue;
        cargo hold;
        status = cargo_on(&hold, world, q.entity, cargo_id);
        if (status == FK_OK) status = add_payload(cargo_type(), cargo_bytes(&hold), 1, totals);
    }
    return status;
}

// A client that lags has nothing to be compared with, until the end.
static void check_clients(const network *net, bool is_over, demo_totals *totals) {
    for (const player *one = net->players; one < net->players + net->options.clients; one++) {
        totals->leaks += count_leaks(net->world, one->world, one->owner);
        if (is_over || fk_client_current_tick(one->client) == fk_server_current_tick(net->server))
            totals->mismatches += count_disagreements(net->world, one->world, one->owner);
        totals->mismatches += is_over && !network_has_settled(net, one);
    }
}

static bool play(network *net, demo_totals *totals, problem *why) {
    game state;
    if (!succeeded(
            why, game_start(&state, net->world, (uint32_t)net->options.clients, net->options.seed)))
        return false;
    for (uint64_t tick = 0; tick < totals->ticks; tick++) {
        if (!succeeded(why, game_step(&state)) ||
            !succeeded(why, measure_whole_state(net->world, totals)) || !network_tick(net, why))
            return false;
        totals->most_entities =
            fk_max_size(totals->most_entities, fk_world_entity_count(net->world));
        check_clients(net, false, totals);
    }
    while (network_drain(net, why)) check_clients(net, false, totals);
    check_clients(net, true, totals);
    totals->traffic = net->traffic;
    return !has_failed(why);
}

bool play_demo(const network_options *options, uint64_t ticks, demo_totals *totals, problem *why) {
    fk_component_options components[GAME_COMPONENTS];
    network net;
    game_describe(components);
    *totals = (demo_totals){.network = *options, .ticks = ticks};
    const bool is_fine =
        network_open(&net, options, components, GAME_COMPONENTS, why) && play(&net, totals, why);
    network_close(&net);
    return is_fine;
}

int demo_report(const demo_totals *totals, FILE *out) {
    const network_options *link = &totals->network;
    const traffic *sent = &totals->traffic;
    const bool all_agree = totals->mismatches == 0 && totals->leaks == 0;
    (void)fprintf(out,
                  "ticks: %" PRIu64 "\n"
                  "clients: %" PRIu64 "\n"
                  "most entities: %zu\n"
                  "link: loss %g%%, latency %" PRIu64 ", jitter %" PRIu64 "\n"
                  "packets: %" PRIu64 "\n"
                  "packets lost: %" PRIu64 "\n"
                  "mismatches: %" PRIu64 "\n"
                  "leaks of private state: %" PRIu64 "\n\n",
                  totals->ticks, link->clients, totals->most_entities, 100 * link->loss,
                  link->latency, link->jitter, sent->packets, sent->packets_lost,
                  totals->mismatches, totals->leaks);
    (void)fprintf(out,
                  "                               replicated  whole state\n"
                  "bytes per tick, to one client  %10.1f  %11.1f\n"
                  "server time per tick, in us    %10.1f\n"
                  "all clients agree              %10s\n",
                  per_client_tick((double)sent->bytes, link->clients, totals->ticks),
                  per_client_tick((double)totals->whole_state_bytes, link->clients, totals->ticks),
                  1e6 * sent->server_seconds / (double)(totals->ticks + sent->drain_ticks),
                  all_agree ? "yes" : "NO");
    return !all_agree;
}
