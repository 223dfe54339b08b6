// The sorted map and set beside abseil's B-trees.
#include "firkin_map.hpp"
#include "map_operations.hpp"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

struct standing {
    uint32_t score, player;
};

static int best_first(const standing *a, const standing *b) {
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (a->player > b->player) - (a->player < b->player);
}

#define FK_NAME timeline
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/sorted_map.h>

#define FK_NAME sorted_ids
#define FK_KEY uint32_t
#include <firkin/sorted_set.h>

#define FK_NAME ladder
#define FK_KEY standing
#define FK_VALUE uint32_t
#define FK_COMPARE best_first
#include <firkin/sorted_map.h>

namespace bench {

namespace {

// Many keys share a score.
BENCH_VERB inline standing standing_of(uint32_t key) {
    return {key >> 16, key};
}

template <class Key>
BENCH_VERB inline Key as_it_is(Key key) {
    return key;
}

FIRKIN_MAP(FirkinTimelineMap, timeline, uint64_t, uint64_t, , );
FIRKIN_MAP(FirkinLadder, ladder, uint32_t, uint32_t, standing_of, );
FIRKIN_SET(FirkinIds, sorted_ids, uint32_t);

class FirkinTimeline : Pinned {
    FIRKIN_CONTAINER(FirkinTimeline, timeline)
    BENCH_VERB void add(uint64_t key) { must(timeline_add(&map_, key, key)); }
    BENCH_VERB uint64_t sum_from(uint64_t key, size_t most) const {
        uint64_t total = 0;
        for (timeline_iter it = timeline_from(&map_, key); most > 0 && timeline_next(&it); most--)
            total += *it.value;
        return total;
    }
};

struct BestFirst {
    bool operator()(const standing &a, const standing &b) const {
        return a.score != b.score ? a.score > b.score : a.player < b.player;
    }
};

template <class Tree, class Key, auto stored>
class AbslMap {
    Tree tree_;

public:
    static std::string name() { return "absl"; }
    explicit AbslMap(size_t /*capacity*/) {}
    size_t size() const { return tree_.size(); }
    BENCH_VERB bool add(Key key) { return tree_.try_emplace(stored(key), key).second; }
    BENCH_VERB bool remove(Key key) { return tree_.erase(stored(key)) != 0; }
    BENCH_VERB uint64_t get(Key key) const {
        auto found = tree_.find(stored(key));
        return found == tree_.end() ? 0 : found->second;
    }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (const auto &entry : tree_) total += entry.second;
        return total;
    }
    BENCH_VERB uint64_t sum_from(Key key, size_t most) const {
        uint64_t total = 0;
        for (auto it = tree_.lower_bound(stored(key)); most > 0 && it != tree_.end(); ++it, most--)
            total += it->second;
        return total;
    }
};

using AbslTimeline = AbslMap<absl::btree_map<uint64_t, uint64_t>, uint64_t, as_it_is<uint64_t>>;
using AbslLadder = AbslMap<absl::btree_map<standing, uint32_t, BestFirst>, uint32_t, standing_of>;

class AbslIds {
    absl::btree_set<uint32_t> tree_;

public:
    static std::string name() { return "absl"; }
    explicit AbslIds(size_t /*capacity*/) {}
    size_t size() const { return tree_.size(); }
    BENCH_VERB bool add(uint32_t key) { return tree_.insert(key).second; }
    BENCH_VERB bool remove(uint32_t key) { return tree_.erase(key) != 0; }
    BENCH_VERB uint64_t get(uint32_t key) const { return tree_.contains(key) ? key : 0; }
    BENCH_VERB uint64_t sum() const {
        return std::accumulate(tree_.begin(), tree_.end(), uint64_t{0});
    }
};

template <class Key, class... Maps>
Group<Workload<Key>, Maps...> sorted_group() {
    return Group<Workload<Key>, Maps...>()
        .template with<Insert<false>>("growing insert")
        .template with<Find<true>>("hit")
        .template with<Find<false>>("miss")
        .template with<Iterate>("iterate")
        .template with<Churn>("churn");
}

} // namespace

void add_sorted_map_cases(std::vector<Case> &cases) {
    const std::vector<size_t> sizes = {1000, 10000, 100000, 1000000};
    const auto wide = sorted_group<uint64_t, FirkinTimelineMap, AbslTimeline>();
    wide.add(cases, "sorted map u64", random_keys<uint64_t>, sizes);
    wide.add(cases, "sorted map u64 ascending", sequential_keys<uint64_t>, sizes);
    sorted_group<uint32_t, FirkinIds, AbslIds>().add(cases, "sorted set u32", random_keys<uint32_t>,
                                                     sizes);
    sorted_group<uint32_t, FirkinLadder, AbslLadder>().add(cases, "sorted map FK_COMPARE",
                                                           random_keys<uint32_t>, sizes);
    Group<Workload<uint64_t>, FirkinTimeline, AbslTimeline>().with<Range>("range").add(
        cases, "sorted map bounds", random_keys<uint64_t>, sizes);
}

} // namespace bench
