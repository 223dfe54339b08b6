/// @file
/// Lag compensation: gives a server the world as a peer saw it when it made its input.
///
///     if (controls->fire) hit_test(fk_rewinder_world(rewinder, peer), controls->aim);
///     ...
///     fk_server_tick(server);
///     fk_rewinder_record(rewinder);
#ifndef FK_REWINDER_H
#define FK_REWINDER_H

#include <firkin/server.h>

FK_BEGIN_C

typedef struct fk_rewinder fk_rewinder;

/// It goes back at most `seconds`, whatever a client claims, and keeps a copy of the world for each
/// tick of those. Register all components first. It takes its memory from the server's allocator,
/// and the server must outlive it. FK_INVALID unless `seconds` is above 0, FK_TOO_LARGE past 10.
FK_API fk_status fk_rewinder_create(fk_rewinder **rewinder, fk_server *server, double seconds);

/// `rewinder` may be NULL.
FK_API void fk_rewinder_free(fk_rewinder *rewinder);

/// Records the world as the server's latest tick.
FK_API fk_status fk_rewinder_record(fk_rewinder *rewinder);

/// The world at the moment that the peer's client was drawing when it made fk_server_input(),
/// blended as it was there. It is the present world for a client that has no interpolator, or an
/// unknown peer. It lasts until the next call, and costs a copy of the world.
FK_API const fk_world *fk_rewinder_world(fk_rewinder *rewinder, fk_peer peer);

FK_END_C

#endif
