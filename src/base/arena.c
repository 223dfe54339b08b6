#include <firkin/arena.h>
#include <firkin/detail/bits.h>

#include "base/lease.h"
#include "base/os/pages.h"
#include "base/poison.h"

#include <stdio.h>

#define NESTED_ALIGN 16

static void *resize_in_arena(void *context, void *block, size_t old_size, size_t new_size,
                             size_t align);

static size_t used_of(const fk_arena *arena) {
    return (size_t)(arena->cursor - (uintptr_t)arena->base);
}

static size_t peak_of(const fk_arena *arena) {
    return fk_max_size(arena->peak, used_of(arena));
}

static void move_cursor(fk_arena *arena, size_t used) {
    arena->peak = peak_of(arena);
    arena->cursor = (uintptr_t)arena->base + used;
}

static void set_committed(fk_arena *arena, size_t committed) {
    arena->committed = committed;
    arena->limit =
        fk_is_poisoning() ? 0 : (uintptr_t)arena->base + fk_min_size(committed, arena->size);
}

void fk_arena_init_buffer(fk_arena *arena, void *buffer, size_t size) {
    *arena = (fk_arena){
        .base = buffer, .cursor = (uintptr_t)buffer, .size = buffer ? size : 0, .epoch = 1};
    set_committed(arena, arena->size);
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
        resize_in_arena(arena->parent, arena->base, arena->size, 0, NESTED_ALIGN);
        fk_arena_note_release(arena->parent, used_of(arena->parent));
    }
    *arena = (fk_arena){0};
}

static FK_COLD bool commit_up_to(fk_arena *arena, size_t end) {
    size_t from = arena->committed;
    size_t to = (size_t)fk_align_up(end, FK_PAGE_STEP);
    if (!fk_pages_commit(arena->base + from, to - from)) return false;
    fk_poison(arena->base + from, to - from);
    set_committed(arena, to);
    return true;
}

// Makes the `size` bytes at `start` the arena's last block.
static void *place_last(fk_arena *arena, size_t start, size_t size) {
    if (size > arena->size - start) return NULL;
    size_t end = start + size;
    if (FK_UNLIKELY(end > arena->committed) && !commit_up_to(arena, end)) return NULL;
    move_cursor(arena, end);
    fk_unpoison(arena->base + start, size);
    return arena->base + start;
}

void *fk_arena_take_slowly(fk_arena *arena, size_t size, size_t align, bool zeroed) {
    if (!arena->base || !fk_is_power_of_two(align)) return NULL;
    size_t used = used_of(arena), padding = (0 - arena->cursor) & (align - 1);
    if (padding > arena->size - used) return NULL;
    void *block = place_last(arena, used + padding, size);
    return block && zeroed ? memset(block, 0, size) : block;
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

size_t fk_arena_used(const fk_arena *arena) {
    return used_of(arena);
}

size_t fk_arena_peak(const fk_arena *arena) {
    return peak_of(arena);
}

size_t fk_arena_abandoned(const fk_arena *arena) {
    return arena->abandoned;
}

fk_arena_mark fk_arena_mark_of(const fk_arena *arena) {
    return (fk_arena_mark){.used = used_of(arena), .abandoned = arena->abandoned};
}

void fk_arena_rewind(fk_arena *arena, fk_arena_mark mark) {
    if (mark.used >= used_of(arena)) return;
    fk_arena_note_release(arena, mark.used);
    fk_poison(arena->base + mark.used, used_of(arena) - mark.used);
    move_cursor(arena, mark.used);
    arena->abandoned = mark.abandoned;
}

void fk_arena_reset(fk_arena *arena) {
    fk_arena_rewind(arena, (fk_arena_mark){0});
    arena->floor = 0;
    arena->scope_depth = 0;
}

static void *resize_in_arena(void *context, void *block, size_t old_size, size_t new_size,
                             size_t align) {
    fk_arena *arena = context;
    if (!block) return new_size ? fk_arena_alloc_uninitialized(arena, new_size, align) : NULL;

    size_t start = (size_t)((uintptr_t)block - (uintptr_t)arena->base);
    // Not one of this arena's live blocks.
    if (start > used_of(arena) || old_size > used_of(arena) - start) return NULL;
    bool is_outer = start < arena->floor;
    bool is_last = !is_outer && start + old_size == used_of(arena);

    if (new_size <= old_size) {
        fk_poison(arena->base + start + new_size, old_size - new_size);
        if (is_last)
            move_cursor(arena, start + new_size);
        else
            arena->abandoned += old_size - new_size;
        return new_size ? block : NULL;
    }
    if (is_outer) {
        arena->on_outer_growth();
        return NULL;
    }
    if (is_last) return place_last(arena, start, new_size);

    void *moved = fk_arena_alloc_uninitialized(arena, new_size, align);
    if (!moved) return NULL;
    memcpy(moved, block, old_size);
    fk_poison(block, old_size);
    arena->abandoned += old_size;
    return moved;
}

fk_allocator fk_arena_allocator(fk_arena *arena) {
    return (fk_allocator){.resize = resize_in_arena, .context = arena};
}
