// Firkin's map and its peers behind one set of verbs. Each peer keeps its own default hash.
#pragma once

#include <absl/base/config.h>
#include <absl/container/flat_hash_map.h>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/version.hpp>
#include <stb_ds.h>
#if __has_include(<ankerl/unordered_dense.h>)
#include <ankerl/unordered_dense.h>
#endif

#include <new>
#include <string>

#define FK_NAME map32
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME map64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

namespace bench {

struct Pinned {
    Pinned() = default;
    Pinned(const Pinned &) = delete;
    Pinned &operator=(const Pinned &) = delete;
};

template <class Word>
class FirkinMap;

// NOLINTBEGIN(bugprone-macro-parentheses): `Word` and `stamp` are names.
#define FIRKIN_MAP(Word, stamp)                                                                    \
    template <>                                                                                    \
    class FirkinMap<Word> : Pinned {                                                               \
        stamp map_{};                                                                              \
                                                                                                   \
    public:                                                                                        \
        static std::string name() { return "firkin"; }                                             \
        explicit FirkinMap(size_t capacity) {                                                      \
            if (stamp##_init(&map_, fk_heap(), capacity) != FK_OK) throw std::bad_alloc();         \
        }                                                                                          \
        ~FirkinMap() { stamp##_free(&map_); }                                                      \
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

FIRKIN_MAP(uint32_t, map32);
FIRKIN_MAP(uint64_t, map64);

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
    static std::string name() {
        return "boost " + std::to_string(BOOST_VERSION / 100000) + "." +
               std::to_string(BOOST_VERSION / 100 % 1000);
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
