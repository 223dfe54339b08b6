// Firkin's map and its peers behind one set of verbs. Each peer keeps its own default hash.
#pragma once

#include "boost_map.hpp"
#include "firkin_map.hpp"

#include <absl/base/config.h>
#include <absl/container/flat_hash_map.h>
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <stb_ds.h>
#if __has_include(<ankerl/unordered_dense.h>)
#include <ankerl/unordered_dense.h>
#endif

#include <string_view>

// A value that fills a cache line. All of it is written, and one word read.
struct line {
    uint64_t words[8];
    line() = default;
    explicit line(uint64_t word) : words{word, word, word, word, word, word, word, word} {}
    explicit operator uint64_t() const { return words[0]; }
};

#define FK_NAME map32
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME map64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

#define FK_NAME set32
#define FK_KEY uint32_t
#include <firkin/set.h>

#define FK_NAME set64
#define FK_KEY uint64_t
#include <firkin/set.h>

#define FK_NAME line_map
#define FK_KEY uint64_t
#define FK_VALUE line
#include <firkin/map.h>

#define FK_NAME word_map
#define FK_KEY const char *
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME string_map
#define FK_KEY fk_string32
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME ordered64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/ordered_map.h>

namespace bench {

BENCH_VERB inline fk_string32 fixed_string(const char *word) {
    fk_string32 string;
    must(fk_string32_set(&string, fk_text_of(word)));
    return string;
}

FIRKIN_MAP(FirkinMap32, map32, uint32_t, uint32_t, , );
FIRKIN_MAP(FirkinMap64, map64, uint64_t, uint64_t, , );
FIRKIN_MAP(FirkinLineMap, line_map, uint64_t, line, , );
FIRKIN_MAP(FirkinWordMap, word_map, const char *, uint32_t, , );
FIRKIN_MAP(FirkinStringMap, string_map, const char *, uint32_t, fk_text_of, _text);
FIRKIN_MAP(FirkinCopyingMap, string_map, const char *, uint32_t, fixed_string, );
FIRKIN_MAP(FirkinOrderedMap, ordered64, uint64_t, uint64_t, , );
FIRKIN_SET(FirkinSet32, set32, uint32_t);
FIRKIN_SET(FirkinSet64, set64, uint64_t);

template <class Word>
class BoostSet {
    boost::unordered_flat_set<Word> set_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostSet(size_t capacity) { set_.reserve(capacity); }
    size_t size() const { return set_.size(); }
    BENCH_VERB bool add(Word key) { return set_.insert(key).second; }
    BENCH_VERB bool remove(Word key) { return set_.erase(key) != 0; }
    BENCH_VERB uint64_t get(Word key) const { return set_.contains(key) ? key : 0; }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (Word key : set_) total += key;
        return total;
    }
};

// It borrows the words too, and keeps their lengths, so it measures each word only once.
using BoostWordMap = FromBoost<StandardMap<boost::unordered_flat_map<std::string_view, uint32_t>,
                                           const char *, std::string_view>>;

struct TransparentHash : boost::hash<std::string_view> {
    using is_transparent = void;
    using is_avalanching = std::true_type;
};

// It owns the words, and makes a string only to add one.
using BoostStringMap = FromBoost<
    StandardMap<boost::unordered_flat_map<std::string, uint32_t, TransparentHash, std::equal_to<>>,
                const char *, std::string_view>>;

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
    BENCH_VERB bool add(uint64_t key) { return map_.insert({key, key}).second; }
    BENCH_VERB bool remove(uint64_t key) { return map_.erase(key) != 0; }
    BENCH_VERB uint64_t get(uint64_t key) const {
        auto found = map_.find(key);
        return found == map_.end() ? 0 : found->second;
    }
    BENCH_VERB uint64_t sum() const {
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
    BENCH_VERB bool add(Word key) {
        size_t before = size();
        hmput(map_, key, key);
        return size() != before;
    }
    BENCH_VERB bool remove(Word key) { return hmdel(map_, key) != 0; }
    BENCH_VERB uint64_t get(Word key) {
        ptrdiff_t index = hmgeti(map_, key);
        return index < 0 ? 0 : map_[index].value;
    }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (size_t i = 0, count = size(); i < count; i++) total += map_[i].value;
        return total;
    }
};

} // namespace bench
