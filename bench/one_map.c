// The smallest use of the library, for link_size.sh.
#include <stdio.h>

#define FK_NAME scores
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

int main(void) {
    scores map;
    if (scores_init(&map, fk_heap(), 0) != FK_OK) return 1;
    for (uint32_t key = 0; key < 100; key++)
        if (scores_put(&map, key, key) != FK_OK) return 1;
    (void)scores_remove(&map, 3);
    uint32_t sum = scores_get_or(&map, 7, 0);
    for (scores_iter it = scores_iterate(&map); scores_next(&it);) sum += *it.value;
    scores_free(&map);
    return printf("%u\n", (unsigned)sum) < 0;
}
