// Runs the excerpts of docs/perfect-map.md.
#include "game.h"

#include "perfect-map/1.h"

int main(void) {
    const fk_string32 names[] = {{"push"}, {"jump"}};
    const uint16_t codes[] = {4, 9};
    const size_t count = COUNT_OF(codes);
    fk_status status;
#include "perfect-map/1.inc"
    assert_ok(status);
    assert_true(code);
    assert_int_equal(*code, 9);
}
