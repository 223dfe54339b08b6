// Asks AddressSanitizer about an address. `is_poisoned` is NULL in a build without it.
#ifndef TESTS_POISON_H
#define TESTS_POISON_H

#include <stddef.h>

#ifdef __ELF__
__attribute__((weak)) int __asan_address_is_poisoned(const volatile void *); // NOLINT
static int (*const is_poisoned)(const volatile void *) = __asan_address_is_poisoned;
#else
static int (*const is_poisoned)(const volatile void *) = NULL;
#endif

#endif
