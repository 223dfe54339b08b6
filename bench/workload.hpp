// The sizes and keys that cases work on, and how a case is put together. Every round has new input,
// so neither the branch predictor nor the cache can learn it, except in iteration.
#pragma once

#include "harness.hpp"

#include <firkin/allocator.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <tuple>

// A wrapper must vanish. Whether the verb inside it is inlined is up to that verb's library.
#define BENCH_VERB [[gnu::always_inline]]

namespace bench {

constexpr size_t least_operations = 1 << 17;

// Multiples of 4 from 1,000 on, even in the logarithm. With 13 sizes in four octaves, they meet a
// table that doubles at 13 different loads.
inline std::vector<size_t> sweep(size_t most, size_t least = 0) {
    std::vector<size_t> sizes;
    for (int step = 0;; step++) {
        const auto size = 4 * static_cast<size_t>(std::lround(250 * std::pow(4000, step / 39.0)));
        if (size > most) return sizes;
        if (size >= least) sizes.push_back(size);
    }
}

constexpr size_t full_sweep = 4000000, short_sweep = 1000000;

// Distinct and random-looking: each step is a bijection.
template <class Word>
Word scrambled(size_t n) {
    constexpr unsigned half = 4 * sizeof(Word);
    auto key = static_cast<Word>(n);
    for (uint64_t odd : {0xD6E8FEB86659FD93U, 0x9E6C63D0676A9A99U, 0xA24BAED4963EE407U}) {
        key *= static_cast<Word>(odd);
        key ^= key >> half;
    }
    return key;
}

struct Dice {
    size_t rolls = 0;
    uint32_t below(size_t limit) {
        return static_cast<uint32_t>((scrambled<uint64_t>(++rolls) >> 32) * limit >> 32);
    }
    template <class T>
    void shuffle(T *values, size_t count) {
        for (; count > 1; count--) std::swap(values[count - 1], values[below(count)]);
    }
};

// The nth key. Those that are less than `absent_keys(size) + size` apart differ.
template <class Key>
using Keys = std::function<Key(size_t n)>;

inline size_t absent_keys(size_t size) {
    return std::max<size_t>(size, 50000);
}

template <class Word>
Keys<Word> random_keys(size_t /*size*/) {
    return scrambled<Word>;
}

template <class Word>
Keys<Word> sequential_keys(size_t /*size*/) {
    return [](size_t n) { return static_cast<Word>(n); };
}

// What a map keeps under a key, and so what finding the key adds to a digest.
BENCH_VERB inline uint64_t value_of(uint64_t key) {
    return key;
}

BENCH_VERB inline uint64_t value_of(const char *word) {
    uint16_t start;
    std::memcpy(&start, word, sizeof start);
    return start;
}

// The fewest whole passes over `size` entries that make a round.
inline size_t whole_passes(size_t size) {
    return (least_operations + size - 1) / size * size;
}

template <class KeyType>
struct Workload {
    using Key = KeyType;
    size_t size;
    Keys<Key> key;
    size_t oldest = 0;  // A filled container holds `size` keys from this one on.
    size_t dealt = 0;   // Keys that went into containers of one round.
    size_t churned = 0; // By how much the present round moves `oldest`.
    uint64_t sum = 0;   // Of the values in a filled container, once it is known.
    Dice dice;
    std::vector<Key> input, second_input;
    std::string text; // What the input points to, if it is a copy of words.

    Workload(size_t entries, Keys<Key> keys) : size(entries), key(std::move(keys)) {}

    void take(std::vector<Key> &keys, size_t first, size_t count) const {
        keys.resize(count);
        for (size_t i = 0; i < count; i++) keys[i] = key(first + i);
    }

    // Makes the input random choices among `count` keys, and returns the sum of their values.
    uint64_t pick(size_t first, size_t count) {
        uint64_t total = 0;
        input.resize(least_operations);
        for (Key &one : input) one = key(first + dice.below(count));
        for (const Key &one : input) total += value_of(one);
        // A word that is looked up comes from some other text than the stored one.
        if constexpr (std::is_same_v<Key, const char *>) {
            text.clear();
            for (const char *word : input) text.append(word, std::strlen(word) + 1);
            const char *copy = text.data();
            for (Key &word : input) word = copy, copy += std::strlen(copy) + 1;
        }
        return total;
    }

    template <class Map>
    void fill(Map &map) const {
        for (size_t i = 0; i < size; i++) map.add(key(oldest + i));
    }
};

struct Pinned {
    Pinned() = default;
    Pinned(const Pinned &) = delete;
    Pinned &operator=(const Pinned &) = delete;
};

inline void must(fk_status status) {
    if (status != FK_OK) throw std::runtime_error(fk_status_text(status));
}

// Adds cases for the same contenders, Firkin's first. An operation has `deal`, which makes a
// round's input, and `run`, which gets a filled container if `needs_map` says so. The operations of
// one size share those containers, so any that changes them comes last.
template <class Work, class... Maps>
class Group {
    using MakeKeys = Keys<typename Work::Key> (*)(size_t size);

    struct Stage {
        Work work;
        std::tuple<std::unique_ptr<Maps>...> maps;
    };

    struct Operation {
        const char *name;
        Contest (*prepare)(Stage &stage, Rounds rounds);
    };

    std::vector<Operation> operations_;

    template <class Timed, class Map>
    static Sample run(Stage &stage) {
        if constexpr (Timed::needs_map) {
            auto &map = std::get<std::unique_ptr<Map>>(stage.maps);
            if (!map) stage.work.fill(*(map = std::make_unique<Map>(stage.work.size)));
            return timed([&] { return Timed::run(*map, stage.work); });
        } else {
            return timed([&] { return Timed::template run<Map>(stage.work); });
        }
    }

    template <class Timed>
    static Contest prepare(Stage &stage, Rounds rounds) {
        return {{Contender{Maps::name(), [&stage] { return run<Timed, Maps>(stage); }}...},
                [&stage] { return Timed::deal(stage.work); },
                rounds};
    }

public:
    template <class Timed>
    Group &with(const char *name) {
        operations_.push_back({name, prepare<Timed>});
        return *this;
    }

    void add(std::vector<Case> &cases, const char *title, MakeKeys keys,
             const std::vector<size_t> &sizes, Rounds rounds = Rounds::few) const {
        auto shared = std::make_shared<std::unique_ptr<Stage>>();
        for (size_t size : sizes)
            for (const Operation &operation : operations_)
                cases.push_back({title, operation.name, size, [=] {
                                     std::unique_ptr<Stage> &stage = *shared;
                                     if (stage && stage->work.size != size) stage.reset();
                                     if (!stage) stage.reset(new Stage{{size, keys(size)}, {}});
                                     return operation.prepare(*stage, rounds);
                                 }});
    }
};

// The heap, as an allocator that counts each growth in the size_t at `counter`.
inline void *count_and_resize(void *counter, void *block, size_t old_size, size_t size,
                              size_t align) {
    *static_cast<size_t *>(counter) += size > old_size;
    return fk_heap().resize(fk_heap().context, block, old_size, size, align);
}

} // namespace bench
