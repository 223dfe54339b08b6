/// @file
/// Arenas: allocation moves a cursor, and everything is released at once.
/// What an arena returns lasts until it is reset, freed, or rewound to an earlier mark.
#ifndef FK_ARENA_H
#define FK_ARENA_H

#include <firkin/allocator.h>
#include <firkin/detail/bits.h>

#include <stdarg.h>

FK_BEGIN_C

/// How many scratch scopes and rewinds, each ending higher up than the last, an arena remembers.
/// Past that it forgets those in the middle, whose containers a debug build may then miss.
#define FK_TRACKED_SCOPES 32

// Private.
typedef struct fk_arena_release {
    uint64_t epoch; // The one that it ended.
    size_t from;
} fk_arena_release;

/// The members are private. An arena must stay at its address while an allocator refers to it.
typedef struct fk_arena {
    unsigned char *base;
    uintptr_t cursor; // The address of the first unused byte.
    uintptr_t limit;  // Where inline allocation stops. 0 under ASan, which must see each one.
    size_t committed; // Usable without a call to the OS.
    size_t size;
    size_t peak; // Inline allocation leaves this behind the cursor.
    size_t abandoned;
    size_t floor; // Where the innermost scratch scope began.
    struct fk_arena *parent;
    void (*on_outer_growth)(void); // The assertion of the caller that began the innermost scope.
    uint64_t epoch;                // Goes up with each release. 0 once the arena is freed.
    uint64_t parent_epoch;         // When it took its bytes.
    // Those that no later one covers, so both members ascend.
    fk_arena_release releases[FK_TRACKED_SCOPES];
    uint32_t release_count;
    uint32_t scope_depth;
    bool is_virtual;
} fk_arena;

/// A position to rewind to.
typedef struct fk_arena_mark {
    size_t used;
    size_t abandoned;
} fk_arena_mark;

/// Under AddressSanitizer, call fk_arena_free() before the buffer is put to another use or leaves
/// the stack: released memory is poisoned until then.
FK_API void fk_arena_init_buffer(fk_arena *arena, void *buffer, size_t size);

/// Reserves address space and commits pages as they are used.
FK_API fk_status fk_arena_init_virtual(fk_arena *arena, size_t reserve);

/// Takes `size` bytes of `parent`. Freeing the arena returns them if they are the parent's last.
FK_API fk_status fk_arena_init_nested(fk_arena *arena, fk_arena *parent, size_t size);

/// Leaves the arena zeroed, which is an arena with no room. Safe on such an arena.
FK_API void fk_arena_free(fk_arena *arena);

// Private: commits pages, tells ASan, or fails.
FK_API void *fk_arena_take_slowly(fk_arena *arena, size_t size, size_t align, bool zeroed);

// Private.
FK_INLINE void *fk_arena_take(fk_arena *arena, size_t size, size_t align, bool zeroed) {
    // The address before the block, which unlike the block's own cannot wrap around to 0.
    uintptr_t before = (arena->cursor - 1) | (align - 1);
    if (FK_UNLIKELY(!fk_is_power_of_two(align) || size > PTRDIFF_MAX || before >= arena->limit ||
                    size >= arena->limit - before))
        return fk_arena_take_slowly(arena, size, align, zeroed);
    arena->cursor = before + 1 + size;
    unsigned char *block = arena->base + (before + 1 - (uintptr_t)arena->base);
    return zeroed ? memset(block, 0, size) : block;
}

/// Returns zeroed bytes, or NULL when the arena is exhausted or `align` is no power of two.
static inline void *fk_arena_alloc(fk_arena *arena, size_t size, size_t align) {
    return fk_arena_take(arena, size, align, true);
}

/// As fk_arena_alloc(), without writing the bytes.
static inline void *fk_arena_alloc_uninitialized(fk_arena *arena, size_t size, size_t align) {
    return fk_arena_take(arena, size, align, false);
}

/// As fk_arena_alloc(), and NULL too if `count * size` overflows.
static inline void *fk_arena_alloc_array(fk_arena *arena, size_t count, size_t size, size_t align) {
    if (size != 0 && count > SIZE_MAX / size) return NULL;
    return fk_arena_take(arena, count * size, align, true);
}

/// Returns `count` zeroed objects of `type`, or NULL.
#define FK_ARENA_NEW(arena, type, count)                                                           \
    ((type *)fk_arena_alloc_array(arena, count, sizeof(type), FK_ALIGNOF(type)))

/// Returns a copy of a C string, or NULL.
FK_API char *fk_arena_copy_c_str(fk_arena *arena, const char *string);

/// Returns the formatted C string, or NULL.
FK_API FK_PRINTF(2, 3) char *fk_arena_printf(fk_arena *arena, const char *format, ...);
FK_API FK_PRINTF(2, 0) char *fk_arena_vprintf(fk_arena *arena, const char *format, va_list args);

/// Bytes up to the cursor, with alignment padding and abandoned bytes.
FK_API size_t fk_arena_used(const fk_arena *arena);

/// The most that was ever used. A reset does not lower it.
FK_API size_t fk_arena_peak(const fk_arena *arena);

/// Used bytes that nothing owns: blocks that were freed, shrunk or moved while not the last.
/// A rewind goes back to the figure at its mark.
FK_API size_t fk_arena_abandoned(const fk_arena *arena);

FK_API fk_arena_mark fk_arena_mark_of(const fk_arena *arena);

/// Releases what was allocated since `mark`. That ends the containers that were made or have grown
/// since: using one is an assertion, and freeing one does nothing.
FK_API void fk_arena_rewind(fk_arena *arena, fk_arena_mark mark);

/// Releases everything, as a rewind does, and ends any scratch scope. Pages stay committed.
FK_API void fk_arena_reset(fk_arena *arena);

/// An allocator whose last block grows, shrinks and is freed in place.
FK_API fk_allocator fk_arena_allocator(fk_arena *arena);

FK_END_C

#endif
