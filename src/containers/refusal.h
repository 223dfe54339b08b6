#ifndef FK_CONTAINERS_REFUSAL_H
#define FK_CONTAINERS_REFUSAL_H

#include "containers/host.h"

#include <firkin/container.h>

static inline bool fk_only_lends(fk_allocator allocator) {
    return allocator.resize == fk_no_allocator().resize;
}

/// What it means that `allocator` returned NULL.
static inline fk_status fk_refusal_by(fk_allocator allocator) {
    return fk_only_lends(allocator) ? FK_FULL : FK_NO_MEMORY;
}

static inline fk_status fk_container_refusal(const fk_container *container) {
    return container->host ? container->host->refusal : fk_refusal_by(container->allocator);
}

#endif
