/// @file
/// Keeps a world like the part of a server's that this client may see:
///
///     while ((size = receive(packet)) > 0) fk_client_read(client, packet, size);
///     while (fk_client_event(client, &event)) react(&event);
///     send(packet, fk_client_write(client, packet, sizeof packet));
///
/// The client keeps the server's state apart, so the game may write to the world. An update
/// overwrites what it changes, and brings back what the game has removed from its entity. What
/// the game spawns there is local. No pointer into the world outlasts a read, even one that fails.
/// One thread at a time may use a client.
#ifndef FK_CLIENT_H
#define FK_CLIENT_H

#include <firkin/protocol.h>

FK_BEGIN_C

typedef struct fk_client fk_client;

typedef struct fk_client_options {
    uint64_t session; ///< The same as the server has for this peer.
    /// The most that the client takes from its allocator, for its models, the server's states,
    /// fragments, and events that have not been taken. 0 means 256 MiB.
    size_t max_bytes;
    size_t max_packet_size; ///< Of those that it writes. 0 means FK_DEFAULT_PACKET_SIZE.
    bool ignores_events;    ///< Otherwise they wait until they are taken; see FK_EVENT_DROPPED.
    uint64_t timeout;       ///< In ticks. 0 means FK_DEFAULT_TIMEOUT, and UINT64_MAX never.
    const fk_protocol *protocol; ///< The same as the server's.
    /// A name or a proof of who it is, for the server's events. It is copied, and has at most
    /// FK_MAX_TICKET_SIZE bytes. A packet must have FK_MIN_PACKET_SIZE more.
    fk_bytes ticket;
} fk_client_options;

/// An entity's events come together. It is spawned before it gains anything, and destroyed after
/// it has lost all its components, and likewise a container and its entries.
typedef enum fk_event_kind {
    FK_EVENT_SPAWNED = 1,
    FK_EVENT_DESTROYED,      ///< Or hidden; see `is_hidden` and fk_client_destroyed().
    FK_EVENT_OWNER_CHANGED,  ///< The values are `uint32_t`. An entity starts with FK_NO_OWNER.
    FK_EVENT_PARENT_CHANGED, ///< The values are `fk_entity`. An entity starts with a null one.
    FK_EVENT_ADDED,          ///< A component. Only a struct has values.
    FK_EVENT_CHANGED,
    FK_EVENT_REMOVED,
    FK_EVENT_ENTRY_ADDED, ///< In a container, as an fk_op has it.
    FK_EVENT_ENTRY_CHANGED,
    FK_EVENT_ENTRY_REMOVED,
    FK_EVENT_ENTRY_MOVED,
    /// Events are missing here, though the world has their changes. It names no entity and no tick.
    /// Those that have waited past a fk_client_write() are dropped once the queue takes a quarter
    /// of `max_bytes`, or a packet needs their memory. So are a packet's own, if they alone take
    /// more than that quarter and do not fit.
    FK_EVENT_DROPPED
} fk_event_kind;

/// A difference between two states that the client applied one after the other. What does not
/// apply is zero. The pointers last until the next call of fk_client_event().
typedef struct fk_event {
    fk_event_kind kind;
    fk_component component;
    fk_entity entity;
    uint64_t tick; ///< Of the new state.
    const void *key;
    uint32_t ordinal, place;
    const void *old_value, *new_value;
    bool is_hidden; ///< With FK_EVENT_DESTROYED: it went out of sight, or the client rejoined.
} fk_event;

/// The world has the server's sent components, by name and in any order, and must outlive the
/// client. `options` may be NULL. FK_EXISTS if it has entities that are not local, and otherwise it
/// fails as fk_server_create() does.
FK_API fk_status fk_client_create(fk_client **client, fk_world *world, fk_allocator allocator,
                                  const fk_client_options *options);

/// The world stays as it is. `client` may be NULL.
FK_API void fk_client_free(fk_client *client);

/// Destroys the server's entities and the singleton's sent components, with events, and starts a
/// new connection. It can lack memory as a read can.
FK_API fk_status fk_client_rejoin(fk_client *client, uint64_t session);

/// Tells the server, once the client's messages have arrived or a second has passed, or at once if
/// the connection is not open. Keep reading, writing and advancing any clock until
/// FK_CONNECTION_CLOSED. Otherwise it is as fk_server_kick().
FK_API fk_status fk_client_leave(fk_client *client, const char *reason);

/// As fk_server_disconnect().
FK_API void fk_client_disconnect(fk_client *client, const char *reason);

/// Takes a change in the connection. False if there is none.
FK_API bool fk_client_connection_event(fk_client *client, fk_connection_event *event);

/// The player that the server has this client for. FK_NO_OWNER until the connection opens.
FK_API FK_PURE uint32_t fk_client_owner(const fk_client *client);

/// Queues a copy of the value, even before the connection opens. It fails as fk_server_send() does,
/// and with FK_INVALID unless the type is `from_client` and its floats are finite.
FK_API fk_status fk_client_send(fk_client *client, uint32_t type, const void *value);

/// Takes the oldest message. One that names an entity waits until the client has that, or is known
/// not to get it. False if there is none.
FK_API bool fk_client_message(fk_client *client, fk_message *message);

/// Gives the input for the step that makes `tick`; clock.h says which that should be. Each packet
/// repeats it until it has arrived. FK_EXISTS unless the tick is later than the last one.
/// FK_TOO_LARGE for a tick that is more than FK_MAX_INPUT_LEAD past the newest that has arrived, or
/// a value that does not fit its field. FK_INVALID for a float that is not finite, or if the
/// protocol has no input.
FK_API fk_status fk_client_input(fk_client *client, uint64_t tick, const void *input);

/// Applies all of a packet, or changes nothing and will not acknowledge it.
/// - FK_EXISTS: it is a repeat, or has been overtaken. That is normal.
/// - FK_CORRUPT: it is damaged, or of another session.
/// - FK_MISMATCH: a component differs. The next packets that the client writes tell the server.
/// - FK_FULL: the world has no room. FK_TOO_LARGE: the client would go past `max_bytes`.
FK_API fk_status fk_client_read(fk_client *client, const void *packet, size_t size);

/// Why a read last failed, in words. The text lasts until the next failure.
FK_API FK_PURE const char *fk_client_problem(const fk_client *client);

/// Takes the oldest event. False if there is none.
FK_API bool fk_client_event(fk_client *client, fk_event *event);

/// If the last event taken is FK_EVENT_DESTROYED, the game's own components that went with it: the
/// entity's unsent ones, and then all those of each local descendant. Entities that had none are
/// left out, so it may be NULL. It lasts until the next call of fk_client_event().
///
///     for (const fk_destroyed *d = fk_client_destroyed(client); d; d = fk_destroyed_next(d))
///         release(sprite_on_destroyed(d, sprite_id));
FK_API FK_PURE const fk_destroyed *fk_client_destroyed(const fk_client *client);

/// Writes a greeting until the server answers, and from then on an acknowledgement with inputs and
/// messages. Send one each tick, after reading. Returns its size. That is 0 if `size` is below
/// FK_MIN_PACKET_SIZE plus the ticket's, after a kick or a leave has been told, and between the
/// ticks of a clock.
FK_API size_t fk_client_write(fk_client *client, void *packet, size_t size);

/// Whether the server has answered with its state, and the connection has neither timed out nor
/// closed.
FK_API FK_PURE bool fk_client_is_connected(const fk_client *client);

/// Whether no more state or messages can flow, until a rejoin.
FK_API FK_PURE bool fk_client_is_closed(const fk_client *client);

/// Ticks since the server's last packet, or since the client began. Without a clock, each
/// fk_client_write() is a tick.
FK_API FK_PURE uint64_t fk_client_silent_ticks(const fk_client *client);

/// Whether that has reached the timeout. The client carries on if the server is heard again.
FK_API FK_PURE bool fk_client_is_timed_out(const fk_client *client);

/// The latest tick of which anything has arrived. 0 if nothing has.
FK_API FK_PURE uint64_t fk_client_newest_tick(const fk_client *client);

/// A tick that no entity is older than. While ticks do not arrive whole, it is about a round trip
/// behind the oldest entity. 0 until all have arrived once.
FK_API FK_PURE uint64_t fk_client_current_tick(const fk_client *client);

/// Whether every entity is at exactly the current tick. False after a restore or a load of the
/// world, until a read has made the server's entities again what the client last received.
FK_API FK_PURE bool fk_client_is_whole(const fk_client *client);

/// The latest tick at which the server's entity is known to be what the client has. 0 if it has no
/// such entity.
FK_API FK_PURE uint64_t fk_client_entity_tick(const fk_client *client, fk_entity entity);

/// From a packet's tick to the first tick that knew of its arrival, smoothed. 0 until it is known.
FK_API FK_PURE double fk_client_round_trip(const fk_client *client);

/// How far a round trip is from that, on average.
FK_API FK_PURE double fk_client_jitter(const fk_client *client);

/// The entity's parent on the server. The world has that link only while the parent is there, and
/// unless parents of different ticks make a cycle.
FK_API FK_PURE fk_entity fk_client_parent(const fk_client *client, fk_entity entity);

/// Makes the entity what the server last said, whatever the game has done to it, with no events.
/// If the game has destroyed it, its descendants on the server come back too. After a restore or a
/// load of the world, all the server's entities are restored. FK_NOT_FOUND if the client has no
/// such entity, and it can lack room as a read can.
FK_API fk_status fk_client_restore(fk_client *client, fk_entity entity);

FK_END_C

#endif
