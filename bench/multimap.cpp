// The multimap beside boost::unordered_multimap, with four values under each key.
#include "boost_map.hpp"
#include "map_operations.hpp"

#include <boost/unordered_map.hpp>

#include <algorithm>

#define FK_NAME multi64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/multimap.h>

namespace bench {

namespace {

constexpr uint64_t values_per_key = 4;

// Each run of `size` keys has a quarter as many different ones, in random order.
struct Repeats : Workload<uint64_t> {
    explicit Repeats(size_t entries) : Workload(entries) {
        std::mt19937_64 random(size);
        for (size_t i = 0; i < keys.size(); i++) keys[i] = nth_key<uint64_t>(i / values_per_key);
        for (uint64_t *run = keys.data(); run < keys.data() + keys.size(); run += size)
            std::shuffle(run, run + size, random);
        for (uint64_t &pick : picks) pick = keys[random() % size];
    }
};

class FirkinMultimap : Pinned {
    multi64 map_{};

    static uint64_t sum(multi64_iter it) {
        uint64_t total = 0;
        while (multi64_next(&it)) total += *it.value;
        return total;
    }

public:
    static std::string name() { return "firkin"; }
    explicit FirkinMultimap(size_t capacity) { must(multi64_init(&map_, fk_heap(), capacity)); }
    ~FirkinMultimap() { multi64_free(&map_); }
    size_t size() const { return multi64_count(&map_); }
    bool add(uint64_t key, uint64_t value) { return multi64_add(&map_, key, value) == FK_OK; }
    size_t remove(uint64_t key) { return multi64_remove(&map_, key); }
    uint64_t sum(uint64_t key) const { return sum(multi64_find(&map_, key)); }
    uint64_t sum() const { return sum(multi64_iterate(&map_)); }
};

class BoostMultimap {
    boost::unordered_multimap<uint64_t, uint64_t> map_;

    template <class Range>
    static uint64_t sum(Range range) {
        uint64_t total = 0;
        for (; range.first != range.second; ++range.first) total += range.first->second;
        return total;
    }

public:
    static std::string name() { return boost_name(); }
    explicit BoostMultimap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    bool add(uint64_t key, uint64_t value) { return map_.emplace(key, value) != map_.end(); }
    size_t remove(uint64_t key) { return map_.erase(key); }
    uint64_t sum(uint64_t key) const { return sum(map_.equal_range(key)); }
    uint64_t sum() const { return sum(std::pair(map_.begin(), map_.end())); }
};

struct FindAll {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Repeats &work) {
        return values_per_key * sum_of(work.picks.begin(), work.operations);
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Repeats &work) {
        uint64_t total = 0;
        for (uint64_t key : work.picks) total += state.map.sum(key);
        return total;
    }
};

// One operation is one value's share of removing a key and adding its values again.
struct Replace {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Repeats &work) { return 2 * work.operations; }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Repeats &work) {
        uint64_t total = 0;
        for (size_t i = 0; i < work.operations; i += values_per_key) {
            uint64_t key = work.picks[i];
            total += state.map.remove(key);
            for (size_t k = 0; k < values_per_key; k++) total += state.map.add(key, key);
        }
        return total;
    }
};

} // namespace

void add_multimap_cases(std::vector<Case> &cases) {
    Group<Repeats, FirkinMultimap, BoostMultimap> group{cases, "multimap"};
    for (size_t size : sizes) {
        group.add<Insert<true>>("presized insert", size);
        group.add<Insert<false>>("growing insert", size);
        group.add<FindAll>("find all", size);
        group.add<Replace>("churn", size);
        group.add<Iterate>("iterate", size);
    }
}

} // namespace bench
