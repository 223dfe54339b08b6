#include "inventory.h"

fk_status stock_in_c(inventory *bag, int first, int count) {
    fk_status status = FK_OK;
    for (int id = first; id < first + count && status == FK_OK; id++)
        status = inventory_add(bag, id, (item){(uint16_t)id, 0.5F});
    return status;
}
