// What is timed on anything with the verbs of a map.
#pragma once

#include "workload.hpp"

namespace bench {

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

} // namespace bench
