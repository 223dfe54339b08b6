// The rare paths of the array and the string, and the erased interface of those and the bit set.
#include "containers/kind.h"
#include "containers/sort.h"

#include <firkin/bit_set.h>
#include <firkin/string.h>

fk_status fk_array_grow(fk_container *array, size_t extra) {
    const fk_header *block = fk_block_of(array);
    if (extra > FK_MAX_CAPACITY - block->count) return FK_TOO_LARGE;
    size_t needed = block->count + extra;
    size_t capacity = fk_doubled(block->capacity, needed);
    return fk_container_grow(array, capacity, (uint64_t)needed * array->type->entry_size);
}

fk_placement fk_array_extend(fk_container *array) {
    fk_header *block = fk_block_of(array);
    const size_t count = block->count;
    if (count == block->capacity) {
        fk_status status = fk_array_grow(array, 1);
        if (status != FK_OK) return (fk_placement){NULL, status};
        block = fk_block_of(array);
    }
    fk_array_set_count(array->type, block, count + 1);
    return (fk_placement){fk_array_element(array->type, block, count), FK_OK};
}

fk_status fk_array_append_slowly(fk_container *array, const void *values, size_t count) {
    // The values may be the array's own, which growth moves.
    size_t offset = (size_t)((uintptr_t)values - (uintptr_t)fk_block_of(array));
    bool are_own = offset < fk_container_bytes(array).size;
    fk_status status = fk_array_grow(array, count);
    if (status != FK_OK) return status;
    fk_header *block = fk_block_of(array);
    memmove(fk_array_element(array->type, block, block->count),
            are_own ? (const char *)block + offset : values, count * array->type->entry_size);
    fk_array_set_count(array->type, block, block->count + count);
    return FK_OK;
}

void fk_array_sort(fk_container *array, fk_comparison compare, const void *context) {
    const fk_type *type = array->type;
    fk_note_reorder(array);
    fk_sort(fk_body(type, fk_block_of(array)), fk_block_of(array)->count, type->entry_size,
            compare ? compare : fk_compare_as_field, compare ? context : &type->value);
}

void fk_plan_exactly(fk_header *header, uint32_t capacity) {
    header->capacity = capacity;
    header->slot_count = 0;
    header->hash_shift = 0;
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return (uint64_t)header->capacity * type->entry_size + (type->kind == FK_KIND_STRING);
}

static void clear(const fk_type *type, fk_header *block) {
    fk_array_set_count(type, block, 0);
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    if (type->kind == FK_KIND_BIT_SET) return block->count <= FK_MAX_BITS / 64;
    return type->kind != FK_KIND_STRING || *fk_array_element(type, block, block->count) == 0;
}

fk_cursor fk_dense_begin(const fk_type *type, const fk_header *block) {
    return fk_array_begin(type, block);
}

bool fk_dense_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_array_resume(type, cursor, change);
}

bool fk_dense_next(const fk_type *type, fk_cursor *cursor) {
    return fk_array_next(type, cursor);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    size_t index = fk_load_index(key);
    if (index >= cursor->block->count) return false;
    fk_array_show(type, cursor, index);
    return true;
}

static fk_status put(fk_container *array, const void *key, const void *value) {
    const fk_type *type = array->type;
    size_t index = fk_load_index(key);
    fk_header *block = fk_block_of(array);
    if (index > block->count) return FK_INVALID;
    if (type->kind == FK_KIND_BIT_SET && index >= FK_MAX_BITS / 64) return FK_TOO_LARGE;
    if (index == block->count) return fk_array_push(type, array, value);
    memcpy(fk_array_element(type, block, index), value, type->entry_size);
    return FK_OK;
}

static fk_status remove_index(fk_container *array, const void *key) {
    size_t index = fk_load_index(key);
    fk_header *block = fk_block_of(array);
    if (index >= block->count) return FK_NOT_FOUND;
    fk_array_remove(array->type, block, index);
    return FK_OK;
}

#define ARRAY_OPS                                                                                  \
    .version = 1, .family = FK_FAMILY_SEQUENCE, .has_shifting_indexes = true,                      \
    .plan = fk_plan_exactly, .body_size = body_size, .clear = clear, .is_sound = is_sound,         \
    .begin = fk_dense_begin, .next = fk_dense_next, .resume = fk_dense_resume, .find = find,       \
    .put = put, .remove = remove_index

const fk_kind_ops fk_array_ops = {FK_KIND_NAMED(FK_KIND_ARRAY, "array"), ARRAY_OPS,
                                  .takes_value = true};
const fk_kind_ops fk_string_ops = {FK_KIND_NAMED(FK_KIND_STRING, "string"), ARRAY_OPS,
                                   .only_type = &fk_string_descriptor, .is_text = true};
const fk_kind_ops fk_bit_set_ops = {FK_KIND_NAMED(FK_KIND_BIT_SET, "bit_set"), ARRAY_OPS,
                                    .only_type = &fk_bit_set_descriptor, .has_bits = true};
