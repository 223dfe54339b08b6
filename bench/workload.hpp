// The keys that cases work on, and how a case is put together. Every run does at least a million
// operations. Keys come in no pattern, so the branch predictor cannot learn a small table by heart,
// except in iteration.
#pragma once

#include "harness.hpp"

#include <firkin/allocator.h>

#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {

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

    template <class Map>
    void fill(Map &map) const {
        for (size_t i = 0; i < size; i++) map.add(keys[i], keys[i]);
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

struct Pinned {
    Pinned() = default;
    Pinned(const Pinned &) = delete;
    Pinned &operator=(const Pinned &) = delete;
};

inline void must(fk_status status) {
    if (status != FK_OK) throw std::runtime_error(fk_status_text(status));
}

// An operation has `expected`, and `run`, which gets a filled container if `needs_map` says so.
template <class Operation, class Map, class Work>
Contender contender(const std::shared_ptr<const Work> &work) {
    auto state = std::make_shared<State<Map>>();
    return {Map::name(), [work, state] {
                if (Operation::needs_map && state->map.size() == 0) work->fill(state->map);
                return timed([&] { return Operation::run(*state, *work); });
            }};
}

// Adds cases for the same contenders, Firkin's first.
template <class Work, class... Maps>
struct Group {
    std::vector<Case> &cases;
    std::string title;

    template <class Operation>
    void add(const std::string &name, size_t size) const {
        cases.push_back({title, name + " " + std::to_string(size), [size] {
                             auto work = std::make_shared<const Work>(size);
                             return Contest{{contender<Operation, Maps>(work)...},
                                            work->operations,
                                            Operation::expected(*work)};
                         }});
    }
};

// One that fits the cache, and one that does not.
constexpr size_t sizes[] = {1000, 1000000};

// The heap, as an allocator that counts each growth in the size_t at `counter`.
inline void *count_and_resize(void *counter, void *block, size_t old_size, size_t size,
                              size_t align) {
    *static_cast<size_t *>(counter) += size > old_size;
    return fk_heap().resize(fk_heap().context, block, old_size, size, align);
}

} // namespace bench
