// Descriptors that are built at run time.
#include "schema/field.h"
#include "containers/kind.h"

#include <firkin/detail/bit_set_core.h>
#include <firkin/detail/column_core.h>
#include <firkin/detail/deque_core.h>
#include <firkin/detail/map_core.h>
#include <firkin/detail/multimap_core.h>
#include <firkin/detail/perfect_core.h>
#include <firkin/detail/pool_core.h>
#include <firkin/detail/queue_core.h>
#include <firkin/detail/sorted_core.h>
#include <firkin/detail/stamp.h>
#include <firkin/detail/text_map_core.h>

// The list of kinds.
static const fk_kind_ops *(*const kinds[])(void) = {
    fk_array_kind,    fk_string_kind,      fk_map_kind,
    fk_set_kind,      fk_ordered_map_kind, fk_ordered_set_kind,
    fk_multimap_kind, fk_column_map_kind,  fk_interner_kind,
    fk_any_map_kind,  fk_perfect_map_kind, fk_slot_map_kind,
    fk_pool_kind,     fk_deque_kind,       fk_priority_queue_kind,
    fk_bit_set_kind,  fk_sorted_map_kind,  fk_sorted_set_kind,
    fk_text_map_kind};

static fk_type bare_type_of(fk_kind kind) {
    fk_type type = {.kind = kind, .key.name = "key", .value.name = "value"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (kinds[i]()->kind == kind) type.ops = kinds[i];
    return type;
}

const fk_kind_ops *fk_ops_of_kind(fk_kind kind) {
    const fk_type type = bare_type_of(kind);
    return type.ops ? type.ops() : NULL;
}

static fk_status adopt(fk_field *part, const fk_field *given, bool is_wanted, size_t max_size) {
    if (!given) return is_wanted ? FK_INVALID : FK_OK;
    if (!is_wanted || given->kind == FK_DATA_NONE) return FK_INVALID;
    const char *name = part->name;
    *part = *given;
    part->name = name;
    part->offset = 0;
    fk_status status = fk_field_check(part);
    if (status != FK_OK) return status;
    return part->size > max_size || fk_field_align(part) > FK_MAX_ALIGN ? FK_TOO_LARGE : FK_OK;
}

static bool is_row_for(const fk_kind_ops *traits, const fk_field *value) {
    const fk_schema *row = value->kind == FK_DATA_STRUCT ? value->schema : NULL;
    for (size_t i = 0; row && i < row->field_count; i++)
        if (row->fields[i].length) return false;
    return row && traits->takes_row(row);
}

static fk_status describe(fk_type *type, fk_kind kind, const fk_field *key, const fk_field *value) {
    fk_type made = bare_type_of(kind);
    const fk_kind_ops *traits = fk_ops_of(&made);
    fk_status status = adopt(&made.key, key, traits->takes_key, FK_MAX_KEY_SIZE);
    if (status == FK_OK) status = adopt(&made.value, value, traits->takes_value, FK_MAX_VALUE_SIZE);
    if (status != FK_OK) return status;
    if (traits->takes_row && !is_row_for(traits, &made.value)) return FK_INVALID;

    made.keying = FK_KEYING_FOR(made.key.kind);
    if (traits->takes_key) made.key_ops = fk_general_keys;
    if (traits->takes_key && made.keying == FK_KEYING_NONE) return FK_INVALID;
    size_t key_align = fk_field_align(&made.key);
    if (traits->bytes_per_entry) {
        made.key = (fk_field){made.key.name, FK_DATA_TEXT_VIEW, .size = sizeof(fk_span)};
        made.keying = FK_KEYING_SPAN;
        made.key_ops = fk_general_keys;
        key_align = sizeof(uint32_t);
    }
    fk_type_lay_out(&made, fk_max_size(key_align, fk_field_align(&made.value)));
    *type = traits->only_type ? *traits->only_type : made;
    return FK_OK;
}

fk_status fk_type_init(fk_type *type, fk_kind kind, const fk_field *key, const fk_field *value) {
    const fk_kind_ops *ops = fk_ops_of_kind(kind);
    return ops && !ops->has_columns ? describe(type, kind, key, value) : FK_INVALID;
}

fk_status fk_type_init_columns(fk_type *type, const fk_field *key, const fk_schema *row,
                               uint32_t ordered_columns) {
    if (!row) return FK_INVALID;
    fk_type made;
    fk_field value = fk_field_of_schema(row);
    fk_status status = describe(&made, FK_KIND_COLUMN_MAP, key, &value);
    if (status != FK_OK) return status;
    size_t columns = row->field_count - 1;
    if (columns > FK_MAX_COLUMNS) return FK_TOO_LARGE;
    if (columns == 0 || ordered_columns >> columns != 0) return FK_INVALID;
    made.ordered_columns = ordered_columns;
    *type = made;
    return FK_OK;
}
