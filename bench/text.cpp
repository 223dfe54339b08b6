// The interner and the any map, beside what C++ programs build from a map of strings.
#include "boost_map.hpp"
#include "workload.hpp"

#include <firkin/any_map.h>
#include <firkin/interner.h>

#include <any>

namespace bench {

namespace {

// Names of 7 to 22 bytes. Each stands for its number, and a pick is one of those.
struct Names {
    size_t size, operations;
    std::vector<std::string> names;
    std::vector<uint32_t> picks;

    explicit Names(size_t entries)
        : size(entries), operations(std::max(entries, least_operations)) {
        std::mt19937_64 random(size);
        for (size_t i = 0; i < operations; i++) {
            names.push_back(std::to_string(1000000 + i));
            for (size_t extra = random() % 16; extra > 0; extra--)
                names.back() += static_cast<char>('a' + random() % 26);
            picks.push_back(static_cast<uint32_t>(random() % size));
        }
    }

    template <class Map>
    void fill(Map &map, size_t first = 0) const {
        for (uint32_t i = 0; i < size; i++) map.add(names[first + i], i);
    }
};

class FirkinInterner : Pinned {
    fk_interner names_{};

public:
    static std::string name() { return "firkin"; }
    explicit FirkinInterner(size_t capacity) {
        must(fk_interner_init(&names_, fk_heap(), capacity));
    }
    ~FirkinInterner() { fk_interner_free(&names_); }
    size_t size() const { return fk_interner_count(&names_); }
    void add(const std::string &text, uint32_t id) {
        must(fk_interner_intern(&names_, {text.data(), text.size()}, &id));
    }
    uint32_t get(const std::string &text) const {
        return fk_interner_find(&names_, {text.data(), text.size()}) - 1;
    }
};

// It cannot go from an id back to its text, which only saves it work.
class BoostInterner {
    boost::unordered_flat_map<std::string, uint32_t> ids_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostInterner(size_t capacity) { ids_.reserve(capacity); }
    size_t size() const { return ids_.size(); }
    void add(const std::string &text, uint32_t id) { ids_.try_emplace(text, id); }
    uint32_t get(const std::string &text) const { return ids_.at(text); }
};

class FirkinAnyMap : Pinned {
    fk_any_map map_{};

public:
    static std::string name() { return "firkin"; }
    explicit FirkinAnyMap(size_t capacity) { must(fk_any_map_init(&map_, fk_heap(), capacity)); }
    ~FirkinAnyMap() { fk_any_map_free(&map_); }
    size_t size() const { return fk_any_map_count(&map_); }
    void add(const std::string &key, uint32_t value) {
        must(fk_any_map_put_u32(&map_, key.c_str(), value));
    }
    uint32_t get(const std::string &key) const {
        uint32_t value = 0;
        must(fk_any_map_get_u32(&map_, key.c_str(), &value));
        return value;
    }
};

class BoostAnyMap {
    boost::unordered_flat_map<std::string, std::any> map_;

public:
    static std::string name() { return boost_name(); }
    explicit BoostAnyMap(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    void add(const std::string &key, uint32_t value) { map_.insert_or_assign(key, value); }
    uint32_t get(const std::string &key) const { return std::any_cast<uint32_t>(map_.at(key)); }
};

struct Add {
    static constexpr bool needs_map = false;
    static uint64_t expected(const Names &work) { return work.operations; }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> & /*unused*/, const Names &work) {
        uint64_t total = 0;
        for (size_t done = 0; done < work.operations; done += work.size) {
            Map map(0);
            work.fill(map, done);
            total += map.size();
        }
        return total;
    }
};

struct Hit {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Names &work) {
        return sum_of(work.picks.begin(), work.operations);
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Names &work) {
        uint64_t total = 0;
        for (uint32_t pick : work.picks) total += state.map.get(work.names[pick]);
        return total;
    }
};

template <class Group>
void add_cases(const Group &group) {
    for (size_t size : sizes) {
        group.template add<Add>("growing insert", size);
        group.template add<Hit>("hit", size);
    }
}

} // namespace

void add_text_cases(std::vector<Case> &cases) {
    add_cases(Group<Names, FirkinInterner, BoostInterner>{cases, "interner"});
    add_cases(Group<Names, FirkinAnyMap, BoostAnyMap>{cases, "any map"});
}

} // namespace bench
