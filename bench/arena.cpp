// The arena beside mimalloc: many small allocations, which are then all released.
#include "mimalloc_peer.hpp"
#include "workload.hpp"

#include <firkin/arena.h>

namespace bench {

namespace {

using Work = Workload<uint32_t>;

class FirkinArena : Pinned {
    fk_arena arena_{};

public:
    static std::string name() { return "firkin"; }
    explicit FirkinArena(size_t /*count*/) {
        must(fk_arena_init_virtual(&arena_, size_t{1} << 30));
    }
    ~FirkinArena() { fk_arena_free(&arena_); }
    BENCH_VERB void *allocate(size_t size) {
        return fk_arena_alloc_uninitialized(&arena_, size, 8);
    }
    BENCH_VERB void *allocate_zeroed(size_t size) { return fk_arena_alloc(&arena_, size, 8); }
    void release_all() { fk_arena_reset(&arena_); }
};

// It either destroys a heap at once, or frees each block. Zeroing inline is quicker than mi_zalloc.
template <bool at_once>
class Mimalloc : Pinned {
    mi_heap_t *heap_ = mi_heap_new();
    std::vector<void *> blocks_;
    void **next_;

public:
    static std::string name() { return mimalloc_name() + (at_once ? " heap" : " free"); }
    explicit Mimalloc(size_t count) : blocks_(at_once ? 0 : count), next_(blocks_.data()) {}
    ~Mimalloc() { mi_heap_destroy(heap_); }
    BENCH_VERB void *allocate(size_t size) {
        void *block = mi_heap_malloc_small(heap_, size);
        if (!at_once) *next_++ = block;
        return block;
    }
    BENCH_VERB void *allocate_zeroed(size_t size) {
        void *block = allocate(size);
        return block ? std::memset(block, 0, size) : nullptr;
    }
    void release_all() {
        for (void *block : blocks_) mi_free(block);
        next_ = blocks_.data();
        if (!at_once) return;
        mi_heap_destroy(heap_);
        heap_ = mi_heap_new();
    }
};

struct Frames : Work {
    using Work::Work;
    template <class Arena>
    void fill(Arena & /*unused*/) const {}
};

// Blocks are zeroed structs of 32 bytes, or 8 to 64 bytes as they come. Each gets a word, which is
// read once the next block has its own.
template <bool structs>
struct Frame {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) {
        work.input.resize(whole_passes(work.size));
        for (uint32_t &size : work.input) size = 8 + work.dice.below(57);
        return {work.input.size(),
                std::accumulate(work.input.begin(), work.input.end(), uint64_t{0})};
    }
    template <class Arena>
    [[gnu::noinline]] static uint64_t run(Arena &arena, const Work &work) {
        uint64_t total = 0;
        const uint32_t none = 0;
        for (const uint32_t *size = work.input.data(), *end = size + work.input.size();
             size < end;) {
            const uint32_t *last = &none;
            for (const uint32_t *stop = size + work.size; size < stop; size++) {
                auto *block = static_cast<uint32_t *>(structs ? arena.allocate_zeroed(32)
                                                              : arena.allocate(*size));
                if (!block) return 0;
                *block = *size;
                total += *last;
                last = block;
            }
            total += *last;
            arena.release_all();
        }
        return total;
    }
};

} // namespace

void add_arena_cases(std::vector<Case> &cases) {
    set_up_mimalloc();
    Group<Frames, FirkinArena, Mimalloc<true>, Mimalloc<false>>()
        .with<Frame<false>>("mixed sizes")
        .with<Frame<true>>("zeroed structs")
        .add(cases, "arena", sequential_keys<uint32_t>, sweep(short_sweep));
}

} // namespace bench
