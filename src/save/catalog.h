// How a save describes a component or a named container. docs/formats.md has the bytes.
#ifndef FK_SAVE_CATALOG_H
#define FK_SAVE_CATALOG_H

#include "codec/bytes.h"

#include <firkin/world.h>

void fk_write_description(fk_writer *out, const fk_component_options *options);

/// What it points at lies in the reader's bytes and its workspace. It has yet to pass
/// fk_check_types().
fk_component_options fk_read_description(fk_reader *in, uint32_t version);

/// `schema` may be NULL. What is read lies in the reader's workspace.
void fk_write_game_header(fk_writer *out, const fk_schema *schema, const void *header);
const void *fk_read_game_header(fk_reader *in, uint32_t version, const fk_schema **schema);

#endif
