// The standard library's interface behind the benchmarks' verbs, and boost's map with it.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/version.hpp>

#include <string>

namespace bench {

inline std::string boost_name() {
    return "boost " + std::to_string(BOOST_VERSION / 100000) + "." +
           std::to_string(BOOST_VERSION / 100 % 1000);
}

template <class Map, class Word = typename Map::key_type>
class StandardMap {
    Map map_;

public:
    explicit StandardMap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    bool add(Word key, Word value) { return map_.try_emplace(key, value).second; }
    bool remove(Word key) { return map_.erase(key) != 0; }
    const Word *find(Word key) {
        auto found = map_.find(key);
        return found == map_.end() ? nullptr : &found->second;
    }
    uint64_t sum() const {
        uint64_t total = 0;
        for (const auto &entry : map_) total += entry.second;
        return total;
    }
};

template <class Word>
struct BoostMap : StandardMap<boost::unordered_flat_map<Word, Word>> {
    using StandardMap<boost::unordered_flat_map<Word, Word>>::StandardMap;
    static std::string name() { return boost_name(); }
};

} // namespace bench
