// The slots of a slot map or a pool on the wire: the handles in use, and the free slots.
#ifndef FK_CODEC_FREE_LIST_H
#define FK_CODEC_FREE_LIST_H

#include "codec/bytes.h"
#include "containers/free_slots.h"

void fk_write_handle(fk_writer *out, fk_handle handle);
fk_handle fk_read_handle(fk_reader *in);

/// The handle of the entry at `place` in a slot map, and the next generation of its slot.
void fk_write_used_slot(fk_writer *out, const fk_type *type, const fk_header *block,
                        uint32_t place);
fk_handle fk_read_used_slot(fk_reader *in, uint32_t *next_generation);

/// The free slots from `kept` up.
void fk_write_free_slots(fk_writer *out, const fk_type *type, const fk_header *block,
                         uint32_t kept);

/// Returns them in the reader's workspace, or NULL.
fk_handle *fk_read_free_slots(fk_reader *in, const fk_type *type, uint32_t *count);

#endif
