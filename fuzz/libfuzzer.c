// Runs a target under libFuzzer. Its seeds go to the directory that FIRKIN_SEEDS names, if any.
#include "target.h"

#include <stdio.h>

static const char *directory;

static void write_seed(fk_bytes seed) {
    static unsigned count;
    char path[4096];
    assert_in_range(snprintf(path, sizeof path, "%s/seed-%u", directory, count++), 1,
                    sizeof path - 1);
    write_file(path, seed);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer decides the types.
int LLVMFuzzerInitialize(int *argc FK_UNUSED, char ***argv FK_UNUSED) {
    set_up_target();
    directory = getenv("FIRKIN_SEEDS");
    if (directory) make_seeds(write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void)try_input((fk_bytes){data, size});
    return 0;
}
