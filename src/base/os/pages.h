// Virtual memory from the operating system.
#ifndef FK_BASE_OS_PAGES_H
#define FK_BASE_OS_PAGES_H

#include <firkin/detail/compiler.h>

/// Sizes and offsets are multiples of this, itself a multiple of every supported page size.
#define FK_PAGE_STEP ((size_t)64 * 1024)

/// Returns address space that cannot be touched yet, or NULL. It lasts until fk_pages_release().
void *fk_pages_reserve(size_t size);

/// Makes part of a reservation readable and writable.
bool fk_pages_commit(void *start, size_t size);

/// Gives the memory of committed pages back. They stay usable, with any contents.
void fk_pages_discard(void *start, size_t size);

void fk_pages_release(void *start, size_t size);

#define FK_HUGE_PAGE ((size_t)2 << 20)

/// Ask for huge pages under a block from malloc, or under part of a reservation. Only Linux is
/// asked, and it may refuse.
void fk_pages_prefer_huge(void *block);
void fk_pages_prefer_huge_in(void *start, size_t size);

#endif
