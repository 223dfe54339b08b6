// Runs the excerpts of docs/pool.md.
#include "game.h"

typedef vec3 particle;

#include "pool/1.h"

int main(void) {
    particles all;
    assert_ok(particles_init_with(&all, fk_heap(), NULL));
    fk_status status;
#include "pool/1.inc"
    assert_true(spark && status == FK_OK && particles_is_empty(&all));
}
