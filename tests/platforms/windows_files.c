// Saves that are replaced while they are mapped, or while another program holds them.
#include "support/stage.h"

#ifdef _WIN32

#include <stdio.h>
#include <windows.h>

#define PATH "windows_files.save"

static void save_walkers(int count, fk_status expected) {
    fk_world *world = new_stage(NULL);
    while (count-- > 0) spawn_walker(world, 1, 5);
    assert_int_equal(fk_world_save_file(world, PATH, fk_heap(), NULL), expected);
    fk_world_free(world);
}

static size_t walkers_in(const fk_save *save) {
    return fk_world_entity_count(fk_save_describe(save).world);
}

static size_t walkers_saved(void) {
    fk_save *save = NULL;
    assert_ok(fk_save_read(&save, PATH, fk_heap(), NULL));
    const size_t count = walkers_in(save);
    fk_save_free(save);
    return count;
}

static size_t count_files(void) {
    WIN32_FIND_DATAA found;
    size_t count = 1;
    HANDLE search = FindFirstFileA(PATH "*", &found);
    if (search == INVALID_HANDLE_VALUE) return 0;
    while (FindNextFileA(search, &found)) count++;
    FindClose(search);
    return count;
}

TEST(a_mapped_save_is_replaced_and_stays_readable) {
    fk_save *mapped[3];
    for (int i = 0; i < 3; i++) {
        save_walkers(i + 1, FK_OK);
        assert_ok(fk_save_map(&mapped[i], PATH, FK_VERIFY, fk_heap(), NULL));
    }
    for (int i = 0; i < 3; i++) {
        assert_int_equal(walkers_in(mapped[i]), i + 1);
        fk_save_free(mapped[i]);
    }
    save_walkers(4, FK_OK);
    assert_int_equal(count_files(), 1);
}

TEST(a_writer_that_died_between_its_renames_left_the_new_save) {
    save_walkers(2, FK_OK);
    assert_int_equal(rename(PATH, PATH ".finished"), 0);
    assert_int_equal(walkers_saved(), 2);
    save_walkers(3, FK_OK);
    assert_int_equal(walkers_saved(), 3);
    assert_int_equal(count_files(), 1);
}

static HANDLE hold_as_a_scanner(void) {
    HANDLE file = CreateFileA(PATH, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    assert_true(file != INVALID_HANDLE_VALUE);
    return file;
}

static DWORD WINAPI let_go_soon(void *file) {
    Sleep(100);
    return !CloseHandle(file);
}

TEST(a_write_waits_for_a_scanner_but_not_for_ever) {
    save_walkers(1, FK_OK);
    HANDLE thread = CreateThread(NULL, 0, let_go_soon, hold_as_a_scanner(), 0, NULL);
    save_walkers(2, FK_OK);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);

    HANDLE file = hold_as_a_scanner();
    save_walkers(3, FK_IO);
    CloseHandle(file);
    assert_int_equal(walkers_saved(), 2);
    assert_int_equal(count_files(), 1);
}

TEST(a_read_only_save_is_not_replaced) {
    save_walkers(1, FK_OK);
    assert_true(SetFileAttributesA(PATH, FILE_ATTRIBUTE_READONLY));
    save_walkers(2, FK_IO);
    assert_true(SetFileAttributesA(PATH, FILE_ATTRIBUTE_NORMAL));
    assert_int_equal(walkers_saved(), 1);
    assert_int_equal(remove(PATH), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapped_save_is_replaced_and_stays_readable),
        cmocka_unit_test(a_writer_that_died_between_its_renames_left_the_new_save),
        cmocka_unit_test(a_write_waits_for_a_scanner_but_not_for_ever),
        cmocka_unit_test(a_read_only_save_is_not_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
