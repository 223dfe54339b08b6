// The blocks that a view has in place of a real one.
#ifndef FK_CONTAINERS_HOST_H
#define FK_CONTAINERS_HOST_H

#include <firkin/detail/block.h>

/// What a view has for a `block`: of any type, it has no entries and sends each probe further.
extern const fk_header *const fk_placeholder;

/// The block of a view whose component is gone; see fk_is_gone().
extern const fk_bytes fk_gone;

#endif
