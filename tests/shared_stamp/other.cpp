#include "inventory.h"

fk_status stock_in_cpp(inventory *bag, int first, int count) {
    for (int id = first; id < first + count; id++) {
        item *added = inventory_get_or_add(bag, id, nullptr);
        if (!added) return FK_NO_MEMORY;
        *added = {static_cast<uint16_t>(id), 0.5F};
    }
    return FK_OK;
}

fk_status encode_in_cpp(fk_bytes block, unsigned char *out, size_t out_size, size_t *size) {
    inventory view{};
    fk_status status = inventory_open_const(&view, block);
    if (status == FK_OK) status = inventory_check(&view);
    return status == FK_OK ? fk_encode(inventory_type(), block, out, out_size, size, nullptr)
                           : status;
}

fk_status stow_in_cpp(fk_world *world, fk_component items, fk_component bags) {
    fk_status status = FK_OK;
    for (fk_query q = fk_world_query(world, &items, 1); status == FK_OK && fk_query_next(&q);) {
        inventory bag;
        status = inventory_add_to(&bag, world, q.entity, bags, nullptr);
        if (status == FK_OK) status = inventory_put(&bag, 1, *item_in(&q, items));
    }
    return status;
}
