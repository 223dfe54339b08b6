// A server and its clients on loopback, in one process, over any transport.
#ifndef TESTS_ADAPTERS_NETWORK_H
#define TESTS_ADAPTERS_NETWORK_H

#include "adapters/os/system.h"
#include "support/hosts.h"
#include "support/party.h"

#include <firkin/udp.h>
#include <firkin/websocket.h>

typedef struct adapter {
    fk_status (*listen)(fk_transport **, fk_server *, fk_allocator, const fk_listen_options *,
                        fk_problem *);
    fk_status (*connect)(fk_transport **, fk_client *, fk_allocator, const fk_connect_options *,
                         fk_problem *);
    bool is_plain, is_stream;
} adapter;

static const FK_UNUSED adapter udp = {fk_udp_server_create, fk_udp_client_create, false, false};
#ifndef _WIN32
static const FK_UNUSED adapter websocket = {fk_websocket_server_create, fk_websocket_client_create,
                                            .is_stream = true};
#endif

/// The only message, which both sides may send.
FK_STRUCT(note, (uint32_t, number), (fk_string32, text));

/// A side's connection events, as words with commas between.
typedef struct news {
    char text[1024];
} news;

typedef struct player {
    fk_world *world;
    fk_client *client;
    fk_transport *transport;
    bool is_paused;
    fk_status failure; ///< Of the last poll that failed.
    news news;
    uint32_t notes; ///< It has had the numbers from 1 to this, in order.
} player;

typedef struct network {
    const adapter *adapter;
    fk_world *world;
    fk_server *server;
    fk_transport *transport, *second_transport; ///< Either may be NULL.
    fk_listen_options options;
    fk_string128 fingerprint;
    meter memory; ///< The first transport's.
    fk_peer newest_peer;
    news news;
    uint32_t notes;
    fk_world_options player_world;
    player players[40];
    size_t player_count;
    void (*on_tick)(void); ///< Is called after each side has sent.
} network;

extern network net;

/// For cmocka, around a group. They give it a folder of its own to work in.
int enter_folder(void **state);
int leave_folder(void **state);

/// `timeout` is the server's, and 0 means never.
void begin_network(const adapter *over, fk_listen_options options, uint64_t timeout);
void end_network(void);

/// Closes the server's transport, if it has one, and makes another on the same port.
void listen_again(void);

/// A client with that ticket and no transport.
player *new_player(const char *ticket);

/// With those of the options that are zero filled in to suit the server.
void connect_player(player *p, fk_connect_options options);

/// Both, and it waits until the client is connected. The news of that is taken.
player *join_player(const char *ticket, fk_connect_options options);

void tick_server(void);
void tick_player(player *p);
void tick_all(void);

/// Does tick_all(), and fails once `give_up_at` has passed. That is only there to end a hang.
void tick_in_time(double give_up_at);

/// A statement may follow, which runs before each tick.
#define TICK_UNTIL(condition)                                                                      \
    for (const double give_up_at = fk_now() + 60; !(condition); tick_in_time(give_up_at))

void tick_for_seconds(double seconds);

/// Ticks until there is some, checks it and empties it.
void await_news(news *told, const char *words);

/// Sends the next note each way, whose text is SECRET_TEXT.
#define SECRET_TEXT "the vault is behind the clock"
void send_notes(const player *p, uint32_t number);

#endif
