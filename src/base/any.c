#include "base/field.h"

#include <firkin/any.h>

fk_any fk_any_of_struct(const fk_schema *schema, const void *data) {
    fk_field whole = fk_field_of_schema(schema);
    return (fk_any){.kind = FK_DATA_STRUCT,
                    .align = (uint32_t)fk_field_align(&whole),
                    .schema_id = fk_schema_id(schema),
                    .data = data,
                    .size = schema->size};
}

bool fk_any_same_type(fk_any a, fk_any b) {
    bool has_any_size = a.kind == FK_DATA_TEXT || a.kind == FK_DATA_OPAQUE;
    return a.kind == b.kind && a.align == b.align && a.schema_id == b.schema_id &&
           (has_any_size || a.size == b.size);
}
