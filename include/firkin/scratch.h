/// @file
/// Temporary memory for the length of a scope.
///
///     fk_scope scope = fk_scope_begin(scratch, results);
///     open_list_init(&open, scope.allocator, 0);
///     ...
///     fk_scope_end(&scope);
#ifndef FK_SCRATCH_H
#define FK_SCRATCH_H

#include <firkin/arena.h>
#include <firkin/assertion.h>

FK_BEGIN_C

/// Two arenas, so that one is free when a caller's scratch holds its callee's results.
/// Keep one pair per thread.
typedef struct fk_scratch {
    fk_arena arenas[2];
} fk_scratch;

typedef struct fk_scope {
    fk_arena *arena;        ///< For temporary bytes.
    fk_allocator allocator; ///< The same arena, for temporary containers.
    // The rest is private.
    fk_arena_mark mark;
    size_t outer_floor;
    uint32_t depth;
} fk_scope;

/// Gives each arena half of the buffer.
FK_API void fk_scratch_init_buffer(fk_scratch *scratch, void *buffer, size_t size);

/// Reserves `reserve` bytes of address space for each arena.
FK_API fk_status fk_scratch_init_virtual(fk_scratch *scratch, size_t reserve);

FK_API void fk_scratch_free(fk_scratch *scratch);

// Private: with the next, the part of a scope that does not depend on the caller's NDEBUG.
FK_API fk_scope fk_scope_enter(fk_scratch *scratch, fk_allocator results, void (*on_growth)(void));
// Private.
FK_API void fk_scope_leave(fk_scope *scope);

// Private.
static inline void fk_scope_report_outer_growth(void) {
    FK_ASSERT(false, "a container from outside a scratch scope grew inside it");
}

/// Begins a scope on an arena of the pair that `results` does not allocate from. With no results
/// to protect, pass fk_no_allocator().
///
/// A container that was made on this arena before the scope cannot grow until the scope ends, as
/// its new bytes would be released with it. That is an assertion, or FK_NO_MEMORY under NDEBUG.
static inline fk_scope fk_scope_begin(fk_scratch *scratch, fk_allocator results) {
    return fk_scope_enter(scratch, results, fk_scope_report_outer_growth);
}

/// Releases all that was allocated in the scope. Its containers need no `free`.
static inline void fk_scope_end(fk_scope *scope) {
    FK_ASSERT(scope->arena && scope->depth == scope->arena->scope_depth,
              "scratch scopes end once each, innermost first");
    fk_scope_leave(scope);
}

FK_END_C

#endif
