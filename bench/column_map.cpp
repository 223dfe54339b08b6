// The column map beside boost::multi_index: a leaderboard by id, by score and by team.
#include "map_operations.hpp"

#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>

#include <algorithm>

#define FK_NAME board
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(uint32_t, score) HASHED(uint32_t, team)
#include <firkin/column_map.h>

namespace bench {

namespace {

using Work = Workload<uint32_t>;

// An entry's value is its first score, and gives its team. Teams are small, since multi_index
// passes over an entry's whole team at every change.
constexpr uint32_t teams = 1 << 18;

class FirkinBoard : Pinned {
    board map_{};

    static uint64_t sum(board_iter it, size_t most) {
        uint64_t total = 0;
        for (; most > 0 && board_next(&it); most--) total += *it.value;
        return total;
    }

public:
    static std::string name() { return "firkin"; }
    explicit FirkinBoard(size_t capacity) { must(board_init(&map_, fk_heap(), capacity)); }
    ~FirkinBoard() { board_free(&map_); }
    size_t size() const { return board_count(&map_); }
    bool add(uint32_t id, uint32_t value) {
        return board_add(&map_, id, value, {value, value % teams}) == FK_OK;
    }
    bool remove(uint32_t id) { return board_remove(&map_, id); }
    bool set_score(uint32_t id, uint32_t score) { return board_set_score(&map_, id, score); }
    const uint32_t *find(uint32_t id) { return board_find(&map_, id); }
    uint64_t sum() const { return sum(board_ascending_score(&map_), SIZE_MAX); }
    uint64_t sum_from(uint32_t score, size_t most) const {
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
    bool add(uint32_t id, uint32_t value) {
        return map_.insert({id, value, value, value % teams}).second;
    }
    bool remove(uint32_t id) { return map_.erase(id) != 0; }
    bool set_score(uint32_t id, uint32_t score) {
        auto found = map_.find(id);
        return found != map_.end() && map_.modify(found, [score](Row &row) { row.score = score; });
    }
    const uint32_t *find(uint32_t id) {
        auto found = map_.find(id);
        return found == map_.end() ? nullptr : &found->value;
    }
    uint64_t sum() const { return sum_from(0, SIZE_MAX); }
    uint64_t sum_from(uint32_t score, size_t most) const {
        uint64_t total = 0;
        const auto &by_score = map_.get<1>();
        for (auto it = by_score.lower_bound(score); most > 0 && it != by_score.end(); ++it, most--)
            total += it->value;
        return total;
    }
};

struct Change {
    static constexpr bool needs_map = true;
    static uint64_t expected(const Work &work) { return work.operations; }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Work &work) {
        uint64_t total = 0;
        for (uint32_t id : work.picks)
            total += state.map.set_score(id, nth_key<uint32_t>(state.oldest++));
        return total;
    }
};

// One operation is one entry's share of reading ten from a random score on.
struct Range {
    static constexpr bool needs_map = true;
    static constexpr size_t length = 10;
    static uint64_t expected(const Work &work) {
        std::vector<uint32_t> scores(work.keys.data(), work.keys.data() + work.size);
        std::sort(scores.begin(), scores.end());
        uint64_t total = 0;
        for (size_t i = 0; i < work.operations; i += length) {
            auto first = std::lower_bound(scores.begin(), scores.end(), work.picks[i]);
            total += sum_of(first, std::min(length, static_cast<size_t>(scores.end() - first)));
        }
        return total;
    }
    template <class Map>
    [[gnu::noinline]] static uint64_t run(State<Map> &state, const Work &work) {
        uint64_t total = 0;
        for (size_t i = 0; i < work.operations; i += length)
            total += state.map.sum_from(work.picks[i], length);
        return total;
    }
};

} // namespace

void add_column_map_cases(std::vector<Case> &cases) {
    Group<Work, FirkinBoard, BoostBoard> group{cases, "column map"};
    for (size_t size : {sizes[0], sizes[1] / 10}) {
        group.add<Insert<false>>("growing insert", size);
        group.add<Find<true>>("hit", size);
        group.add<Change>("change score", size);
        group.add<Churn>("churn", size);
        group.add<Range>("range", size);
        group.add<Iterate>("ascend", size);
    }
}

} // namespace bench
