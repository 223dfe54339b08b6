// Usage: replay_TARGET [INPUT]...
// Runs a target without a fuzzer: on its seeds, which must be accepted, and on each input.
#include "target.h"

#include <stdio.h>

static size_t seed_count;

static void try_seed(fk_bytes seed) {
    if (!try_input(seed)) fail_msg("seed %zu is refused", seed_count);
    seed_count++;
}

int main(int argc, char **argv) {
    set_up_target();
    make_seeds(try_seed);
    assert_true(seed_count > 0);
    for (int i = 1; i < argc; i++) {
        const fk_bytes input = read_file(argv[i]);
        (void)fprintf(stderr, "%s\n", argv[i]);
        (void)try_input(input);
        free_copy(input.data);
    }
    return 0;
}
