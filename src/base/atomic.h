// The little that the library shares between threads. MSVC's C has no <stdatomic.h> by default.
#ifndef FK_BASE_ATOMIC_H
#define FK_BASE_ATOMIC_H

#include <firkin/detail/bits.h>

#ifdef _MSC_VER
#include <intrin.h>
typedef volatile long fk_atomic_number;
typedef void *volatile fk_atomic_pointer;
#define fk_atomic_increment(number) _InterlockedIncrement(number)
#define fk_atomic_exchange(number, value) _InterlockedExchange(number, value)
#define fk_atomic_peek(number) (*(number))
#define fk_atomic_clear(number) ((void)_InterlockedExchange(number, 0))
#define fk_atomic_get_word(word) (*(volatile uint32_t *)(word))
#define fk_atomic_put_word(word, value) ((void)(*(volatile uint32_t *)(word) = (value)))
#define fk_atomic_acquire(pointer) _InterlockedCompareExchangePointer(pointer, NULL, NULL)
#define fk_atomic_release(pointer, value) ((void)_InterlockedExchangePointer(pointer, value))
#define fk_atomic_replace(pointer, old, value)                                                     \
    (_InterlockedCompareExchangePointer(pointer, value, old) == (old))
#else
#include <stdatomic.h>
typedef atomic_long fk_atomic_number;
typedef _Atomic(void *) fk_atomic_pointer;
#define fk_atomic_increment(number) atomic_fetch_add(number, 1)
#define fk_atomic_exchange(number, value)                                                          \
    atomic_exchange_explicit(number, value, memory_order_acquire)
#define fk_atomic_peek(number) atomic_load_explicit(number, memory_order_relaxed)
#define fk_atomic_clear(number) atomic_store_explicit(number, 0, memory_order_release)
#define fk_atomic_put_word(word, value)                                                            \
    atomic_store_explicit((_Atomic uint32_t *)(word), value, memory_order_relaxed)
#define fk_atomic_get_word(word)                                                                   \
    atomic_load_explicit((_Atomic uint32_t *)(word), memory_order_relaxed)
#define fk_atomic_acquire(pointer) atomic_load_explicit(pointer, memory_order_acquire)
#define fk_atomic_release(pointer, value)                                                          \
    atomic_store_explicit(pointer, value, memory_order_release)
#define fk_atomic_replace(pointer, old, value)                                                     \
    atomic_compare_exchange_strong(pointer, &(old), value)
#endif

/// For a few instructions' work. A zeroed one is free.
typedef struct fk_spin_lock {
    fk_atomic_number is_held;
} fk_spin_lock;

static inline void fk_lock(fk_spin_lock *lock) {
    while (fk_atomic_exchange(&lock->is_held, 1))
        while (fk_atomic_peek(&lock->is_held)) {
        }
}

static inline void fk_unlock(fk_spin_lock *lock) {
    fk_atomic_clear(&lock->is_held);
}

#endif
