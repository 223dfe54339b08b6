// Firkin's map and its peers behind one set of verbs. Each peer keeps its own default hash.
#pragma once

#include "boost_map.hpp"
#include "workload.hpp"

#include <absl/base/config.h>
#include <absl/container/flat_hash_map.h>
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>
#include <stb_ds.h>
#if __has_include(<ankerl/unordered_dense.h>)
#include <ankerl/unordered_dense.h>
#endif

#define FK_NAME map32
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME map64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

#define FK_NAME ordered64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/ordered_map.h>

namespace bench {

// NOLINTBEGIN(bugprone-macro-parentheses): all three are names.
#define FIRKIN_MAP(Name, Word, stamp)                                                              \
    class Name : Pinned {                                                                          \
        stamp map_{};                                                                              \
                                                                                                   \
    public:                                                                                        \
        static std::string name() { return "firkin"; }                                             \
        explicit Name(size_t capacity) { must(stamp##_init(&map_, fk_heap(), capacity)); }         \
        ~Name() { stamp##_free(&map_); }                                                           \
        size_t size() const { return stamp##_count(&map_); }                                       \
        bool add(Word key, Word value) { return stamp##_add(&map_, key, value) == FK_OK; }         \
        bool remove(Word key) { return stamp##_remove(&map_, key); }                               \
        const Word *find(Word key) { return stamp##_find(&map_, key); }                            \
        uint64_t sum() const {                                                                     \
            uint64_t total = 0;                                                                    \
            for (stamp##_iter it = stamp##_iterate(&map_); stamp##_next(&it);) total += *it.value; \
            return total;                                                                          \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

FIRKIN_MAP(FirkinMap32, uint32_t, map32);
FIRKIN_MAP(FirkinMap64, uint64_t, map64);
FIRKIN_MAP(FirkinOrderedMap, uint64_t, ordered64);

// Unlike ankerl's map, it keeps the order of insertion through removals.
class SequencedMap {
    using Entry = std::pair<uint64_t, uint64_t>;
    using Key = boost::multi_index::member<Entry, uint64_t, &Entry::first>;
    boost::multi_index_container<
        Entry, boost::multi_index::indexed_by<boost::multi_index::hashed_unique<Key>,
                                              boost::multi_index::sequenced<>>>
        map_;

public:
    static std::string name() { return "multi_index"; }
    explicit SequencedMap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    bool add(uint64_t key, uint64_t value) { return map_.insert({key, value}).second; }
    bool remove(uint64_t key) { return map_.erase(key) != 0; }
    const uint64_t *find(uint64_t key) {
        auto found = map_.find(key);
        return found == map_.end() ? nullptr : &found->second;
    }
    uint64_t sum() const {
        uint64_t total = 0;
        for (const Entry &entry : map_.get<1>()) total += entry.second;
        return total;
    }
};

template <class Word>
struct AbseilMap : StandardMap<absl::flat_hash_map<Word, Word>> {
    using StandardMap<absl::flat_hash_map<Word, Word>>::StandardMap;
    static std::string name() { return "absl " + std::to_string(ABSL_LTS_RELEASE_VERSION); }
};

#ifdef ANKERL_UNORDERED_DENSE_H
template <class Word>
struct DenseMap : StandardMap<ankerl::unordered_dense::map<Word, Word>> {
    using StandardMap<ankerl::unordered_dense::map<Word, Word>>::StandardMap;
    static std::string name() {
        return "ankerl " + std::to_string(ANKERL_UNORDERED_DENSE_VERSION_MAJOR) + "." +
               std::to_string(ANKERL_UNORDERED_DENSE_VERSION_MINOR);
    }
};
#endif

// stb_ds cannot reserve a hash map, and has no insert that keeps the old value.
template <class Word>
class StbMap : Pinned {
    struct Entry {
        Word key, value;
    } *map_ = nullptr;

public:
    static std::string name() { return "stb_ds"; }
    explicit StbMap(size_t /*capacity*/) {}
    ~StbMap() { hmfree(map_); }
    size_t size() const { return hmlenu(map_); }
    bool add(Word key, Word value) {
        size_t before = size();
        hmput(map_, key, value);
        return size() != before;
    }
    bool remove(Word key) { return hmdel(map_, key) != 0; }
    const Word *find(Word key) {
        ptrdiff_t index = hmgeti(map_, key);
        return index < 0 ? nullptr : &map_[index].value;
    }
    uint64_t sum() const {
        uint64_t total = 0;
        for (size_t i = 0, count = size(); i < count; i++) total += map_[i].value;
        return total;
    }
};

} // namespace bench
