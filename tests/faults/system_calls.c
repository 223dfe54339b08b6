// Fails each call to the operating system in turn.
#include "faults/system_calls.h"

#include "support/hosts.h"
#include "support/stage.h"

#include <firkin/scratch.h>

#include <stdio.h>

#define PATH "system_calls.save"
// On POSIX, the path is a link to this, which only its owner may read.
#define TARGET "system_calls.target"

enum { ONCE, LASTING, BRIEF, MANNERS };

static void arm(size_t countdown, int manner) {
    fault.countdown = countdown;
    fault.lasts = manner == LASTING;
    fault.is_brief = manner == BRIEF;
    fault.failed = NULL;
}

// Returns the call that failed, or NULL.
static const char *disarm(void) {
    const char *failed = fault.failed;
    arm(0, ONCE);
    return failed;
}

static fk_world *world_of(int walkers) {
    fk_world *world = new_stage(&(fk_world_options){1 << 18, .allocator = fk_heap()});
    while (walkers-- > 0) spawn_walker(world, 1, 5);
    return world;
}

static size_t entities_saved(void) {
    fk_world *world = world_of(0);
    assert_ok(fk_world_load_file(world, PATH, fk_heap(), NULL));
    const size_t count = fk_world_entity_count(world);
    fk_world_free(world);
    return count;
}

static void assert_only_the_contents_changed(const char *failed FK_UNUSED) {
    assert_true(remove(PATH ".unfinished") != 0);
#ifndef _WIN32
    struct stat about = {0};
    assert_int_equal(lstat(PATH, &about), 0);
    assert_true(S_ISLNK(about.st_mode));
    assert_int_equal(stat(PATH, &about), 0);
    assert_int_equal((about.st_mode & 0777), 0600);
    // A writer that cannot tell whether the unfinished file is its own must leave it.
    assert_true(remove(TARGET ".unfinished") != 0 ||
                (failed && strstr("fstat lstat flock", failed)));
#endif
}

static void save_first(const fk_world *world) {
    (void)remove(PATH);
#ifndef _WIN32
    write_file(TARGET, (fk_bytes){"", 0});
    assert_int_equal(chmod(TARGET, 0600), 0);
    assert_int_equal(symlink(TARGET, PATH), 0);
#endif
    assert_ok(fk_world_save_file(world, PATH, fk_heap(), NULL));
}

static bool can_be_interrupted(const char *call) {
#ifdef _WIN32
    return !call;
#else
    return !call || strstr("open read write flock fsync ftruncate", call);
#endif
}

TEST(a_failed_write_is_reported_and_leaves_the_old_file_alone) {
    fk_world *old = world_of(1), *fresh = world_of(60);
    for (int manner = 0; manner < MANNERS; manner++) {
        size_t countdown = 1, reported = 0;
        for (const char *failed = ""; failed; countdown++) {
            fk_problem problem = {""};
            save_first(old);
            arm(countdown, manner);
            fault.is_late = false;
            const fk_status status = fk_world_save_file(fresh, PATH, fk_heap(), &problem);
            failed = disarm();
            // Some file systems have no locks.
            const bool is_harmless = !failed || fault.is_late ||
                                     (manner == BRIEF && can_be_interrupted(failed)) ||
                                     (manner == ONCE && strcmp(failed, "flock") == 0);
            assert_int_equal(status, is_harmless ? FK_OK : FK_IO);
            assert_true(status == FK_OK || strstr(problem.text, "cannot "));
            assert_int_equal(entities_saved(), status == FK_OK ? 60 : 1);
            assert_int_equal(fault.held, 0);
            assert_only_the_contents_changed(failed);
            reported += status == FK_IO;
        }
        assert_true(reported >= 4);
    }
    fk_world_free(old);
    fk_world_free(fresh);
}

static fk_status load(fk_world *world, bool maps, fk_allocator memory, fk_problem *problem) {
    fk_save *save = NULL;
    if (!maps) return fk_world_load_file(world, PATH, memory, problem);
    fk_status status = fk_save_map(&save, PATH, FK_VERIFY, memory, problem);
    if (status == FK_OK) status = fk_world_load(world, save, memory, problem);
    fk_save_free(save);
    return status;
}

TEST(a_failed_read_is_reported_and_leaves_the_world_alone) {
    fk_world *saved = world_of(60);
    save_first(saved);
    for (int way = 0; way < 2 * (MANNERS + 1); way++) {
        const int manner = way / 2;
        for (size_t countdown = 1, faults = 1; faults > 0; countdown++) {
            // After the manners, it is the memory that fails.
            strict_host host = {.is_rationed = manner == MANNERS, .ration = countdown - 1};
            fk_world *world = world_of(1);
            fk_problem problem = {""};
            arm(manner == MANNERS ? 0 : countdown, manner);
            const fk_status status = load(world, way % 2, strict_allocator(&host), &problem);
            const char *failed = disarm();
            faults = host.refusals + (failed != NULL);
            if (status != FK_OK) assert_int_equal(status, failed ? FK_IO : FK_NO_MEMORY);
            assert_true(status == FK_OK || manner != BRIEF || !can_be_interrupted(failed));
            assert_true(status == FK_OK ? countdown > 1 || manner == BRIEF : problem.text[0] != 0);
            assert_int_equal(fk_world_entity_count(world), status == FK_OK ? 60 : 1);
            assert_int_equal(fault.held, 0);
            assert_int_equal(host.live_blocks, 0);
            fk_world_free(world);
        }
    }
    fk_world_free(saved);
    (void)remove(PATH);
    (void)remove(TARGET);
}

static fk_status grow(fk_world *world, const fk_world *large, const fk_save *save, int way) {
    if (way == 0) return fk_world_restore(world, fk_world_bytes(large));
    if (way == 1) return fk_world_load(world, save, fk_heap(), NULL);
    if (way == 2) return fk_world_reserve(world, HERO, 2000);
    const fk_entity entity = fk_world_entity_at(large, BAG, 0);
    if (way == 3) return fk_world_copy_entities(world, large, &entity, 1);
    int_map bag = bag_of(world, entity);
    return int_map_reserve(&bag, 20000);
}

TEST(a_world_that_is_refused_its_pages_says_so_and_stays_as_it_was) {
    fk_world *large = new_stage(NULL), *world = NULL;
    spawn_walker(large, 1, 20000);
    fk_save *save = save_of(&(fk_save_contents){.world = large});
    for (size_t countdown = 1; countdown <= 2; countdown++) {
        arm(countdown, ONCE);
        assert_int_equal(fk_world_create(&world, NULL), FK_NO_MEMORY);
        assert_true(disarm());
        assert_false(world);
        assert_int_equal(fault.held, 1);
    }
    for (int way = 0; way < 5; way++) {
        size_t countdown = 1;
        for (fk_status status = FK_NO_MEMORY; status != FK_OK; countdown++) {
            world = new_stage(NULL);
            spawn_walker(world, 2, 3);
            const uint64_t before = world_checksum(world);
            arm(countdown, LASTING);
            status = grow(world, large, save, way);
            assert_int_equal(status, disarm() ? FK_NO_MEMORY : FK_OK);
            assert_true(status == FK_OK || world_checksum(world) == before);
            assert_ok(grow(world, large, save, way));
            fk_world_free(world);
        }
        assert_true(countdown > 2);
    }
    fk_save_free(save);
    fk_world_free(large);
    assert_int_equal(fault.held, 0);
}

TEST(an_arena_that_is_refused_its_pages_says_so) {
    fk_arena arena;
    fk_scratch scratch;
    arm(1, LASTING);
    assert_int_equal(fk_arena_init_virtual(&arena, 1 << 20), FK_NO_MEMORY);
    assert_int_equal(fk_scratch_init_virtual(&scratch, 1 << 20), FK_NO_MEMORY);
    assert_non_null(disarm());
    assert_ok(fk_arena_init_virtual(&arena, 1 << 20));
    arm(1, ONCE);
    assert_null(fk_arena_alloc(&arena, 300000, 8));
    assert_true(disarm());
    assert_int_equal(fk_arena_used(&arena), 0);
    assert_non_null(fk_arena_alloc(&arena, 300000, 8));
    fk_arena_free(&arena);
    assert_int_equal(fault.held, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_is_reported_and_leaves_the_old_file_alone),
        cmocka_unit_test(a_failed_read_is_reported_and_leaves_the_world_alone),
        cmocka_unit_test(a_world_that_is_refused_its_pages_says_so_and_stays_as_it_was),
        cmocka_unit_test(an_arena_that_is_refused_its_pages_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
