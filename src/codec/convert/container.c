#include "codec/convert/container.h"

#include "base/errors/problem.h"
#include "codec/print.h"
#include "codec/rebuild.h"
#include "containers/room.h"
#include "containers/entry_span.h"

static bool gets_text_keys(const fk_type *from, const fk_type *to) {
    return from->key.kind == FK_DATA_TEXT && to->keying == FK_KEYING_SPAN;
}

// The maps can become one another, and so can the sets, and an array and a deque.
static bool kind_can_become(const fk_type *a, const fk_type *b) {
    const fk_kind_ops *from = fk_ops_of(a), *to = fk_ops_of(b);
    if (from->kind == to->kind) return true;
    if (from->takes_value != to->takes_value || from->takes_row || to->takes_row) return false;
    return from->takes_key
               ? to->takes_key || (to->takes_value && gets_text_keys(a, b))
               : from->takes_value && from->has_shifting_indexes && to->has_shifting_indexes;
}

static fk_status init_any(fk_any_conversion *own, const fk_schema *from, const fk_named_type *to,
                          const fk_planner *planner) {
    *own = (fk_any_conversion){.from = fk_field_of_schema(from), .from_id = fk_schema_id(from)};
    for (size_t i = 0; i < to->schema_count && own->to_id != own->from_id; i++) {
        if (!fk_text_equal(fk_text_of(from->name), fk_text_of(to->schemas[i]->name))) continue;
        own->to = fk_field_of_schema(to->schemas[i]);
        own->to_id = fk_schema_id(to->schemas[i]);
    }
    if (!own->to.schema) return FK_OK;
    const fk_path whole = {.name = to->name}, path = {&whole, fk_text_of(from->name).data, true};
    fk_status status = fk_conversion_init(&own->conversion, &own->from, &own->to, &path, planner);
    return fk_fail_below(planner->problem, status, path.name, false);
}

static fk_status init_structs(fk_converter *converter, const fk_named_type *from,
                              const fk_named_type *to, const fk_planner *planner) {
    fk_workspace *memory = planner->memory;
    converter->struct_count = from->schema_count;
    converter->structs =
        fk_workspace_take(memory, (uint64_t)from->schema_count * sizeof(fk_any_conversion),
                          FK_ALIGNOF(fk_any_conversion));
    if (!converter->structs) return memory->refusal;
    for (size_t i = 0; i < from->schema_count; i++) {
        fk_any_conversion *own = &converter->structs[i];
        fk_status status = init_any(own, from->schemas[i], to, planner);
        if (status != FK_OK) return status;
        converter->keeps_places &= own->conversion.is_identity && own->from_id == own->to_id &&
                                   fk_field_align(&own->from) == fk_field_align(&own->to);
    }
    return FK_OK;
}

static bool keeps_columns(const fk_converter *converter) {
    const fk_type *from = converter->from, *to = converter->to;
    if (!converter->ops->has_columns) return true;
    const fk_schema *old = from->value.schema;
    if (old->field_count != to->value.schema->field_count ||
        from->ordered_columns != to->ordered_columns)
        return false;
    const fk_step *row = converter->value.to, *m = fk_next_member(row, NULL, NULL);
    for (size_t i = 1; (m = fk_next_member(row, m, NULL)); i++) {
        const fk_conversion *column = fk_conversion_of(&converter->value, m);
        if (column->from != &old->fields[i] || !column->keeps_values) return false;
    }
    return true;
}

static bool hashes_struct_bytes(const fk_type *type) {
    return type->keying == FK_KEYING_BYTES &&
           (type->key.kind == FK_DATA_STRUCT || type->key.kind == FK_DATA_TEXT);
}

fk_status fk_converter_init(fk_converter *converter, fk_named_type from, fk_named_type to,
                            const fk_planner *planner) {
    fk_problem *problem = planner->problem;
    const fk_type *a = from.type, *b = to.type;
    *converter = (fk_converter){.from = a, .to = b, .ops = fk_ops_of(b)};
    if (!kind_can_become(a, b)) {
        fk_text was = fk_name_of_container(a), is = fk_name_of_container(b);
        return fk_fail(problem, FK_MISMATCH, ": %.*s cannot become %.*s", (int)was.size, was.data,
                       (int)is.size, is.data);
    }
    const fk_path whole = {.name = to.name}, key = {&whole, "key", true};
    if (a->kind != b->kind) {
        const fk_text was = fk_name_of_container(a);
        fk_kind_name name;
        (void)fk_text_store(name.text, sizeof name.text, was);
        fk_plan_change(planner, FK_LOAD_CONVERTED, &whole, name.text);
    }
    fk_planner for_keys = *planner;
    for_keys.is_in_key = true;
    const fk_field *new_key = gets_text_keys(a, b) ? &a->key : &b->key;
    fk_status status = fk_conversion_init(&converter->key, &a->key, new_key, &key, &for_keys);
    if (status != FK_OK) return fk_fail_below(problem, status, key.name, false);
    status = fk_conversion_init(&converter->value, &a->value, &b->value, &whole, planner);
    if (status != FK_OK) return status;

    // Where a key's bytes are its identity, none of them is padding.
    if (hashes_struct_bytes(b))
        converter->key.is_verbatim = converter->key.is_identity && a->keying == b->keying;
    converter->keeps_places =
        a->kind == b->kind && a->keying == b->keying && keeps_columns(converter) &&
        (hashes_struct_bytes(b) ? converter->key.is_identity : converter->key.keeps_values);
    status = init_structs(converter, &from, &to, planner);
    converter->is_identity = converter->keeps_places && converter->key.is_identity &&
                             converter->value.is_identity && a->entry_align == b->entry_align;
    converter->is_verbatim = converter->is_identity && b->keying != FK_KEYING_SPAN &&
                             converter->key.is_verbatim && converter->value.is_verbatim &&
                             b->entry_size == b->key.size + b->value.size;
    return status;
}

// NULL if the save itself does not list it.
static fk_any_conversion *conversion_for(const fk_converter *converter, const fk_any *any) {
    for (size_t i = 0; i < converter->struct_count; i++) {
        fk_any_conversion *own = &converter->structs[i];
        if (own->from_id == any->schema_id && own->from.size == any->size) return own;
    }
    return NULL;
}

void fk_drop_unlisted(fk_converter *converter, fk_bytes source, const char *name,
                      const fk_planner *planner) {
    if (!fk_type_holds_any(converter->from) || converter->keeps_places) return;
    for (fk_walk at = fk_block_walk(converter->from, source); fk_walk_next(&at);) {
        const fk_any *any = at.value;
        fk_any_conversion *own =
            any->kind == FK_DATA_STRUCT ? conversion_for(converter, any) : NULL;
        if (!own || own->to.schema || own->is_dropped) continue;
        own->is_dropped = true;
        fk_unknown_add(planner->unknown, &(fk_path){&(fk_path){.name = name},
                                                    fk_text_of(own->from.schema->name).data, true});
    }
}

static fk_status find_struct(const fk_converter *converter, const fk_any *any,
                             const fk_any_conversion **found, fk_problem *problem) {
    const fk_any_conversion *own = *found = conversion_for(converter, any);
    if (!own) {
        (void)fk_fail(problem, FK_INVALID, ": it holds a struct that its schemas do not list");
        return FK_INVALID;
    }
    if (own->to.schema || own->is_dropped) return FK_OK;
    return fk_fail(problem, FK_MISMATCH, ": its schemas no longer list %s",
                   fk_text_of(own->from.name).data);
}

static fk_status convert_struct(const fk_any_conversion *own, const fk_any *any, void *out,
                                fk_problem *problem) {
    if (!fk_field_is_readable(&own->from, any->data, NULL))
        return fk_fail(problem, FK_INVALID, ": it is damaged");
    fk_status status = fk_convert_value(&own->conversion, any->data, out, problem);
    return fk_fail_below(problem, status, fk_text_of(own->to.name).data, false);
}

static fk_status convert_entry(const fk_converter *converter, const fk_walk *at, void *key,
                               void *value, fk_problem *problem) {
    fk_status status = fk_convert_value(&converter->key, at->key, key, problem);
    if (status != FK_OK) return fk_fail_below(problem, status, "key", false);
    return fk_convert_value(&converter->value, at->value, value, problem);
}

// One memcpy() for each run of neighbouring entries.
static void copy_entries(const fk_entry_span *from, unsigned char *to) {
    const size_t size = from->type->entry_size;
    for (size_t start = from->first; start < from->end; start += FK_SPAN_STEP)
        for (uint64_t rest = fk_entry_span_in_use(from, start); rest;) {
            const uint64_t past_run = (rest | (rest - 1)) + 1;
            const size_t first = start + fk_lowest_bit(rest),
                         end = start + (past_run ? fk_lowest_bit(past_run) : FK_SPAN_STEP);
            memcpy(to + first * size, from->entries + first * size, (end - first) * size);
            rest &= past_run;
        }
}

static fk_status convert_span(const fk_converter *converter, const fk_entry_span *from,
                              const fk_entry_span *to, fk_problem *problem) {
    const fk_type *type = converter->to;
    fk_status status = FK_OK;
    for (fk_scan scan = {.span = from}; status == FK_OK && fk_scan_next(&scan);) {
        unsigned char *entry = fk_entry_span_entry(to, scan.at.cursor.place);
        if (type->keying != FK_KEYING_SPAN)
            status = convert_entry(converter, &scan.at, entry, entry + type->value.offset, problem);
        else if (converter->ops->takes_value)
            status = fk_convert_value(&converter->value, scan.at.value, entry + type->value.offset,
                                      problem);
        const fk_any *any = fk_type_holds_any(type) ? scan.at.value : NULL;
        if (!any || any->kind != FK_DATA_STRUCT) continue;
        const fk_any_conversion *own;
        const ptrdiff_t offset = (const char *)any->data - (const char *)from->block;
        status = find_struct(converter, any, &own, problem);
        if (status == FK_OK) status = convert_struct(own, any, (char *)to->block + offset, problem);
    }
    return status;
}

fk_status fk_convert_in_place(const fk_converter *converter, const fk_header *source,
                              fk_header *block, fk_problem *problem) {
    const fk_type *type = converter->to;
    const fk_kind_ops *ops = converter->ops;
    if (ops->copy_bookkeeping) ops->copy_bookkeeping(type, block, converter->from, source);
    fk_entry_span from, to;
    fk_entry_span_init(&from, ops, converter->from, source);
    if (!converter->is_verbatim) fk_entry_span_init(&to, ops, type, block);
    fk_status status = FK_OK;
    do {
        if (converter->is_verbatim) {
            copy_entries(&from,
                         (unsigned char *)block + (from.entries - (const unsigned char *)source));
        } else {
            status = convert_span(converter, &from, &to, problem);
            (void)fk_entry_span_wrap(&to);
        }
    } while (status == FK_OK && fk_entry_span_wrap(&from));
    if (status == FK_OK && ops->reindex) ops->reindex(type, block);
    return status;
}

static fk_status rebuild_any_map(const fk_converter *converter, fk_bytes source, fk_container *out,
                                 fk_allocator allocator, fk_workspace *memory,
                                 fk_problem *problem) {
    const fk_header *old = source.data;
    const fk_any_conversion *own;
    fk_header header = fk_header_like(converter->to, converter->from, old);
    header.entry_align = old->entry_align;
    uint64_t bytes = 0, largest = 0;
    for (fk_walk at = fk_block_walk(converter->from, source); fk_walk_next(&at);) {
        fk_any any = *(const fk_any *)at.value;
        if (any.kind == FK_DATA_STRUCT) {
            fk_status status = find_struct(converter, &any, &own, problem);
            if (status != FK_OK) return status;
            if (own->is_dropped) continue;
            any = (fk_any){.align = (uint32_t)fk_field_align(&own->to), .size = own->to.size};
            largest = fk_max_size((size_t)largest, any.size);
        }
        header.entry_align = (uint8_t)fk_max_size(header.entry_align, any.align);
        bytes += fk_entry_weight(converter->to, at.key, &any);
    }
    if (bytes > FK_MAX_BYTE_CAPACITY) return FK_TOO_LARGE;
    header.byte_capacity = (uint32_t)fk_max_size(old->byte_capacity, (size_t)bytes);
    void *value = fk_workspace_take(memory, largest, FK_MAX_ALIGN);
    fk_status status =
        value ? fk_container_create_empty(out, converter->to, allocator, &header) : FK_NO_MEMORY;

    for (fk_walk at = fk_block_walk(converter->from, source);
         status == FK_OK && fk_walk_next(&at);) {
        fk_any any = *(const fk_any *)at.value;
        if (any.kind == FK_DATA_STRUCT && find_struct(converter, &any, &own, NULL) == FK_OK) {
            if (own->is_dropped) continue;
            status = convert_struct(own, &any, memset(value, 0, own->to.size), problem);
            any = (fk_any){any.kind, (uint32_t)fk_field_align(&own->to), own->to_id, value,
                           own->to.size};
        }
        if (status == FK_OK) status = fk_container_put(out, at.key, &any);
    }
    return status;
}

typedef struct entry_converter {
    const fk_converter *converter;
    fk_problem *problem;
} entry_converter;

static fk_status change_entry(void *context, const fk_walk *at, void *key, void *value) {
    const entry_converter *own = context;
    const fk_converter *converter = own->converter;
    if (!gets_text_keys(converter->from, converter->to))
        return convert_entry(converter, at, key, value, own->problem);
    *(fk_text *)key = fk_text_in(at->key, converter->from->key.size);
    return fk_convert_value(&converter->value, at->value, value, own->problem);
}

static fk_status rebuild(const fk_converter *converter, fk_bytes source, fk_container *out,
                         fk_allocator allocator, fk_allocator scratch, fk_problem *problem) {
    if (!fk_type_holds_any(converter->to))
        return fk_rebuild(out, converter->to, allocator, scratch, converter->from, source,
                          change_entry, &(entry_converter){converter, problem});
    fk_workspace memory;
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    return fk_workspace_end(&memory,
                            rebuild_any_map(converter, source, out, allocator, &memory, problem));
}

bool fk_hash_is_current(const fk_type *type, fk_bytes block) {
    const fk_container view = {.block = (fk_header *)block.data, .type = type};
    return type->keying != FK_KEYING_CUSTOM || fk_container_check(&view) == FK_OK;
}

static uint64_t unknown_hash(const void *key) {
    (void)key;
    return 0;
}

static bool unknown_equal(const void *a, const void *b) {
    (void)a;
    (void)b;
    return false;
}

static int unknown_compare(const void *a, const void *b) {
    (void)a;
    (void)b;
    return 1;
}

bool fk_lacks_hash(const fk_type *type) {
    return type->hash == unknown_hash;
}

void fk_forget_hash(fk_type *type) {
    type->hash = unknown_hash;
    type->equal = unknown_equal;
    type->compare = unknown_compare;
}

static fk_status recast(const fk_converter *converter, fk_bytes source, fk_container *out,
                        fk_allocator allocator, fk_problem *problem) {
    const fk_type *type = converter->to;
    if (converter->is_identity)
        return fk_container_clone(out, allocator,
                                  &(fk_container){.block = (fk_header *)source.data, .type = type});
    fk_header header = *(const fk_header *)source.data;
    fk_describe_entries(&header, type);
    fk_status status = fk_container_create(out, type, allocator, &header);
    return status == FK_OK ? fk_convert_in_place(converter, source.data, out->block, problem)
                           : status;
}

fk_status fk_convert(const fk_converter *converter, fk_bytes source, fk_container *out,
                     fk_allocator allocator, fk_allocator scratch, fk_problem *problem) {
    const fk_type *type = converter->to;
    fk_container made = {0};
    fk_status status =
        converter->keeps_places ? recast(converter, source, &made, allocator, problem) : FK_OK;
    // A type from a save has no hash of its own, and so keeps the places that it finds.
    if (status == FK_OK &&
        (!made.block ||
         (!fk_lacks_hash(type) && !fk_hash_is_current(type, fk_container_bytes(&made))))) {
        fk_container_free(&made);
        status = rebuild(converter, source, &made, allocator, scratch, problem);
        if (status == FK_EXISTS)
            status = fk_fail(problem, FK_MISMATCH, ": two of its keys would become one");
    }
    if (status == FK_OK)
        *out = made;
    else
        fk_container_free(&made);
    return status;
}

fk_status fk_fail_to_convert(fk_problem *problem, fk_status status, const char *name) {
    if (status == FK_MISMATCH || status == FK_INVALID)
        return fk_fail_within(problem, status, "%s", name);
    return status == FK_OK ? FK_OK
                           : fk_fail(problem, status, "%s: %s", name, fk_status_text(status));
}
