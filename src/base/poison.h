// Tells AddressSanitizer which bytes of an arena are off limits.
#ifndef FK_BASE_POISON_H
#define FK_BASE_POISON_H

#include <firkin/detail/compiler.h>

#ifdef FK_BUILT_WITH_ASAN
#include <sanitizer/asan_interface.h>
#define FK_HAS_ASAN true
#define FK_CALL_ASAN(function, start, size) function(start, size)
#elif defined(__ELF__) && defined(__GNUC__)
// Weak references let a sanitized program check a library that was built without the sanitizer.
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *, size_t);   // NOLINT
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *, size_t); // NOLINT
#define FK_HAS_ASAN (__asan_poison_memory_region != NULL)
#define FK_CALL_ASAN(function, start, size)                                                        \
    (FK_UNLIKELY(function) ? function(start, size) : (void)0)
#else
#define FK_HAS_ASAN false
#define FK_CALL_ASAN(function, start, size) ((void)(start), (void)(size))
#endif

static inline bool fk_is_poisoning(void) {
    return FK_HAS_ASAN;
}

static inline void fk_poison(void *start, size_t size) {
    FK_CALL_ASAN(__asan_poison_memory_region, start, size);
}

static inline void fk_unpoison(void *start, size_t size) {
    FK_CALL_ASAN(__asan_unpoison_memory_region, start, size);
}

#endif
