// Sound calls that an optimiser must not warn of, once it sees through the inline code.
#include <firkin/arena.h>
#include <firkin/hash.h>
#include <firkin/world.h>

size_t count_matches(const fk_world *world, fk_component a, fk_component b, size_t terms) {
    const fk_component components[] = {a, b};
    size_t count = 0;
#ifdef __clang_analyzer__ // Callers keep to this. The optimiser must not be told.
    if (terms > 2) return 0;
#endif
    for (fk_query query = fk_world_query(world, components, terms); fk_query_next(&query);) count++;
    return count;
}

uint64_t hash_start_of_short_buffer(size_t size) {
    const char buffer[2] = "a";
    return fk_hash_bytes(buffer, size, 1);
}

void *ask_for_too_much(fk_arena *arena) {
    return fk_arena_alloc(arena, SIZE_MAX - 100, 8);
}
