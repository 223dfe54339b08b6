#include "codec/ids.h"

#include "codec/any.h"
#include "codec/rebuild.h"

static bool visit_part(const fk_part *part, const void *value, unsigned trait,
                       fk_element_visitor visitor, void *context) {
    if (part->field->kind != FK_DATA_ANY)
        return fk_visit_elements(part->step, value, trait, visitor, context);
    fk_any_step held;
    const fk_step *step = fk_step_of_any(part, value, &held);
    return !step || fk_visit_elements(step, ((const fk_any *)value)->data, trait, visitor, context);
}

bool fk_visit_block(const fk_codec *codec, fk_bytes block, unsigned trait,
                    fk_element_visitor visitor, void *context) {
    if (!((codec->key.step->traits | codec->value.step->traits) & trait)) return true;
    for (fk_walk at = fk_block_walk(codec->type, block); fk_walk_next(&at);)
        if (!visit_part(&codec->key, at.key, trait, visitor, context) ||
            !visit_part(&codec->value, at.value, trait, visitor, context))
            return false;
    return true;
}

static uint64_t mapped(const fk_id_mapping *mapping, const fk_step *step, const void *element) {
    const uint64_t id = fk_load(element, sizeof id);
    return id ? mapping->map(mapping->context, step->field, id) : 0;
}

// NOLINTBEGIN(readability-non-const-parameter): the third visitor writes there.
static bool stays(void *mapping, const fk_step *step, unsigned char *id) {
    return mapped(mapping, step, id) == fk_load(id, sizeof(uint64_t));
}

static bool is_not_lost(void *mapping, const fk_step *step, unsigned char *id) {
    return fk_load(id, sizeof(uint64_t)) == 0 || mapped(mapping, step, id) != 0;
}
// NOLINTEND(readability-non-const-parameter)

static bool replace(void *mapping, const fk_step *step, unsigned char *id) {
    fk_store(id, mapped(mapping, step, id), sizeof(uint64_t));
    return true;
}

bool fk_keeps_ids(const fk_part *part, const void *value, const fk_id_mapping *mapping) {
    return visit_part(part, value, mapping->trait, stays, (void *)mapping);
}

void fk_map_ids(const fk_step *step, void *value, const fk_id_mapping *mapping) {
    (void)fk_visit_elements(step, value, mapping->trait, replace, (void *)mapping);
}

typedef struct entry_mapper {
    const fk_codec *codec;
    const fk_id_mapping *mapping;
} entry_mapper;

static fk_status map_entry(void *context, const fk_walk *at, void *key, void *value) {
    const fk_codec *codec = ((entry_mapper *)context)->codec;
    const fk_id_mapping *mapping = ((entry_mapper *)context)->mapping;
    if (mapping->drops_keys &&
        !fk_visit_elements(codec->key.step, at->key, mapping->trait, is_not_lost, (void *)mapping))
        return FK_NOT_FOUND;
    fk_map_ids(codec->key.step, memcpy(key, at->key, codec->key.size), mapping);
    fk_map_ids(codec->value.step, memcpy(value, at->value, codec->value.size), mapping);
    return FK_OK;
}

fk_status fk_map_ids_in_block(const fk_codec *codec, fk_bytes block, const fk_id_mapping *mapping,
                              fk_allocator allocator, fk_container *out) {
    const fk_type *type = codec->type;
    *out = (fk_container){0};
    if (fk_visit_block(codec, block, mapping->trait, stays, (void *)mapping)) return FK_OK;
    // Keys and columns are indexed, so they cannot change in place.
    if (codec->key.step->traits & mapping->trait || codec->ops->has_columns)
        return fk_rebuild(out, type, allocator, allocator, type, block, map_entry,
                          &(entry_mapper){codec, mapping});
    const fk_status status = fk_container_clone(
        out, allocator, &(fk_container){.block = (fk_header *)block.data, .type = type});
    if (status == FK_OK)
        (void)fk_visit_block(codec, fk_container_bytes(out), mapping->trait, replace,
                             (void *)mapping);
    return status;
}
