#include "support/support.h"

#include <firkin/allocator.h>

TEST(heap_keeps_contents_at_every_alignment) {
    fk_allocator heap = fk_heap();
    for (size_t align = 1; align <= 1 << 16; align *= 2) {
        static const size_t sizes[] = {1, 100, 7, 300000, 5000, 5001, 2};
        unsigned char *block = NULL;
        size_t size = 0;
        for (size_t step = 0; step < COUNT_OF(sizes); size = sizes[step++]) {
            block = heap.resize(heap.context, block, size, sizes[step], align);
            assert_non_null(block);
            assert_int_equal((uintptr_t)block % align, 0);
            for (size_t i = 0; i < sizes[step]; i++) {
                if (i >= size) block[i] = (unsigned char)(i % 251);
                if (block[i] != i % 251) fail_msg("byte %zu was lost", i);
            }
        }
        assert_null(heap.resize(heap.context, block, size, 0, align));
    }
}

TEST(heap_refuses_the_impossible_and_keeps_the_block) {
    fk_allocator heap = fk_heap();
    assert_null(fk_allocate(heap, 8, 24));
    assert_null(fk_allocate(heap, 8, 0));
    assert_null(fk_allocate(heap, PTRDIFF_MAX, 64));
    char *block = fk_allocate(heap, 4, 128);
    assert_non_null(block);
    memcpy(block, "abc", 4);
    assert_null(heap.resize(heap.context, block, 4, SIZE_MAX - 16, 128));
    assert_string_equal(block, "abc");
    fk_deallocate(heap, block, 4, 128);
}

TEST(no_allocator_only_shrinks) {
    fk_allocator none = fk_no_allocator();
    char bytes[8];
    assert_null(fk_allocate(none, 1, 1));
    assert_null(none.resize(none.context, bytes, 8, 9, 1));
    assert_ptr_equal(none.resize(none.context, bytes, 8, 4, 1), bytes);
}

TEST(every_status_has_a_text_of_its_own) {
    for (int a = FK_OK; a <= FK_IO + 1; a++)
        for (int b = FK_OK; b < a; b++)
            assert_string_not_equal(fk_status_text((fk_status)a), fk_status_text((fk_status)b));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_keeps_contents_at_every_alignment),
        cmocka_unit_test(heap_refuses_the_impossible_and_keeps_the_block),
        cmocka_unit_test(no_allocator_only_shrinks),
        cmocka_unit_test(every_status_has_a_text_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
