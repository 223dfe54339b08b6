#include <firkin/codec.h>
#include <stdio.h>

typedef struct item {
    uint16_t charges;
    float weight;
} item;

static const fk_field item_fields[] = {FK_FIELD_U16(item, charges), FK_FIELD_F32(item, weight)};
FK_SCHEMA(item, item_fields);

#define FK_NAME inventory
#define FK_KEY uint32_t
#define FK_VALUE item
#define FK_VALUE_SCHEMA item_schema
#include <firkin/map.h>

int main(void) {
    inventory bag = {0}, copy = {0};
    unsigned char packet[64];
    size_t size = 0;
    bool failed = inventory_init(&bag, fk_heap(), 0) || inventory_init(&copy, fk_heap(), 0) ||
                  inventory_put(&bag, 7, (item){.charges = 3, .weight = 1.5F}) ||
                  fk_encode(inventory_type(), inventory_bytes(&bag), packet, 64, &size) ||
                  fk_decode(inventory_base(&copy), (fk_bytes){packet, size}, fk_heap());
    if (!failed) printf("%zu bytes carried %d charges\n", size, inventory_find(&copy, 7)->charges);
    inventory_free(&bag);
    inventory_free(&copy);
    return failed;
}
