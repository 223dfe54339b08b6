// Runs the excerpts of docs/containers.md.
#include "game.h"

#include "containers/1.h"

int main(void) {
    uint64_t saved[32];
    scores live;
    assert_ok(scores_init(&live, fk_heap(), 0) || scores_put(&live, 7, 2));
#include "containers/2.inc"
    assert_ok(status);
    scores_free(&live);
    assert_true(scores_get_or(&past, 7, 0) == 2);
}
