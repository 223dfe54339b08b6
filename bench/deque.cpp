// The deque beside std::deque and boost::circular_buffer.
#include "firkin_map.hpp"
#include "map_operations.hpp"

#include <boost/circular_buffer.hpp>

#include <deque>

struct queued_event {
    uint64_t id, payload;
};

#define FK_NAME events
#define FK_VALUE queued_event
#include <firkin/deque.h>

namespace bench {

namespace {

using Work = Workload<uint64_t>;

class FirkinDeque : Pinned {
    FIRKIN_CONTAINER(FirkinDeque, events)
    BENCH_VERB void add(uint64_t id) { must(events_push_back(&map_, {id, 0})); }
    BENCH_VERB void refill(uint64_t id) { add(id); }
    BENCH_VERB uint64_t pop() {
        queued_event first{};
        events_pop_front(&map_, &first);
        return first.id;
    }
    BENCH_VERB void turn(uint64_t id, size_t limit) {
        must(events_push_ring(&map_, {id, 0}, limit));
    }
    BENCH_VERB uint64_t at(size_t index) const { return events_at(&map_, index)->id; }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (events_iter it = events_iterate(&map_); events_next(&it);) total += it.value->id;
        return total;
    }
};

// Popping checks for an empty queue, as Firkin's verb does.
template <class Queue>
class Peer {
protected:
    Queue queue_;

public:
    size_t size() const { return queue_.size(); }
    BENCH_VERB void refill(uint64_t id) { queue_.push_back({id, 0}); }
    BENCH_VERB uint64_t pop() {
        if (queue_.empty()) return 0;
        const uint64_t id = queue_.front().id;
        queue_.pop_front();
        return id;
    }
    BENCH_VERB uint64_t at(size_t index) const { return queue_[index].id; }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (const queued_event &one : queue_) total += one.id;
        return total;
    }
};

struct StdDeque : Peer<std::deque<queued_event>> {
    static std::string name() { return "std::deque"; }
    explicit StdDeque(size_t /*capacity*/) {}
    BENCH_VERB void add(uint64_t id) { queue_.push_back({id, 0}); }
    BENCH_VERB void turn(uint64_t id, size_t limit) {
        if (queue_.size() == limit) queue_.pop_front();
        add(id);
    }
};

// It never grows by itself.
struct CircularBuffer : Peer<boost::circular_buffer<queued_event>> {
    static std::string name() { return "circular_buffer"; }
    explicit CircularBuffer(size_t capacity) { queue_.set_capacity(capacity); }
    BENCH_VERB void add(uint64_t id) {
        if (queue_.full()) queue_.set_capacity(std::max<size_t>(8, 2 * queue_.capacity()));
        queue_.push_back({id, 0});
    }
    BENCH_VERB void turn(uint64_t id, size_t /*limit*/) { queue_.push_back({id, 0}); }
};

// The queue holds consecutive ids from `oldest` on, and a round moves that on by its length.
Round deal_turns(Work &work, uint64_t (*expected)(const Work &)) {
    work.oldest += work.churned;
    work.churned = whole_passes(work.size);
    work.take(work.input, work.oldest + work.size, work.churned);
    return {work.churned, expected(work)};
}

// One operation is a pop and a push. They come in bursts of this many each.
template <size_t burst>
struct Queue {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) {
        return deal_turns(work, [](const Work &dealt) -> uint64_t {
            return dealt.churned * dealt.oldest + uint64_t{dealt.churned} * (dealt.churned - 1) / 2;
        });
    }
    template <class Deque>
    [[gnu::noinline]] static uint64_t run(Deque &deque, const Work &work) {
        uint64_t total = 0;
        for (const uint64_t *id = work.input.data(), *end = id + work.input.size(); id < end;) {
            for (size_t i = 0; i < burst; i++) total += deque.pop();
            for (size_t i = 0; i < burst; i++) deque.refill(*id++);
        }
        return total;
    }
};

struct Ring {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) {
        return deal_turns(
            work, [](const Work &dealt) -> uint64_t { return dealt.oldest + dealt.churned; });
    }
    template <class Deque>
    [[gnu::noinline]] static uint64_t run(Deque &deque, const Work &work) {
        const size_t limit = work.size;
        for (uint64_t id : work.input) deque.turn(id, limit);
        return deque.at(0);
    }
};

struct Index {
    static constexpr bool needs_map = true;
    static Round deal(Work &work) { return {least_operations, work.pick(0, work.size)}; }
    template <class Deque>
    [[gnu::noinline]] static uint64_t run(Deque &deque, const Work &work) {
        uint64_t total = 0;
        for (uint64_t index : work.input) total += deque.at(index);
        return total;
    }
};

} // namespace

void add_deque_cases(std::vector<Case> &cases) {
    Group<Work, FirkinDeque, StdDeque, CircularBuffer>()
        .with<Insert<false>>("growing push")
        .with<Index>("index")
        .with<Iterate>("iterate")
        .with<Queue<1>>("pop and push")
        .with<Queue<50>>("bursts of 50")
        .with<Ring>("ring")
        .add(cases, "deque", sequential_keys<uint64_t>, {100, 1000, 10000, 100000, 1000000});
}

} // namespace bench
