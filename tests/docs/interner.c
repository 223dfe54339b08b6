// Runs the excerpts of docs/interner.md.
#include "game.h"

#include "interner/1.h"

int main(void) {
    fk_interner names;
    assert_ok(fk_interner_init(&names, fk_heap(), 0));
    fk_status status;
#include "interner/1.inc"
    assert_true(status == FK_OK && id == 1);
}
