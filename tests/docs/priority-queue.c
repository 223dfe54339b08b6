// Runs the excerpts of docs/priority-queue.md.
#include "game.h"

#include "priority-queue/1.h"

static fk_entity exploded;

static void explode(fk_entity entity) {
    exploded = entity;
}

int main(void) {
    timers fuses;
    const uint64_t tick = 100;
    const fk_entity bomb = {7};
    assert_ok(timers_init(&fuses, fk_heap(), 0));
    assert_true(timers_push(&fuses, tick + 1, (fk_entity){8}).bits != 0);
#include "priority-queue/1.inc"
    assert_int_equal(exploded.bits, bomb.bits);
    assert_int_equal(timers_count(&fuses), 1);
}
