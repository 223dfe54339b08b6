// What a game does next with a world that strangers' bytes have filled.
#ifndef FUZZ_ONWARD_H
#define FUZZ_ONWARD_H

#include "support/party.h"

/// Prints it, sums it and walks all its containers.
void read_world(const fk_world *world);

/// A save that is made of it must open again.
void save_world(const fk_world *world);

/// Serves it for a few ticks, between which `change` may do anything. `empty` has the same
/// components, and is taken over.
void serve_world(fk_world *world, fk_world *empty, void (*change)(fk_world *world));

#endif
