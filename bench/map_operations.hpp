// What is timed on anything with the verbs of a map. The loops use bare pointers, which cost next
// to nothing at -O0 too.
#pragma once

#include "workload.hpp"

namespace bench {

// Making, reserving and freeing the map are timed too.
template <bool presized>
struct Insert {
    static constexpr bool needs_map = false;
    template <class Key>
    static Round deal(Workload<Key> &work) {
        const size_t count = whole_passes(work.size);
        work.take(work.input, work.dealt, count);
        work.dealt += count;
        return {count, count};
    }
    template <class Map, class Key>
    [[gnu::noinline]] static uint64_t run(const Workload<Key> &work) {
        uint64_t total = 0;
        const size_t size = work.size;
        for (const Key *key = work.input.data(), *end = key + work.input.size(); key < end;) {
            Map map(presized ? size : 0);
            for (const Key *stop = key + size; key < stop; key++) map.add(*key);
            clobber(&map);
            total += map.size();
        }
        return total;
    }
};

// `get` gives 0 for a key that is not there.
template <bool present>
struct Find {
    static constexpr bool needs_map = true;
    template <class Key>
    static Round deal(Workload<Key> &work) {
        if (present) return {least_operations, work.pick(work.oldest, work.size)};
        work.pick(work.oldest + work.size, absent_keys(work.size));
        return {least_operations, 0};
    }
    template <class Map, class Key>
    [[gnu::noinline]] static uint64_t run(Map &map, const Workload<Key> &work) {
        uint64_t total = 0;
        for (const Key *key = work.input.data(), *end = key + work.input.size(); key < end; key++)
            total += map.get(*key);
        return total;
    }
};

// One operation removes the oldest key and adds a new one. Each round carries on from the last.
struct Churn {
    static constexpr bool needs_map = true;
    static constexpr size_t most_operations = 1 << 19;
    template <class Key>
    static Round deal(Workload<Key> &work) {
        const size_t count = std::min(whole_passes(work.size), most_operations);
        work.oldest += work.churned;
        work.take(work.input, work.oldest, count);
        work.take(work.second_input, work.oldest + work.size, count);
        work.churned = count;
        return {count, 2 * count};
    }
    template <class Map, class Key>
    [[gnu::noinline]] static uint64_t run(Map &map, const Workload<Key> &work) {
        uint64_t total = 0;
        const Key *out = work.input.data(), *in = work.second_input.data();
        for (const Key *end = out + work.input.size(); out < end; out++, in++) {
            total += map.remove(*out);
            total += map.add(*in);
        }
        return total;
    }
};

struct Iterate {
    static constexpr bool needs_map = true;
    template <class Key>
    static Round deal(Workload<Key> &work) {
        if (work.sum == 0)
            for (size_t i = 0; i < work.size; i++) work.sum += value_of(work.key(work.oldest + i));
        const size_t count = whole_passes(work.size);
        return {count, count / work.size * work.sum};
    }
    template <class Map, class Key>
    [[gnu::noinline]] static uint64_t run(Map &map, const Workload<Key> &work) {
        uint64_t total = 0;
        for (size_t left = whole_passes(work.size); left > 0; left -= work.size) {
            total += map.sum();
            clobber(&map);
        }
        return total;
    }
};

// One operation is one entry's share of reading ten from a random key on.
struct Range {
    static constexpr bool needs_map = true;
    static constexpr ptrdiff_t length = 10;
    template <class Key>
    static Round deal(Workload<Key> &work) {
        std::vector<Key> &keys = work.second_input;
        work.take(keys, 0, work.size);
        std::sort(keys.begin(), keys.end());
        work.pick(0, work.size);
        work.input.resize(least_operations / 4);
        uint64_t total = 0;
        for (Key key : work.input) {
            auto first = std::lower_bound(keys.begin(), keys.end(), key);
            total = std::accumulate(first, first + std::min(length, keys.end() - first), total);
        }
        return {work.input.size() * length, total};
    }
    template <class Map, class Key>
    [[gnu::noinline]] static uint64_t run(Map &map, const Workload<Key> &work) {
        uint64_t total = 0;
        for (Key key : work.input) total += map.sum_from(key, length);
        return total;
    }
};

template <class Key, class... Maps>
Group<Workload<Key>, Maps...> map_group() {
    return Group<Workload<Key>, Maps...>()
        .template with<Insert<true>>("presized insert")
        .template with<Insert<false>>("growing insert")
        .template with<Find<true>>("hit")
        .template with<Find<false>>("miss")
        .template with<Iterate>("iterate")
        .template with<Churn>("churn");
}

} // namespace bench
