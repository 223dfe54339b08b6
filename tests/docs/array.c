// Runs the excerpts of docs/array.md.
#include "game.h"

static float drawn;

static void draw(const vec3 *point) {
    drawn += point->z;
}

#include "array/1.h"

int main(void) {
    const vec3 start = {1, 2, 3};
    path route;
    assert_ok(path_init(&route, fk_heap(), 0));
#include "array/1.inc"
    assert_true(drawn == 3);

#include "array/2.inc"
    assert_ok(status);
    assert_string_equal(fk_string_c_str(&line), "score: 42");
    assert_string_equal(label.c_str, "score");
}
