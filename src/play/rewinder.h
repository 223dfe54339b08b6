// What an authority needs of a rewinder, besides its public calls.
#ifndef FK_PLAY_REWINDER_H
#define FK_PLAY_REWINDER_H

#include <firkin/rewinder.h>

/// Copies those entities of the present into the world that fk_rewinder_world() has just given, and
/// returns the result. If there is no room for them, it is that world.
const fk_world *fk_rewinder_with_present(fk_rewinder *rewinder, const fk_world *past,
                                         const fk_entity *entities, size_t count);

#endif
