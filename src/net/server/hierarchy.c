#include "net/server/hierarchy.h"

fk_status fk_hierarchy_init(fk_hierarchy *hierarchy, fk_allocator allocator) {
    const fk_status status = fk_node_list_init(&hierarchy->nodes, allocator, 0);
    return status == FK_OK ? fk_words64_init(&hierarchy->changed, allocator, 0) : status;
}

void fk_hierarchy_free(fk_hierarchy *hierarchy) {
    fk_node_list_free(&hierarchy->nodes);
    fk_words64_free(&hierarchy->changed);
}

fk_status fk_hierarchy_reach(fk_hierarchy *hierarchy, size_t end) {
    const fk_status status = fk_slot_set_reach(&hierarchy->changed, end);
    if (status != FK_OK || end <= fk_node_list_count(&hierarchy->nodes)) return status;
    return fk_node_list_resize(&hierarchy->nodes, end);
}

static void set_parent(fk_hierarchy *hierarchy, uint32_t slot, uint32_t parent) {
    fk_node *nodes = fk_node_list_data(&hierarchy->nodes), *own = &nodes[slot];
    if (own->parent) {
        *(own->previous ? &nodes[own->previous].next : &nodes[own->parent].first_child) = own->next;
        if (own->next) nodes[own->next].previous = own->previous;
        fk_slot_set_add(&hierarchy->changed, own->parent);
    }
    own->parent = parent;
    own->next = own->previous = 0;
    if (!parent) return;
    own->next = nodes[parent].first_child;
    if (own->next) nodes[own->next].previous = slot;
    nodes[parent].first_child = slot;
    fk_slot_set_add(&hierarchy->changed, parent);
}

void fk_hierarchy_set(fk_hierarchy *hierarchy, uint32_t slot, fk_node now) {
    fk_node *own = fk_node_list_at(&hierarchy->nodes, slot);
    if (own->birth == now.birth && own->parent == now.parent && own->owner == now.owner &&
        own->sends == now.sends)
        return;
    if (own->parent != now.parent) set_parent(hierarchy, slot, now.parent);
    own->birth = now.birth;
    own->owner = now.owner;
    own->sends = now.sends;
    fk_slot_set_add(&hierarchy->changed, slot);
}
