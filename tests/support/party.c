#include "support/party.h"

#include <stdio.h>

static fk_world *stage_with(const fk_world_options *options, bool is_atomic) {
    const fk_component_options all[] = {{"spot", &spot_schema, .send = FK_SEND_ALL},
                                        {"hero", &hero_schema, .send = FK_SEND_ALL},
                                        {"bag", .type = int_map_type(), .send = FK_SEND_ALL,
                                         .roots_only = true, .is_atomic = is_atomic},
                                        {"frozen", .send = FK_SEND_ALL},
                                        {"purse", .type = int_map_type(), .send = FK_SEND_OWNER,
                                         .mode = FK_MODE_RAW, .roots_only = true},
                                        {"mask", &spot_schema, .send = FK_SEND_OTHERS},
                                        {"secret", &spot_schema, .send = FK_SEND_NOBODY}};
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, options));
    for (size_t i = 0; i < COUNT_OF(all); i++) registered(world, all[i]);
    return world;
}

fk_world *new_shared_stage(const fk_world_options *options) {
    return stage_with(options, false);
}

fk_world *new_atomic_stage(void) {
    return stage_with(NULL, true);
}

party party_in(fk_world *world, const fk_server_options *options) {
    party p = {.world = world};
    assert_ok(fk_server_create(&p.server, world, fk_heap(), options));
    return p;
}

guest *invite_with(party *p, fk_world *world, const fk_peer_options *peer_options,
                   const fk_client_options *client_options) {
    assert_true(p->guest_count < COUNT_OF(p->guests));
    guest *g = &p->guests[p->guest_count++];
    g->world = world;
    assert_ok(fk_client_create(&g->client, world, fk_heap(), client_options));
    assert_ok(fk_server_join(p->server, peer_options, &g->peer));
    const packet greeting = next_ack(g);
    (void)hand_to_server(p, g, &greeting);
    return g;
}

guest *invite(party *p) {
    const uint32_t number = (uint32_t)p->guest_count + 1;
    return invite_with(p, new_shared_stage(NULL),
                       &(fk_peer_options){.session = number, .owner = number},
                       &(fk_client_options){.session = number});
}

party new_party(void) {
    party p = party_in(new_shared_stage(NULL), NULL);
    invite(&p);
    return p;
}

void end_party(party *p) {
    for (size_t i = 0; i < p->guest_count; i++) {
        fk_client_free(p->guests[i].client);
        fk_world_free(p->guests[i].world);
    }
    fk_server_free(p->server);
    fk_world_free(p->world);
}

packet next_packet(const party *p, const guest *g) {
    packet sent;
    sent.size = fk_server_write(p->server, g->peer, sent.bytes, sizeof sent.bytes);
    return sent;
}

packet next_ack(const guest *g) {
    packet ack;
    ack.size = fk_client_write(g->client, ack.bytes, sizeof ack.bytes);
    return ack;
}

// From a copy that ends where the packet does, so that a sanitizer sees any read past it.
fk_status hand_to_client(const guest *g, const packet *sent) {
    void *copy = memcpy(malloc(sent->size + !sent->size), sent->bytes, sent->size);
    const fk_status status = fk_client_read(g->client, copy, sent->size);
    free(copy);
    return status;
}

fk_status hand_to_server(const party *p, const guest *g, const packet *ack) {
    return fk_server_read(p->server, g->peer, ack->bytes, ack->size);
}

packet tick_for(const party *p, const guest *g) {
    assert_ok(fk_server_tick(p->server));
    const packet sent = next_packet(p, g);
    assert_true(sent.size > 0);
    assert_int_equal(next_packet(p, g).size, 0);
    return sent;
}

size_t exchange(const party *p, const guest *g, losing lost) {
    size_t bytes = 0;
    for (packet sent; (sent = next_packet(p, g)).size > 0; bytes += sent.size)
        if (lost != LOSE_ALL) assert_ok(hand_to_client(g, &sent));
    const packet ack = next_ack(g);
    if (lost == LOSE_NOTHING) assert_ok(hand_to_server(p, g, &ack));
    return bytes;
}

size_t play_tick(const party *p, losing lost) {
    size_t bytes = 0;
    assert_ok(fk_server_tick(p->server));
    for (size_t i = 0; i < p->guest_count; i++) bytes += exchange(p, &p->guests[i], lost);
    return bytes;
}

fk_peer_stats stats_of(const party *p, const guest *g) {
    fk_peer_stats stats = {0};
    assert_ok(fk_server_peer_stats(p->server, g->peer, &stats));
    return stats;
}

size_t settle(const party *p) {
    for (size_t ticks = 1;; ticks++) {
        size_t settled = 0;
        play_tick(p, LOSE_NOTHING);
        for (size_t i = 0; i < p->guest_count; i++) {
            const guest *g = &p->guests[i];
            settled += stats_of(p, g).is_settled &&
                       fk_client_current_tick(g->client) == fk_server_current_tick(p->server);
        }
        if (settled == p->guest_count) return ticks;
        assert_true(ticks < 20000);
    }
}

static void print_value(fk_string *out, const fk_event *event, const void *value) {
    if (!value || event->component.index == HERO.index) return;
    if (event->kind == FK_EVENT_PARENT_CHANGED || event->kind == FK_EVENT_OWNER_CHANGED ||
        event->key)
        assert_ok(fk_string_appendf(out, "%u", (unsigned)fk_load(value, sizeof(uint32_t))));
    else
        assert_ok(fk_string_appendf(out, "%d", ((const spot *)value)->floor));
}

const char *take_events(const guest *g) {
    static const char *const verbs[] = {"",   " spawned", " destroyed", " owner", " parent",
                                        " +", " ",        " -",         " +",     " ",
                                        " -", " moved",   " dropped"};
    static fk_string text;
    fk_string_free(&text);
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    for (fk_event event; fk_client_event(g->client, &event);) {
        const fk_component_options *component = fk_world_describe(g->world, event.component);
        assert_ok(fk_string_appendf(&text, "%s%llu %uv%u%s%s",
                                    fk_string_is_empty(&text) ? "" : ", ",
                                    (unsigned long long)event.tick, (unsigned)event.entity.bits,
                                    (unsigned)(event.entity.bits >> 32), verbs[event.kind],
                                    component ? component->name : ""));
        if (event.key) assert_ok(fk_string_appendf(&text, "[%u]", *(const unsigned *)event.key));
        if (!event.old_value && !event.new_value) continue;
        assert_ok(fk_string_appendf(&text, " "));
        print_value(&text, &event, event.old_value);
        assert_ok(fk_string_appendf(&text, ">"));
        print_value(&text, &event, event.new_value);
    }
    return fk_string_c_str(&text);
}

int floor_of(const fk_world *world, fk_entity entity, fk_component component) {
    const spot *found = spot_on(world, entity, component);
    assert_non_null(found);
    return found->floor;
}
