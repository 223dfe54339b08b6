// The hash map and the ordered map beside their peers.
#include "map_contenders.hpp"
#include "map_operations.hpp"

namespace bench {

namespace {

template <class Group>
void add_cases(const Group &group, std::initializer_list<size_t> map_sizes) {
    for (size_t size : map_sizes) {
        group.template add<Insert<true>>("presized insert", size);
        group.template add<Insert<false>>("growing insert", size);
        group.template add<Find<true>>("hit", size);
        group.template add<Find<false>>("miss", size);
        group.template add<Churn>("churn", size);
        group.template add<Iterate>("iterate", size);
    }
}

#ifdef ANKERL_UNORDERED_DENSE_H
template <class Word, class... Maps>
using WithAnkerl = Group<Workload<Word>, Maps..., DenseMap<Word>>;
#else
template <class Word, class... Maps>
using WithAnkerl = Group<Workload<Word>, Maps...>;
#endif

template <class Word, class Firkin>
using Maps = WithAnkerl<Word, Firkin, BoostMap<Word>, AbseilMap<Word>, StbMap<Word>>;

} // namespace

void add_map_cases(std::vector<Case> &cases) {
    add_cases(Maps<uint64_t, FirkinMap64>{cases, "map u64"}, {1000, 100000, 4000000});
    add_cases(Maps<uint32_t, FirkinMap32>{cases, "map u32"}, {1000, 100000, 4000000});
    // At 100,000 Firkin has just doubled. Here it is about to, which is its worst case.
    add_cases(Maps<uint64_t, FirkinMap64>{cases, "fullest map"}, {98000});
    add_cases(WithAnkerl<uint64_t, FirkinOrderedMap, SequencedMap>{cases, "ordered map"},
              {sizes[0], sizes[1]});
}

} // namespace bench
