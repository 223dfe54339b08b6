// Maps of millions of keys beside boost's: counting, and batches of keys.
#include "boost_map.hpp"
#include "firkin_map.hpp"
#include "map_operations.hpp"

#define FK_NAME counts
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME records
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

namespace bench {

namespace {

class FirkinCounts : Pinned {
    FIRKIN_CONTAINER(FirkinCounts, counts)
    BENCH_VERB uint32_t count(uint32_t key) {
        uint32_t *seen = counts_get_or_add(&map_, key, nullptr);
        if (!seen) throw std::bad_alloc();
        return ++*seen;
    }
    BENCH_VERB bool toggle(uint32_t key) {
        if (counts_add(&map_, key, key) == FK_OK) return true;
        counts_remove(&map_, key);
        return false;
    }
};

class BoostCounts {
    boost::unordered_flat_map<uint32_t, uint32_t> map_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostCounts(size_t capacity) { map_.reserve(capacity); }
    BENCH_VERB uint32_t count(uint32_t key) { return ++map_[key]; }
    BENCH_VERB bool toggle(uint32_t key) {
        const auto [place, is_new] = map_.try_emplace(key, key);
        if (!is_new) map_.erase(place);
        return is_new;
    }
};

// A map starts empty and gets a stream of keys. Each is drawn from a range that grows with the
// stream and ends at `size`, so that about four in five have come before.
template <bool toggles>
struct Stream {
    static constexpr bool needs_map = false;
    static constexpr size_t draws_per_key = 4, steps = 16;
    static Round deal(Workload<uint32_t> &work) {
        std::vector<uint32_t> seen(work.size);
        uint64_t total = 0;
        work.input.resize(draws_per_key * work.size);
        for (size_t i = 0; i < work.input.size(); i++) {
            const size_t n =
                work.dice.below((i * steps / work.input.size() + 1) * work.size / steps);
            work.input[i] = work.key(work.dealt + n);
            total += toggles ? ++seen[n] % 2 : ++seen[n];
        }
        work.dealt += work.size;
        return {work.input.size(), total};
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(const Workload<uint32_t> &work) {
        uint64_t total = 0;
        Map map(0);
        for (uint32_t key : work.input) total += toggles ? map.toggle(key) : map.count(key);
        return total;
    }
};

constexpr size_t batch = 1024;

class FirkinRecords : Pinned {
    FIRKIN_CONTAINER(FirkinRecords, records)
    void add(uint64_t key) { must(records_put(&map_, key, key)); }
    BENCH_VERB uint64_t get_batch(const uint64_t *keys) const {
        uint64_t *values[batch], total = 0;
        records_find_many(&map_, keys, batch, values);
        for (const uint64_t *value : values) total += value ? *value : 0;
        return total;
    }
    BENCH_VERB void refill(const uint64_t *keys, size_t count) {
        records_clear(&map_);
        must(records_put_many(&map_, keys, keys, count));
    }
};

struct BoostRecords : BoostMap<uint64_t> {
    using FromBoost::FromBoost;
    BENCH_VERB uint64_t get_batch(const uint64_t *keys) const {
        uint64_t total = 0;
        for (size_t i = 0; i < batch; i++) total += get(keys[i]);
        return total;
    }
    BENCH_VERB void refill(const uint64_t *keys, size_t count) {
        clear();
        for (size_t i = 0; i < count; i++) add(keys[i]);
    }
};

using Work = Workload<uint64_t>;

// So many keys in a hundred are in the map.
template <size_t percent>
struct FindMany {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) {
        uint64_t total = 0;
        work.input.resize(8 * least_operations);
        for (uint64_t &key : work.input) {
            const bool is_there = work.dice.below(100) < percent;
            key = work.key(work.dice.below(work.size) + (is_there ? 0 : work.size));
            total += is_there ? key : 0;
        }
        return {work.input.size(), total};
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(Map &map, const Work &work) {
        uint64_t total = 0;
        for (size_t done = 0; done < work.input.size(); done += batch)
            total += map.get_batch(work.input.data() + done);
        return total;
    }
};

// The map is cleared and filled again, so that page faults do not hide the cache misses.
struct PutMany : Insert<true> {
    static constexpr bool needs_map = true;
    template <class Map>
    [[gnu::noinline]] static uint64_t run(Map &map, const Work &work) {
        map.refill(work.input.data(), work.size);
        return map.size();
    }
};

} // namespace

void add_large_map_cases(std::vector<Case> &cases) {
    // Even in the logarithm over two octaves, so as to meet tables that double at five loads.
    const std::vector<size_t> sizes = {2000000, 2640000, 3480000, 4590000, 6060000};
    Group<Workload<uint32_t>, FirkinCounts, BoostCounts>()
        .with<Stream<false>>("count")
        .with<Stream<true>>("add or remove")
        .add(cases, "map counting", random_keys<uint32_t>, sizes, Rounds::many);
    std::vector<size_t> larger = sizes;
    for (size_t &size : larger) size *= 2;
    Group<Work, FirkinRecords, BoostRecords>()
        .with<FindMany<100>>("find_many, hits")
        .with<FindMany<50>>("find_many, half hits")
        .with<FindMany<0>>("find_many, misses")
        .with<PutMany>("put_many")
        .add(cases, "map batches", random_keys<uint64_t>, larger, Rounds::many);
}

} // namespace bench
