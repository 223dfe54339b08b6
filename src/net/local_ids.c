#include "net/local_ids.h"

#include "codec/any.h"

// NOLINTNEXTLINE(readability-non-const-parameter): the other visitor writes there.
static bool is_shared(const fk_step *step, unsigned char *id) {
    return !(fk_load(id, step->size) & FK_ENTITY_LOCAL);
}

static bool clear_if_local(const fk_step *step, unsigned char *id) {
    if (!is_shared(step, id)) fk_store(id, 0, step->size);
    return true;
}

static bool visit_ids(const fk_part *part, const void *value, fk_element_visitor visitor) {
    if (part->field->kind != FK_DATA_ANY)
        return fk_visit_elements(part->step, value, FK_HAS_ENTITIES, visitor);
    fk_any_step held;
    const fk_step *step = fk_step_of_any(part, value, &held);
    return !step ||
           fk_visit_elements(step, ((const fk_any *)value)->data, FK_HAS_ENTITIES, visitor);
}

static bool has_local_key(const fk_sent_component *component, const fk_walk *at) {
    return !visit_ids(&component->codec->key, at->key, is_shared);
}

static bool has_local_value(const fk_sent_component *component, const fk_walk *at) {
    return !visit_ids(&component->codec->value, at->value, is_shared);
}

// For a kind whose keys are fixed when it is built.
static fk_status rebuild(const fk_sent_component *component, fk_recycler *memory, fk_bytes block,
                         fk_container *out) {
    const fk_type *type = component->options->type;
    const fk_allocator allocator = fk_recycler_allocator(memory);
    const size_t most = fk_block_count(block);
    char *keys = fk_allocate(allocator, most * type->key.size, FK_MAX_ALIGN);
    char *values = fk_allocate(allocator, most * type->value.size, FK_MAX_ALIGN);
    size_t count = 0;
    for (fk_walk at = fk_block_walk(type, block); keys && values && fk_walk_next(&at);) {
        if (has_local_key(component, &at)) continue;
        memcpy(keys + count * type->key.size, at.key, type->key.size);
        memcpy(values + count++ * type->value.size, at.value, type->value.size);
    }
    const fk_status status = keys && values ? fk_ops_of(type)->build(out, type, allocator,
                                                                     allocator, keys, values, count)
                                            : FK_NO_MEMORY;
    fk_recycle(memory, keys);
    fk_recycle(memory, values);
    return status;
}

static fk_status copy_shared_keys(const fk_sent_component *component, fk_recycler *memory,
                                  fk_bytes block, fk_container *out) {
    const fk_container source = {.block = (fk_header *)block.data,
                                 .type = component->options->type};
    if (fk_ops_of(source.type)->build) return rebuild(component, memory, block, out);
    const fk_status status = fk_container_clone(out, fk_recycler_allocator(memory), &source);
    for (fk_walk at = fk_block_walk(source.type, block); status == FK_OK && fk_walk_next(&at);)
        if (has_local_key(component, &at)) (void)fk_container_remove(out, at.key);
    return status;
}

// A column is indexed, so its row is put back whole.
static fk_status clear_values(const fk_sent_component *component, fk_recycler *memory,
                              fk_container *container) {
    const fk_field *field = &container->type->value;
    const bool has_columns = fk_ops_of(container->type)->has_columns;
    char *row =
        fk_allocate(fk_recycler_allocator(memory),
                    (size_t)field->size + container->type->key.size + FK_MAX_ALIGN, FK_MAX_ALIGN);
    char *key = row ? row + fk_align_up(field->size, FK_MAX_ALIGN) : NULL;
    fk_status status = row ? FK_OK : FK_NO_MEMORY;
    for (fk_walk at = fk_block_walk(container->type, fk_container_bytes(container));
         status == FK_OK && fk_walk_next(&at);) {
        if (!has_local_value(component, &at)) continue;
        const void *value = has_columns ? memcpy(row, at.value, field->size) : at.value;
        (void)visit_ids(&component->codec->value, value, clear_if_local);
        if (has_columns)
            status =
                fk_container_put(container, memcpy(key, at.key, container->type->key.size), row);
    }
    fk_recycle(memory, row);
    return status;
}

fk_status fk_without_local_ids(const fk_sent_component *component, fk_recycler *memory,
                               fk_bytes block, fk_container *out) {
    bool has_local = false;
    *out = (fk_container){0};
    const fk_codec *codec = component->codec;
    if (!((codec->key.step->traits | codec->value.step->traits) & FK_HAS_ENTITIES)) return FK_OK;
    for (fk_walk at = fk_block_walk(component->options->type, block);
         !has_local && fk_walk_next(&at);)
        has_local = has_local_key(component, &at) || has_local_value(component, &at);
    if (!has_local) return FK_OK;
    const fk_status status = copy_shared_keys(component, memory, block, out);
    return status == FK_OK ? clear_values(component, memory, out) : status;
}
