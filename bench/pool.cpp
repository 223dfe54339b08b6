// The pool beside mimalloc, with zeroed objects of 64 bytes.
#include "mimalloc_peer.hpp"
#include "workload.hpp"

struct object {
    uint64_t words[8];
};

#define FK_NAME objects
#define FK_VALUE object
#include <firkin/pool.h>

namespace bench {

namespace {

// Objects are numbered, and hold their number.
struct Shuffles : Workload<uint32_t> {
    using Workload::Workload;
    template <class Pool>
    void fill(Pool &pool) const {
        pool.held.resize(size);
        for (size_t i = 0; i < size; i++) pool.acquire(pool.held[i])->words[0] = i;
    }
};

class FirkinPool : Pinned {
    objects pool_{};

public:
    std::vector<uint32_t> held;
    static std::string name() { return "firkin"; }
    explicit FirkinPool(size_t capacity) { must(objects_init(&pool_, fk_heap(), capacity)); }
    ~FirkinPool() { objects_free(&pool_); }
    BENCH_VERB object *acquire(uint32_t &index) { return objects_acquire(&pool_, &index); }
    BENCH_VERB uint64_t release(uint32_t index) {
        uint64_t number = objects_at(&pool_, index)->words[0];
        return objects_release(&pool_, index) == FK_OK ? number : 0;
    }
};

// It zeroes inline, which is quicker than mi_zalloc.
struct Heap : Pinned {
    std::vector<object *> held;
    static std::string name() { return mimalloc_name(); }
    explicit Heap(size_t /*capacity*/) {}
    ~Heap() {
        for (object *one : held) release(one);
    }
    BENCH_VERB object *acquire(object *&one) {
        void *memory = mi_malloc_small(sizeof(object));
        if (!memory) throw std::bad_alloc();
        return one = static_cast<object *>(std::memset(memory, 0, sizeof(object)));
    }
    BENCH_VERB uint64_t release(object *one) {
        uint64_t number = one->words[0];
        mi_free(one);
        return number;
    }
};

// One operation releases an object and acquires one.
struct Turnover {
    static constexpr bool needs_map = true;
    // Each run of `size` inputs has every number once.
    static Round deal(Shuffles &work) {
        const size_t count = whole_passes(work.size);
        work.input.resize(count);
        for (uint32_t *run = work.input.data(), *end = run + count; run < end; run += work.size) {
            std::iota(run, run + work.size, 0);
            work.dice.shuffle(run, work.size);
        }
        return {count, count * (work.size - 1) / 2};
    }
};

struct OneByOne : Turnover {
    template <class Pool>
    [[gnu::noinline]] static uint64_t run(Pool &pool, const Shuffles &work) {
        uint64_t total = 0;
        auto *held = pool.held.data();
        for (uint32_t number : work.input) {
            total += pool.release(held[number]);
            pool.acquire(held[number])->words[0] = number;
        }
        return total;
    }
};

template <bool shuffled>
struct Refill : Turnover {
    template <class Pool>
    [[gnu::noinline]] static uint64_t run(Pool &pool, const Shuffles &work) {
        uint64_t total = 0;
        auto *held = pool.held.data();
        const size_t size = work.size;
        for (const uint32_t *run = work.input.data(), *end = run + work.input.size(); run < end;
             run += size) {
            for (size_t i = 0; i < size; i++) total += pool.release(held[shuffled ? run[i] : i]);
            for (size_t i = 0; i < size; i++) pool.acquire(held[i])->words[0] = i;
        }
        return total;
    }
};

} // namespace

void add_pool_cases(std::vector<Case> &cases) {
    set_up_mimalloc();
    Group<Shuffles, FirkinPool, Heap>()
        .with<Refill<false>>("ordered refill")
        .with<OneByOne>("one by one")
        .with<Refill<true>>("random refill")
        .add(cases, "pool", sequential_keys<uint32_t>, sweep(short_sweep));
}

} // namespace bench
