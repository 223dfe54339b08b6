// Runs the excerpts of docs/text-map.md.
#include "game.h"

#include "text-map/1.h"

static size_t shown;

static void show(const char *name, uint32_t price) {
    shown += strlen(name) + price;
}

int main(void) {
    prices shop;
    assert_ok(prices_init(&shop, fk_heap(), 0));
    fk_status status;
#include "text-map/1.inc"
    assert_ok(status);
    assert_int_equal(shown, 26 + 9000);
}
