// A cache that forgets what was used least recently. It allocates once.
#include <stdint.h>
#include <stdio.h>

#define FK_NAME cache
#define FK_KEY char
#define FK_VALUE int
#include <firkin/ordered_map.h>

static int load_slowly(char name) {
    printf("%c ", name);
    return name - 'a';
}

static int fetch(cache *recent, char name) {
    const int *known = cache_move_to_tail(recent, name);
    if (known) return *known;
    const char *oldest = cache_first(recent).key;
    if (oldest && cache_count(recent) == cache_capacity(recent)) cache_remove(recent, *oldest);
    int loaded = load_slowly(name);
    cache_put(recent, name, loaded); // There is room, so this cannot fail.
    return loaded;
}

int main(void) {
    cache recent;
    if (cache_init_with(&recent, fk_heap(), &(fk_options){.capacity = 3, .fixed = true}) != FK_OK)
        return 1;
    int total = 0;
    printf("loaded ");
    for (const char *name = "abcadab"; *name; name++) total += fetch(&recent, *name);
    printf("for a total of %d\n", total);
    cache_free(&recent);
    return 0;
}
