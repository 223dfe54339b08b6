// How a container learns which scratch scope it was made in.
#ifndef FK_BASE_SCOPE_ID_H
#define FK_BASE_SCOPE_ID_H

#include <firkin/allocator.h>

/// The word that holds the id of the innermost open scope of `allocator`'s arena, and changes when
/// that scope ends. It lasts as long as the arena. NULL if `block` is in no scratch scope.
const uint32_t *fk_scope_id_of(fk_allocator allocator, const void *block);

#endif
