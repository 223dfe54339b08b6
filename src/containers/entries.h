// The rare paths of the entry store, whose layout is in <firkin/detail/entries.h>.
#ifndef FK_CONTAINERS_ENTRIES_H
#define FK_CONTAINERS_ENTRIES_H

#include "containers/kind.h"
#include "containers/seed.h"
#include "containers/table.h"

#include <firkin/detail/entries.h>

/// Makes every hashed index anew from the entries' links.
void fk_entries_reindex(const fk_entries *store);

/// The same, under a new seed.
void fk_entries_reseed(const fk_entries *store, uint64_t salt);

/// Looks up `key`, and makes room for one more entry unless the key is there and may be only once.
/// FK_EXISTS or FK_OK, as the key is there or not; otherwise nothing has changed.
fk_status fk_entries_seek(fk_container *container, const void *key, uint64_t hash,
                          fk_entries *store, fk_probe *probe);

uint64_t fk_entries_body_size(const fk_type *type, const fk_header *header);
void fk_entries_rearrange(const fk_type *type, fk_header *block, const fk_header *old);
void fk_entries_clear(const fk_type *type, fk_header *block);
void fk_entries_copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                                 const fk_header *source);
void fk_entries_list_used(const fk_type *type, const fk_header *block, fk_used_bytes *used);
bool fk_entries_are_sound(const fk_type *type, const fk_header *block);
bool fk_entries_are_consistent(const fk_type *type, const fk_header *block);
fk_cursor fk_entries_begin_walk(const fk_type *type, const fk_header *block);
bool fk_entries_step_walk(const fk_type *type, fk_cursor *cursor);
bool fk_entries_resume_walk(const fk_type *type, fk_cursor *cursor, fk_loop_change change);
bool fk_entries_find(const fk_type *type, const void *key, fk_cursor *cursor);
void fk_entries_fit_span(fk_entry_span *span);

/// The part of fk_kind_ops that is the same for every entry store.
#define FK_ENTRIES_OPS FK_ENTRIES_OPS_OF(1)
#define FK_ENTRIES_OPS_OF(block_version)                                                           \
    .version = (block_version), .is_hashed = true, .plan = fk_table_plan,                          \
    .body_size = fk_entries_body_size, .rearrange = fk_entries_rearrange,                          \
    .clear = fk_entries_clear, .copy_bookkeeping = fk_entries_copy_bookkeeping,                    \
    .is_sound = fk_entries_are_sound, .is_consistent = fk_entries_are_consistent,                  \
    .begin = fk_entries_begin_walk, .resume = fk_entries_resume_walk,                              \
    .fit_span = fk_entries_fit_span, .list_used = fk_entries_list_used

static inline bool fk_entries_is_live(const fk_entries *store, uint32_t position) {
    return position >= store->usage->first && position < store->usage->end &&
           !fk_entries_is_hole(store, position);
}

/// Moves `*position` on to the first entry from there, if there is one.
///
///     for (uint32_t at = store->usage->first; fk_entries_reach(store, &at); at++) ...
static inline bool fk_entries_reach(const fk_entries *store, uint32_t *position) {
    while (*position < store->usage->end && fk_entries_is_hole(store, *position)) ++*position;
    return *position < store->usage->end;
}

#endif
