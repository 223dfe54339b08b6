// A server with a few clients, between which a test moves each packet itself.
#ifndef TESTS_PARTY_H
#define TESTS_PARTY_H

#include "support/stage.h"

#include <firkin/client.h>
#include <firkin/server.h>

// After SPOT, HERO, BAG and FROZEN, which all clients get. Of a child, they get only the spot.
static const FK_UNUSED fk_component PURSE = {5}, MASK = {6}, SECRET = {7};

/// The components of new_stage(), and then the int_map "purse" for the owner, the spot "mask" for
/// the others and the spot "secret" for nobody. `options` may be NULL.
fk_world *new_shared_stage(const fk_world_options *options);

/// The same, but an entity waits for the transfer of its bag.
fk_world *new_atomic_stage(void);

typedef struct packet {
    unsigned char bytes[FK_DEFAULT_PACKET_SIZE];
    size_t size;
} packet;

typedef struct guest {
    fk_world *world;
    fk_client *client;
    fk_peer peer;
} guest;

typedef struct party {
    fk_world *world;
    fk_server *server;
    guest guests[4];
    size_t guest_count;
} party;

/// It takes over the world. The options may be NULL here and below.
party party_in(fk_world *world, const fk_server_options *options);

/// Takes over the world too, and shakes hands.
guest *invite_with(party *p, fk_world *world, const fk_peer_options *peer_options,
                   const fk_client_options *client_options);

/// With a shared stage, and a session and an owner that are the guest's number, from 1.
guest *invite(party *p);

/// A shared stage with one guest.
party new_party(void);
void end_party(party *p);

/// Of no bytes if there is none.
packet next_packet(const party *p, const guest *g);
packet next_ack(const guest *g);
fk_status hand_to_client(const guest *g, const packet *sent);
fk_status hand_to_server(const party *p, const guest *g, const packet *ack);

/// Starts a tick, and returns the guest's only packet.
packet tick_for(const party *p, const guest *g);

typedef enum losing { LOSE_NOTHING, LOSE_ACKS, LOSE_ALL } losing;

/// A tick's packets and then its acknowledgement. Returns the bytes that the server wrote.
size_t exchange(const party *p, const guest *g, losing lost);

/// Starts a tick, and does that for every guest.
size_t play_tick(const party *p, losing lost);

fk_peer_stats stats_of(const party *p, const guest *g);

/// Plays until every guest is settled, and returns how many ticks that took.
size_t settle(const party *p);

/// Takes all events, as words like "2 3v1 bag[7] 1>2" with commas between. The text lasts until the
/// next call. A spot shows its floor.
const char *take_events(const guest *g);

int floor_of(const fk_world *world, fk_entity entity, fk_component component);

#endif
