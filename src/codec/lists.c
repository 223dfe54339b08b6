#include "codec/lists.h"

#include "codec/value.h"

#include <firkin/any_map.h>

// With escapes, a list's payload starts with a 0, which no other that is sent has for its count,
// and then their number in 4 bytes.
#define ESCAPES_PREFIX 5

// An id as text, which can have no NUL: seven bits to a byte.
typedef struct list_key {
    char bytes[10];
} list_key;

static fk_text key_of(uint64_t id, list_key *key) {
    for (size_t i = 0; i < sizeof key->bytes; i++, id >>= 7) fk_store(&key->bytes[i], id | 0x80, 1);
    return (fk_text){key->bytes, sizeof key->bytes};
}

const fk_type *fk_store_type(void) {
    return fk_any_map_type();
}

fk_status fk_store_init(fk_container *store, fk_allocator allocator, size_t count, uint64_t bytes) {
    if (bytes > FK_MAX_BYTE_CAPACITY) return FK_TOO_LARGE;
    const fk_options options = {count, .byte_capacity = (size_t)bytes, .align = FK_MAX_LIST_ALIGN};
    return fk_container_init_with(store, fk_store_type(), allocator, &options);
}

uint64_t fk_store_bytes(const fk_header *store) {
    return store ? fk_entries_of(fk_store_type(), store).usage->bytes_live : 0;
}

uint64_t fk_list_weight(size_t size) {
    return (uint64_t)size + sizeof(list_key) + FK_MAX_LIST_ALIGN + 1;
}

fk_status fk_store_merge(fk_container *store, const fk_header *source) {
    if (!source) return FK_OK;
    fk_status status = FK_OK;
    for (fk_walk at = fk_block_walk(fk_store_type(), (fk_bytes){source, 0});
         status == FK_OK && fk_walk_next(&at);)
        if (!fk_any_map_look_up(fk_block_of(store), fk_load_text(at.key)).entry)
            status = fk_container_put(store, at.key, at.value);
    return status;
}

fk_status fk_store_copy(fk_container *store, fk_allocator allocator, const fk_header *source,
                        size_t spare_count, uint64_t spare_bytes) {
    fk_status status = fk_store_init(store, allocator, (source ? source->count : 0) + spare_count,
                                     fk_store_bytes(source) + spare_bytes);
    if (status != FK_OK) return status;
    status = fk_store_merge(store, source);
    if (status != FK_OK) fk_container_free(store);
    return status;
}

fk_bytes fk_list_find(const fk_header *store, uint64_t id) {
    static const FK_ALIGNAS(FK_MAX_LIST_ALIGN) char nothing[1] = "";
    list_key key;
    const fk_any_entry *entry =
        store && id ? fk_any_map_look_up(store, key_of(id, &key)).entry : NULL;
    if (!entry) return (fk_bytes){id ? NULL : nothing, 0};
    const fk_any found = fk_any_in(fk_entries_of(fk_store_type(), store).index.bytes, entry);
    return (fk_bytes){found.data, found.size};
}

bool fk_list_is_sound(const fk_field *element, fk_bytes list) {
    if (!list.data || list.size % element->size || (uintptr_t)list.data % fk_field_align(element))
        return false;
    if (list.size == 0 || fk_takes_any_bytes(element)) return true;
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *step = fk_compile(element, FK_FORM_EXACT, &room);
    for (size_t at = 0; step->traits & FK_MAY_BE_UNREADABLE && at < list.size; at += step->size)
        if (!fk_is_readable(step, (const char *)list.data + at, NULL)) return false;
    return true;
}

// An any map aligns only what it takes for a struct.
fk_status fk_list_put(fk_container *store, uint64_t id, fk_bytes list, size_t align) {
    list_key key;
    const fk_data_kind kind = align > 1 ? FK_DATA_STRUCT : FK_DATA_OPAQUE;
    return fk_any_map_store(store, key_of(id, &key),
                            (fk_any){kind, (uint32_t)align, 0, list.data, list.size});
}

fk_status fk_list_encode(fk_bytes *payload, const fk_field *element, unsigned form,
                         const void *elements, size_t count, fk_workspace *memory) {
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *step = fk_compile(element, form, &room);
    for (fk_writer out = fk_writer_to(NULL, 0);;) {
        unsigned char *prefix = fk_write_space(&out, form & FK_FORM_ESCAPES ? ESCAPES_PREFIX : 0);
        fk_write_varint(&out, count);
        fk_write_elements(&out, step, elements, count);
        if (prefix) fk_store(prefix, (uint64_t)out.escapes << 8, ESCAPES_PREFIX);
        const fk_status status = fk_writer_finish(&out, 0, &payload->size);
        payload->data = out.start;
        if (status != FK_FULL) return status;
        out = fk_writer_to(fk_workspace_take(memory, payload->size, 1), payload->size);
        if (!out.start) return memory->refusal;
    }
}

uint32_t fk_list_escapes(fk_bytes payload) {
    const unsigned char *bytes = payload.data;
    return payload.size < ESCAPES_PREFIX || *bytes ? 0 : (uint32_t)fk_load(bytes + 1, 4);
}

fk_status fk_list_decode(fk_bytes *list, const fk_field *element, unsigned form, fk_bytes payload,
                         fk_workspace *memory) {
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *step = fk_compile(element, form, &room);
    fk_reader in = fk_reader_of(payload, memory, 0);
    if (form & FK_FORM_ESCAPES) (void)fk_read_bytes(&in, ESCAPES_PREFIX);
    const uint64_t count = fk_read_varint(&in, FK_MAX_BYTE_CAPACITY / step->size);
    fk_require(&in, count * step->least <= fk_unread(&in), FK_CORRUPT);
    void *elements = fk_reader_space(&in, count * step->size, fk_field_align(element));
    if (elements) fk_read_elements(&in, step, elements, (size_t)count);
    fk_require(&in, fk_unread(&in) == 0, FK_CORRUPT);
    *list = (fk_bytes){elements, (size_t)count * step->size};
    return in.status;
}

static bool is_taken_by_another(const fk_header *store, const fk_new_list *list, size_t align) {
    const fk_bytes found = fk_list_find(store, list->id);
    return found.data && (found.size != list->bytes.size || (uintptr_t)found.data % align ||
                          memcmp(found.data, list->bytes.data, found.size) != 0);
}

// Through a payload, whose bytes are the same on every platform and leave out the padding.
fk_status fk_list_prepare(fk_new_list *list, const fk_header *store, const fk_field *element,
                          const void *elements, size_t count, fk_workspace *memory) {
    *list = (fk_new_list){0, fk_list_find(NULL, 0)};
    if (count == 0) return FK_OK;
    if (count > FK_MAX_BYTE_CAPACITY / element->size) return FK_TOO_LARGE;
    fk_bytes payload;
    fk_status status = fk_list_encode(&payload, element, FK_FORM_EXACT, elements, count, memory);
    if (status == FK_OK)
        status = fk_list_decode(&list->bytes, element, FK_FORM_EXACT, payload, memory);
    if (status != FK_OK) return status == FK_CORRUPT ? FK_TOO_LARGE : status;
    list->id = fk_hash_bytes(payload.data, payload.size, fk_hash_element_type(element));
    while (is_taken_by_another(store, list, fk_field_align(element))) list->id++;
    return FK_OK;
}

fk_status fk_list_intern(uint64_t *id, fk_container *store, const fk_field *element,
                         const void *elements, size_t count, fk_workspace *memory) {
    fk_new_list list;
    fk_status status = fk_list_prepare(&list, fk_block_of(store), element, elements, count, memory);
    if (status == FK_OK && !fk_list_find(fk_block_of(store), list.id).data)
        status = fk_list_put(store, list.id, list.bytes, fk_field_align(element));
    if (status == FK_OK) *id = list.id;
    return status;
}
