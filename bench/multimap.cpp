// The multimap beside boost::unordered_multimap, with four values under each key.
#include "boost_map.hpp"
#include "firkin_map.hpp"
#include "map_operations.hpp"

#include <boost/unordered_map.hpp>

#define FK_NAME multi64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/multimap.h>

namespace bench {

namespace {

constexpr uint64_t values_per_key = 4;

// Each run of `size` keys has a quarter as many different ones, in random order.
Keys<uint64_t> repeated_keys(size_t size) {
    std::vector<uint64_t> keys(whole_passes(size));
    for (size_t i = 0; i < keys.size(); i++) keys[i] = scrambled<uint64_t>(i / values_per_key);
    Dice dice;
    for (size_t run = 0; run < keys.size(); run += size) dice.shuffle(&keys[run], size);
    return [keys](size_t n) { return keys[n % keys.size()] + n / keys.size(); };
}

class FirkinMultimap : Pinned {
    FIRKIN_CONTAINER(FirkinMultimap, multi64)
    FIRKIN_SUM(multi64, value)
    BENCH_VERB bool add(uint64_t key) { return multi64_add(&map_, key, key) == FK_OK; }
    BENCH_VERB size_t remove(uint64_t key) { return multi64_remove(&map_, key); }
    BENCH_VERB uint64_t get(uint64_t key) const {
        uint64_t total = 0;
        for (multi64_iter it = multi64_find(&map_, key); multi64_next(&it);) total += *it.value;
        return total;
    }
};

class BoostMultimap {
    boost::unordered_multimap<uint64_t, uint64_t> map_;

    template <class Range>
    BENCH_VERB static uint64_t sum(Range range) {
        uint64_t total = 0;
        for (; range.first != range.second; ++range.first) total += range.first->second;
        return total;
    }

public:
    static std::string name() { return boost_name(); }
    explicit BoostMultimap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    BENCH_VERB bool add(uint64_t key) { return map_.emplace(key, key) != map_.end(); }
    BENCH_VERB size_t remove(uint64_t key) { return map_.erase(key); }
    BENCH_VERB uint64_t get(uint64_t key) const { return sum(map_.equal_range(key)); }
    BENCH_VERB uint64_t sum() const { return sum(std::pair(map_.begin(), map_.end())); }
};

using Work = Workload<uint64_t>;

struct FindAll : Find<true> {
    static Round deal(Work &work) {
        return {least_operations, values_per_key * work.pick(0, work.size)};
    }
};

// One operation is one value's share of removing a key and adding its values again.
struct Replace {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) {
        work.pick(0, work.size);
        work.input.resize(least_operations / values_per_key);
        return {least_operations, 2 * least_operations};
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(Map &map, const Work &work) {
        uint64_t total = 0;
        for (uint64_t key : work.input) {
            total += map.remove(key);
            for (size_t k = 0; k < values_per_key; k++) total += map.add(key);
        }
        return total;
    }
};

// Each key has `run` of the 100,000 values. Either loops remove every other one, or `named` pairs
// are removed from all over. boost is no peer for this: even given an iterator it searches the run.
Contender removing(const char *name, uint64_t run, size_t named) {
    constexpr uint64_t size = 100000;
    return {name, [=] {
                multi64 map;
                must(multi64_init(&map, fk_heap(), size));
                for (uint64_t value = 0; value < size; value++)
                    must(multi64_add(&map, value / run, value));
                const Sample sample = timed([&] {
                    for (uint64_t key = 0; !named && key < size / run; key++)
                        for (multi64_iter it = multi64_find(&map, key); multi64_next(&it);)
                            if (*it.value % 2) multi64_remove_at(&it);
                    for (Dice dice; dice.rolls < named;) {
                        const uint64_t share = size / named, first = dice.rolls * share;
                        const uint64_t value = first + dice.below(share);
                        multi64_remove_pair(&map, value / run, value);
                    }
                    return size - multi64_count(&map);
                });
                multi64_free(&map);
                return sample;
            }};
}

Case removal(const char *verb, size_t named) {
    const size_t count = named ? named : 50000;
    return {"one of 100000 values", verb, 100000, [=] {
                return Contest{
                    {removing("firkin", 100000, named), removing("among 1000", 1000, named)},
                    every_round(count, count)};
            }};
}

} // namespace

void add_multimap_cases(std::vector<Case> &cases) {
    Group<Work, FirkinMultimap, BoostMultimap>()
        .with<Insert<true>>("presized insert")
        .with<Insert<false>>("growing insert")
        .with<FindAll>("find all")
        .with<Iterate>("iterate")
        .with<Replace>("churn")
        .add(cases, "multimap", repeated_keys, sweep(short_sweep));
    cases.push_back(removal("remove_at", 0));
    cases.push_back(removal("remove_pair", 100));
}

} // namespace bench
