// The pool beside malloc and mimalloc, with zeroed objects of 64 bytes.
#include "workload.hpp"

#include <mimalloc.h>

#include <algorithm>
#include <cstring>

struct object {
    uint64_t words[8];
};

#define FK_NAME objects
#define FK_VALUE object
#include <firkin/pool.h>

namespace bench {

namespace {

// Objects are numbered, and hold their number. Each run of `size` picks has every number once.
struct Shuffles : Workload<uint32_t> {
    explicit Shuffles(size_t entries) : Workload(entries) {
        std::mt19937_64 random(size);
        for (uint32_t *run = picks.data(); run < picks.data() + operations; run += size) {
            std::iota(run, run + size, 0);
            std::shuffle(run, run + size, random);
        }
    }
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
    size_t size() const { return held.size(); }
    object *acquire(uint32_t &index) { return objects_acquire(&pool_, &index); }
    uint64_t release(uint32_t index) {
        uint64_t number = objects_at(&pool_, index)->words[0];
        return objects_release(&pool_, index) == FK_OK ? number : 0;
    }
};

// Each zeroes inline, which is quicker than either one's calloc.
template <bool is_mimalloc>
struct Heap : Pinned {
    std::vector<object *> held;
    static std::string name() {
        return is_mimalloc ? "mimalloc " + std::to_string(mi_version()) : "malloc";
    }
    explicit Heap(size_t /*capacity*/) {}
    ~Heap() {
        for (object *one : held) release(one);
    }
    size_t size() const { return held.size(); }
    object *acquire(object *&one) {
        void *memory = is_mimalloc ? mi_malloc_small(sizeof(object)) : std::malloc(sizeof(object));
        if (!memory) throw std::bad_alloc();
        clobber(memory); // Or the compiler makes it calloc.
        return one = static_cast<object *>(std::memset(memory, 0, sizeof(object)));
    }
    uint64_t release(object *one) {
        uint64_t number = one->words[0];
        (is_mimalloc ? mi_free : std::free)(one);
        return number;
    }
};

// One operation releases an object and acquires one.
struct Turnover {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Shuffles &work) { return work.operations * (work.size - 1) / 2; }
};

struct OneByOne : Turnover {
    template <class Pool>
    [[gnu::noinline]] static uint64_t run(State<Pool> &state, const Shuffles &work) {
        uint64_t total = 0;
        auto *held = state.map.held.data();
        for (uint32_t number : work.picks) {
            total += state.map.release(held[number]);
            state.map.acquire(held[number])->words[0] = number;
        }
        return total;
    }
};

template <bool shuffled>
struct Refill : Turnover {
    template <class Pool>
    [[gnu::noinline]] static uint64_t run(State<Pool> &state, const Shuffles &work) {
        uint64_t total = 0;
        auto *held = state.map.held.data();
        const size_t size = work.size;
        for (const uint32_t *run = work.picks.data(), *end = run + work.operations; run < end;
             run += size) {
            for (size_t i = 0; i < size; i++)
                total += state.map.release(held[shuffled ? run[i] : i]);
            for (size_t i = 0; i < size; i++) state.map.acquire(held[i])->words[0] = i;
        }
        return total;
    }
};

} // namespace

void add_pool_cases(std::vector<Case> &cases) {
    // That would change every other case too.
    std::unique_ptr<void, decltype(&std::free)> from_malloc(std::calloc(1, 1), std::free);
    if (mi_is_in_heap_region(from_malloc.get()) ||
        mi_is_in_heap_region(std::make_unique<int>().get()))
        throw std::runtime_error("mimalloc has replaced the system's allocator");
    Group<Shuffles, FirkinPool, Heap<false>, Heap<true>> group{cases, "pool"};
    for (size_t size : sizes) {
        group.add<OneByOne>("one by one", size);
        group.add<Refill<false>>("ordered refill", size);
        group.add<Refill<true>>("random refill", size);
    }
}

} // namespace bench
