// The slot map beside EnTT, or without that beside a hash map whose keys count up.
#include "firkin_map.hpp"
#include "map_operations.hpp"

#if __has_include(<entt/entity/registry.hpp>)
#include <entt/entity/registry.hpp>
#else
#include "boost_map.hpp"
#endif

#define FK_NAME slots64
#define FK_VALUE uint64_t
#include <firkin/slot_map.h>

namespace bench {

namespace {

// The values are 0 to size - 1, and a pick is one of them.
struct Picks : Workload<uint32_t> {
    using Workload::Workload;
    template <class Map>
    void fill(Map &map) const {
        for (size_t i = 0; i < size; i++) map.handles.push_back(map.insert(i));
    }
};

class FirkinSlots : Pinned {
    FIRKIN_CONTAINER(FirkinSlots, slots64)
    FIRKIN_SUM(slots64, value)
    std::vector<fk_handle> handles;
    BENCH_VERB fk_handle insert(uint64_t value) { return slots64_insert(&map_, value); }
    BENCH_VERB bool remove(fk_handle handle) { return slots64_remove(&map_, handle); }
    BENCH_VERB const uint64_t *get(fk_handle handle) { return slots64_get(&map_, handle); }
};

#ifdef ENTT_VERSION
// With `bare`, it reads through the storage itself, which spares the registry's lookup of it.
template <bool bare>
class Entt : Pinned {
    entt::registry registry_;
    entt::storage_for_t<uint64_t> &storage_ = registry_.storage<uint64_t>();

public:
    std::vector<entt::entity> handles;
    static std::string name() {
        return bare ? "EnTT " ENTT_VERSION " storage" : "EnTT " ENTT_VERSION " registry";
    }
    explicit Entt(size_t capacity) { storage_.reserve(capacity); }
    size_t size() const { return storage_.size(); }
    BENCH_VERB entt::entity insert(uint64_t value) {
        entt::entity entity = registry_.create();
        if constexpr (bare)
            storage_.emplace(entity, value);
        else
            registry_.emplace<uint64_t>(entity, value);
        return entity;
    }
    BENCH_VERB bool remove(entt::entity entity) {
        if (!registry_.valid(entity)) return false;
        if constexpr (bare) {
            storage_.erase(entity);
            registry_.storage<entt::entity>().erase(entity);
        } else {
            registry_.destroy(entity);
        }
        return true;
    }
    BENCH_VERB const uint64_t *get(entt::entity entity) {
        if constexpr (!bare) return registry_.try_get<uint64_t>(entity);
        return storage_.contains(entity) ? &storage_.get(entity) : nullptr;
    }
    BENCH_VERB uint64_t sum() {
        uint64_t total = 0;
        if constexpr (bare)
            for (uint64_t value : storage_) total += value;
        else
            registry_.view<uint64_t>().each([&](uint64_t value) { total += value; });
        return total;
    }
};

using SlotMaps = Group<Picks, FirkinSlots, Entt<false>, Entt<true>>;
#else
class CountedKeys {
    boost::unordered_flat_map<uint64_t, uint64_t> map_;
    uint64_t last_ = 0;

public:
    std::vector<uint64_t> handles;
    static std::string name() { return boost_name(); }
    explicit CountedKeys(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    BENCH_VERB uint64_t insert(uint64_t value) {
        return map_.try_emplace(++last_, value).first->first;
    }
    BENCH_VERB bool remove(uint64_t handle) { return map_.erase(handle) != 0; }
    BENCH_VERB const uint64_t *get(uint64_t handle) {
        auto found = map_.find(handle);
        return found == map_.end() ? nullptr : &found->second;
    }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (const auto &entry : map_) total += entry.second;
        return total;
    }
};

using SlotMaps = Group<Picks, FirkinSlots, CountedKeys>;
#endif

struct Grow : Insert<false> {
    template <class Map>
    [[gnu::noinline]] static uint64_t run(const Picks &work) {
        uint64_t total = 0;
        for (size_t done = 0; done < work.input.size(); done += work.size) {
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
    static Round deal(Picks &work) {
        work.pick(0, work.size);
        return {least_operations, least_operations};
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(Map &map, const Picks &work) {
        uint64_t total = 0;
        auto *handles = map.handles.data();
        for (uint32_t pick : work.input) {
            total += map.remove(handles[pick]);
            handles[pick] = map.insert(pick);
        }
        return total;
    }
};

struct Get : Find<true> {
    template <class Map>
    [[gnu::noinline]] static uint64_t run(Map &map, const Picks &work) {
        uint64_t total = 0;
        const auto *handles = map.handles.data();
        for (uint32_t pick : work.input)
            if (const uint64_t *value = map.get(handles[pick])) total += *value;
        return total;
    }
};

} // namespace

void add_slot_map_cases(std::vector<Case> &cases) {
    SlotMaps()
        .with<Grow>("growing insert")
        .with<Get>("get")
        .with<Iterate>("iterate")
        .with<Reinsert>("remove, insert")
        .add(cases, "slot map", sequential_keys<uint32_t>, sweep(short_sweep));
}

} // namespace bench
