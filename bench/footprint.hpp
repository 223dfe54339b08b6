// Cases that measure the memory of containers, as the resident size of a process.
#pragma once

#include "process.hpp"
#include "workload.hpp"

namespace bench {

#ifdef BENCH_MEASURES_MEMORY

// Small containers are measured many at a time, since pages are coarse.
inline size_t copies_for(Resident when, size_t size) {
    return when == Resident::at_the_peak ? 1 : whole_passes(size) / size;
}

template <class Map, class Work>
Sample footprint(Resident when, size_t size, bool presized) {
    const Work small(100, random_keys<uint64_t>(100)), work(size, random_keys<uint64_t>(size));
    auto make = [&](const Work &from) {
        auto map = std::make_unique<Map>(presized ? from.size : 0);
        from.fill(*map);
        if (map->size() != from.size) std::abort();
        return map;
    };
    std::vector<std::unique_ptr<Map>> maps(copies_for(when, size));
    auto make_all = [&] {
        for (auto &map : maps) map = make(work);
    };
    return {resident_growth(
                when, [&] { make(small); }, make_all),
            0};
}

template <class Work, class... Maps>
void add_footprints(std::vector<Case> &cases, const char *group, const char *name, Resident when,
                    bool presized, const std::vector<size_t> &sizes) {
    for (size_t size : sizes)
        cases.push_back(
            {group, name, size, [=] {
                 return Contest{
                     {Contender{Maps::name(),
                                [=] { return footprint<Maps, Work>(when, size, presized); }}...},
                     every_round(copies_for(when, size) * size, 0),
                     Rounds::one,
                     "bytes"};
             }});
}

#endif

} // namespace bench
