#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE // NOLINT: glibc hides MAP_ANONYMOUS from strict C11 without it.
#endif

#include "base/os/pages.h"

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

void *fk_pages_reserve(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

bool fk_pages_commit(void *start, size_t size) {
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != NULL;
}

// Unlocking pages that are not locked takes them out of the working set.
void fk_pages_discard(void *start, size_t size) {
    if (VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE)) (void)VirtualUnlock(start, size);
}

void fk_pages_release(void *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

#elif defined(__wasm__)

#include <stdlib.h>
#include <string.h>

// WebAssembly cannot reserve addresses, and its mmap() writes to every page. Those that are left
// untouched take no memory on most hosts.
void *fk_pages_reserve(size_t size) {
    return aligned_alloc(FK_PAGE_STEP, size);
}

bool fk_pages_commit(void *start, size_t size) {
    return memset(start, 0, size) != NULL;
}

// Its memory never shrinks.
void fk_pages_discard(void *start, size_t size) {
    (void)start;
    (void)size;
}

void fk_pages_release(void *start, size_t size) {
    (void)size;
    free(start);
}

#else

#include <sys/mman.h>

void *fk_pages_reserve(size_t size) {
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

bool fk_pages_commit(void *start, size_t size) {
    return mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

void fk_pages_discard(void *start, size_t size) {
    (void)madvise(start, size, MADV_DONTNEED);
}

void fk_pages_release(void *start, size_t size) {
    munmap(start, size);
}

#endif

#if defined(__linux__) && defined(MADV_HUGEPAGE)

#include <malloc.h>
#include <unistd.h>

void fk_pages_prefer_huge(void *block) {
    // Advice for less than malloc's whole mapping would split it, and realloc would have to copy.
    size_t before = (uintptr_t)block & ((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    fk_pages_prefer_huge_in((char *)block - before, before + malloc_usable_size(block));
}

void fk_pages_prefer_huge_in(void *start, size_t size) {
    (void)madvise(start, size, MADV_HUGEPAGE);
}

#else

void fk_pages_prefer_huge(void *block) {
    (void)block;
}

void fk_pages_prefer_huge_in(void *start, size_t size) {
    (void)start;
    (void)size;
}

#endif
