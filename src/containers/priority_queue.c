// Keeps a priority queue's heap in step with its slot map, and gives its erased interface.
#include "containers/heap.h"
#include "containers/slot_map.h"
#include "containers/used_bytes.h"
#include "schema/field.h"

static const unsigned char *row_in(const fk_type *type, const fk_header *block, uint32_t slot) {
    return fk_array_element(type, block, fk_slots_of(type, block).by_slot[slot].place);
}

// Only a row that was put with an arrival of its own can be ahead of the generations.
uint64_t fk_queue_next_arrival(const fk_type *type, const fk_header *block) {
    const fk_handle *next_handles = fk_slots_of(type, block).by_place;
    uint64_t pushes = 0;
    for (uint32_t place = 0; place < block->slot_counts.end; place++)
        pushes += (uint32_t)(fk_handle_generation(next_handles[place]) - 1);
    for (uint32_t place = 0; place < block->count; place++) {
        const uint64_t arrival = fk_node_of_row(type, fk_array_element(type, block, place)).arrival;
        if (arrival > pushes) pushes = arrival;
    }
    return pushes + 1;
}

static bool is_exact_number(const fk_field *field) {
    return field->kind >= FK_DATA_UNSIGNED && field->kind <= FK_DATA_FLOAT && !field->bits &&
           !fk_field_is_quantized(field) && !field->enumeration && !field->is_unsent &&
           !field->tag_size;
}

static bool takes_row(const fk_schema *row) {
    const fk_field *fields = row->fields;
    return row->field_count == 3 && is_exact_number(&fields[FK_ROW_PRIORITY]) &&
           is_exact_number(&fields[FK_ROW_ARRIVAL]) &&
           fields[FK_ROW_ARRIVAL].kind == FK_DATA_UNSIGNED &&
           fields[FK_ROW_ARRIVAL].size == sizeof(uint64_t);
}

enum { NODES, NODE_SLOTS, SLOT_NODES, END };

static uint64_t offset_of(const fk_type *type, const fk_header *plan, int section) {
    return fk_heap_offset(type, plan) + sizeof(fk_heap_state) +
           (section > NODES) * (uint64_t)plan->capacity * sizeof(fk_heap_node) +
           (section > NODE_SLOTS) * (uint64_t)plan->capacity * sizeof(uint32_t) +
           (section > SLOT_NODES) * (uint64_t)plan->slot_room * sizeof(uint32_t);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return offset_of(type, header, END) - fk_body_offset(type);
}

enum { SECTIONS = FK_SLOT_MAP_SECTIONS + 3 };

static void list_sections(fk_section sections[SECTIONS], const fk_type *type,
                          const fk_header *block, const fk_header *old) {
    const uint64_t count = block->count, word = sizeof(uint32_t);
    fk_section *heap = sections + FK_SLOT_MAP_SECTIONS;
    fk_slot_map_list_sections(sections, type, block, old);
    heap[0] = (fk_section){fk_heap_offset(type, old), fk_heap_offset(type, block),
                           sizeof(fk_heap_state) + count * sizeof(fk_heap_node)};
    heap[1] = (fk_section){offset_of(type, old, NODE_SLOTS), offset_of(type, block, NODE_SLOTS),
                           count * word};
    heap[2] = (fk_section){offset_of(type, old, SLOT_NODES), offset_of(type, block, SLOT_NODES),
                           block->slot_counts.end * word};
}

static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    fk_section sections[SECTIONS];
    list_sections(sections, type, block, old);
    fk_move_sections(block, sections, SECTIONS);
}

static void list_used(const fk_type *type, const fk_header *block, fk_used_bytes *used) {
    fk_section sections[SECTIONS];
    list_sections(sections, type, block, block);
    fk_add_used(used, 0, sizeof *block);
    fk_add_used(used, fk_body_offset(type),
                fk_body_offset(type) + (uint64_t)block->count * type->entry_size);
    for (size_t i = 0; i < (used->use == FK_USED_BY_ANYTHING ? SECTIONS : FK_SLOT_MAP_SECTIONS);
         i++)
        fk_add_used(used, sections[i].to, sections[i].to + sections[i].size);
}

static void clear(const fk_type *type, fk_header *block) {
    fk_slot_map_ops.clear(type, block);
    fk_heap_of(type, block).state->size = 0;
}

static void index_slot(const fk_type *type, fk_header *block, uint32_t slot, bool is_in) {
    const fk_queue_heap heap = fk_heap_of(type, block);
    if (is_in)
        fk_heap_add(&heap, slot, fk_node_of_row(type, row_in(type, block, slot)));
    else
        fk_heap_remove(&heap, slot);
}

static void forget_arrivals(const fk_type *type, fk_header *block) {
    fk_heap_of(type, block).state->next_arrival = 0;
}

static void copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source) {
    const fk_queue_heap to = fk_heap_of(type, block), from = fk_heap_of(source_type, source);
    fk_slot_map_ops.copy_bookkeeping(type, block, source_type, source);
    *to.state = *from.state;
    memcpy(to.slot_of, from.slot_of, block->count * sizeof *to.slot_of);
}

// If the nodes' slots were copied, no node moves unless its priority has changed.
static void reindex(const fk_type *type, fk_header *block) {
    const fk_queue_heap heap = fk_heap_of(type, block);
    const fk_handle *handles = fk_slots_of(type, block).by_place;
    const uint32_t copied = heap.state->size;
    heap.state->size = 0;
    for (uint32_t at = 0; at < block->count; at++)
        index_slot(type, block, copied ? heap.slot_of[at] : fk_handle_slot(handles[at]), true);
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    if (!fk_slot_map_ops.is_sound(type, block)) return false;
    const fk_queue_heap heap = fk_heap_of(type, block);
    if (heap.state->size != block->count || heap.state->reserved != 0) return false;
    for (uint32_t at = 0; at < block->count; at++) {
        const uint32_t slot = heap.slot_of[at];
        if (slot >= block->slot_counts.end || heap.node_of[slot] != at ||
            fk_slots_of(type, block).by_slot[slot].place >= block->count)
            return false;
        const fk_heap_node node = heap.nodes[at],
                           own = fk_node_of_row(type, row_in(type, block, slot));
        if (node.rank != own.rank || node.arrival != own.arrival ||
            (at > 0 && fk_node_precedes(node, heap.nodes[fk_heap_parent(at)])))
            return false;
    }
    return true;
}

static fk_status put(fk_container *queue, const void *key, const void *value) {
    const fk_type *type = queue->type;
    const fk_handle handle = fk_load_handle(key);
    const bool was_there = fk_slot_map_get(type, fk_block_of(queue), handle) != NULL;
    const fk_status status = fk_slot_map_ops.put(queue, key, value);
    if (status != FK_OK) return status;
    fk_header *block = fk_block_of(queue);
    if (was_there) index_slot(type, block, fk_handle_slot(handle), false);
    index_slot(type, block, fk_handle_slot(handle), true);
    forget_arrivals(type, block);
    return FK_OK;
}

static fk_status remove_handle(fk_container *queue, const void *key) {
    return fk_removal(fk_queue_remove(queue->type, fk_block_of(queue), fk_load_handle(key)));
}

const fk_kind_ops fk_priority_queue_ops = {
    FK_KIND_NAMED(FK_KIND_PRIORITY_QUEUE, "priority_queue"),
    FK_SLOT_MAP_OPS,
    .takes_row = takes_row,
    .body_size = body_size,
    .rearrange = rearrange,
    .clear = clear,
    .copy_bookkeeping = copy_bookkeeping,
    .list_used = list_used,
    .reindex = reindex,
    .index_slot = index_slot,
    .forget_slots = forget_arrivals,
    .is_sound = is_sound,
    .put = put,
    .remove = remove_handle,
};
