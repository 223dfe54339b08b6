#include <firkin/scratch.h>
#include <firkin/detail/bits.h>

#include "base/scope_id.h"

void fk_scratch_init_buffer(fk_scratch *scratch, void *buffer, size_t size) {
    size_t half = size / 2;
    fk_arena_init_buffer(&scratch->arenas[0], buffer, half);
    fk_arena_init_buffer(&scratch->arenas[1], buffer ? (char *)buffer + half : NULL, size - half);
}

fk_status fk_scratch_init_virtual(fk_scratch *scratch, size_t reserve) {
    fk_scratch made = {0};
    fk_status status = fk_arena_init_virtual(&made.arenas[0], reserve);
    if (status == FK_OK) status = fk_arena_init_virtual(&made.arenas[1], reserve);
    if (status == FK_OK)
        *scratch = made;
    else
        fk_scratch_free(&made);
    return status;
}

void fk_scratch_free(fk_scratch *scratch) {
    fk_arena_free(&scratch->arenas[0]);
    fk_arena_free(&scratch->arenas[1]);
}

fk_scope fk_scope_enter(fk_scratch *scratch, fk_allocator results, void (*on_growth)(void)) {
    fk_arena *arena = &scratch->arenas[results.context == &scratch->arenas[0]];
    fk_scope scope = {.arena = arena,
                      .allocator = fk_arena_allocator(arena),
                      .mark = fk_arena_mark_of(arena),
                      .outer_floor = arena->floor,
                      .depth = ++arena->scope_depth};
    arena->floor = scope.mark.used;
    arena->on_outer_growth = on_growth;
    if (++arena->last_scope_id == 0) arena->last_scope_id = 1;
    if (scope.depth <= FK_TRACKED_SCOPES) arena->scope_ids[scope.depth - 1] = arena->last_scope_id;
    return scope;
}

void fk_scope_leave(fk_scope *scope) {
    fk_arena *arena = scope->arena;
    fk_arena_rewind(arena, scope->mark);
    arena->floor = scope->outer_floor;
    arena->scope_depth = scope->depth - 1;
    if (scope->depth <= FK_TRACKED_SCOPES) arena->scope_ids[scope->depth - 1] = 0;
    *scope = (fk_scope){0};
}

const uint32_t *fk_scope_id_of(fk_allocator allocator, const void *block) {
    if (allocator.resize != fk_arena_allocator(NULL).resize) return NULL;
    // An arena nested in a scope goes with that scope.
    for (const fk_arena *arena = allocator.context; arena; arena = arena->parent) {
        bool in_scope = (uintptr_t)block >= (uintptr_t)arena->base + arena->floor;
        if (arena->scope_depth > 0 && in_scope)
            return &arena->scope_ids[fk_min_size(arena->scope_depth, FK_TRACKED_SCOPES) - 1];
    }
    return NULL;
}
