// Sends a bag whole, then sends only what has changed.
#include <firkin/codec.h>
#include <stdio.h>

FK_STRUCT(item, (uint16_t, charges), (float, weight, QUANTIZED(0, 50, 8)));

#define FK_NAME inventory
#define FK_KEY uint32_t
#define FK_VALUE item
#include <firkin/map.h>

static bool announce(void *context, const fk_op *op) {
    (void)context;
    const item *was = op->old_value, *is = op->new_value;
    if (op->kind == FK_OP_CHANGE) printf("charges went from %d to %d\n", was->charges, is->charges);
    return true;
}

static fk_status send_whole(const inventory *bag, inventory *remote) {
    unsigned char packet[512];
    size_t size;
    fk_status status = fk_encode(inventory_type(), inventory_bytes(bag), packet, 512, &size, NULL);
    if (status != FK_OK) return status;
    printf("the whole bag takes %zu bytes\n", size);
    return fk_decode(inventory_base(remote), (fk_bytes){packet, size}, fk_heap(), NULL);
}

static fk_status send_changes(const inventory *known, const inventory *bag, inventory *remote) {
    unsigned char packet[512];
    size_t size;
    fk_status status = fk_encode_delta(inventory_type(), inventory_bytes(known),
                                       inventory_bytes(bag), fk_heap(), packet, 512, &size, NULL);
    if (status != FK_OK) return status;
    printf("the change takes %zu bytes\n", size);
    fk_codec_options options = {.report = announce};
    return fk_apply_delta(inventory_base(remote), (fk_bytes){packet, size}, fk_heap(), &options);
}

int main(void) {
    inventory bag = {0}, known = {0}, remote = {0};
    bool failed = inventory_init(&bag, fk_heap(), 0) || inventory_init(&remote, fk_heap(), 0);
    for (uint32_t slot = 0; slot < 20 && !failed; slot++)
        failed = inventory_put(&bag, slot, (item){.charges = 3, .weight = 1.5F});
    failed = failed || send_whole(&bag, &remote) || inventory_clone(&known, fk_heap(), &bag) ||
             inventory_put(&bag, 7, (item){.charges = 2, .weight = 1.5F}) ||
             send_changes(&known, &bag, &remote);
    inventory_free(&bag);
    inventory_free(&known);
    inventory_free(&remote);
    return failed;
}
