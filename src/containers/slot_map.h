// What the priority queue shares with the slot map.
#ifndef FK_CONTAINERS_SLOT_MAP_H
#define FK_CONTAINERS_SLOT_MAP_H

#include "containers/kind.h"

#include <firkin/detail/slot_map_core.h>

#define FK_SLOT_MAP_SECTIONS 2

static inline fk_handle fk_load_handle(const void *key) {
    return (fk_handle){fk_load(key, sizeof(fk_handle))};
}

void fk_slot_map_list_sections(fk_section sections[FK_SLOT_MAP_SECTIONS], const fk_type *type,
                               const fk_header *block, const fk_header *old);

void fk_slot_map_plan(fk_header *header, uint32_t capacity);
void fk_slot_map_tighten(const fk_type *type, const fk_header *block, fk_header *planned);
bool fk_slot_map_resume_walk(const fk_type *type, fk_cursor *cursor, fk_loop_change change);
bool fk_slot_map_find_handle(const fk_type *type, const void *key, fk_cursor *cursor);
void fk_slot_map_view(fk_walk *walk);

#define FK_SLOT_MAP_OPS                                                                            \
    .family = FK_FAMILY_SLOTS, .takes_value = true, .has_generations = true, .version = 1,         \
    .plan = fk_slot_map_plan, .tighten = fk_slot_map_tighten, .begin = fk_dense_begin,             \
    .next = fk_dense_next, .resume = fk_slot_map_resume_walk, .find = fk_slot_map_find_handle,     \
    .view = fk_slot_map_view

#endif
