// Runs the excerpts of docs/deque.md.
#include "game.h"

#include "deque/1.h"

int main(void) {
    history trail;
    assert_ok(history_init(&trail, fk_heap(), 0));
    for (int x = 0; x < 60; x++) assert_ok(history_push_back(&trail, (vec3){(float)x, 0, 0}));
    const vec3 position = {60, 0, 0};
    fk_status status;
#include "deque/1.inc"
    assert_ok(status);
    assert_int_equal(history_count(&trail), 60);
    assert_int_equal((int)oldest->x, 1);
}
