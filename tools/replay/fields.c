#include "replay/fields.h"

#include "replay/field_type.h"

bool fields_init(fields *all, const trace *in, problem *why) {
    const csv *table = &in->table;
    *all = (fields){0};
    // With the room reserved, the names stay put.
    size_t columns = csv_column_count(table);
    size_t room = fk_string_count(&table->header.characters) + columns;
    fk_status status = fk_string_init(&all->names, fk_heap(), room);
    if (status == FK_OK) status = field_list_init(&all->list, fk_heap(), columns);
    if (status == FK_OK) status = column_list_init(&all->columns, fk_heap(), columns);
    if (status == FK_OK) status = column_list_init(&all->notes, fk_heap(), 0);
    for (size_t column = 0; column < columns && status == FK_OK; column++) {
        if (column == in->tick_column || column == in->entity_column ||
            csv_name(table, column).size == 0)
            continue;
        if (field_list_count(&all->list) == FK_MAX_FIELDS)
            return csv_fail(table, column, why, "more than %d fields", FK_MAX_FIELDS);
        fk_field field = {.name = fk_string_c_str(&all->names) + fk_string_count(&all->names)};
        status = fk_string_append(&all->names, csv_name(table, column));
        if (status == FK_OK) status = fk_string_push(&all->names, 0);
        if (status == FK_OK) status = field_list_push(&all->list, field);
        if (status == FK_OK) status = column_list_push(&all->columns, column);
    }
    return succeeded(why, status);
}

void fields_free(fields *all) {
    field_list_free(&all->list);
    column_list_free(&all->columns);
    column_list_free(&all->notes);
    fk_string_free(&all->names);
}

void fields_lay_out(fields *all) {
    uint64_t size = 0;
    size_t align = 1;
    for (field_list_iter it = field_list_iterate(&all->list); field_list_next(&it);) {
        const size_t own_align = it.value->kind == FK_DATA_TEXT ? 1 : it.value->size;
        it.value->offset = (uint32_t)fk_align_up(size, own_align);
        size = it.value->offset + it.value->size;
        align = fk_max_size(align, own_align);
        all->text_count += it.value->kind == FK_DATA_TEXT;
    }
    all->schema = (fk_schema){.name = "record",
                              .size = (uint32_t)fk_align_up(size, align),
                              .fields = field_list_data(&all->list),
                              .field_count = (uint32_t)field_list_count(&all->list)};
}

static bool read_row(fields *all, const csv *table, const trace *in, problem *why) {
    size_t column = csv_find(table, fk_text_of("field"));
    fk_text name = csv_cell(table, column);
    size_t wanted = csv_find(&in->table, name);
    if (wanted == in->tick_column || wanted == in->entity_column) return true;
    if (name.size > 0 && csv_is_no_name(name)) return true;
    for (column_list_iter it = column_list_iterate(&all->columns); column_list_next(&it);) {
        if (*it.value != wanted) continue;
        fk_field *field = field_list_at(&all->list, it.index);
        if (field->kind == FK_DATA_NONE) return field_read_type(field, table, why);
        return csv_fail(table, column, why, "\"%s\" is listed twice", excerpt_of(name).text);
    }
    return csv_fail(table, column, why, "%s has no field \"%s\"", in->table.in.name,
                    excerpt_of(name).text);
}

bool fields_load(fields *all, const char *path, const trace *in, problem *why) {
    static const char *const required[] = {"field", "type"};
    csv table;
    bool is_fine = csv_open(&table, path, required, false, why);
    while (is_fine && csv_next(&table, why)) is_fine = read_row(all, &table, in, why);
    csv_close(&table);
    if (has_failed(why)) return false;
    for (field_list_iter it = field_list_iterate(&all->list); field_list_next(&it);) {
        if (it.value->kind != FK_DATA_NONE) continue;
        size_t column = *column_list_at(&all->columns, it.index);
        if (!succeeded(why, column_list_push(&all->notes, column))) return false;
        column_list_remove(&all->columns, it.index);
        field_list_remove_at(&it);
    }
    return true;
}

bool fields_read_record(const fields *all, trace *in, void *record, problem *why) {
    for (field_list_iter it = field_list_iterate(&all->list); field_list_next(&it);)
        if (!trace_read_field(in, *column_list_at(&all->columns, it.index), it.value, record, why))
            return false;
    for (column_list_iter it = column_list_iterate(&all->notes); column_list_next(&it);) {
        number value;
        if (number_parse(csv_cell(&in->table, *it.value), &value) && !value.is_hexadecimal)
            return csv_fail(&in->table, *it.value, why,
                            "the fields file gives no type for this column");
    }
    return true;
}
