// The standard library's interface behind the benchmarks' verbs, and boost's map with it.
#pragma once

#include "workload.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/version.hpp>

namespace bench {

inline std::string boost_name() {
    return "boost " + std::to_string(BOOST_VERSION / 100000) + "." +
           std::to_string(BOOST_VERSION / 100 % 1000);
}

// A `Key` is what the benchmark has in hand, and a `Probe` what the map is asked for.
template <class Map, class Key = typename Map::key_type, class Probe = Key>
class StandardMap {
    Map map_;

public:
    explicit StandardMap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    void clear() { map_.clear(); }
    BENCH_VERB bool add(Key key) {
        const auto value = static_cast<typename Map::mapped_type>(value_of(key));
#if BOOST_VERSION >= 108200
        return map_.try_emplace(Probe(key), value).second;
#else // It cannot yet add by another type than the key's.
        return map_.try_emplace(typename Map::key_type(Probe(key)), value).second;
#endif
    }
    BENCH_VERB bool remove(Key key) {
        return map_.erase(Probe(key)) != 0;
    }
    BENCH_VERB uint64_t get(Key key) const {
        auto found = map_.find(Probe(key));
        return found == map_.end() ? 0 : static_cast<uint64_t>(found->second);
    }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (const auto &entry : map_) total += static_cast<uint64_t>(entry.second);
        return total;
    }
};

template <class Wrapper>
struct FromBoost : Wrapper {
    using Wrapper::Wrapper;
    static std::string name() { return boost_name(); }
};

template <class Key, class Value = Key>
using BoostMap = FromBoost<StandardMap<boost::unordered_flat_map<Key, Value>>>;

} // namespace bench
