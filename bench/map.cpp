// The hash map, the set and the ordered map beside their peers.
#include "footprint.hpp"
#include "map_contenders.hpp"
#include "map_operations.hpp"
#include "words.hpp"

namespace bench {

namespace {

template <class Word, class Firkin, class Boost>
void add_integer_cases(std::vector<Case> &cases, const std::string &title) {
    const auto group = map_group<Word, Firkin, Boost>();
    group.add(cases, (title + " random").c_str(), random_keys<Word>, sweep(full_sweep));
    group.add(cases, (title + " sequential").c_str(), sequential_keys<Word>, sweep(full_sweep));
}

template <class... Maps>
void add_beside_ankerl(std::vector<Case> &cases, const char *title) {
#ifdef ANKERL_UNORDERED_DENSE_H
    const auto group = map_group<uint64_t, Maps..., DenseMap<uint64_t>>();
#else
    const auto group = map_group<uint64_t, Maps...>();
#endif
    group.add(cases, title, random_keys<uint64_t>, sweep(short_sweep));
}

} // namespace

void add_map_memory_cases([[maybe_unused]] std::vector<Case> &cases) {
#ifdef BENCH_MEASURES_MEMORY
    auto add = add_footprints<Workload<uint64_t>, FirkinMap64, BoostMap<uint64_t>>;
    add(cases, "map memory", "per entry", Resident::at_the_end, false, sweep(full_sweep));
    // The kernel's record of the peak is too coarse for smaller maps.
    add(cases, "map memory", "peak while growing", Resident::at_the_peak, false,
        sweep(full_sweep, 250000));
#endif
}

void add_map_cases(std::vector<Case> &cases) {
    add_integer_cases<uint64_t, FirkinMap64, BoostMap<uint64_t>>(cases, "map u64");
    add_integer_cases<uint32_t, FirkinMap32, BoostMap<uint32_t>>(cases, "map u32");
    add_integer_cases<uint64_t, FirkinSet64, BoostSet<uint64_t>>(cases, "set u64");
    add_integer_cases<uint32_t, FirkinSet32, BoostSet<uint32_t>>(cases, "set u32");
    map_group<const char *, FirkinWordMap, BoostWordMap>().add(cases, "map words", words,
                                                               sweep(full_sweep));
    // Only plain words are sure to fit.
    map_group<const char *, FirkinStringMap, BoostStringMap>().add(cases, "map fixed strings",
                                                                   words, sweep(50000));
    map_group<const char *, FirkinCopyingMap, BoostStringMap>().add(cases, "map copied strings",
                                                                    words, sweep(50000));
    map_group<uint64_t, FirkinLineMap, BoostMap<uint64_t, line>>().add(
        cases, "map 64-byte values", random_keys<uint64_t>, sweep(full_sweep));
    add_beside_ankerl<FirkinMap64, AbseilMap<uint64_t>, StbMap<uint64_t>>(cases, "map other peers");
    add_beside_ankerl<FirkinOrderedMap, SequencedMap>(cases, "ordered map");
    add_large_map_cases(cases);
}

} // namespace bench
