// The lists and long texts of one entity. Its *store* is an any map from ids to elements.
//
// A list never changes, and its id is a hash of its exact elements and of their type, so that two
// lists which are sent differently never share one. Whatever compares, hashes or copies a value
// treats a list as that one word. An empty list has the id 0, and is in no store.
#ifndef FK_CODEC_LISTS_H
#define FK_CODEC_LISTS_H

#include "codec/bytes.h"
#include "codec/format.h"

#define FK_MAX_LIST_ALIGN 16

#define FK_MISSING_LIST "it names a list that its entity does not have"

const fk_type *fk_store_type(void);

/// With room for so many lists, and for `bytes` as fk_list_weight() counts them.
fk_status fk_store_init(fk_container *store, fk_allocator allocator, size_t count, uint64_t bytes);

/// A copy of `source`, which may be NULL, with only that much room to spare.
fk_status fk_store_copy(fk_container *store, fk_allocator allocator, const fk_header *source,
                        size_t spare_count, uint64_t spare_bytes);

/// Adds the lists of `source`, which may be NULL, that the store lacks.
fk_status fk_store_merge(fk_container *store, const fk_header *source);

uint64_t fk_store_bytes(const fk_header *store);
uint64_t fk_list_weight(size_t size);

/// No data if it is not there. `store` may be NULL. A NUL follows the bytes.
fk_bytes fk_list_find(const fk_header *store, uint64_t id);

/// Whether the bytes can be read as elements of that field.
bool fk_list_is_sound(const fk_field *element, fk_bytes list);

/// Copies the bytes into the store under that id, to lie at that alignment.
fk_status fk_list_put(fk_container *store, uint64_t id, fk_bytes list, size_t align);

/// Elements as a store keeps them: with zeros for all that is not in use.
typedef struct fk_new_list {
    uint64_t id;
    fk_bytes bytes; ///< In the workspace.
} fk_new_list;

/// Gives it an id that is free in `store`, or that has the same bytes there. FK_TOO_LARGE for an
/// element that does not fit its field.
fk_status fk_list_prepare(fk_new_list *list, const fk_header *store, const fk_field *element,
                          const void *elements, size_t count, fk_workspace *memory);

/// fk_list_prepare(), and then fk_list_put() unless it is there.
fk_status fk_list_intern(uint64_t *id, fk_container *store, const fk_field *element,
                         const void *elements, size_t count, fk_workspace *memory);

/// A count, and then the elements in that form.
fk_status fk_list_encode(fk_bytes *payload, const fk_field *element, unsigned form,
                         const void *elements, size_t count, fk_workspace *memory);
fk_status fk_list_decode(fk_bytes *list, const fk_field *element, unsigned form, fk_bytes payload,
                         fk_workspace *memory);

/// How many the payload of a list that is not empty has. Unless that is 0, its form has escapes.
uint32_t fk_list_escapes(fk_bytes payload);

#endif
