// How a save describes a component or a named container. docs/formats.md has the bytes.
#ifndef FK_SAVE_CATALOG_H
#define FK_SAVE_CATALOG_H

#include "codec/bytes.h"

#include <firkin/world.h>

void fk_write_description(fk_writer *out, const fk_component_options *options);

/// What it points at lies in the reader's bytes and its workspace. It has yet to pass
/// fk_check_types().
fk_component_options fk_read_description(fk_reader *in, uint32_t version);

#endif
