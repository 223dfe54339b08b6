// Whether two descriptions are of the same bytes. Each file has its own copy of a stamp's or a
// schema's, so addresses do not tell.
#ifndef FK_WORLD_LAYOUT_H
#define FK_WORLD_LAYOUT_H

#include <firkin/world.h>

/// Takes constant time, and catches a caller who names the wrong type.
bool fk_types_look_alike(const fk_type *a, const fk_type *b);

/// Whether what `from` describes can be used in place as `to` does, field for field.
bool fk_layouts_match(const fk_component_options *from, const fk_component_options *to);

/// Mixes the component's name and layout into a hash.
uint64_t fk_hash_layout(const fk_component_options *options, uint64_t hash);

/// The schema that an any map lists with that id and layout, or NULL.
const fk_schema *fk_listed_match(const fk_schema *schema, const fk_component_options *options);

#endif
