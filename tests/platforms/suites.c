// Runs every suite, each of which was compiled with another name for its main().
#include <stdio.h>

#ifndef SUITES // CMakeLists.txt lists them.
#define SUITES
#endif

#define SUITE(function) int function(void);
SUITES
#undef SUITE

int main(void) {
    int failures = 0;
#define SUITE(function) (void)fputs("# " #function "\n", stderr), failures += function() != 0;
    SUITES
    return failures != 0;
}
