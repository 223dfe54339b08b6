// The column map beside boost::multi_index: a leaderboard by id, by score and by team.
#include "firkin_map.hpp"
#include "map_operations.hpp"

#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>

#define FK_NAME board
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(uint32_t, score) HASHED(uint32_t, team)
#include <firkin/column_map.h>

namespace bench {

namespace {

using Work = Workload<uint32_t>;

// An entry's id is its value and first score, and gives its team. Teams are small, since
// multi_index passes over an entry's whole team at every change.
constexpr uint32_t teams = 1 << 18;

class FirkinBoard : Pinned {
    BENCH_VERB static uint64_t sum(board_iter it, size_t most) {
        uint64_t total = 0;
        for (; most > 0 && board_next(&it); most--) total += *it.value;
        return total;
    }

    FIRKIN_CONTAINER(FirkinBoard, board)
    BENCH_VERB bool add(uint32_t id) { return board_add(&map_, id, id, {id, id % teams}) == FK_OK; }
    BENCH_VERB bool remove(uint32_t id) { return board_remove(&map_, id); }
    BENCH_VERB bool set_score(uint32_t id, uint32_t score) {
        return board_set_score(&map_, id, score);
    }
    BENCH_VERB uint64_t get(uint32_t id) const { return board_get_or(&map_, id, 0); }
    BENCH_VERB uint64_t sum() const { return sum(board_ascending_score(&map_), SIZE_MAX); }
    BENCH_VERB uint64_t sum_from(uint32_t score, size_t most) const {
        return sum(board_range_score(&map_, score, UINT32_MAX), most);
    }
};

namespace mi = boost::multi_index;

class BoostBoard {
    struct Row {
        uint32_t id, value, score, team;
    };
    mi::multi_index_container<
        Row, mi::indexed_by<mi::hashed_unique<mi::member<Row, uint32_t, &Row::id>>,
                            mi::ordered_non_unique<mi::member<Row, uint32_t, &Row::score>>,
                            mi::hashed_non_unique<mi::member<Row, uint32_t, &Row::team>>>>
        map_;

public:
    static std::string name() { return "multi_index"; }
    explicit BoostBoard(size_t capacity) { map_.reserve(capacity); }
    size_t size() const { return map_.size(); }
    BENCH_VERB bool add(uint32_t id) { return map_.insert({id, id, id, id % teams}).second; }
    BENCH_VERB bool remove(uint32_t id) { return map_.erase(id) != 0; }
    BENCH_VERB bool set_score(uint32_t id, uint32_t score) {
        auto found = map_.find(id);
        return found != map_.end() && map_.modify(found, [score](Row &row) { row.score = score; });
    }
    BENCH_VERB uint64_t get(uint32_t id) const {
        auto found = map_.find(id);
        return found == map_.end() ? 0 : found->value;
    }
    BENCH_VERB uint64_t sum() const { return sum_from(0, SIZE_MAX); }
    BENCH_VERB uint64_t sum_from(uint32_t score, size_t most) const {
        uint64_t total = 0;
        const auto &by_score = map_.get<1>();
        for (auto it = by_score.lower_bound(score); most > 0 && it != by_score.end(); ++it, most--)
            total += it->value;
        return total;
    }
};

struct Change {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) {
        work.pick(0, work.size);
        work.take(work.second_input, work.dealt += least_operations, least_operations);
        return {least_operations, least_operations};
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(Map &map, const Work &work) {
        uint64_t total = 0;
        const uint32_t *score = work.second_input.data();
        for (uint32_t id : work.input) total += map.set_score(id, *score++);
        return total;
    }
};

} // namespace

void add_column_map_cases(std::vector<Case> &cases) {
    Group<Work, FirkinBoard, BoostBoard>()
        .with<Insert<false>>("growing insert")
        .with<Find<true>>("hit")
        .with<Range>("range")
        .with<Iterate>("ascend")
        .with<Change>("change score")
        .with<Churn>("churn")
        .add(cases, "column map", random_keys<uint32_t>, sweep(256000));
}

} // namespace bench
