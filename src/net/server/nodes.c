#include "net/server/nodes.h"

bool fk_nodes_reach(fk_nodes *nodes, fk_recycler *memory, uint32_t slot) {
    const size_t index = slot / FK_NODES_IN_A_PAGE;
    if (index >= fk_node_pages_count(nodes) && fk_node_pages_resize(nodes, index + 1) != FK_OK)
        return false;
    fk_node_page **page = fk_node_pages_at(nodes, index);
    if (!*page) *page = fk_recycler_take_zeroed(memory, sizeof **page);
    return *page != NULL;
}

void fk_nodes_trim(fk_nodes *nodes, fk_recycler *memory, bool frees_all) {
    size_t end = 0;
    for (size_t i = 0; i < fk_node_pages_count(nodes); i++) {
        fk_node_page **page = fk_node_pages_at(nodes, i);
        if (*page && (*page)->users && !frees_all) {
            end = i + 1;
        } else {
            fk_recycle(memory, *page);
            *page = NULL;
        }
    }
    (void)fk_node_pages_resize(nodes, end);
}

void fk_node_set_parent(const fk_nodes *nodes, uint32_t slot, uint32_t parent) {
    fk_node *own = fk_node_to_edit(nodes, slot);
    if (own->previous)
        fk_node_to_edit(nodes, own->previous)->next = own->next;
    else if (own->parent)
        fk_node_to_edit(nodes, own->parent)->first_child = own->next;
    if (own->next) fk_node_to_edit(nodes, own->next)->previous = own->previous;
    own->parent = parent;
    own->next = own->previous = 0;
    if (!parent) return;
    own->next = fk_node_to_edit(nodes, parent)->first_child;
    if (own->next) fk_node_to_edit(nodes, own->next)->previous = slot;
    fk_node_to_edit(nodes, parent)->first_child = slot;
}
