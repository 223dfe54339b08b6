#include "codec/free_list.h"

#define LAST_SLOT (FK_MAX_CAPACITY - 1)

void fk_write_handle(fk_writer *out, fk_handle handle) {
    fk_write_varint(out, fk_handle_slot(handle));
    fk_write_varint(out, fk_handle_generation(handle));
}

fk_handle fk_read_handle(fk_reader *in) {
    uint32_t slot = (uint32_t)fk_read_varint(in, LAST_SLOT);
    return fk_handle_of(slot, (uint32_t)fk_read_varint(in, UINT32_MAX));
}

// Only a slot that has adopted an old handle skips any generations.
void fk_write_used_slot(fk_writer *out, const fk_type *type, const fk_header *block,
                        uint32_t place) {
    fk_handle handle = fk_slot_map_handle_at(type, block, place);
    uint32_t skipped = fk_next_generation(type, block, place) - fk_handle_generation(handle) - 1;
    fk_write_handle(out, handle);
    fk_write_varint(out, skipped);
}

fk_handle fk_read_used_slot(fk_reader *in, uint32_t *next_generation) {
    fk_handle handle = fk_read_handle(in);
    uint32_t generation = fk_handle_generation(handle);
    fk_require(in, generation != 0, FK_CORRUPT);
    *next_generation = generation + 1 + (uint32_t)fk_read_varint(in, UINT32_MAX - generation);
    return handle;
}

void fk_write_free_slots(fk_writer *out, const fk_type *type, const fk_header *block,
                         uint32_t kept) {
    fk_write_varint(out, fk_free_slot_count(block) - kept);
    for (uint32_t depth = kept; depth < fk_free_slot_count(block); depth++) {
        fk_handle next = fk_free_slot_at(type, block, depth);
        if (!fk_ops_of(type)->has_generations)
            fk_write_varint(out, next.bits);
        else
            fk_write_handle(out, next);
    }
}

fk_handle *fk_read_free_slots(fk_reader *in, const fk_type *type, uint32_t *count) {
    *count = (uint32_t)fk_read_varint(in, fk_min_size(fk_unread(in), FK_MAX_CAPACITY));
    fk_handle *list = fk_reader_space(in, (uint64_t)*count * sizeof *list, sizeof *list);
    for (uint32_t i = 0; list && i < *count; i++)
        list[i].bits = !fk_ops_of(type)->has_generations ? fk_read_varint(in, LAST_SLOT)
                                                         : fk_read_handle(in).bits;
    return in->status == FK_OK ? list : NULL;
}
