// A job scheduler whose jobs point at one another. That is safe because their pool has a virtual
// arena to itself: it grows in place, so a job keeps its address while others are being spawned.
#include <firkin/arena.h>

#include <stdio.h>

// Adds up the numbers from `first` to `last`, by splitting into two jobs until there is just one.
typedef struct job {
    uint64_t first, last, sum;
    int unfinished; // Children.
    struct job *parent, *next_ready;
} job;

#define FK_NAME job_pool
#define FK_VALUE job
#include <firkin/pool.h>

typedef struct scheduler {
    job_pool jobs;
    job *oldest_ready, *newest_ready;
    uint64_t result;
} scheduler;

static bool spawn(scheduler *s, job *parent, uint64_t first, uint64_t last) {
    job *child = job_pool_acquire(&s->jobs, NULL);
    if (!child) return false;
    *child = (job){.first = first, .last = last, .parent = parent};
    if (parent) parent->unfinished++; // The pool may just have grown, and `parent` is still right.
    *(s->oldest_ready ? &s->newest_ready->next_ready : &s->oldest_ready) = child;
    s->newest_ready = child;
    return true;
}

// Hands the sum up, and finishes each parent that has then heard from all its children.
static void finish(scheduler *s, job *done) {
    while (done && done->unfinished == 0) {
        job *parent = done->parent;
        *(parent ? &parent->sum : &s->result) += done->sum;
        if (parent) parent->unfinished--;
        job_pool_release(&s->jobs, job_pool_index_of(&s->jobs, done));
        done = parent;
    }
}

static bool run_next(scheduler *s) {
    job *current = s->oldest_ready;
    s->oldest_ready = current->next_ready;
    if (current->first == current->last) {
        current->sum = current->first;
        finish(s, current);
        return true;
    }
    uint64_t middle = (current->first + current->last) / 2;
    return spawn(s, current, current->first, middle) &&
           spawn(s, current, middle + 1, current->last);
}

int main(void) {
    fk_arena arena;
    if (fk_arena_init_virtual(&arena, (size_t)1 << 28) != FK_OK) return 1;
    scheduler s = {0};
    bool ok = job_pool_init_with(&s.jobs, fk_arena_allocator(&arena), NULL) == FK_OK;
    const job *start = ok ? job_pool_data(&s.jobs) : NULL;

    ok = ok && spawn(&s, NULL, 1, 1000);
    while (ok && s.oldest_ready) ok = run_next(&s);
    if (ok)
        printf("sum %llu; the pool grew to %zu slots and %s\n", (unsigned long long)s.result,
               job_pool_capacity(&s.jobs),
               job_pool_data(&s.jobs) == start ? "never moved" : "moved");
    fk_arena_free(&arena);
    return !ok;
}
