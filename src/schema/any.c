#include "schema/field.h"

#include <firkin/any.h>

fk_any fk_any_of_struct(const fk_schema *schema, const void *data) {
    fk_field whole = fk_field_of_schema(schema);
    return (fk_any){.kind = FK_DATA_STRUCT,
                    .align = (uint32_t)fk_field_align(&whole),
                    .schema_id = fk_schema_id(schema),
                    .data = data,
                    .size = schema->size};
}
