// Runs the excerpts of docs/memory.md.
#include "game.h"

#include <firkin/scratch.h>

typedef vec3 enemy;

#define FK_NAME path
#define FK_VALUE int
#include <firkin/array.h>

#define FK_NAME visited
#define FK_KEY int
#include <firkin/set.h>

static fk_status search(path *out, visited *seen) {
    for (int step = 0; step < 100; step++)
        assert_ok(visited_add(seen, step) || path_push(out, step));
    return FK_OK;
}

#include "memory/2.h"

static void load_level(size_t count, int number, bool *is_loaded) {
#include "memory/1.inc"
    *is_loaded = enemies && title && fk_arena_used(&level) == 0;
}

int main(void) {
    bool is_loaded = false;
    load_level(10, 1, &is_loaded);
    assert_true(is_loaded);

    fk_scratch scratch;
    assert_ok(fk_scratch_init_virtual(&scratch, 1 << 20));
    fk_scope scope = fk_scope_begin(&scratch, fk_no_allocator());
    path route;
    assert_ok(path_init(&route, scope.allocator, 0) ||
              find_path(&route, scope.allocator, &scratch));
    assert_int_equal(*path_at(&route, 99), 99);
}
