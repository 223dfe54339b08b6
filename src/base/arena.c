// The life of an arena, its marks and its text.
#include "base/arena_cursor.h"
#include "base/lease.h"
#include "base/os/pages.h"

#include <stdio.h>

#define NESTED_ALIGN 16

void fk_arena_init_buffer(fk_arena *arena, void *buffer, size_t size) {
    *arena = (fk_arena){
        .base = buffer, .cursor = (uintptr_t)buffer, .size = buffer ? size : 0, .epoch = 1};
    fk_arena_set_committed(arena, arena->size);
}

fk_status fk_arena_init_virtual(fk_arena *arena, size_t reserve) {
    if (reserve == 0) return FK_INVALID;
    if (reserve > PTRDIFF_MAX - FK_PAGE_STEP) return FK_TOO_LARGE;
    void *base = fk_pages_reserve((size_t)fk_align_up(reserve, FK_PAGE_STEP));
    if (!base) return FK_NO_MEMORY;
    *arena = (fk_arena){
        .base = base, .cursor = (uintptr_t)base, .size = reserve, .epoch = 1, .is_virtual = true};
    return FK_OK;
}

fk_status fk_arena_init_nested(fk_arena *arena, fk_arena *parent, size_t size) {
    void *buffer = fk_arena_alloc_uninitialized(parent, size, NESTED_ALIGN);
    if (!buffer) return FK_NO_MEMORY;
    fk_arena_init_buffer(arena, buffer, size);
    arena->parent = parent;
    arena->parent_epoch = parent->epoch;
    return FK_OK;
}

void fk_arena_free(fk_arena *arena) {
    // Bytes that the parent has released may be another's by now.
    if (arena->parent && fk_arena_lost_its_bytes(arena)) *arena = (fk_arena){0};
    if (arena->base) fk_unpoison(arena->base, arena->committed);
    if (arena->is_virtual)
        fk_pages_release(arena->base, (size_t)fk_align_up(arena->size, FK_PAGE_STEP));
    if (arena->parent) {
        fk_deallocate(fk_arena_allocator(arena->parent), arena->base, arena->size, NESTED_ALIGN);
        fk_arena_note_release(arena->parent, fk_arena_used_of(arena->parent));
    }
    *arena = (fk_arena){0};
}

size_t fk_arena_used(const fk_arena *arena) {
    return fk_arena_used_of(arena);
}

size_t fk_arena_peak(const fk_arena *arena) {
    return fk_arena_peak_of(arena);
}

size_t fk_arena_abandoned(const fk_arena *arena) {
    return arena->abandoned;
}

fk_arena_mark fk_arena_mark_of(const fk_arena *arena) {
    return (fk_arena_mark){.used = fk_arena_used_of(arena), .abandoned = arena->abandoned};
}

void fk_arena_rewind(fk_arena *arena, fk_arena_mark mark) {
    if (mark.used >= fk_arena_used_of(arena)) return;
    fk_arena_note_release(arena, mark.used);
    fk_poison(arena->base + mark.used, fk_arena_used_of(arena) - mark.used);
    fk_arena_move_cursor(arena, mark.used);
    arena->abandoned = mark.abandoned;
}

void fk_arena_reset(fk_arena *arena) {
    fk_arena_rewind(arena, (fk_arena_mark){0});
    arena->floor = 0;
    arena->scope_depth = 0;
}

char *fk_arena_copy_c_str(fk_arena *arena, const char *string) {
    size_t size = strlen(string) + 1;
    char *copy = fk_arena_alloc_uninitialized(arena, size, 1);
    return copy ? memcpy(copy, string, size) : NULL;
}

char *fk_arena_vprintf(fk_arena *arena, const char *format, va_list args) {
    va_list measured;
    va_copy(measured, args);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    char *text = length < 0 ? NULL : fk_arena_alloc_uninitialized(arena, (size_t)length + 1, 1);
    if (text) (void)vsnprintf(text, (size_t)length + 1, format, args);
    return text;
}

char *fk_arena_printf(fk_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = fk_arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}
