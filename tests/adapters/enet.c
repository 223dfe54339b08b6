// The ENet adapter, with both hosts in this process and on loopback.
#include "support/support.h"

#include <firkin/enet.h>

#define FK_NAME words
#define FK_VALUE uint64_t
#include <firkin/array.h>

enum { CHAT, STATE, CHANNEL_COUNT };

// Only there to end a hang.
enum { MOST_ROUNDS = 20000 };

typedef struct side {
    ENetHost *host;
    ENetPeer *connection; // From the connect event to the disconnect event.
    fk_world *world;
    fk_status status; // Of the last receive.
    size_t packets, largest, chats;
} side;

typedef struct pair {
    side at_server, at_client;
    fk_server *server;
    fk_peer peer;
    fk_client *client;
    ENetPacket *kept; // The first that the client was given.
} pair;

static const fk_component CARGO = {1};

static long enet_blocks, enet_ration = -1;

// When the ration is 0, one request fails.
static void *ENET_CALLBACK counted_malloc(size_t size) {
    if (enet_ration >= 0 && enet_ration-- == 0) return NULL;
    enet_blocks++;
    return malloc(size);
}

static void ENET_CALLBACK counted_free(void *block) {
    enet_blocks -= block != NULL;
    free(block);
}

static void ENET_CALLBACK carry_on(void) {}

static void add_tag(const side *self, const char *name) {
    fk_component tag;
    assert_ok(
        fk_world_register(self->world, &(fk_component_options){name, .send = FK_SEND_ALL}, &tag));
}

static void open_side(side *self) {
    ENetAddress address = {0};
    assert_int_equal(enet_address_set_host_ip(&address, "127.0.0.1"), 0);
    self->host = enet_host_create(&address, 1, CHANNEL_COUNT, 0, 0);
    assert_non_null(self->host);
    assert_ok(fk_world_create(&self->world, NULL));
    const fk_component_options options = {"cargo", .type = words_type(), .send = FK_SEND_ALL};
    fk_component cargo;
    assert_ok(fk_world_register(self->world, &options, &cargo));
}

static pair open_pair(void) {
    pair self = {0};
    enet_blocks = 0;
    open_side(&self.at_server);
    open_side(&self.at_client);
    return self;
}

static void close_pair(pair *self) {
    fk_server_free(self->server);
    fk_client_free(self->client);
    if (self->kept) enet_packet_destroy(self->kept);
    fk_world_free(self->at_server.world);
    fk_world_free(self->at_client.world);
    enet_host_destroy(self->at_server.host);
    enet_host_destroy(self->at_client.host);
    assert_int_equal(enet_blocks, 0);
}

static void receive(pair *self, side *at, const ENetEvent *event) {
    ENetPacket *packet = event->packet;
    if (event->channelID == CHAT) {
        at->chats++;
    } else {
        // What ENet had to fragment would arrive as reliable.
        assert_int_equal(packet->flags, ENET_PACKET_FLAG_UNSEQUENCED);
        at->packets++;
        if (packet->dataLength > at->largest) at->largest = packet->dataLength;
        at->status = at == &self->at_server
                         ? fk_enet_server_receive(self->server, self->peer, packet)
                         : fk_enet_client_receive(self->client, packet);
    }
    if (event->channelID == STATE && at == &self->at_client && !self->kept)
        self->kept = packet;
    else
        enet_packet_destroy(packet);
}

static void service(pair *self, side *at) {
    ENetEvent event;
    for (enet_uint32 wait = 1; enet_host_service(at->host, &event, wait) > 0; wait = 0) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE)
            receive(self, at, &event);
        else
            at->connection = event.type == ENET_EVENT_TYPE_CONNECT ? event.peer : NULL;
    }
}

static void listen_only(pair *self) {
    service(self, &self->at_server);
    service(self, &self->at_client);
}

static fk_status send_tick(pair *self) {
    assert_ok(fk_server_tick(self->server));
    return fk_enet_server_send(self->server, self->peer, self->at_server.connection, STATE);
}

static void exchange(pair *self) {
    assert_ok(fk_enet_client_send(self->client, self->at_client.connection, STATE));
    assert_ok(send_tick(self));
    listen_only(self);
}

#define REPEAT_UNTIL(step, condition)                                                              \
    for (int rounds = 0; !(condition); rounds++) {                                                 \
        assert_true(rounds < MOST_ROUNDS);                                                         \
        step;                                                                                      \
    }

static void connect_pair(pair *self) {
    ENetPeer *connection =
        enet_host_connect(self->at_client.host, &self->at_server.host->address, CHANNEL_COUNT, 0);
    assert_non_null(connection);
    const fk_client_options options = {.session = fk_enet_session(connection)};
    if (self->client) {
        assert_ok(fk_client_rejoin(self->client, options.session));
    } else {
        assert_ok(fk_client_create(&self->client, self->at_client.world, fk_heap(), &options));
        assert_ok(fk_server_create(&self->server, self->at_server.world, fk_heap(),
                                   &(fk_server_options){.max_packet_size = FK_MAX_PACKET_SIZE}));
    }
    assert_int_equal(fk_enet_client_send(self->client, connection, STATE), FK_IO);
    REPEAT_UNTIL(listen_only(self), self->at_server.connection && self->at_client.connection)
    const fk_peer_options joining = {.session = fk_enet_session(self->at_server.connection),
                                     .bytes_per_tick = 20000};
    assert_ok(fk_server_join(self->server, &joining, &self->peer));
    // Otherwise a busy machine would move the throttle.
    enet_peer_throttle_configure(self->at_server.connection, ENET_PEER_PACKET_THROTTLE_INTERVAL, 0,
                                 0);
}

static fk_peer_stats stats_of(const pair *self) {
    fk_peer_stats stats;
    assert_ok(fk_server_peer_stats(self->server, self->peer, &stats));
    return stats;
}

static void catch_up(pair *self) {
    const uint64_t before = fk_server_current_tick(self->server);
    REPEAT_UNTIL(exchange(self), fk_client_current_tick(self->client) > before)
}

static words cargo_of(const side *at, fk_entity ship) {
    words cargo;
    assert_ok(words_on(&cargo, at->world, ship, CARGO));
    return cargo;
}

// Random words, so that they take their whole size on the wire.
static fk_entity spawn_ship(const pair *self, size_t count) {
    const fk_entity ship = fk_world_spawn(self->at_server.world);
    dice rng = {ship.bits};
    words cargo;
    assert_ok(words_add_to(&cargo, self->at_server.world, ship, CARGO, NULL));
    for (size_t i = 0; i < count; i++) assert_ok(words_push(&cargo, roll_word(&rng)));
    return ship;
}

static void assert_arrived(const pair *self, fk_entity ship) {
    const words sent = cargo_of(&self->at_server, ship), got = cargo_of(&self->at_client, ship);
    assert_int_equal(words_count(&got), words_count(&sent));
    assert_memory_equal(words_data(&got), words_data(&sent), words_count(&sent) * sizeof(uint64_t));
}

TEST(changes_arrive_beside_the_games_own_channel) {
    pair both = open_pair();
    connect_pair(&both);
    const fk_entity ship = spawn_ship(&both, 3);
    catch_up(&both);
    assert_arrived(&both, ship);

    words cargo = cargo_of(&both.at_server, ship);
    assert_ok(words_push(&cargo, 7));
    enet_host_broadcast(both.at_server.host, CHAT,
                        enet_packet_create("ahoy", 4, ENET_PACKET_FLAG_RELIABLE));
    catch_up(&both);
    assert_arrived(&both, ship);
    REPEAT_UNTIL(listen_only(&both), both.at_client.chats > 0)
    assert_int_equal(both.at_client.chats, 1);
    assert_int_equal(both.at_server.chats, 0);
    close_pair(&both);
}

TEST(a_large_transfer_fills_its_packets_and_enet_fragments_none) {
    static const struct {
        enet_uint32 mtu;
        ENetChecksumCallback checksum;
        size_t room;
    } cases[] = {{1400, NULL, 1372}, {576, NULL, 548}, {576, enet_crc32, 544}, {4096, NULL, 4068}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pair both = open_pair();
        both.at_server.host->mtu = both.at_client.host->mtu = cases[i].mtu;
        both.at_client.host->peers[0].mtu = cases[i].mtu;
        both.at_server.host->checksum = both.at_client.host->checksum = cases[i].checksum;
        connect_pair(&both);
        assert_int_equal(fk_enet_max_packet_size(both.at_server.connection), cases[i].room);
        const fk_entity ship = spawn_ship(&both, 1 << 17);
        catch_up(&both);
        assert_arrived(&both, ship);
        assert_in_range(both.at_client.largest, cases[i].room - 16, cases[i].room);
        close_pair(&both);
    }
}

static void exchange_three_quarters(pair *self) {
    self->at_server.connection->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE * 3 / 4;
    exchange(self);
}

TEST(the_throttle_drops_no_more_than_its_share) {
    pair both = open_pair();
    connect_pair(&both);
    catch_up(&both);
    const fk_entity ship = spawn_ship(&both, 1 << 16);
    const uint64_t written_before = stats_of(&both).packets;
    const size_t received_before = both.at_client.packets;
    REPEAT_UNTIL(exchange_three_quarters(&both), fk_world_has(both.at_client.world, ship, CARGO))
    assert_arrived(&both, ship);
    const uint64_t written = stats_of(&both).packets - written_before;
    assert_in_range(both.at_client.packets - received_before, written * 6 / 10, written * 9 / 10);
    close_pair(&both);
}

static void chat(const side *from, enet_uint32 flags) {
    assert_int_equal(enet_peer_send(from->connection, CHAT, enet_packet_create("ahoy", 4, flags)),
                     0);
}

static void send_state(pair *self, const side *from) {
    assert_ok(from == &self->at_server
                  ? send_tick(self)
                  : fk_enet_client_send(self->client, from->connection, STATE));
}

// Of the next unreliable packets, the throttle drops the first and lets the second through.
static void throttle_next_packet(const side *from) {
    from->connection->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE - 2;
    from->connection->packetThrottleCounter =
        ENET_PEER_PACKET_THROTTLE_SCALE - 1 - ENET_PEER_PACKET_THROTTLE_COUNTER;
}

// Runs `check` from each side, with nothing on its way and something for the server to send.
static void in_both_directions(void (*check)(pair *, const side *from, const side *to)) {
    for (int is_servers = 0; is_servers < 2; is_servers++) {
        pair both = open_pair();
        connect_pair(&both);
        catch_up(&both);
        listen_only(&both);
        spawn_ship(&both, 3);
        check(&both, is_servers ? &both.at_server : &both.at_client,
              is_servers ? &both.at_client : &both.at_server);
        close_pair(&both);
    }
}

static void await_chat(pair *self, const side *to) {
    for (int round = 0; round < 1000 && to->chats == 0; round++) listen_only(self);
    assert_int_equal(to->chats, 1);
}

// Every 65,536th reliable packet has the number 0, as all unsequenced ones do.
static void chat_with_number_zero(const side *from, const side *to) {
    from->connection->channels[CHAT].outgoingReliableSequenceNumber = UINT16_MAX;
    to->connection->channels[CHAT].incomingReliableSequenceNumber = UINT16_MAX;
    chat(from, ENET_PACKET_FLAG_RELIABLE);
}

static void check_reliable_behind(pair *self, const side *from, const side *to) {
    throttle_next_packet(from);
    send_state(self, from);
    chat_with_number_zero(from, to);
    await_chat(self, to);
}

TEST(a_throttled_packet_takes_no_reliable_one_with_it) {
    in_both_directions(check_reliable_behind);
}

static void check_late_throttle(pair *self, const side *from, const side *to) {
    send_state(self, from);
    chat_with_number_zero(from, to);
    throttle_next_packet(from);
    await_chat(self, to);
}

TEST(a_throttle_that_starts_after_the_send_takes_no_reliable_packet) {
    in_both_directions(check_late_throttle);
}

static void check_unsequenced_behind(pair *self, const side *from, const side *to) {
    throttle_next_packet(from);
    send_state(self, from);
    chat(from, ENET_PACKET_FLAG_UNSEQUENCED);
    await_chat(self, to);
}

TEST(a_throttled_packet_takes_no_unsequenced_one_of_the_game_with_it) {
    in_both_directions(check_unsequenced_behind);
}

static void check_unsequenced_ahead(pair *self, const side *from, const side *to) {
    const size_t before = to->packets;
    throttle_next_packet(from);
    chat(from, ENET_PACKET_FLAG_UNSEQUENCED);
    send_state(self, from);
    for (int round = 0; round < 1000 && to->packets == before; round++) listen_only(self);
    assert_int_equal(to->packets, before + 1);
    assert_int_equal(to->chats, 0);
}

TEST(a_throttled_packet_of_the_game_takes_no_state_with_it) {
    in_both_directions(check_unsequenced_ahead);
}

TEST(a_refusal_names_the_component_on_both_sides) {
    for (int is_servers = 0; is_servers < 2; is_servers++) {
        pair both = open_pair();
        add_tag(is_servers ? &both.at_server : &both.at_client, "flag");
        spawn_ship(&both, 3);
        connect_pair(&both);
        REPEAT_UNTIL(exchange(&both),
                     both.at_server.status == FK_MISMATCH && both.at_client.status == FK_MISMATCH)
        const char *wanted = is_servers ? "\"flag\" is sent by" : "\"flag\" is expected by";
        assert_non_null(strstr(fk_server_problem(both.server), wanted));
        assert_non_null(strstr(fk_client_problem(both.client), wanted));
        assert_int_equal(fk_world_entity_count(both.at_client.world), 0);
        close_pair(&both);
    }
}

TEST(a_reconnection_catches_up_and_rejects_the_old_sessions_packets) {
    pair both = open_pair();
    connect_pair(&both);
    const fk_entity sunk = spawn_ship(&both, 3), afloat = spawn_ship(&both, 3);
    catch_up(&both);
    assert_int_equal(fk_client_read(both.client, both.kept->data, both.kept->dataLength),
                     FK_EXISTS);
    assert_ok(fk_enet_client_receive(both.client, both.kept));

    ENetPeer *old = both.at_server.connection;
    enet_peer_disconnect(both.at_client.connection, 0);
    REPEAT_UNTIL(listen_only(&both), !both.at_server.connection && !both.at_client.connection)
    assert_int_equal(fk_enet_server_send(both.server, both.peer, old, STATE), FK_IO);
    assert_true(fk_server_leave(both.server, both.peer));
    assert_true(fk_world_destroy(both.at_server.world, sunk));
    const fk_entity launched = spawn_ship(&both, 500);

    connect_pair(&both);
    assert_int_equal(fk_enet_client_receive(both.client, both.kept), FK_CORRUPT);
    catch_up(&both);
    assert_false(fk_world_is_alive(both.at_client.world, sunk));
    assert_arrived(&both, afloat);
    assert_arrived(&both, launched);
    close_pair(&both);
}

TEST(a_send_that_cannot_work_uses_up_no_packet) {
    pair both = open_pair();
    connect_pair(&both);
    catch_up(&both);
    ENetPeer *connection = both.at_server.connection;
    spawn_ship(&both, 3);
    assert_ok(fk_server_tick(both.server));
    const uint64_t written = stats_of(&both).packets;

    assert_int_equal(fk_enet_server_send(both.server, (fk_peer){0}, connection, STATE),
                     FK_NOT_FOUND);
    assert_int_equal(fk_enet_server_send(both.server, both.peer, connection, CHANNEL_COUNT),
                     FK_INVALID);
    assert_int_equal(fk_enet_client_send(both.client, both.at_client.connection, CHANNEL_COUNT),
                     FK_INVALID);
    connection->host->maximumPacketSize = FK_MIN_PACKET_SIZE - 1;
    assert_int_equal(fk_enet_server_send(both.server, both.peer, connection, STATE), FK_INVALID);
    assert_int_equal(stats_of(&both).packets, written);

    connection->host->maximumPacketSize = FK_MIN_PACKET_SIZE;
    assert_ok(fk_enet_server_send(both.server, both.peer, connection, STATE));
    assert_true(stats_of(&both).packets > written);
    close_pair(&both);
}

TEST(an_empty_packet_is_corrupt) {
    pair both = open_pair();
    connect_pair(&both);
    ENetPacket *empty = enet_packet_create(NULL, 0, 0);
    assert_int_equal(fk_enet_server_receive(both.server, both.peer, empty), FK_CORRUPT);
    assert_int_equal(fk_enet_client_receive(both.client, empty), FK_CORRUPT);
    enet_packet_destroy(empty);
    close_pair(&both);
}

TEST(a_packet_that_enet_has_no_memory_for_is_made_up_for_and_not_leaked) {
    pair both = open_pair();
    connect_pair(&both);
    catch_up(&both);
    // ENet allocates a packet, its bytes, and its place in the queue.
    for (long ration = 0; ration < 3; ration++) {
        const fk_entity ship = spawn_ship(&both, 3);
        const long blocks = enet_blocks;
        enet_ration = ration;
        assert_int_equal(send_tick(&both), FK_NO_MEMORY);
        assert_int_equal(enet_blocks, blocks);
        catch_up(&both);
        assert_arrived(&both, ship);
    }
    close_pair(&both);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_arrive_beside_the_games_own_channel),
        cmocka_unit_test(a_large_transfer_fills_its_packets_and_enet_fragments_none),
        cmocka_unit_test(the_throttle_drops_no_more_than_its_share),
        cmocka_unit_test(a_throttled_packet_takes_no_reliable_one_with_it),
        cmocka_unit_test(a_throttle_that_starts_after_the_send_takes_no_reliable_packet),
        cmocka_unit_test(a_throttled_packet_takes_no_unsequenced_one_of_the_game_with_it),
        cmocka_unit_test(a_throttled_packet_of_the_game_takes_no_state_with_it),
        cmocka_unit_test(a_refusal_names_the_component_on_both_sides),
        cmocka_unit_test(a_reconnection_catches_up_and_rejects_the_old_sessions_packets),
        cmocka_unit_test(a_send_that_cannot_work_uses_up_no_packet),
        cmocka_unit_test(an_empty_packet_is_corrupt),
        cmocka_unit_test(a_packet_that_enet_has_no_memory_for_is_made_up_for_and_not_leaked),
    };
    const ENetCallbacks callbacks = {counted_malloc, counted_free, carry_on};
    if (enet_initialize_with_callbacks(ENET_VERSION, &callbacks) != 0) return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    enet_deinitialize();
    return failures;
}
