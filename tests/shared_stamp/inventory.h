// A user's header: one schema and one stamp, shared by C and C++ files.
#ifndef TESTS_INVENTORY_H
#define TESTS_INVENTORY_H

#include <firkin/codec.h>
#include <firkin/world.h>

typedef struct item {
    uint16_t charges;
    float weight;
} item;

static const fk_field item_fields[] = {FK_FIELD_UINT(item, charges, 8),
                                       FK_FIELD_RENAMED(item, weight, "mass", F32)};
static const item usual_item = {1, 0.5F};
FK_SCHEMA_WITH_DEFAULTS(item, item_fields, usual_item);
FK_COMPONENT(item);

#define FK_NAME inventory
#define FK_KEY long long
#define FK_VALUE item
#define FK_VALUE_SCHEMA item_schema
#include <firkin/map.h>

FK_BEGIN_C

fk_status stock_in_c(inventory *bag, int first, int count);
fk_status stock_in_cpp(inventory *bag, int first, int count);

/// Opens the block under the C++ file's own descriptor, and encodes it with that.
fk_status encode_in_cpp(fk_bytes block, unsigned char *out, size_t out_size, size_t *size);

/// Adds to a column map and reads a struct from an any map, both of which C has made.
bool use_family_in_cpp(fk_container *leaders, fk_container *properties);

/// Puts each item that an entity has in its bag, in a world whose components C has registered.
fk_status stow_in_cpp(fk_world *world, fk_component items, fk_component bags);

FK_END_C

#endif
