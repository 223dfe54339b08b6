/// @file
/// `fk_any_map`: values of different types under C-string keys, all kept inside its block. A value
/// remembers its type, and reading it as another is FK_MISMATCH.
///
/// Besides its capacity it has a byte capacity, of which an entry takes its key's size, its value's
/// size and alignment, and 1; `init` and `reserve` allow 32 for each entry. Its own keys and values
/// may be arguments. A pointer into the map lasts until it next puts or removes an entry or changes
/// a capacity.
///
/// These verbs come from verbs/, where `T` is `fk_any_map`. Its own are defined below.
///
///     size_t    T_byte_count(c), T_byte_capacity(c)
///     fk_status T_reserve_bytes(c, byte_capacity)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#ifndef FK_ANY_MAP_H
#define FK_ANY_MAP_H

#ifdef FK_NAME
#error "include <firkin/any_map.h> before defining FK_NAME for another container"
#endif

#include <firkin/detail/span_core.h>
#include <firkin/detail/stamp.h>

static const fk_type fk_any_map_descriptor = {
    FK_KIND_ANY_MAP,
    FK_KEYING_SPAN,
    FK_PLAIN_FIELD("key", FK_DATA_TEXT_VIEW, 0, sizeof(fk_span), NULL),
    FK_PLAIN_FIELD("value", FK_DATA_ANY, sizeof(fk_span), sizeof(fk_any_entry) - sizeof(fk_span),
                   NULL),
    sizeof(fk_any_entry),
    sizeof(uint64_t),
    0,
    NULL,
    NULL,
    NULL,
    fk_any_map_kind,
    fk_general_keys};

enum { fk_any_map_raw_misfits = 1 };

#define FK_NAME fk_any_map
#define FK_STAMP_KIND FK_KIND_ANY_MAP
#define FK_STAMP_YIELDS fk_anys
#include <firkin/detail/stamp_handle.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/bytes.h>

/// Adds a copy of the value, or overwrites one of any type and size. FK_INVALID if `value`
/// describes none, FK_TOO_LARGE if it is aligned to more than the map's options allow.
FK_VERB fk_status fk_any_map_put(fk_any_map *self, const char *key, fk_any value) {
    (void)fk_writable(&self->base);
    return fk_any_map_store(&self->base, fk_text_of(key), value);
}

/// As `find`, for a key whose length is known.
FK_VERB fk_any fk_any_map_find_text(const fk_any_map *self, fk_text key) {
    fk_any_found found = fk_any_map_look_up(fk_readable(&self->base), key);
    fk_any none = {FK_DATA_NONE, 0, 0, NULL, 0};
    return found.entry ? fk_any_in(found.bytes, found.entry) : none;
}

/// Views the value in place, at its alignment. Its `data` is NULL if the key is not there.
FK_VERB fk_any fk_any_map_find(const fk_any_map *self, const char *key) {
    return fk_any_map_find_text(self, fk_text_of(key));
}

// Private.
FK_VERB fk_status fk_any_map_expect(fk_any found, fk_any wanted) {
    if (!found.data) return FK_NOT_FOUND;
    return fk_any_same_type(found, wanted) ? FK_OK : FK_MISMATCH;
}

FK_VERB bool fk_any_map_contains(const fk_any_map *self, const char *key) {
    return fk_any_map_find(self, key).data != NULL;
}

/// Whether the key was there.
FK_VERB bool fk_any_map_remove(fk_any_map *self, const char *key) {
    if (!fk_any_map_discard(fk_writable(&self->base), fk_text_of(key))) return false;
    fk_note_removals(&self->base, 1);
    return true;
}

// Private.
FK_VERB fk_status fk_any_map_read(fk_any found, fk_data_kind kind, void *out, size_t size) {
    fk_status status = fk_any_map_expect(found, fk_any_of_scalar(kind, NULL, size));
    if (status == FK_OK) memmove(out, found.data, size);
    return status;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a name.
#define FK_ANY_SCALAR_VERBS(name, type, kind)                                                      \
    FK_VERB fk_status fk_any_map_put_##name(fk_any_map *self, const char *key, type value) {       \
        return fk_any_map_put(self, key, fk_any_of_scalar(kind, &value, sizeof value));            \
    }                                                                                              \
    FK_VERB fk_status fk_any_map_get_##name(const fk_any_map *self, const char *key, type *out) {  \
        return fk_any_map_read(fk_any_map_find(self, key), kind, out, sizeof *out);                \
    }
// NOLINTEND(bugprone-macro-parentheses)

// fk_any_map_put_i32(map, key, value), fk_any_map_get_i32(map, key, &out), and so on.
// Every `get` gives FK_NOT_FOUND or FK_MISMATCH with `*out` untouched, so that can hold a default.
FK_ANY_SCALAR_VERBS(i8, int8_t, FK_DATA_SIGNED)
FK_ANY_SCALAR_VERBS(i16, int16_t, FK_DATA_SIGNED)
FK_ANY_SCALAR_VERBS(i32, int32_t, FK_DATA_SIGNED)
FK_ANY_SCALAR_VERBS(i64, int64_t, FK_DATA_SIGNED)
FK_ANY_SCALAR_VERBS(u8, uint8_t, FK_DATA_UNSIGNED)
FK_ANY_SCALAR_VERBS(u16, uint16_t, FK_DATA_UNSIGNED)
FK_ANY_SCALAR_VERBS(u32, uint32_t, FK_DATA_UNSIGNED)
FK_ANY_SCALAR_VERBS(u64, uint64_t, FK_DATA_UNSIGNED)
FK_ANY_SCALAR_VERBS(f32, float, FK_DATA_FLOAT)
FK_ANY_SCALAR_VERBS(f64, double, FK_DATA_FLOAT)
FK_ANY_SCALAR_VERBS(bool, bool, FK_DATA_BOOL)
FK_ANY_SCALAR_VERBS(handle, fk_handle, FK_DATA_HANDLE)
FK_ANY_SCALAR_VERBS(entity, fk_entity, FK_DATA_ENTITY)
#undef FK_ANY_SCALAR_VERBS

FK_VERB fk_status fk_any_map_put_text(fk_any_map *self, const char *key, fk_text text) {
    return fk_any_map_put(self, key, fk_any_of_text(text));
}

/// Views the text in place. A NUL follows it.
FK_VERB fk_status fk_any_map_get_text(const fk_any_map *self, const char *key, fk_text *out) {
    fk_any found = fk_any_map_find(self, key);
    fk_status status = fk_any_map_expect(found, fk_any_of_text(fk_text_of(NULL)));
    if (status != FK_OK) return status;
    out->data = (const char *)found.data;
    out->size = found.size;
    return FK_OK;
}

FK_VERB fk_status fk_any_map_put_bytes(fk_any_map *self, const char *key, fk_bytes bytes) {
    return fk_any_map_put(self, key, fk_any_of_bytes(bytes));
}

/// Views the bytes in place.
FK_VERB fk_status fk_any_map_get_bytes(const fk_any_map *self, const char *key, fk_bytes *out) {
    fk_bytes none = {NULL, 0};
    fk_any found = fk_any_map_find(self, key);
    fk_status status = fk_any_map_expect(found, fk_any_of_bytes(none));
    if (status != FK_OK) return status;
    out->data = found.data;
    out->size = found.size;
    return FK_OK;
}

/// The struct's type is its fk_schema_id(). FK_ANY_MAP_PUT_STRUCT checks the pointer's type too.
FK_VERB fk_status fk_any_map_put_struct(fk_any_map *self, const char *key, const fk_schema *schema,
                                        const void *value) {
    return fk_any_map_put(self, key, fk_any_of_struct(schema, value));
}

/// FK_CORRUPT for a bool that is neither 0 nor 1 or a fixed string with no end, which `open`, not
/// knowing the schema, cannot see.
FK_VERB fk_status fk_any_map_get_struct(const fk_any_map *self, const char *key,
                                        const fk_schema *schema, void *out) {
    fk_any found = fk_any_map_find(self, key);
    fk_status status = fk_any_map_expect(found, fk_any_of_struct(schema, NULL));
    return status == FK_OK ? fk_any_copy_struct(schema, found.data, out) : status;
}

/// The same two for a pointer to `type`, whose schema FK_SCHEMA has defined.
/// The pointer comes last, and may be to a compound literal.
#define FK_ANY_MAP_PUT_STRUCT(map, key, type, ...)                                                 \
    fk_any_map_put_struct(map, key, &type##_schema, FK_POINTER_TO(type, (__VA_ARGS__)))
#define FK_ANY_MAP_GET_STRUCT(map, key, type, ...)                                                 \
    fk_any_map_get_struct(map, key, &type##_schema, FK_POINTER_TO(type, (__VA_ARGS__)))

/// `key` and `value` last until the next step or removal.
typedef struct fk_any_map_iter {
    const char *key;
    const fk_any *value;
    // The rest is private.
    fk_any any;
    fk_watch watch;
    fk_cursor cursor;
    FK_RANGE_MEMBERS
} fk_any_map_iter;

/// While iterating, remove any entry. A `put` that adds a key or enlarges a value is an assertion.
FK_VERB fk_any_map_iter fk_any_map_iterate(const fk_any_map *self) {
    fk_any_map_iter it = FK_ZEROED;
    it.cursor = fk_entries_begin(fk_any_map_type(), fk_readable(&self->base));
    fk_watch_begin(fk_any_map_type(), &it.watch, &self->base, &it.cursor);
    return it;
}

FK_LOOP_VERB bool fk_any_map_next(fk_any_map_iter *it) {
    FK_CATCH_UP(fk_any_map_type(), fk_entries_resume, it);
    if (!fk_entries_next(fk_any_map_type(), &it->cursor)) return false;
    const unsigned char *bytes = fk_entries_of(fk_any_map_type(), it->cursor.block).index.bytes;
    it->key = fk_span_text(bytes, it->cursor.entry).data;
    it->any = fk_any_in(bytes, it->cursor.entry);
    it->value = &it->any;
    return true;
}

/// Removes the current entry. Every other entry is still visited once.
FK_VERB void fk_any_map_remove_at(fk_any_map_iter *it) {
    FK_CATCH_UP(fk_any_map_type(), fk_entries_resume, it);
    if (!fk_loop_begin_removal(&it->watch, &it->cursor)) return;
    fk_any_map_erase(it->cursor.block, it->cursor.place);
    fk_loop_end_removal(&it->cursor);
}

#include <firkin/detail/stamp_range.h>
#include <firkin/detail/stamp_end.h>

#endif
