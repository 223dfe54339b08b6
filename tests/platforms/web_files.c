// Saves on each of Emscripten's file systems.
#include "support/stage.h"

#ifdef __EMSCRIPTEN__

#include <emscripten.h>

#include <stdio.h>

// Node.js has no IndexedDB, so the copy to it only notes what it would find.
// clang-format off
EM_JS(void, mount_both, (void), {
    IDBFS.syncfs = function(mount, populate, done) {
        Module.isStored = !populate && FS.analyzePath("/browser/game").exists;
        done();
    };
    FS.mkdir("/browser");
    FS.mount(IDBFS, {}, "/browser");
    FS.mkdir("/host");
    FS.mount(NODEFS, {root: "."}, "/host");
})

EM_JS(int, is_stored, (void), { return !!Module.isStored; })
// clang-format on

TEST(a_save_goes_only_where_it_outlasts_a_reload) {
    fk_world *world = new_stage(NULL);
    fk_problem problem;
    mount_both();
    assert_int_equal(fk_world_save_file(world, "game", fk_heap(), &problem), FK_IO);
    assert_non_null(strstr(problem.text, "MEMFS"));
    assert_int_equal(fk_world_load_file(world, "game", fk_heap(), NULL), FK_NOT_FOUND);

    assert_ok(fk_world_save_file(world, "/browser/game", fk_heap(), NULL));
    assert_true(is_stored());
    for (int i = 0; i < 2; i++) assert_ok(fk_world_save_file(world, "/host/game", fk_heap(), NULL));
    assert_ok(fk_world_load_file(world, "/host/game", fk_heap(), NULL));
    assert_int_equal(remove("/host/game"), 0);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_goes_only_where_it_outlasts_a_reload)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
