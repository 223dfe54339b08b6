// The slot map beside EnTT, and beside a hash map whose keys count up.
#include "boost_map.hpp"
#include "map_operations.hpp"

#if __has_include(<entt/entity/registry.hpp>)
#include <entt/entity/registry.hpp>
#endif

#define FK_NAME slots64
#define FK_VALUE uint64_t
#include <firkin/slot_map.h>

namespace bench {

namespace {

// The values are 0 to size - 1, and a pick is one of them.
struct Picks : Workload<uint32_t> {
    explicit Picks(size_t entries) : Workload(entries) {
        std::mt19937_64 random(size);
        for (uint32_t &pick : picks) pick = static_cast<uint32_t>(random() % size);
    }
    template <class Map>
    void fill(Map &map) const {
        for (size_t i = 0; i < size; i++) map.handles.push_back(map.insert(i));
    }
};

class FirkinSlots : Pinned {
    slots64 map_{};

public:
    std::vector<fk_handle> handles;
    static std::string name() { return "firkin"; }
    explicit FirkinSlots(size_t capacity) { must(slots64_init(&map_, fk_heap(), capacity)); }
    ~FirkinSlots() { slots64_free(&map_); }
    size_t size() const { return slots64_count(&map_); }
    fk_handle insert(uint64_t value) { return slots64_insert(&map_, value); }
    bool remove(fk_handle handle) { return slots64_remove(&map_, handle); }
    const uint64_t *get(fk_handle handle) { return slots64_get(&map_, handle); }
    uint64_t sum() const {
        uint64_t total = 0;
        for (slots64_iter it = slots64_iterate(&map_); slots64_next(&it);) total += *it.value;
        return total;
    }
};

class CountedKeys : public BoostMap<uint64_t> {
    uint64_t last_ = 0;

public:
    std::vector<uint64_t> handles;
    using BoostMap::BoostMap;
    uint64_t insert(uint64_t value) { return add(++last_, value) ? last_ : 0; }
    const uint64_t *get(uint64_t handle) { return find(handle); }
};

#ifdef ENTT_VERSION
// With `bare`, it reads through the storage itself, which spares the registry's lookup of it.
template <bool bare>
class Entt : Pinned {
    entt::registry registry_;
    entt::storage_for_t<uint64_t> &storage_ = registry_.storage<uint64_t>();

public:
    std::vector<entt::entity> handles;
    static std::string name() { return bare ? "EnTT storage" : "EnTT " ENTT_VERSION; }
    explicit Entt(size_t capacity) { storage_.reserve(capacity); }
    size_t size() const { return storage_.size(); }
    entt::entity insert(uint64_t value) {
        entt::entity entity = registry_.create();
        if constexpr (bare)
            storage_.emplace(entity, value);
        else
            registry_.emplace<uint64_t>(entity, value);
        return entity;
    }
    bool remove(entt::entity entity) {
        if (!registry_.valid(entity)) return false;
        if constexpr (bare) {
            storage_.erase(entity);
            registry_.storage<entt::entity>().erase(entity);
        } else {
            registry_.destroy(entity);
        }
        return true;
    }
    const uint64_t *get(entt::entity entity) {
        if constexpr (!bare) return registry_.try_get<uint64_t>(entity);
        return storage_.contains(entity) ? &storage_.get(entity) : nullptr;
    }
    uint64_t sum() {
        uint64_t total = 0;
        if constexpr (bare)
            for (uint64_t value : storage_) total += value;
        else
            registry_.view<uint64_t>().each([&](uint64_t value) { total += value; });
        return total;
    }
};

using SlotMaps = Group<Picks, FirkinSlots, Entt<false>, Entt<true>, CountedKeys>;
#else
using SlotMaps = Group<Picks, FirkinSlots, CountedKeys>;
#endif

struct Grow {
    static constexpr bool needs_map = false;
    static uint64_t expected(const Picks &work) { return work.operations; }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> & /*unused*/, const Picks &work) {
        uint64_t total = 0;
        for (size_t done = 0; done < work.operations; done += work.size) {
            Map map(0);
            for (size_t i = 0, size = work.size; i < size; i++) map.insert(i);
            clobber(&map);
            total += map.size();
        }
        return total;
    }
};

struct Reinsert {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Picks &work) { return work.operations; }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Picks &work) {
        uint64_t total = 0;
        auto *handles = state.map.handles.data();
        for (uint32_t pick : work.picks) {
            total += state.map.remove(handles[pick]);
            handles[pick] = state.map.insert(pick);
        }
        return total;
    }
};

struct Get {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Picks &work) {
        return sum_of(work.picks.begin(), work.operations);
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Picks &work) {
        uint64_t total = 0;
        for (uint32_t pick : work.picks)
            if (const uint64_t *value = state.map.get(state.map.handles[pick])) total += *value;
        return total;
    }
};

struct Sum : Iterate {
    static uint64_t expected(const Picks &work) { return work.operations * (work.size - 1) / 2; }
};

} // namespace

void add_slot_map_cases(std::vector<Case> &cases) {
    SlotMaps group{cases, "slot map"};
    for (size_t size : sizes) {
        group.add<Grow>("growing insert", size);
        group.add<Reinsert>("remove, insert", size);
        group.add<Get>("get", size);
        group.add<Sum>("iterate", size);
    }
}

} // namespace bench
