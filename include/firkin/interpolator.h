/// @file
/// Keeps a world to draw: the client's, a little in the past, between the states that arrived.
///
///     fk_interpolator_advance(interpolator, seconds);
///     draw(fk_interpolator_world(interpolator));
///
/// Floats move in a line, angles and rotations the short way, and all else in steps. The delay
/// follows the link, and how often each entity comes.
#ifndef FK_INTERPOLATOR_H
#define FK_INTERPOLATOR_H

#include <firkin/client.h>

FK_BEGIN_C

typedef struct fk_interpolator fk_interpolator;

typedef enum fk_drawn_event_kind {
    FK_DRAWN_SPAWNED = 1,
    FK_DRAWN_DESTROYED,
    /// A predicted spawn has got the server's id. The game's own components and local children have
    /// moved over from `former`.
    FK_DRAWN_CONFIRMED
} fk_drawn_event_kind;

/// An entity has come to the world that is drawn, or has left it.
typedef struct fk_drawn_event {
    fk_drawn_event_kind kind;
    fk_entity entity, former;
    bool is_hidden;                ///< It went out of sight, and was not destroyed.
    const fk_destroyed *destroyed; ///< The game's own components, as in fk_client_destroyed().
} fk_drawn_event;

/// Register all the client's components first. It makes a world like the client's, and takes its
/// other memory from the client, which must outlive it. FK_EXISTS if the client has one.
FK_API fk_status fk_interpolator_create(fk_interpolator **interpolator, fk_client *client);

/// `interpolator` may be NULL.
FK_API void fk_interpolator_free(fk_interpolator *interpolator);

/// Call it once a frame, after reading. It fails for lack of room as a read can, and the next call
/// tries again.
FK_API fk_status fk_interpolator_advance(fk_interpolator *interpolator, double seconds);

/// It has the client's ids and sent components, and lasts as long as the interpolator. The game may
/// add unsent components and local entities, which stay. No pointer into it outlasts an advance.
FK_API FK_PURE fk_world *fk_interpolator_world(const fk_interpolator *interpolator);

/// The time that is drawn. Zeroed until something is.
FK_API FK_PURE fk_moment fk_interpolator_now(const fk_interpolator *interpolator);

/// Takes an event of the latest advance. It lasts until the next advance, which drops the rest.
FK_API bool fk_interpolator_event(fk_interpolator *interpolator, fk_drawn_event *event);

/// fk_client_message(), but each waits until its tick is drawn.
FK_API bool fk_interpolator_message(fk_interpolator *interpolator, fk_message *message);

FK_END_C

#endif
