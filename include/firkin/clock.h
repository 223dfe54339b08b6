/// @file
/// Tells a client which ticks to make inputs for, so that they reach the server just in time:
///
///     fk_clock_advance(clock, seconds);
///     for (uint64_t tick; fk_clock_next(clock, &tick);) fk_client_input(client, tick, &controls);
///
/// It steers by how early the server says that they came, through small changes of speed.
#ifndef FK_CLOCK_H
#define FK_CLOCK_H

#include <firkin/client.h>

FK_BEGIN_C

typedef struct fk_clock fk_clock;

/// From now on the client counts ticks by this clock, so fk_client_write() can be called in every
/// frame, and returns 0 until a tick has passed. The clock takes its memory from the client, which
/// must outlive it. FK_EXISTS if the client has one.
FK_API fk_status fk_clock_create(fk_clock **clock, fk_client *client);

/// `clock` may be NULL.
FK_API void fk_clock_free(fk_clock *clock);

/// Call it once a frame, after reading. A time that is negative or not finite counts as 0.
FK_API void fk_clock_advance(fk_clock *clock, double seconds);

/// Takes the next tick that is due. There is none until the round trip is known, or while the
/// server is silent. Ticks are skipped only after a pause.
FK_API bool fk_clock_next(fk_clock *clock, uint64_t *tick);

/// The last tick that was taken, and how near the next is. Zeroed until the first.
FK_API FK_PURE fk_moment fk_clock_now(const fk_clock *clock);

FK_END_C

#endif
