// Runs the excerpts of docs/pool.md.
#include "game.h"

typedef vec3 particle;

#include "pool/1.h"

int main(void) {
    particles all;
    assert_ok(particles_init_with(&all, fk_heap(), NULL));
    fk_status status;
#include "pool/1.inc"
    assert_true(spark);
    assert_ok(status);
    assert_true(particles_is_empty(&all));
}
