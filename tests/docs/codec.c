// Runs the excerpts of docs/codec.md.
#include "game.h"

static int fizzles;

static void play_fizzle(void) {
    fizzles++;
}

#include "codec/3.h"

int main(void) {
    const fk_allocator scratch = fk_heap();
    unsigned char buffer[64];
    inventory sent, received, known;
    assert_ok(inventory_init(&sent, fk_heap(), 0) || inventory_init(&received, fk_heap(), 0));
    assert_ok(inventory_put(&sent, 7, sword));
#include "codec/1.inc"
    assert_int_equal(inventory_get_or(&received, 7, (item){0}).charges, 3);

    assert_ok(inventory_clone(&known, fk_heap(), &sent) || inventory_put(&sent, 7, (item){2}));
#include "codec/2.inc"
    assert_int_equal(inventory_get_or(&received, 7, sword).charges, 2);

    const fk_bytes delta = {buffer, size};
    assert_ok(inventory_put(&received, 7, sword));
#include "codec/3.inc"
    assert_int_equal(fizzles, 1);

#include "codec/4.inc"
    assert_int_equal(got.charges, 3);
}
