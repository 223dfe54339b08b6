// Makes one descriptor from another. Unlike type.c, it does not link every kind.
#include "containers/kind.h"
#include "schema/field.h"

#include <firkin/detail/map_core.h>
#include <firkin/detail/sorted_core.h>
#include <firkin/detail/stamp.h>

fk_type fk_type_as_map(const fk_type *type) {
    fk_type map = *type;
    map.kind = FK_KIND_MAP;
    map.ops = fk_map_kind;
    return map;
}

void fk_type_lay_out(fk_type *type, size_t entry_align) {
    type->entry_align = (uint32_t)entry_align;
    type->value.offset = FK_VALUE_OFFSET(type->key.size, type->entry_align);
    type->entry_size = FK_ENTRY_SIZE(type->key.size, type->value.size, type->entry_align);
}

fk_type fk_type_of_keys(const fk_type *type) {
    fk_type set = *type;
    set.ops = fk_ops_of(type)->is_sorted ? fk_sorted_set_kind : fk_set_kind;
    set.kind = fk_ops_of(&set)->kind;
    set.ordered_columns = 0;
    set.value = (fk_field){.name = type->value.name};
    // An opaque key's alignment is unknown, but it divides both its size and the entry's.
    size_t align = (size_t)1 << fk_lowest_bit(type->key.size | type->entry_align);
    fk_type_lay_out(&set, type->key.kind == FK_DATA_OPAQUE ? align : fk_field_align(&type->key));
    return set;
}
