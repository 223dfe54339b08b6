extern "C" {
#include "support/support.h"
}

#include "support/forgetful.h"

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_member_that_could_be_padding_is_a_gap),
        cmocka_unit_test(real_padding_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
