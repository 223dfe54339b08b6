// Runs the excerpts of docs/multimap.md.
#include "game.h"

enum { DOOR_OPENED = 1 };

static bool notify(fk_entity listener) {
    return listener.bits != 0;
}

#include "multimap/1.h"

int main(void) {
    const fk_entity guard = {5}, gone = {0};
    listeners all;
    assert_ok(listeners_init(&all, fk_heap(), 0) || listeners_add(&all, DOOR_OPENED, gone));
    fk_status status;
#include "multimap/1.inc"
    assert_ok(status);
    assert_int_equal(listeners_count(&all), 1);
    assert_true(listeners_contains_pair(&all, DOOR_OPENED, guard));
}
