// Runs the excerpts of docs/ordered-map.md.
#include "game.h"

typedef uint32_t texture;
enum { LIMIT = 2 };

static texture load(uint32_t id) {
    return id * 10;
}

#include "ordered-map/1.h"

int main(void) {
    const uint32_t uses[] = {1, 2, 1, 3};
    cache recent;
    fk_status status = cache_init(&recent, fk_heap(), 0);
    for (size_t i = 0; i < COUNT_OF(uses) && status == FK_OK; i++) {
        const uint32_t id = uses[i];
#include "ordered-map/1.inc"
    }
    assert_int_equal(cache_count(&recent), 2);
    assert_int_equal(cache_get_or(&recent, 1, 0), 10);
    assert_false(cache_contains(&recent, 2));
}
