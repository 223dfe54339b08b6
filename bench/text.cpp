// The interner, the any map and the text map, beside what C++ programs build from a map of strings.
#include "boost_map.hpp"
#include "firkin_map.hpp"
#include "map_operations.hpp"

#include <firkin/any_map.h>
#include <firkin/interner.h>

#include <any>

#define FK_NAME numbers_by_name
#define FK_VALUE uint32_t
#include <firkin/text_map.h>

namespace bench {

namespace {

struct Name {
    std::string text;
    uint32_t number;
};

uint64_t value_of(const Name *name) {
    return name->number;
}

// Names of 7 to 22 bytes.
Keys<const Name *> names(size_t size) {
    std::vector<Name> all;
    Dice dice;
    for (uint32_t number = 0; number < whole_passes(size) + absent_keys(size); number++) {
        all.push_back({std::to_string(1000000 + number), number});
        for (size_t extra = dice.below(16); extra > 0; extra--)
            all.back().text += static_cast<char>('a' + dice.below(26));
    }
    return [all = std::move(all)](size_t n) { return &all[n % all.size()]; };
}

BENCH_VERB inline fk_text text_of(const Name *name) {
    return {name->text.data(), name->text.size()};
}

class FirkinInterner : Pinned {
    FIRKIN_CONTAINER(FirkinInterner, fk_interner)
    BENCH_VERB void add(const Name *name) {
        uint32_t id;
        must(fk_interner_intern(&map_, text_of(name), &id));
    }
    BENCH_VERB uint32_t get(const Name *name) const {
        return fk_interner_find(&map_, text_of(name)) - 1;
    }
};

// It cannot go from an id back to its text, which only saves it work.
class BoostInterner {
    boost::unordered_flat_map<std::string, uint32_t> ids_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostInterner(size_t capacity) { ids_.reserve(capacity); }
    size_t size() const { return ids_.size(); }
    BENCH_VERB void add(const Name *name) { ids_.try_emplace(name->text, name->number); }
    BENCH_VERB uint32_t get(const Name *name) const { return ids_.at(name->text); }
};

class FirkinAnyMap : Pinned {
    FIRKIN_CONTAINER(FirkinAnyMap, fk_any_map)
    BENCH_VERB void add(const Name *name) {
        must(fk_any_map_put_u32(&map_, name->text.c_str(), name->number));
    }
    BENCH_VERB uint32_t get(const Name *name) const {
        uint32_t value = 0;
        must(fk_any_map_get_u32(&map_, name->text.c_str(), &value));
        return value;
    }
};

// It gets each key's length, as the peer does.
class FirkinAnyMapByText : Pinned {
    FIRKIN_CONTAINER(FirkinAnyMapByText, fk_any_map)
    BENCH_VERB void add(const Name *name) {
        must(fk_any_map_put_u32(&map_, name->text.c_str(), name->number));
    }
    BENCH_VERB uint32_t get(const Name *name) const {
        const fk_any found = fk_any_map_find_text(&map_, text_of(name));
        if (found.kind != FK_DATA_UNSIGNED || found.size != sizeof(uint32_t)) must(FK_MISMATCH);
        return *static_cast<const uint32_t *>(found.data);
    }
};

class BoostAnyMap {
    boost::unordered_flat_map<std::string, std::any> map_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostAnyMap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    BENCH_VERB void add(const Name *name) { map_.insert_or_assign(name->text, name->number); }
    BENCH_VERB uint32_t get(const Name *name) const {
        return std::any_cast<uint32_t>(map_.at(name->text));
    }
};

FIRKIN_MAP(FirkinTextMap, numbers_by_name, const Name *, uint32_t, text_of, );

class BoostTextMap {
    boost::unordered_flat_map<std::string, uint32_t> map_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostTextMap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    BENCH_VERB bool add(const Name *name) {
        return map_.try_emplace(name->text, name->number).second;
    }
    BENCH_VERB bool remove(const Name *name) { return map_.erase(name->text) != 0; }
    BENCH_VERB uint32_t get(const Name *name) const {
        auto found = map_.find(name->text);
        return found == map_.end() ? 0 : found->second;
    }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (const auto &entry : map_) total += entry.second;
        return total;
    }
};

template <class... Maps>
void add_cases(std::vector<Case> &cases, const char *title) {
    Group<Workload<const Name *>, Maps...>()
        .template with<Insert<false>>("growing insert")
        .template with<Find<true>>("hit")
        .add(cases, title, names, {1000, 100000, 1000000});
}

} // namespace

void add_text_cases(std::vector<Case> &cases) {
    add_cases<FirkinInterner, BoostInterner>(cases, "interner");
    add_cases<FirkinAnyMap, BoostAnyMap>(cases, "any map");
    Group<Workload<const Name *>, FirkinAnyMapByText, BoostAnyMap>().with<Find<true>>("hit").add(
        cases, "any map by fk_text", names, {1000, 100000, 1000000});
    map_group<const Name *, FirkinTextMap, BoostTextMap>().add(cases, "text map", names,
                                                               {1000, 10000, 100000, 1000000});
}

} // namespace bench
