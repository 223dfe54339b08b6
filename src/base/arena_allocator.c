// Takes memory from an arena.
#include "base/arena_cursor.h"
#include "base/os/pages.h"

static FK_COLD bool commit_up_to(fk_arena *arena, size_t end) {
    size_t from = arena->committed;
    size_t to = (size_t)fk_align_up(end, FK_PAGE_STEP);
    if (!fk_pages_commit(arena->base + from, to - from)) return false;
    fk_poison(arena->base + from, to - from);
    fk_arena_set_committed(arena, to);
    return true;
}

// Makes the `size` bytes at `start` the arena's last block.
static void *place_last(fk_arena *arena, size_t start, size_t size) {
    if (size > arena->size - start) return NULL;
    size_t end = start + size;
    if (FK_UNLIKELY(end > arena->committed) && !commit_up_to(arena, end)) return NULL;
    fk_arena_move_cursor(arena, end);
    fk_unpoison(arena->base + start, size);
    return arena->base + start;
}

void *fk_arena_take_slowly(fk_arena *arena, size_t size, size_t align, bool zeroed) {
    if (!arena->base || !fk_is_power_of_two(align)) return NULL;
    size_t used = fk_arena_used_of(arena), padding = (0 - arena->cursor) & (align - 1);
    if (padding > arena->size - used) return NULL;
    void *block = place_last(arena, used + padding, size);
    return block && zeroed ? memset(block, 0, size) : block;
}

static void *resize_in_arena(void *context, void *block, size_t old_size, size_t new_size,
                             size_t align) {
    fk_arena *arena = context;
    if (!block) return new_size ? fk_arena_alloc_uninitialized(arena, new_size, align) : NULL;

    size_t start = (size_t)((uintptr_t)block - (uintptr_t)arena->base);
    // Not one of this arena's live blocks.
    if (start > fk_arena_used_of(arena) || old_size > fk_arena_used_of(arena) - start) return NULL;
    bool is_outer = start < arena->floor;
    bool is_last = !is_outer && start + old_size == fk_arena_used_of(arena);

    if (new_size <= old_size) {
        fk_poison(arena->base + start + new_size, old_size - new_size);
        if (is_last)
            fk_arena_move_cursor(arena, start + new_size);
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
