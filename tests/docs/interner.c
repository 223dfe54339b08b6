// Runs the excerpts of docs/interner.md.
#include "game.h"

#include "interner/1.h"

int main(void) {
    fk_interner names;
    assert_ok(fk_interner_init(&names, fk_heap(), 0));
    fk_status status;
#include "interner/1.inc"
    assert_ok(status);
    assert_int_equal(id, 1);
}
