// Makes a keyed container from the entries of another, each of which is changed on the way.
#ifndef FK_CODEC_REBUILD_H
#define FK_CODEC_REBUILD_H

#include "containers/kind.h"

/// Writes the new key and value to zeroed memory. FK_NOT_FOUND leaves the entry out.
typedef fk_status (*fk_entry_changer)(void *context, const fk_walk *at, void *key, void *value);

/// Of an empty container that is planned as `source` is, as far as its kind allows.
fk_header fk_header_like(const fk_type *type, const fk_type *source_type, const fk_header *source);

/// `*out` starts zeroed, and is to be freed even after a failure. FK_EXISTS if two keys would
/// become one. Not for an any map.
fk_status fk_rebuild(fk_container *out, const fk_type *type, fk_allocator allocator,
                     fk_allocator scratch, const fk_type *source_type, fk_bytes source,
                     fk_entry_changer change, void *context);

#endif
