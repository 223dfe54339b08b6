#define _DEFAULT_SOURCE // NOLINT: for madvise().
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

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

#ifdef __linux__
#include <sys/mman.h>

// Whether one mapping holds all the bytes, and was advised to use huge pages.
static bool prefers_huge_pages(const void *block, size_t size) {
    FILE *maps = fopen("/proc/self/smaps", "r");
    assert_non_null(maps);
    bool holds = false, prefers = false;
    for (char line[512], *rest; fgets(line, sizeof line, maps);) {
        unsigned long long start = strtoull(line, &rest, 16);
        if (*rest == '-')
            holds = start <= (uintptr_t)block &&
                    (uintptr_t)block + size <= strtoull(rest + 1, NULL, 16);
        if (holds && strncmp(line, "VmFlags:", 8) == 0) prefers = strstr(line, " hg") != NULL;
    }
    assert_int_equal(fclose(maps), 0);
    return prefers;
}

// Some kernels and emulators do not.
static bool system_takes_advice(void) {
    const size_t size = 4 << 20;
    void *pages = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    const bool takes = madvise(pages, size, MADV_HUGEPAGE) == 0 && prefers_huge_pages(pages, size);
    assert_int_equal(munmap(pages, size), 0);
    return takes;
}
#endif

TEST(heap_asks_for_huge_pages_under_large_blocks_alone) {
#ifdef __linux__
    if (!system_takes_advice()) skip();
    size_t size = 1 << 20;
    void *block = fk_allocate(fk_heap(), size, 8);
    assert_false(prefers_huge_pages(block, size));
    for (size_t larger = 4 << 20; larger < 40 << 20; size = larger, larger = larger * 2 - 8) {
        block = fk_heap().resize(NULL, block, size, larger, 8);
        assert_true(prefers_huge_pages(block, larger));
    }
    fk_deallocate(fk_heap(), block, size, 8);
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_keeps_contents_at_every_alignment),
        cmocka_unit_test(heap_refuses_the_impossible_and_keeps_the_block),
        cmocka_unit_test(no_allocator_only_shrinks),
        cmocka_unit_test(every_status_has_a_text_of_its_own),
        cmocka_unit_test(heap_asks_for_huge_pages_under_large_blocks_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
