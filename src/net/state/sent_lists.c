#include "net/state/sent_lists.h"

#include "net/state/local_ids.h"
#include "world/lists.h"

typedef struct list_mover {
    const fk_header *from;
    fk_container *to;
    fk_workspace *memory;
    fk_status (*move)(const struct list_mover *mover, const fk_field *element, uint64_t id);
    fk_status status;
} list_mover;

static fk_status pack_one(const list_mover *mover, const fk_field *element, uint64_t id) {
    if (fk_list_find(mover->to->block, id).data) return FK_OK;
    const fk_bytes list = fk_list_find(mover->from, id);
    if (!list.data) return FK_NOT_FOUND;
    char *copy = fk_workspace_take(mover->memory, list.size, FK_MAX_LIST_ALIGN);
    if (!copy) return FK_NO_MEMORY;
    memcpy(copy, list.data, list.size);
    const size_t count = list.size / element->size;
    const fk_id_mapping mapping = fk_without_local_ids();
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *step = fk_compile(element, 0, &room);
    for (size_t i = 0; step->traits & FK_HAS_ENTITIES && i < count; i++)
        fk_map_ids(step, copy + i * step->size, &mapping);
    fk_bytes payload;
    fk_status status = fk_list_encode(&payload, element, 0, copy, count, mover->memory);
    if (status == FK_TOO_LARGE)
        status = fk_list_encode(&payload, element, FK_FORM_ESCAPES, copy, count, mover->memory);
    return status == FK_OK ? fk_list_put(mover->to, id, payload, 1) : status;
}

static fk_status unpack_one(const list_mover *mover, const fk_field *element, uint64_t id) {
    fk_bytes list = fk_list_find(mover->to->block, id);
    if (list.data) return fk_list_is_sound(element, list) ? FK_OK : FK_CORRUPT;
    const fk_bytes payload = fk_list_find(mover->from, id);
    if (!payload.data) return FK_CORRUPT;
    const unsigned form = fk_list_escapes(payload) ? FK_FORM_ESCAPES : 0;
    fk_status status = fk_list_decode(&list, element, form, payload, mover->memory);
    // An escape could bring an enum with no name, which no list holds.
    if (status == FK_OK && (list.size == 0 || (form && !fk_list_is_sound(element, list))))
        status = FK_CORRUPT;
    return status == FK_OK ? fk_list_put(mover->to, id, list, fk_field_align(element)) : status;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write to the id.
static bool move_list(void *context, const fk_step *step, unsigned char *id) {
    list_mover *mover = context;
    mover->status = mover->move(mover, step->field->element, fk_load(id, step->size));
    return mover->status == FK_OK;
}

fk_status fk_pack_lists(fk_container *packed, const fk_component_options *options, fk_bytes value,
                        const fk_header *source, fk_workspace *memory) {
    list_mover mover = {source, packed, memory, pack_one,
                        fk_store_init(packed, fk_workspace_allocator(memory), 0, 0)};
    if (mover.status == FK_OK) (void)fk_visit_lists(options, value, true, move_list, &mover);
    return mover.status;
}

fk_status fk_unpack_lists(fk_container *store, const fk_component_options *options, fk_bytes value,
                          const fk_header *packed, fk_workspace *memory) {
    list_mover mover = {packed, store, memory, unpack_one, FK_OK};
    (void)fk_visit_lists(options, value, true, move_list, &mover);
    return mover.status;
}
