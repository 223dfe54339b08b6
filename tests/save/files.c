// Saves in files, written by processes that are killed, starved or in a race.
#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.
#include "support/stage.h"

#include <dirent.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

static fk_save *saves[2]; // Of 10 and of 3,000 entities.

static size_t entities_in(const char *path) {
    fk_world *world = new_stage(NULL);
    fk_problem problem = {""};
    (void)fk_world_load_file(world, path, fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    size_t count = fk_world_entity_count(world);
    fk_world_free(world);
    return count;
}

static size_t empty_the_directory(void) {
    DIR *here = opendir(".");
    size_t count = 0;
    assert_non_null(here);
    for (struct dirent *entry; (entry = readdir(here)) != NULL;)
        count += unlink(entry->d_name) == 0;
    closedir(here);
    return count;
}

static pid_t start_writer(size_t writes) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child != 0) return child;
    for (size_t i = 1; i - 1 < writes; i++)
        if (fk_save_write(saves[i % 2], "game", NULL) != FK_OK) _exit(1);
    _exit(0);
}

static int end_of(pid_t child) {
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

TEST(a_writer_killed_at_any_point_leaves_the_old_save_or_the_new) {
    dice rng = {1};
    size_t interrupted = 0;
    assert_ok(fk_save_write(saves[0], "game", NULL));
    for (int round = 0; round < 60 || interrupted < 5; round++) {
        assert_true(round < 5000);
        pid_t child = start_writer(SIZE_MAX);
        usleep(roll(&rng, 6000));
        assert_int_equal(kill(child, SIGKILL), 0);
        assert_true(WIFSIGNALED(end_of(child)));
        interrupted += access("game.unfinished", F_OK) == 0;
        size_t count = entities_in("game");
        assert_true(count == 10 || count == 3000);
    }
    assert_ok(fk_save_write(saves[0], "game", NULL));
    assert_int_equal(entities_in("game"), 10);
    assert_int_equal(empty_the_directory(), 1);
}

TEST(writers_of_one_file_take_turns) {
    assert_ok(fk_save_write(saves[0], "game", NULL));
    const pid_t children[] = {start_writer(20), start_writer(20), start_writer(20)};
    for (int i = 0; i < 30; i++) assert_in_range(entities_in("game"), 10, 3000);
    for (size_t i = 0; i < COUNT_OF(children); i++) assert_int_equal(end_of(children[i]), 0);
    assert_int_equal(entities_in("game"), 10);
    assert_int_equal(empty_the_directory(), 1);
}

TEST(a_full_disk_leaves_the_old_save) {
    struct rlimit usual;
    const size_t size = fk_save_bytes(saves[1]).size, limits[] = {0, 63, size / 2, size - 1};
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        fk_problem problem;
        assert_ok(fk_save_write(saves[0], "game", NULL));
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], usual.rlim_max}), 0);
        fk_status status = fk_save_write(saves[1], "game", &problem);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_int_equal(status, FK_IO);
        assert_non_null(strstr(problem.text, "cannot write the file: "));
        assert_int_equal(entities_in("game"), 10);
        assert_int_equal(empty_the_directory(), 1);
    }
}

TEST(a_link_and_the_permissions_outlast_a_write) {
    struct stat about;
    assert_int_equal(symlink("real", "link"), 0);
    assert_ok(fk_save_write(saves[0], "link", NULL));
    assert_int_equal(chmod("real", 0600), 0);
    assert_ok(fk_save_write(saves[1], "./link", NULL));
    assert_int_equal(entities_in("real"), 3000);
    assert_int_equal(stat("real", &about), 0);
    assert_int_equal((about.st_mode & 0777), 0600);
    assert_int_equal(empty_the_directory(), 2);
}

static bool write_as(uid_t user, gid_t group) {
    const pid_t child = fork();
    if (child == 0)
        _exit(setgroups(1, (gid_t[]){30}) || setgid(group) || setuid(user) ||
              fk_save_write(saves[0], "game", NULL) != FK_OK);
    return end_of(child) == 0;
}

static void assert_belongs_to(uid_t user, gid_t group, mode_t mode) {
    struct stat about;
    assert_int_equal(stat("game", &about), 0);
    assert_int_equal(about.st_uid, user);
    assert_int_equal(about.st_gid, group);
    assert_int_equal(about.st_mode & 0777, mode);
}

TEST(the_owner_and_the_group_outlast_a_write_or_else_gain_nothing) {
    assert_ok(fk_save_write(saves[0], "game", NULL));
    if (chown("game", 10, 30) != 0) {
        assert_int_equal(empty_the_directory(), 1);
        skip(); // It takes root.
    }
    assert_int_equal(chmod(".", 0777), 0);
    assert_int_equal(chmod("game", 0660), 0);
    assert_ok(fk_save_write(saves[1], "game", NULL));
    assert_belongs_to(10, 30, 0660);
    assert_true(write_as(11, 31));
    assert_belongs_to(11, 30, 0660);

    assert_int_equal(chown("game", 11, 40), 0);
    assert_true(write_as(11, 31));
    assert_belongs_to(11, 31, 0600);
    assert_int_equal(empty_the_directory(), 1);
}

#ifdef __linux__
TEST(an_access_list_outlasts_a_write) {
    // A version, then a tag with its permissions and an id for each of: the owner, user 77, the
    // group, the mask and others.
    const uint32_t list[] = {2, 0x60001, ~0U, 0x40002, 77, 0x4, ~0U, 0x40010, ~0U, 0x20, ~0U};
    const char *name = "system.posix_acl_access";
    uint32_t found[COUNT_OF(list)];
    assert_ok(fk_save_write(saves[0], "game", NULL));
    const bool has_lists = setxattr("game", name, list, sizeof list, 0) == 0;
    assert_ok(fk_save_write(saves[1], "game", NULL));
    const ssize_t size = getxattr("game", name, found, sizeof found);
    assert_int_equal(empty_the_directory(), 1);
    if (!has_lists) skip();
    assert_int_equal(size, sizeof list);
    assert_memory_equal(found, list, sizeof list);
}
#endif

TEST(a_mapped_world_is_read_in_place_while_its_file_is_replaced) {
    fk_save *save = NULL;
    fk_world *game, *view = NULL;
    assert_ok(fk_world_create(&game, NULL));
    fk_component fresh = registered(game, (fk_component_options){.name = "fresh"});
    fk_component spots = registered(
        game, (fk_component_options){.name = "place", .schema = &spot_schema, .alias = "spot"});
    assert_ok(fk_save_write(saves[1], "game", NULL));
    assert_ok(fk_save_map(&save, "game", FK_VERIFY, fk_heap(), NULL));
    assert_ok(fk_save_view_world(&view, save, game, fk_heap(), NULL));
    assert_ok(fk_save_write(saves[0], "game", NULL));

    const uintptr_t start = (uintptr_t)fk_save_bytes(save).data;
    assert_in_range((uintptr_t)spot_data(view, spots), start, start + fk_save_bytes(save).size);
    assert_int_equal(spot_data(view, spots)[2999].floor, 2999 % 7);
    assert_int_equal(fk_world_count_of(view, fresh), 0);
    assert_int_equal(fk_world_spawn(view).bits, 0);
    fk_world_free(view);
    registered(game, (fk_component_options){.name = "bag", .type = word_set_type()});
    assert_int_equal(fk_save_view_world(&view, save, game, fk_heap(), NULL), FK_MISMATCH);
    fk_save_free(save);
    fk_world_free(game);
    assert_int_equal(empty_the_directory(), 1);
}

TEST(loading_and_saving_a_world_does_not_drop_the_files_containers_or_header) {
    fk_world *world = new_stage(NULL),
             *careless = new_stage(&(fk_world_options){.retired = "scores, (header)"});
    fk_problem problem;
    ints scores;
    assert_ok(ints_init(&scores, fk_heap(), 0));
    const fk_named_container named = {"scores", ints_type(), .block = ints_bytes(&scores)};
    fk_save *save = save_of(
        &(fk_save_contents){world, &named, 1, .header_schema = &spot_schema, .header = &(spot){0}});
    assert_ok(fk_save_write(save, "game", NULL));

    assert_ok(fk_world_load_file(world, "game", fk_heap(), NULL));
    assert_int_equal(fk_world_save_file(world, "game", fk_heap(), &problem), FK_MISMATCH);
    assert_non_null(strstr(problem.text, "retired: scores, (header)"));
    assert_ok(fk_world_save_file(world, "other", fk_heap(), NULL));
    assert_ok(fk_world_load_file(careless, "game", fk_heap(), NULL));
    assert_ok(fk_world_save_file(careless, "game", fk_heap(), NULL));
    assert_int_equal(empty_the_directory(), 2);
    fk_save_free(save);
    ints_free(&scores);
    fk_world_free(careless);
    fk_world_free(world);
}

TEST(a_bad_path_or_a_cut_file_says_why) {
    fk_save *save = NULL;
    fk_problem problem;
    assert_int_equal(fk_save_read(&save, "absent", fk_heap(), &problem), FK_NOT_FOUND);
    assert_int_equal(fk_save_read(&save, ".", fk_heap(), &problem), FK_IO);
    assert_int_equal(fk_save_write(saves[0], ".", &problem), FK_IO);
    assert_int_equal(fk_save_write(saves[0], "absent/game", &problem), FK_IO);
    assert_ok(fk_save_write(saves[0], "game", NULL));
    for (off_t size = 1000; size >= 0; size -= 1000) {
        assert_int_equal(truncate("game", size), 0);
        assert_int_equal(fk_save_map(&save, "game", FK_TRUST, fk_heap(), &problem), FK_CORRUPT);
        assert_non_null(strstr(problem.text, "truncated"));
    }
    assert_null(save);
    assert_int_equal(empty_the_directory(), 1);
}

static char directory[] = "files.XXXXXX";

TEST(a_loop_of_links_is_an_error_and_stays) {
    struct stat status;
    assert_int_equal(symlink("game", "other") | symlink("other", "game"), 0);
    assert_int_equal(fk_save_write(saves[0], "game", NULL), FK_IO);
    assert_int_equal(lstat("game", &status), 0);
    assert_true(S_ISLNK(status.st_mode));
    assert_int_equal(empty_the_directory(), 2);
}

static int set_up(void **state FK_UNUSED) {
    fk_world *world = new_stage(NULL);
    for (int i = 0; i < 3000; i++) {
        if (i == 10) saves[0] = save_of(&(fk_save_contents){.world = world});
        spawn_walker(world, i % 7, 5);
    }
    saves[1] = save_of(&(fk_save_contents){.world = world});
    fk_world_free(world);
    return mkdtemp(directory) ? chdir(directory) : -1;
}

static int tear_down(void **state FK_UNUSED) {
    fk_save_free(saves[0]);
    fk_save_free(saves[1]);
    return chdir("..") || rmdir(directory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_writer_killed_at_any_point_leaves_the_old_save_or_the_new),
        cmocka_unit_test(writers_of_one_file_take_turns),
        cmocka_unit_test(a_full_disk_leaves_the_old_save),
        cmocka_unit_test(a_link_and_the_permissions_outlast_a_write),
        cmocka_unit_test(the_owner_and_the_group_outlast_a_write_or_else_gain_nothing),
#ifdef __linux__
        cmocka_unit_test(an_access_list_outlasts_a_write),
#endif
        cmocka_unit_test(a_mapped_world_is_read_in_place_while_its_file_is_replaced),
        cmocka_unit_test(loading_and_saving_a_world_does_not_drop_the_files_containers_or_header),
        cmocka_unit_test(a_bad_path_or_a_cut_file_says_why),
        cmocka_unit_test(a_loop_of_links_is_an_error_and_stays),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
