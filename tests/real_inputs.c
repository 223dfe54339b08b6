// Usage: real_inputs LATENCY MOST_BYTES <melee-inputs.csv
// Sends two people's recorded controllers, with each acknowledgement so many ticks late. Fails if
// the server uses another input than was made, or a client's mean packet is larger than that.
#include "support/support.h"

#include <firkin/client.h>
#include <firkin/link_sim.h>
#include <firkin/server.h>

#include <stdio.h>

FK_STRUCT(pad, (int8_t, stick_x), (int8_t, stick_y), (int8_t, c_x), (int8_t, c_y),
          (uint8_t, trigger), (uint16_t, buttons));

#define FK_NAME pads
#define FK_VALUE pad
#include <firkin/array.h>

enum { PLAYERS = 2, COLUMNS = 8 };

static void read_recording(pads recorded[PLAYERS]) {
    char line[128];
    assert_non_null(fgets(line, sizeof line, stdin));
    while (fgets(line, sizeof line, stdin)) {
        long cells[COLUMNS];
        char *at = line;
        for (size_t i = 0; i < COLUMNS; i++, at++) cells[i] = strtol(at, &at, 10);
        assert_in_range(cells[1], 0, PLAYERS - 1);
        const pad value = {(int8_t)cells[2], (int8_t)cells[3],  (int8_t)cells[4],
                           (int8_t)cells[5], (uint8_t)cells[6], (uint16_t)cells[7]};
        assert_ok(pads_push(&recorded[cells[1]], value));
    }
}

// Returns the client's bytes, its greetings among them.
static size_t send_all(const pads *recorded, uint32_t latency) {
    static const fk_protocol protocol = {.input = &pad_schema};
    const fk_field whole = fk_field_of_schema(&pad_schema);
    fk_world *worlds[2];
    fk_server *server;
    fk_client *client;
    fk_link_sim *up;
    fk_peer peer;
    for (size_t i = 0; i < 2; i++) assert_ok(fk_world_create(&worlds[i], NULL));
    assert_ok(fk_server_create(&server, worlds[0], fk_heap(),
                               &(fk_server_options){.protocol = &protocol}));
    assert_ok(fk_server_join(server, NULL, &peer));
    assert_ok(fk_client_create(&client, worlds[1], fk_heap(),
                               &(fk_client_options){.protocol = &protocol}));
    assert_ok(fk_link_sim_create(&up, fk_heap(), &(fk_link_sim_options){.latency = latency}));
    const size_t lead = latency + 2, warm_up = 3 * lead;
    size_t total = 0, size;
    for (size_t i = 0; i < pads_count(recorded); i++) {
        unsigned char packet[FK_DEFAULT_PACKET_SIZE];
        assert_ok(fk_client_input(client, i + lead, pads_at(recorded, i)));
        total += size = fk_client_write(client, packet, sizeof packet);
        assert_ok(fk_link_sim_send(up, packet, size));
        while ((size = fk_link_sim_receive(up, packet, sizeof packet)) > 0)
            assert_ok(fk_server_read(server, peer, packet, size));
        if (i >= warm_up)
            assert_true(fk_field_same(&whole, fk_server_input(server, peer),
                                      pads_at(recorded, i + 1 - lead)));
        assert_ok(fk_server_tick(server));
        while ((size = fk_server_write(server, peer, packet, sizeof packet)) > 0)
            assert_ok(fk_client_read(client, packet, size));
        fk_link_sim_tick(up);
    }
    fk_link_sim_free(up);
    fk_client_free(client);
    fk_server_free(server);
    for (size_t i = 0; i < 2; i++) fk_world_free(worlds[i]);
    return total;
}

int main(int argc, char **argv) {
    pads recorded[PLAYERS];
    assert_int_equal(argc, 3);
    for (size_t i = 0; i < PLAYERS; i++) assert_ok(pads_init(&recorded[i], fk_heap(), 0));
    read_recording(recorded);
    bool is_within = true;
    for (size_t i = 0; i < PLAYERS; i++) {
        assert_true(pads_count(&recorded[i]) > 9000);
        const double mean = (double)send_all(&recorded[i], (uint32_t)strtoul(argv[1], NULL, 10)) /
                            (double)pads_count(&recorded[i]);
        printf("controller %zu, latency %s: %.1f bytes a packet\n", i + 1, argv[1], mean);
        is_within &= mean <= strtod(argv[2], NULL);
        pads_free(&recorded[i]);
    }
    return !is_within;
}
