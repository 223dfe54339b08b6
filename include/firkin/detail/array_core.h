// The array and the string.
//
//   size                    meaning
//   capacity * value size   the elements, of which the first `count` are in use
//   1, in a string          room for the NUL that always follows the last character
#ifndef FK_DETAIL_ARRAY_CORE_H
#define FK_DETAIL_ARRAY_CORE_H

#include <firkin/detail/loop.h>
#include <firkin/detail/placement.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_array)
FK_DECLARE_KIND(fk_string)

typedef int (*fk_comparison)(const void *context, const void *a, const void *b);

/// Grows to fit `extra` more elements. Their bytes are left for the caller to write.
FK_API fk_status fk_array_grow(fk_container *array, size_t extra);

/// Adds an element, in a view too, and leaves it for the caller to write.
FK_API fk_placement fk_array_extend(fk_container *array);

/// fk_array_append() when the values do not fit.
FK_API fk_status fk_array_append_slowly(fk_container *array, const void *values, size_t count);

/// With no `compare`, sorts as fk_field_compare() does.
FK_API void fk_array_sort(fk_container *array, fk_comparison compare, const void *context);

FK_INLINE unsigned char *fk_array_element(const fk_type *type, const fk_header *block,
                                          size_t index) {
    return fk_body(type, block) + index * type->entry_size;
}

/// Asserts that it has.
FK_INLINE bool fk_array_has(const fk_header *block, size_t index) {
    FK_ASSERT(index < block->count, "the index is out of range");
    return index < block->count;
}

FK_INLINE unsigned char *fk_array_at(const fk_type *type, const fk_header *block, size_t index) {
    (void)fk_array_has(block, index);
    return fk_array_element(type, block, index);
}

FK_INLINE void fk_array_set_count(const fk_type *type, fk_header *block, size_t count) {
    if (type->kind == FK_KIND_STRING) *fk_array_element(type, block, count) = 0;
    block->count = (uint32_t)count;
}

FK_INLINE bool fk_array_fits(const fk_header *block, size_t extra) {
    return extra <= block->capacity - block->count;
}

FK_INLINE fk_status fk_array_push(const fk_type *type, fk_container *array, const void *value) {
    (void)fk_writable(array);
    fk_header *block = fk_block_or_placeholder(array);
    size_t count = block->count;
    if (FK_UNLIKELY(count == block->capacity))
        return fk_placed_put(type, fk_array_extend(array), value);
    memcpy(fk_array_element(type, block, count), value, type->entry_size);
    fk_array_set_count(type, block, count + 1);
    return FK_OK;
}

FK_INLINE fk_status fk_array_append(const fk_type *type, fk_container *array, const void *values,
                                    size_t count) {
    fk_header *block = fk_writable(array);
    if (FK_UNLIKELY(count > FK_MAX_CAPACITY || !fk_array_fits(block, count)))
        return fk_array_append_slowly(array, values, count);
    if (count == 0) return FK_OK;
    size_t old_count = block->count;
    memmove(fk_array_element(type, block, old_count), values, count * type->entry_size);
    fk_array_set_count(type, block, old_count + count);
    return FK_OK;
}

FK_INLINE fk_status fk_array_resize(const fk_type *type, fk_container *array, size_t count,
                                    bool zeroed) {
    fk_header *block = fk_writable(array);
    size_t old_count = block->count;
    if (count > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    if (count == old_count) return FK_OK;
    if (FK_UNLIKELY(count > block->capacity)) {
        fk_status status = fk_array_grow(array, count - old_count);
        if (status != FK_OK) return status;
        block = fk_writable(array);
    }
    if (count < old_count) fk_note_removals_at(array, count, old_count - count);
    if (zeroed && count > old_count)
        memset(fk_array_element(type, block, old_count), 0, (count - old_count) * type->entry_size);
    fk_array_set_count(type, block, count);
    return FK_OK;
}

FK_INLINE fk_status fk_array_insert(const fk_type *type, fk_container *array, size_t index,
                                    const void *value) {
    size_t count = fk_writable(array)->count;
    FK_ASSERT(index <= count, "the index is out of range");
    if (index > count) return FK_INVALID;
    fk_status status = fk_array_resize(type, array, count + 1, false);
    if (status != FK_OK) return status;
    unsigned char *element = fk_array_element(type, fk_writable(array), index);
    memmove(element + type->entry_size, element, (count - index) * type->entry_size);
    memcpy(element, value, type->entry_size);
    return FK_OK;
}

FK_INLINE bool fk_array_pop(const fk_type *type, fk_header *block, void *out) {
    if (block->count == 0) return false;
    size_t last = block->count - 1;
    if (out) memmove(out, fk_array_element(type, block, last), type->entry_size);
    fk_array_set_count(type, block, last);
    return true;
}

FK_INLINE void fk_array_remove(const fk_type *type, fk_header *block, size_t index) {
    unsigned char *element = fk_array_at(type, block, index);
    size_t last = block->count - 1;
    memmove(element, element + type->entry_size, (last - index) * type->entry_size);
    fk_array_set_count(type, block, last);
}

FK_INLINE fk_cursor fk_array_begin(const fk_type *type, const fk_header *block) {
    (void)type;
    fk_cursor cursor = fk_cursor_on((fk_header *)block);
    cursor.top = block->count;
    return cursor;
}

FK_INLINE void fk_array_show(const fk_type *type, fk_cursor *cursor, size_t index) {
    cursor->place = index;
    cursor->entry = fk_array_element(type, cursor->block, index);
}

// `bottom` is the next index to visit, and `top` the count.
FK_INLINE bool fk_array_next(const fk_type *type, fk_cursor *cursor) {
    if (cursor->bottom >= cursor->top) return false;
    fk_array_show(type, cursor, cursor->bottom++);
    return true;
}

// After the current element was removed, another has taken its index.
FK_INLINE void fk_array_step_back(fk_cursor *cursor) {
    cursor->bottom--;
    cursor->top--;
}

// It takes a single removal for that of the current entry.
FK_INLINE bool fk_array_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    (void)type;
    const bool is_current = change.removed == 1 && cursor->entry;
    if (is_current) fk_array_step_back(cursor);
    if (change.removed) cursor->entry = NULL;
    cursor->top = fk_min_size(cursor->top, cursor->block->count);
    return is_current || !change.removed;
}

FK_INLINE void fk_array_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_array_remove(type, cursor->block, cursor->place);
    fk_array_step_back(cursor);
}

FK_END_C

#endif
