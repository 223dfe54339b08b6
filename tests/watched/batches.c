// Threads that share out the batches of one world. ThreadSanitizer sees any write that they share.
#include "support/crowd.h"

#include <pthread.h>

enum { THREADS = 3 };

typedef struct job {
    const crowd *crowd;
    uint32_t part, parts;
    fk_commands *commands;
    uint64_t checksum;
} job;

static void *run_system(void *context) {
    const job *own = context;
    const crowd *c = own->crowd;
    const fk_filter filter = {.all = {c->red, c->green}};
    for (fk_batch b = fk_world_batches_part(c->world, &filter, own->part, own->parts);
         fk_batch_next(&b);) {
        serial *reds = serial_edit_array(&b, c->red);
        for (size_t i = 0; i < b.count; i++) {
            const fk_entity entity = fk_batch_entity(&b, i);
            reds[i].edits += serial_edit(c->world, entity, c->green)->edits++;
            if (reds[i].slot % 16 == 0) assert_ok(fk_commands_destroy(own->commands, entity));
        }
    }
    return NULL;
}

static void *take_checksum(void *context) {
    job *own = context;
    own->checksum = world_checksum(own->crowd->world);
    return NULL;
}

static void run_all(job *jobs, size_t count, void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    for (size_t i = 0; i < count; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static uint64_t play_on(size_t count) {
    const crowd c = new_crowd((crowd_options){.tracked = ALL_TRACKED});
    dice rng = {1};
    job jobs[THREADS];
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (job){&c, (uint32_t)i, .parts = (uint32_t)count};
        assert_ok(fk_commands_create(&jobs[i].commands, c.world, fk_heap()));
    }
    for (int frame = 0; frame < 5; frame++) {
        for (int i = 0; i < 3000; i++) change_at_random(&c, &rng, false);
        assert_ok(fk_world_tidy(c.world));
        run_all(jobs, count, run_system);
        for (size_t i = 0; i < count; i++) assert_ok(fk_commands_apply(jobs[i].commands));
        run_all(jobs, count, take_checksum);
        for (size_t i = 0; i < count; i++) assert_int_equal(jobs[i].checksum, jobs[0].checksum);
    }
    for (size_t i = 0; i < count; i++) fk_commands_free(jobs[i].commands);
    fk_world_free(c.world);
    return jobs[0].checksum;
}

TEST(several_threads_make_the_world_that_one_does) {
    assert_int_equal(play_on(THREADS), play_on(1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_threads_make_the_world_that_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
