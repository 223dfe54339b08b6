#include "net/local_ids.h"

#include "codec/any.h"

bool fk_can_name_entities(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT)
        return field->kind == FK_DATA_ENTITY || field->kind == FK_DATA_ANY;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
        if (!m->is_unsent && fk_can_name_entities(m)) return true;
    return false;
}

// Returns whether the value has a local id.
static bool find_local(const fk_sent_component *sent_component, const fk_field *field,
                       const void *value, bool clears) {
    if (field->kind == FK_DATA_ANY) {
        const fk_field held = fk_any_field(&sent_component->codec->value, value);
        return (held.kind != FK_DATA_STRUCT || held.schema) &&
               find_local(sent_component, &held, ((const fk_any *)value)->data, clears);
    }
    if (field->kind == FK_DATA_ENTITY) {
        const bool is_local = fk_load(value, sizeof(fk_entity)) & FK_ENTITY_LOCAL;
        if (is_local && clears) fk_store((void *)value, 0, sizeof(fk_entity));
        return is_local;
    }
    if (field->kind != FK_DATA_STRUCT) return false;
    bool has_local = false;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (m->is_unsent || (m->kind != FK_DATA_ENTITY && m->kind != FK_DATA_STRUCT)) continue;
        for (uint32_t i = 0; i < fk_elements_in_use(m, value); i++)
            has_local |= find_local(sent_component, m, fk_element(m, value, i), clears);
    }
    return has_local;
}

static bool has_local_key(const fk_sent_component *sent_component, const fk_walk *at) {
    return find_local(sent_component, &at->type->key, at->key, false);
}

static bool has_local_value(const fk_sent_component *sent_component, const fk_walk *at) {
    return find_local(sent_component, &at->type->value, at->value, false);
}

// For a kind whose keys are fixed when it is built.
static fk_status rebuild(const fk_sent_component *sent_component, fk_recycler *memory,
                         fk_bytes block, fk_container *out) {
    const fk_type *type = sent_component->options->type;
    const fk_allocator allocator = fk_recycler_allocator(memory);
    const size_t most = fk_block_count(block);
    char *keys = fk_allocate(allocator, most * type->key.size, FK_MAX_ALIGN);
    char *values = fk_allocate(allocator, most * type->value.size, FK_MAX_ALIGN);
    size_t count = 0;
    for (fk_walk at = fk_block_walk(type, block); keys && values && fk_walk_next(&at);) {
        if (has_local_key(sent_component, &at)) continue;
        memcpy(keys + count * type->key.size, at.key, type->key.size);
        memcpy(values + count++ * type->value.size, at.value, type->value.size);
    }
    const fk_status status =
        keys && values ? fk_container_build(out, type, allocator, allocator, keys, values, count)
                       : FK_NO_MEMORY;
    fk_recycle(memory, keys);
    fk_recycle(memory, values);
    return status;
}

static fk_status copy_shared_keys(const fk_sent_component *sent_component, fk_recycler *memory,
                                  fk_bytes block, fk_container *out) {
    const fk_container source = {.block = (fk_header *)block.data,
                                 .type = sent_component->options->type};
    if (!fk_ops_of(source.type)->remove) return rebuild(sent_component, memory, block, out);
    const fk_status status = fk_container_clone(out, fk_recycler_allocator(memory), &source);
    for (fk_walk at = fk_block_walk(source.type, block); status == FK_OK && fk_walk_next(&at);)
        if (has_local_key(sent_component, &at)) (void)fk_container_remove(out, at.key);
    return status;
}

// A column is indexed, so its row is put back whole.
static fk_status clear_values(const fk_sent_component *sent_component, fk_recycler *memory,
                              fk_container *container) {
    const fk_field *field = &container->type->value;
    const bool has_columns = container->type->kind == FK_KIND_COLUMN_MAP;
    char *row =
        fk_allocate(fk_recycler_allocator(memory),
                    (size_t)field->size + container->type->key.size + FK_MAX_ALIGN, FK_MAX_ALIGN);
    char *key = row ? row + fk_align_up(field->size, FK_MAX_ALIGN) : NULL;
    fk_status status = row ? FK_OK : FK_NO_MEMORY;
    for (fk_walk at = fk_block_walk(container->type, fk_container_bytes(container));
         status == FK_OK && fk_walk_next(&at);) {
        const void *value = has_columns ? memcpy(row, at.value, field->size) : at.value;
        if (find_local(sent_component, field, value, true) && has_columns)
            status =
                fk_container_put(container, memcpy(key, at.key, container->type->key.size), row);
    }
    fk_recycle(memory, row);
    return status;
}

fk_status fk_without_local_ids(const fk_sent_component *sent_component, fk_recycler *memory,
                               fk_bytes block, fk_container *out) {
    bool has_local = false;
    *out = (fk_container){0};
    if (!sent_component->can_name_entities) return FK_OK;
    for (fk_walk at = fk_block_walk(sent_component->options->type, block);
         !has_local && fk_walk_next(&at);)
        has_local = has_local_key(sent_component, &at) || has_local_value(sent_component, &at);
    if (!has_local) return FK_OK;
    const fk_status status = copy_shared_keys(sent_component, memory, block, out);
    return status == FK_OK ? clear_values(sent_component, memory, out) : status;
}
