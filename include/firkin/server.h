/// @file
/// Replicates a world to clients. The game changes the world as it likes, and moves the packets:
///
///     fk_server_tick(server);
///     while ((n = fk_server_write(server, peer, packet, sizeof packet)) > 0) send(packet, n);
///     while ((n = receive(packet)) > 0) fk_server_read(server, peer, packet, n);
///
/// Packets may be lost, repeated, reordered or late. Encrypting and authenticating them is the
/// transport's job, and transport.h has some. Threads may call fk_server_write() for different
/// peers at once, and any other call needs the server alone. Only fk_server_tick() and the calls
/// that name an entity read the world. An unknown peer gives FK_NOT_FOUND, or else 0.
#ifndef FK_SERVER_H
#define FK_SERVER_H

#include <firkin/protocol.h>

FK_BEGIN_C

/// The most numbers, characters and array elements that a struct component can send.
#define FK_MAX_SENT_ELEMENTS 0x100000
/// The most fields that all struct components together can send. An array counts as one of its
/// elements, and its count as another. An id counts twice.
#define FK_MAX_SENT_FIELDS 0x8000

/// From this many packets without an answer, a peer gets one a tick, so that the answer has time to
/// come before they are forgotten.
#define FK_MAX_UNANSWERED_PACKETS 256

typedef struct fk_server fk_server;

/// Shows an entity that has a position and no parent only to its owner and to the peers near it,
/// whatever their default priority. See fk_server_set_viewpoint().
typedef struct fk_grid_options {
    fk_component component; ///< The struct with the position, sent or not. Null for no grid.
    const char *axes[3];    ///< Two or three of its numbers, such as "x", "at.y" or "at[2]".
    double radius;          ///< How far a peer sees.
    /// How much farther an entity must go to be hidden again. 0 means an eighth of the radius.
    double margin;
} fk_grid_options;

typedef struct fk_server_options {
    size_t max_packet_size; ///< 0 means FK_DEFAULT_PACKET_SIZE.
    uint64_t tick;          ///< The number of the tick before the first.
    uint64_t timeout;       ///< In ticks. 0 means FK_DEFAULT_TIMEOUT, and UINT64_MAX never.
    fk_grid_options grid;
    /// Saves bytes for peers from which something is hidden, which otherwise get no compression
    /// tables that are learnt from the game. Those show how the values of each field tend to
    /// change, among the hidden ones too.
    bool learns_from_hidden_state;
    const fk_protocol *protocol; ///< NULL for no messages and no inputs.
    bool needs_approval;         ///< A peer gets nothing until fk_server_accept().
} fk_server_options;

typedef struct fk_peer_options {
    uint64_t session;      ///< The same as the client's. Packets of any other are rejected.
    uint32_t owner;        ///< The player whose entities these are, or FK_NO_OWNER for a spectator.
    size_t bytes_per_tick; ///< Headers included. 0 means 16 full packets.
    /// The most that is kept of updates that are on their way in fragments. 0 means 64 MiB,
    /// and it is at most 2 GiB.
    size_t max_transfer_bytes;
    bool hides_by_default; ///< The default priority starts as 0, and not as 1.
    /// How many of its messages fk_server_message() gives in a tick. The rest wait. 0 means 64.
    size_t messages_per_tick;
    /// For a peer that a transport has joined. The server disconnects it once it has been silent
    /// for twice the timeout, and makes it leave in the tick after FK_CONNECTION_CLOSED. If the
    /// game takes events, the peer gets no state until the game has taken FK_CONNECTION_OPENED.
    bool is_managed;
} fk_peer_options;

typedef struct fk_peer_stats {
    bool is_connected; ///< The connection is open, and has not timed out.
    bool is_refused;   ///< The client has other components. Which one differs may take longer.
    bool is_settled;   ///< It has acknowledged all that it may see of the latest tick.
    double round_trip; ///< In ticks, smoothed. 0 until it is known.
    uint64_t bytes, packets;
    uint64_t packets_lost;
    double jitter;         ///< How far a round trip is from the mean, on average.
    uint64_t silent_ticks; ///< Since the client's last packet, or since the peer joined.
    bool is_timed_out;     ///< Nothing is written for the peer until its client is heard again.
    /// If the server has sent the client away, why. Otherwise NULL. It lasts until the peer leaves.
    const char *kick_reason;
} fk_peer_stats;

/// Where a peer looks from, for the grid.
typedef struct fk_viewpoint {
    fk_entity entity;   ///< It follows this one, and stays where that was last.
    double position[3]; ///< If there is no entity.
    double radius;      ///< 0 means the grid's, and INFINITY sees all.
} fk_viewpoint;

typedef struct fk_field_cost {
    fk_component component;
    const char *name; ///< Of one of the struct's own fields.
    double bytes;
} fk_field_cost;

typedef enum fk_input_kind {
    FK_INPUT_NEUTRAL, ///< None has come for a quarter of a second, so it is the schema's defaults.
    FK_INPUT_ON_TIME,
    /// It was made for an earlier tick. Either this tick's is missing, or it has a press that would
    /// be lost otherwise.
    FK_INPUT_LATE,
    FK_INPUT_REPEATED ///< It is the last one again.
} fk_input_kind;

typedef struct fk_input_info {
    fk_input_kind kind;
    uint64_t tick; ///< That it was made for, unless it is neutral.
    bool has_seen;
    fk_moment seen; ///< What the client's interpolator was drawing, if it has one.
} fk_input_info;

/// Register the components that are sent first. The world must outlive the server. `options` may
/// be NULL. FK_INVALID for a packet size that is too small, or a grid whose radius is not above 0.
/// FK_NOT_FOUND for an axis that names no number, and FK_TOO_LARGE past a limit. It also fails as
/// fk_protocol_check() does.
FK_API fk_status fk_server_create(fk_server **server, const fk_world *world, fk_allocator allocator,
                                  const fk_server_options *options);

/// `server` may be NULL.
FK_API void fk_server_free(fk_server *server);

/// Nothing is written for the peer until its client's first packet is read. `options` may be NULL.
FK_API fk_status fk_server_join(fk_server *server, const fk_peer_options *options, fk_peer *peer);

/// Starts a new connection for a player who comes back. The peer keeps its owner, its budget and
/// all that decides what it sees, so what was hidden stays hidden. The session may be the old one.
FK_API fk_status fk_server_rejoin(fk_server *server, fk_peer peer, uint64_t session);

/// Forgets the peer and all that was set for it, and tells its client nothing. Returns whether it
/// was there.
FK_API bool fk_server_leave(fk_server *server, fk_peer peer);

/// Takes a change in some peer's connection. False if there is none.
FK_API bool fk_server_connection_event(fk_server *server, fk_connection_event *event);

/// Answers FK_CONNECTION_REQUESTED, at once or later, and makes the peer that player's.
/// FK_INVALID if the peer has no request that waits.
FK_API fk_status fk_server_accept(fk_server *server, fk_peer peer, uint32_t owner);

/// Refuses a client that has had no state, or else sends it away once its messages have arrived or
/// a second has passed. Its own messages and inputs are ignored from now on. Keep reading and
/// writing until FK_CONNECTION_CLOSED, and then call fk_server_leave(). `reason` may be NULL, and
/// is cut to 255 bytes and to a packet. FK_EXISTS if the connection is closing already.
FK_API fk_status fk_server_kick(fk_server *server, fk_peer peer, const char *reason);

/// For a transport whose connection has ended for good. Nothing more is sent, and
/// FK_CONNECTION_CLOSED follows the messages that have arrived. A connection that was closing keeps
/// its cause and its reason.
FK_API fk_status fk_server_disconnect(fk_server *server, fk_peer peer, const char *reason);

/// Queues a copy of the value, which leaves with the next tick. A local entity in it arrives null.
/// FK_FULL if the peer's queue is, FK_NOT_FOUND if its connection is closing, FK_INVALID for an
/// unknown type, and FK_TOO_LARGE for a value that does not fit its fields or any queue.
///
/// A null peer stands for all that have been accepted. That gives FK_FULL only if every queue is
/// full, so no client can hold up the others. One that falls behind by twice `max_queued_bytes` is
/// closed with FK_CLOSED_TOO_SLOW.
FK_API fk_status fk_server_send(fk_server *server, fk_peer peer, uint32_t type, const void *value);

/// The same, to all that see the entity in the next tick or, if it is gone by then, that see
/// it now. FK_NOT_FOUND unless it is alive, or was in the latest tick. FK_INVALID if it is local.
FK_API fk_status fk_server_send_to_viewers(fk_server *server, fk_entity entity, uint32_t type,
                                           const void *value);

/// Takes a message of some peer's. False if there is none.
FK_API bool fk_server_message(fk_server *server, fk_message *message);

/// The peer's input for the step that makes the next tick. It stays the same, and the pointer
/// lasts, until that tick. NULL only for an unknown peer, or if the protocol has no input.
FK_API const void *fk_server_input(fk_server *server, fk_peer peer);

/// Where that input came from.
FK_API fk_input_info fk_server_input_info(fk_server *server, fk_peer peer);

/// When the budget is short, removals go first, and then updates by their priority times the ticks
/// that they have waited. A priority overrides the peer's list, rooms and the grid.
/// 0 hides the entity from the next packet on. Descendants that have none of their own follow.
///
/// A priority above 0 ends when the entity is destroyed, rolled away or loaded over, and never
/// passes to another with its id. A hide stays with the id, in case the entity comes back.
/// FK_NOT_FOUND if it is not alive, FK_INVALID if it is local or the priority is negative or not
/// finite.
FK_API fk_status fk_server_set_priority(fk_server *server, fk_peer peer, fk_entity entity,
                                        float priority);

/// Leaves the entity to the other rules again, which takes no memory. It need not be alive.
FK_API fk_status fk_server_reset_priority(fk_server *server, fk_peer peer, fk_entity entity);

/// The same for every id, as a new level needs. Hides end with the next tick.
FK_API fk_status fk_server_reset_priorities(fk_server *server, fk_peer peer);

/// For entities that neither have nor inherit one. A default of 0 does not hide fk_singleton(), or
/// what the grid or a room shows.
FK_API fk_status fk_server_set_default_priority(fk_server *server, fk_peer peer, float priority);

/// Shows exactly these and their descendants, for a peer that hides by default, besides what the
/// grid or a room shows. It costs little where little differs from the last call. An entity's own
/// priority overrides the list, and the list overrides its room and the grid. Those that are dead
/// or local are passed over. After FK_NO_MEMORY, some of them may stay hidden.
FK_API fk_status fk_server_set_visible(fk_server *server, fk_peer peer, const fk_entity *entities,
                                       size_t count);

/// From the next tick on, only the peers in the room see the entity and its descendants. Room 0 is
/// none, and for that the entity need not be alive. After a load, or a rollback that takes the
/// entity away, nobody sees its id until it is given a room again. It fails as a priority does.
FK_API fk_status fk_server_set_room(fk_server *server, fk_entity entity, uint32_t room);

/// Takes every id out of its room, as a new level needs.
FK_API void fk_server_reset_rooms(fk_server *server);

/// A peer can be in many rooms. Both take effect from the next packet on. FK_INVALID for room 0.
FK_API fk_status fk_server_enter_room(fk_server *server, fk_peer peer, uint32_t room);
FK_API fk_status fk_server_leave_room(fk_server *server, fk_peer peer, uint32_t room);

/// From the next tick on. A peer starts with none, and NULL takes it away. FK_INVALID if the server
/// has no grid, for a radius below 0 or a local entity, and FK_NOT_FOUND if that is not alive.
FK_API fk_status fk_server_set_viewpoint(fk_server *server, fk_peer peer,
                                         const fk_viewpoint *viewpoint);

/// For FK_SEND_TEAM, from the next tick on. Team 0 is none. FK_INVALID for FK_NO_OWNER.
FK_API fk_status fk_server_set_team(fk_server *server, uint32_t owner, uint32_t team);

/// From the next tick on. FK_INVALID from 1 up to FK_MIN_PACKET_SIZE, and 0 is the default.
FK_API fk_status fk_server_set_budget(fk_server *server, fk_peer peer, size_t bytes_per_tick);

/// Starts the next tick with what the world is now. A component that cannot be sent, such as one
/// with a string that does not end, is held back while all else goes on. This tick or the next then
/// fails, and fk_server_problem() names the component. After FK_NO_MEMORY the tick may have no
/// packets.
FK_API fk_status fk_server_tick(fk_server *server);

/// The number of the latest tick.
FK_API FK_PURE uint64_t fk_server_current_tick(const fk_server *server);

/// Writes the peer's next packet of this tick, and returns its size, or 0 if there is no more.
/// `size` is at least FK_MIN_PACKET_SIZE. Threads that call it take turns at the allocator.
FK_API size_t fk_server_write(fk_server *server, fk_peer peer, void *packet, size_t size);

/// Takes a packet of the peer's client. FK_CORRUPT, and nothing changes, if it is damaged, is of
/// another session or acknowledges what was never sent. FK_MISMATCH once it is known which
/// component or message differs; the next packets then tell the client. FK_FULL if the client
/// sends more messages than it may.
FK_API fk_status fk_server_read(fk_server *server, fk_peer peer, const void *packet, size_t size);

/// Why a tick or a read last failed, in words. The text lasts until the next failure.
FK_API FK_PURE const char *fk_server_problem(const fk_server *server);

FK_API fk_status fk_server_peer_stats(const fk_server *server, fk_peer peer, fk_peer_stats *stats);

/// How many numbers that ticks have found changed were outside their field's range. They arrive
/// exactly, but take more bytes.
FK_API FK_PURE uint64_t fk_server_out_of_range_count(const fk_server *server);

/// What a component has cost the peer or, if that is null, all that ever joined. A null component
/// stands for the rest: headers, ids, owners and parents.
FK_API FK_PURE double fk_server_component_bytes(const fk_server *server, fk_peer peer,
                                                fk_component component);

/// What the values of a struct's field have cost all peers.
/// False past the last field.
FK_API bool fk_server_field_cost(const fk_server *server, size_t index, fk_field_cost *cost);

FK_END_C

#endif
