// Copies of a block's used bytes, and the byte deltas between them.
#include "codec/byte_delta.h"
#include "support/states.h"
#include "support/wire.h"

static void *give_rubbish(void *context, void *block, size_t old_size, size_t size, size_t align) {
    (void)context;
    unsigned char *given = fk_heap().resize(NULL, block, old_size, size, align);
    if (given && size > old_size) memset(given + old_size, 0xA5, size - old_size);
    return given;
}

static fk_container used_bytes_of(const fk_container *source, fk_use use) {
    fk_container copy;
    assert_ok(fk_clone_used_bytes(&copy, source->type, (fk_allocator){give_rubbish, NULL},
                                  fk_container_bytes(source), use));
    return copy;
}

TEST(a_copy_of_the_used_bytes_is_a_whole_container) {
    setup s;
    for (uint64_t seed = 0; seed < 4; seed++) FOR_EACH_SETUP(&s, seed) {
            fk_container original = random_state(&s, 300);
            fk_container copy = used_bytes_of(&original, FK_USED_BY_ANYTHING);
            assert_ok(fk_container_check(&copy));
            const dice before = s.rng;
            edit_state(&s, &original, 100);
            s.rng = before;
            edit_state(&s, &copy, 100);
            assert_ok(fk_container_check(&copy));
            assert_string_equal(difference_of(&copy, &original, &s.options), "");
            fk_container_free(&original);
            fk_container_free(&copy);
        }
}

static void assert_undone(setup *s, const fk_container *old, const fk_container *now, fk_use use) {
    static unsigned char room[1 << 20];
    fk_container copy = used_bytes_of(now, use);
    fk_writer out = fk_writer_to(room, sizeof room);
    fk_write_byte_delta(&out, &s->type, fk_container_bytes(&copy), fk_container_bytes(old), use,
                        UINT64_MAX);
    assert_in_range(out.size, 0, sizeof room);
    fk_apply_byte_delta(copy.block, (fk_bytes){room, (size_t)out.size});
    assert_true(fk_state_bytes_same(&s->type, fk_container_bytes(&copy), fk_container_bytes(old)));
    if (use == FK_USED_BY_ANYTHING) assert_ok(fk_container_check(&copy));
    const fk_bytes delta = delta_of(&copy, now, &s->options);
    const uint64_t hash = fk_hash_bytes(delta.data, delta.size, 0);
    const fk_bytes wanted = delta_of(old, now, &s->options);
    assert_int_equal(hash, fk_hash_bytes(wanted.data, wanted.size, 0));
    fk_container_free(&copy);
}

TEST(a_byte_delta_restores_the_used_bytes_of_every_kind) {
    setup s;
    size_t undone = 0;
    FOR_EACH_SETUP(&s, 2) {
        fk_container now = random_state(&s, 300);
        for (int round = 0; round < 10; round++) {
            fk_container old = clone_of(&now);
            edit_state(&s, &now, 1 + roll(&s.rng, 10));
            if (fk_container_bytes(&old).size == fk_container_bytes(&now).size) {
                assert_undone(&s, &old, &now, round % 2 ? FK_USED_BY_LOOKUPS : FK_USED_BY_ANYTHING);
                undone++;
            }
            fk_container_free(&old);
        }
        fk_container_free(&now);
    }
    assert_true(undone > 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_of_the_used_bytes_is_a_whole_container),
        cmocka_unit_test(a_byte_delta_restores_the_used_bytes_of_every_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
