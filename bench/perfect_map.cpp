// The perfect map beside cmph and boost's ordinary map.
#include "boost_map.hpp"
#include "footprint.hpp"
#include "map_operations.hpp"

#include <cmph.h>

#define FK_NAME perfect64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/perfect_map.h>

namespace bench {

namespace {

struct Table : Workload<uint64_t> {
    using Workload::Workload;
    template <class Map>
    void fill(Map &map) const {
        std::vector<uint64_t> keys;
        take(keys, 0, size);
        map.build(keys.data(), size);
    }
};

class FirkinPerfect : Pinned {
    perfect64 map_{};

public:
    static std::string name() { return "firkin"; }
    explicit FirkinPerfect(size_t /*capacity*/) {}
    ~FirkinPerfect() { perfect64_free(&map_); }
    size_t size() const { return map_.base.block ? perfect64_count(&map_) : 0; }
    void build(const uint64_t *keys, size_t count) {
        must(perfect64_build(&map_, fk_heap(), fk_heap(), keys, keys, count));
    }
    BENCH_VERB uint64_t get(uint64_t key) const {
        const uint64_t *value = perfect64_find(&map_, key);
        return value ? *value : 0;
    }
};

// cmph gives an index for any key, so the entries beside it tell absent keys apart.
template <CMPH_ALGO algorithm>
class Cmph {
    std::vector<char> packed_;
    std::vector<std::pair<uint64_t, uint64_t>> entries_;

    BENCH_VERB size_t index_of(const uint64_t &key) {
        return cmph_search_packed(packed_.data(), reinterpret_cast<const char *>(&key), sizeof key);
    }

public:
    static std::string name() { return std::string("cmph ") + cmph_names[algorithm]; }
    explicit Cmph(size_t /*capacity*/) {}
    size_t size() const { return entries_.size(); }
    void build(const uint64_t *keys, size_t count) {
        cmph_io_adapter_t *source =
            cmph_io_struct_vector_adapter(const_cast<uint64_t *>(keys), sizeof *keys, 0,
                                          sizeof *keys, static_cast<cmph_uint32>(count));
        cmph_config_t *config = cmph_config_new(source);
        cmph_config_set_algo(config, algorithm);
        cmph_t *function = cmph_new(config);
        cmph_config_destroy(config);
        cmph_io_struct_vector_adapter_destroy(source);
        if (!function) throw std::runtime_error("cmph found no function");
        packed_.resize(cmph_packed_size(function));
        cmph_pack(function, packed_.data());
        cmph_destroy(function);
        entries_.resize(count);
        for (size_t i = 0; i < count; i++) entries_[index_of(keys[i])] = {keys[i], keys[i]};
    }
    BENCH_VERB uint64_t get(uint64_t key) {
        size_t index = index_of(key);
        return index < entries_.size() && entries_[index].first == key ? entries_[index].second : 0;
    }
};

struct BoostTable : BoostMap<uint64_t> {
    using FromBoost::FromBoost;
    void build(const uint64_t *keys, size_t count) {
        for (size_t i = 0; i < count; i++) add(keys[i]);
    }
};

struct Build : Insert<true> {
    template <class Map>
    [[gnu::noinline]] static uint64_t run(const Table &work) {
        uint64_t total = 0;
        for (size_t done = 0; done < work.input.size(); done += work.size) {
            Map map(work.size);
            map.build(work.input.data() + done, work.size);
            clobber(&map);
            total += map.size();
        }
        return total;
    }
};

} // namespace

void add_perfect_memory_cases([[maybe_unused]] std::vector<Case> &cases) {
#ifdef BENCH_MEASURES_MEMORY
    add_footprints<Table, FirkinPerfect, BoostTable>(
        cases, "perfect map memory", "per entry", Resident::at_the_end, true, sweep(short_sweep));
#endif
}

void add_perfect_map_cases(std::vector<Case> &cases) {
    using Perfects = Group<Table, FirkinPerfect, Cmph<CMPH_CHD>, Cmph<CMPH_BDZ>, BoostTable>;
    Perfects().with<Find<true>>("hit").with<Find<false>>("miss").add(
        cases, "perfect map", random_keys<uint64_t>, sweep(short_sweep));
    Perfects().with<Build>("build").add(cases, "perfect map build", random_keys<uint64_t>,
                                        {1000, 100000, 1000000});
}

} // namespace bench
