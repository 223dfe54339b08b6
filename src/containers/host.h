// What a view needs of the world in which its block lies.
#ifndef FK_CONTAINERS_HOST_H
#define FK_CONTAINERS_HOST_H

#include <firkin/container.h>

typedef struct fk_host {
    unsigned char *base;
    /// Where the block's offset from `base` is kept, or NULL if the entity has no such component.
    uint32_t *(*find)(const struct fk_host *host, fk_entity entity, uint32_t component);
    fk_status refusal; ///< Why its allocator last returned NULL.
} fk_host;

/// What a view has for a `block`: of any type, it has no entries and sends each probe further.
extern const fk_header *const fk_decoy;

/// The block of a view whose component is gone; see fk_is_gone().
extern const fk_bytes fk_gone;

#endif
