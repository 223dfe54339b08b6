// Manages the bytes of an interner, an any map or a text map; see <firkin/detail/span_core.h>.
#ifndef FK_CONTAINERS_SPANS_H
#define FK_CONTAINERS_SPANS_H

#include "containers/kind.h"

#include <firkin/detail/span_core.h>

/// What is about to be copied into the block. Either may point into it, and follows when it moves.
typedef struct fk_sources {
    const void *text, *value;
} fk_sources;

/// 0 for a kind that keeps no bytes.
uint64_t fk_spans_room(const fk_type *type, const fk_header *plan);

/// What an entry counts against the byte capacity: its chunk, with the most padding it could need.
uint64_t fk_chunk_weight(const fk_type *type, const void *entry);

/// Removes an entry, and its weight from the byte count. Its chunk stays until the next packing.
void fk_spans_erase(const fk_entries *store, size_t position);

static inline bool fk_spans_fit(const fk_header *block, size_t count, uint64_t bytes) {
    return count <= block->capacity && bytes <= block->byte_capacity;
}

/// Grows in one step, so that `count` entries and `bytes` fit. `sources` may be NULL.
fk_status fk_spans_grow(fk_container *container, size_t count, uint64_t bytes, fk_sources *sources);

/// Writes the chunk of `entry`, whose sizes are set, after all others. There is room for it.
void fk_spans_append(const fk_entries *store, void *entry, fk_sources sources);

/// Packs the chunks unless `weight` more bytes fit after them.
void fk_spans_make_way(fk_container *container, uint64_t weight, fk_sources *sources);

/// Closes the gaps between the chunks. `sources` may be NULL.
void fk_spans_pack(const fk_entries *store, fk_sources *sources);

/// Copies each entry and its chunk, but not a struct or a text map's value, to a zeroed block.
void fk_spans_copy(const fk_entries *to, const fk_entries *from);

void fk_spans_tighten(const fk_type *type, const fk_header *block, fk_header *planned);

bool fk_spans_are_sound(const fk_entries *store);

/// Whether the type, size and alignment go together, and a bool is 0 or 1.
bool fk_any_is_valid(fk_any value);

#endif
