// The hash map beside its peers. Every run does at least a million operations. Keys come in no
// pattern, so the branch predictor cannot learn a small table by heart, except in iteration.
#include "harness.hpp"
#include "map_contenders.hpp"

#include <memory>
#include <numeric>
#include <random>

namespace bench {

namespace {

constexpr size_t least_operations = 1000000;

// Distinct and random-looking: each step is a bijection.
template <class Word>
Word nth_key(size_t n) {
    constexpr unsigned half = 4 * sizeof(Word);
    auto key = static_cast<Word>(n);
    for (uint64_t odd : {0xD6E8FEB86659FD93U, 0x9E6C63D0676A9A99U, 0xA24BAED4963EE407U}) {
        key *= static_cast<Word>(odd);
        key ^= key >> half;
    }
    return key;
}

template <class Word>
struct Workload {
    size_t size;             // Of the map. It holds keys[0, size), each with itself as the value.
    size_t operations;       // A multiple of `size`.
    std::vector<Word> keys;  // `size + operations` of them.
    std::vector<Word> picks; // `operations` random choices among the map's keys.

    explicit Workload(size_t entries)
        : size(entries), operations((least_operations + entries - 1) / entries * entries) {
        for (size_t i = 0; i < size + operations; i++) keys.push_back(nth_key<Word>(i));
        std::mt19937_64 random(size);
        for (size_t i = 0; i < operations; i++) picks.push_back(keys[random() % size]);
    }
};

// What a contender keeps between runs.
template <class Map>
struct State {
    Map map{0};
    size_t oldest = 0; // Where in the keys the map's own begin.
};

template <class Iterator>
uint64_t sum_of(Iterator first, size_t count) {
    return std::accumulate(first, first + static_cast<ptrdiff_t>(count), uint64_t{0});
}

// Each operation has `expected`, and `run`, which gets a filled map if `needs_map` says so.

template <bool presized>
struct Insert {
    static constexpr bool needs_map = false;
    template <class Word>
    static uint64_t expected(const Workload<Word> &work) {
        return work.operations;
    }
    // Making, reserving and freeing the map are timed too.
    template <class Map, class Word>
    [[gnu::noinline]] static uint64_t run(State<Map> & /*unused*/, const Workload<Word> &work) {
        uint64_t total = 0;
        const size_t size = work.size;
        for (const Word *key = work.keys.data(), *end = key + work.operations; key < end;) {
            Map map(presized ? size : 0);
            for (const Word *stop = key + size; key < stop; key++) map.add(*key, *key);
            clobber(&map);
            total += map.size();
        }
        return total;
    }
};

template <bool present>
struct Find {
    static constexpr bool needs_map = true;
    template <class Word>
    static uint64_t expected(const Workload<Word> &work) {
        return present ? sum_of(work.picks.begin(), work.operations) : 0;
    }
    template <class Map, class Word>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Workload<Word> &work) {
        uint64_t total = 0;
        const Word *key = present ? work.picks.data() : work.keys.data() + work.size;
        for (const Word *end = key + work.operations; key < end; key++)
            if (const Word *value = state.map.find(*key)) total += *value;
        return total;
    }
};

// One operation removes the oldest key and adds a new one. Each run carries on from the last.
struct Churn {
    static constexpr bool needs_map = true;
    template <class Word>
    static uint64_t expected(const Workload<Word> &work) {
        return 2 * work.operations;
    }
    template <class Map, class Word>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Workload<Word> &work) {
        uint64_t total = 0;
        const Word *keys = work.keys.data();
        const size_t ring = work.keys.size();
        size_t out = state.oldest, in = (out + work.size) % ring;
        for (size_t left = work.operations; left > 0; left--) {
            total += state.map.remove(keys[out]);
            total += state.map.add(keys[in], keys[in]);
            if (++out == ring) out = 0;
            if (++in == ring) in = 0;
        }
        state.oldest = out;
        return total;
    }
};

struct Iterate {
    static constexpr bool needs_map = true;
    template <class Word>
    static uint64_t expected(const Workload<Word> &work) {
        return work.operations / work.size * sum_of(work.keys.begin(), work.size);
    }
    template <class Map, class Word>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Workload<Word> &work) {
        uint64_t total = 0;
        for (size_t done = 0; done < work.operations; done += work.size) {
            total += state.map.sum();
            clobber(&state);
        }
        return total;
    }
};

template <class Operation, class Map, class Word>
Contender contender(const std::shared_ptr<const Workload<Word>> &work) {
    auto state = std::make_shared<State<Map>>();
    return {Map::name(), [work, state] {
                if (Operation::needs_map && state->map.size() == 0)
                    for (size_t i = 0; i < work->size; i++)
                        state->map.add(work->keys[i], work->keys[i]);
                return timed([&] { return Operation::run(*state, *work); });
            }};
}

template <class Operation, class Word>
Case map_case(const std::string &group, const std::string &name, size_t size) {
    return {group, name + " " + std::to_string(size), [size] {
                auto work = std::make_shared<const Workload<Word>>(size);
                Contest contest{{contender<Operation, FirkinMap<Word>>(work),
                                 contender<Operation, BoostMap<Word>>(work),
                                 contender<Operation, AbseilMap<Word>>(work),
                                 contender<Operation, StbMap<Word>>(work)},
                                work->operations,
                                Operation::expected(*work)};
#ifdef ANKERL_UNORDERED_DENSE_H
                contest.contenders.push_back(contender<Operation, DenseMap<Word>>(work));
#endif
                return contest;
            }};
}

template <class Word>
void add_group(std::vector<Case> &cases, const std::string &group,
               std::initializer_list<size_t> sizes) {
    for (size_t size : sizes) {
        cases.push_back(map_case<Insert<true>, Word>(group, "presized insert", size));
        cases.push_back(map_case<Insert<false>, Word>(group, "growing insert", size));
        cases.push_back(map_case<Find<true>, Word>(group, "hit", size));
        cases.push_back(map_case<Find<false>, Word>(group, "miss", size));
        cases.push_back(map_case<Churn, Word>(group, "churn", size));
        cases.push_back(map_case<Iterate, Word>(group, "iterate", size));
    }
}

} // namespace

void add_map_cases(std::vector<Case> &cases) {
    add_group<uint64_t>(cases, "map u64", {1000, 100000, 4000000});
    add_group<uint32_t>(cases, "map u32", {1000, 100000, 4000000});
    // At 100,000 Firkin has just doubled. Here it is about to, which is its worst case.
    add_group<uint64_t>(cases, "fullest map", {98000});
}

} // namespace bench
