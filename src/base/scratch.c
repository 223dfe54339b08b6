#include <firkin/scratch.h>
#include <firkin/detail/bits.h>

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
    return scope;
}

void fk_scope_leave(fk_scope *scope) {
    fk_arena *arena = scope->arena;
    if (!arena) return;
    fk_arena_rewind(arena, scope->mark);
    arena->floor = scope->outer_floor;
    arena->scope_depth = scope->depth - 1;
    *scope = (fk_scope){0};
}
