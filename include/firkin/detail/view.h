// All that a stamp knows of a world. These are the erased forms of `on`, `add_to` and `build_on`.
#ifndef FK_DETAIL_VIEW_H
#define FK_DETAIL_VIEW_H

#include <firkin/container.h>

FK_BEGIN_C

typedef struct fk_world fk_world;

FK_API fk_status fk_container_on(fk_container *view, const fk_type *type, const fk_world *world,
                                 fk_entity entity, fk_component component);

FK_API fk_status fk_container_add_to(fk_container *view, const fk_type *type, fk_world *world,
                                     fk_entity entity, fk_component component,
                                     const fk_options *options);

FK_API fk_status fk_container_build_on(fk_container *view, const fk_type *type, fk_world *world,
                                       fk_entity entity, fk_component component,
                                       fk_allocator scratch, const void *keys, const void *values,
                                       size_t count);

FK_END_C

#endif
