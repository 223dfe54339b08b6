#include "support/model.h"

#include "support/hosts.h"

#include <firkin/arena.h>

enum { STEPS = 6000, STEPS_PER_TIDE = 1500, SEEDS = 2 };

typedef struct trial {
    const model_subject *subject;
    fk_container container;
    void *model;
    fk_allocator allocator;
    strict_host *host; // NULL for the library's own allocators.
    bool is_fixed;
} trial;

static fk_status move_to_a_clone(trial *t) {
    fk_container clone;
    fk_status status = fk_container_clone(&clone, t->allocator, &t->container);
    if (status != FK_OK) return status;
    assert_same_bytes(fk_container_bytes(&clone), fk_container_bytes(&t->container));
    fk_container_free(&t->container);
    t->container = clone;
    return FK_OK;
}

static void compare_with_an_opened_copy(const trial *t) {
    fk_bytes bytes = fk_container_bytes(&t->container);
    void *copy = copy_of(bytes);
    fk_container opened;
    assert_ok(fk_container_open(&opened, t->subject->type, fk_no_allocator(), copy, bytes.size));
    t->subject->compare(&opened, t->model);
    free_copy(copy);
}

static fk_status operate(trial *t, dice *rng, bool growing) {
    uint32_t choice = roll(rng, 3000);
    if (choice == 0) {
        memset(t->model, 0, t->subject->model_size);
        return fk_container_clear(&t->container);
    }
    if (choice < 15) return fk_container_reserve(&t->container, roll(rng, 1000));
    if (choice < 60) return fk_container_shrink(&t->container);
    if (choice < 75 && !(t->host && t->host->is_single)) return move_to_a_clone(t);
    if (choice < 90) compare_with_an_opened_copy(t);
    return t->subject->step(&t->container, t->model, rng, growing);
}

// Tries the operation with no memory, then with one allocation more each time.
static void take_step(trial *t, dice *rng, bool growing) {
    bool is_rationed = t->host && t->host->is_rationed;
    fk_bytes before = fk_container_bytes(&t->container);
    void *copy = is_rationed ? copy_of(before) : NULL;
    const dice start = *rng;
    for (size_t ration = 0;; ration++) {
        *rng = start;
        if (is_rationed) t->host->ration = ration;
        fk_status status = operate(t, rng, growing);
        if (status == FK_OK || (status == FK_FULL && t->is_fixed)) break;
        assert_int_equal(status, FK_NO_MEMORY);
        assert_non_null(copy);
        assert_same_bytes(fk_container_bytes(&t->container), (fk_bytes){copy, before.size});
    }
    free_copy(copy);
}

// Returns a copy of the last block.
static fk_bytes run_trial(trial t, uint64_t seed) {
    dice rng = {seed};
    fk_options options = {
        .capacity = t.is_fixed ? 7 + 89 * seed : 0, .seed = seed, .fixed = t.is_fixed};
    t.model = calloc(1, t.subject->model_size);
    if (t.host) t.host->ration = 1;
    assert_ok(fk_container_init_with(&t.container, t.subject->type, t.allocator, &options));
    for (int step = 0; step < STEPS; step++) {
        take_step(&t, &rng, step / STEPS_PER_TIDE % 2 == 0);
        if (step % 25 != 0) continue;
        t.subject->compare(&t.container, t.model);
        assert_ok(fk_container_check(&t.container));
    }
    fk_bytes last = fk_container_bytes(&t.container);
    last.data = copy_of(last);
    fk_container_free(&t.container);
    free(t.model);
    if (t.host) assert_int_equal(t.host->live_blocks, 0);
    return last;
}

void run_model(const model_subject *subject) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        fk_arena arena;
        assert_ok(fk_arena_init_virtual(&arena, (size_t)1 << 28));
        strict_host failing = {.is_rationed = true, .dirt = 0x11}, single = {.is_single = true};
        trial fixed = {subject, .allocator = fk_heap(), .is_fixed = true};
        fk_bytes blocks[] = {
            run_trial((trial){subject, .allocator = fk_heap()}, seed),
            run_trial((trial){subject, .allocator = fk_arena_allocator(&arena)}, seed),
            run_trial((trial){subject, .allocator = strict_allocator(&failing), .host = &failing},
                      seed),
            run_trial((trial){subject, .allocator = strict_allocator(&single), .host = &single},
                      seed),
            run_trial(fixed, seed),
        };
        assert_true(failing.refusals > 10);
        // The same operations give the same bytes, whatever the memory held before.
        assert_same_bytes(blocks[0], blocks[1]);
        assert_same_bytes(blocks[0], blocks[2]);
        for (size_t i = 0; i < COUNT_OF(blocks); i++) free_copy(blocks[i].data);
        fk_arena_free(&arena);
    }
}
