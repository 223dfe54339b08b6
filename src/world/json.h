#ifndef FK_WORLD_JSON_H
#define FK_WORLD_JSON_H

#include "codec/print.h"
#include "world/world.h"

/// The members "singletons" and "entities", with no braces around them.
void fk_print_world(fk_printer *printer, const fk_world *world);

void fk_print_container(fk_printer *printer, const fk_component_options *options, fk_bytes block);

#endif
