// A* on a grid. Each search takes its containers from a scratch arena and frees nothing. A plain
// breadth-first search checks every length.
#include <firkin/bit_set.h>
#include <firkin/hash.h>
#include <firkin/scratch.h>

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 96, HEIGHT = 64, CELLS = WIDTH * HEIGHT, SEARCHES = 200 };
enum { NO_PATH = -1, NO_MEMORY = -2 };

#define FK_NAME open_list
#define FK_PRIORITY int
#define FK_VALUE int
#include <firkin/priority_queue.h>

typedef struct visit {
    int steps;
    fk_handle waiting; // Stale once the cell has left the open list.
} visit;

#define FK_NAME visits
#define FK_KEY int
#define FK_VALUE visit
#include <firkin/map.h>

#define FK_NAME frontier
#define FK_VALUE int
#include <firkin/deque.h>

// Returns how many there are.
static int free_neighbours(const fk_bit_set *walls, int cell, int neighbours[4]) {
    const int x = cell % WIDTH, y = cell / WIDTH;
    const int all[] = {x > 0 ? cell - 1 : -1, x < WIDTH - 1 ? cell + 1 : -1,
                       y > 0 ? cell - WIDTH : -1, y < HEIGHT - 1 ? cell + WIDTH : -1};
    int count = 0;
    for (int i = 0; i < 4; i++)
        if (all[i] >= 0 && !fk_bit_set_contains(walls, (size_t)all[i]))
            neighbours[count++] = all[i];
    return count;
}

static int estimate(int cell, int goal) {
    return abs(cell % WIDTH - goal % WIDTH) + abs(cell / WIDTH - goal / WIDTH);
}

// Notes a way to the cell, unless one as short is known. False if memory runs out.
static bool reach(open_list *open, visits *seen, int cell, int steps, int goal) {
    bool is_new;
    visit *known = visits_get_or_add(seen, cell, &is_new);
    if (!known) return false;
    if (!is_new && known->steps <= steps) return true;
    known->steps = steps;
    const int cost = steps + estimate(cell, goal);
    if (!open_list_set_priority(open, known->waiting, cost))
        known->waiting = open_list_push(open, cost, cell);
    return known->waiting.bits != 0;
}

static int a_star(const fk_bit_set *walls, int start, int goal, fk_allocator scratch) {
    open_list open;
    visits seen;
    if (open_list_init(&open, scratch, 256) != FK_OK || visits_init(&seen, scratch, 256) != FK_OK ||
        !reach(&open, &seen, start, 0, goal))
        return NO_MEMORY;
    for (int cell, next[4]; open_list_pop(&open, NULL, &cell);) {
        const int steps = visits_get_or(&seen, cell, (visit){0}).steps;
        if (cell == goal) return steps;
        for (int i = free_neighbours(walls, cell, next); i-- > 0;)
            if (!reach(&open, &seen, next[i], steps + 1, goal)) return NO_MEMORY;
    }
    return NO_PATH;
}

static int breadth_first(const fk_bit_set *walls, int start, int goal, fk_allocator scratch) {
    frontier queue;
    fk_bit_set closed; // The walls, and the cells that have been reached.
    if (frontier_init(&queue, scratch, CELLS) != FK_OK ||
        fk_bit_set_clone(&closed, scratch, walls) != FK_OK)
        return NO_MEMORY;
    // Both have room for every cell, so nothing below can fail.
    frontier_push_back(&queue, start);
    fk_bit_set_add(&closed, (size_t)start);
    for (int steps = 0; !frontier_is_empty(&queue); steps++)
        for (size_t left = frontier_count(&queue); left > 0; left--) {
            int cell = start, next[4];
            frontier_pop_front(&queue, &cell);
            if (cell == goal) return steps;
            for (int i = free_neighbours(&closed, cell, next); i-- > 0;) {
                fk_bit_set_add(&closed, (size_t)next[i]);
                frontier_push_back(&queue, next[i]);
            }
        }
    return NO_PATH;
}

static int random_cell(uint64_t *rolls) {
    return (int)(fk_hash_u64(++*rolls, 7) % CELLS);
}

int main(void) {
    fk_bit_set walls;
    uint64_t rolls = 0;
    if (fk_bit_set_init(&walls, fk_heap(), CELLS) != FK_OK) return 1;
    fk_bit_set_resize(&walls, CELLS);
    for (int i = 0; i < CELLS / 3; i++) fk_bit_set_add(&walls, (size_t)random_cell(&rolls));

    fk_scratch scratch;
    int found = 0, searches = 0;
    if (fk_scratch_init_virtual(&scratch, (size_t)1 << 24) != FK_OK) return 1;
    for (; searches < SEARCHES; searches++) {
        const int start = random_cell(&rolls), goal = random_cell(&rolls);
        fk_scope scope = fk_scope_begin(&scratch, fk_no_allocator());
        const int length = a_star(&walls, start, goal, scope.allocator);
        const int expected = breadth_first(&walls, start, goal, scope.allocator);
        fk_scope_end(&scope);
        if (length == NO_MEMORY || length != expected) break;
        found += length != NO_PATH;
    }
    printf("%d searches agree with a plain one: %d found a path, %d found none\n", searches, found,
           searches - found);
    fk_scratch_free(&scratch);
    fk_bit_set_free(&walls);
    return searches != SEARCHES;
}
