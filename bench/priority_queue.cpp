// The priority queue beside boost's mutable 4-ary heap, and std::priority_queue, which has no
// handles. Neither peer has to keep ties in order.
#include "firkin_map.hpp"

#include <boost/heap/d_ary_heap.hpp>

#include <queue>
#include <set>

#define FK_NAME timers
#define FK_PRIORITY uint32_t
#define FK_VALUE uint32_t
#include <firkin/priority_queue.h>

namespace bench {

namespace {

using Work = Workload<uint32_t>;

struct Timer {
    uint32_t due, value;
    bool operator<(const Timer &other) const { return due > other.due; }
};

class FirkinQueue : Pinned {
    FIRKIN_CONTAINER(FirkinQueue, timers)
    using Handle = fk_handle;
    BENCH_VERB Handle add(uint32_t due) { return timers_push(&map_, due, due); }
    BENCH_VERB uint32_t pop() {
        uint32_t due = 0;
        timers_pop(&map_, &due, nullptr);
        return due;
    }
    BENCH_VERB void change(const Handle &handle, uint32_t due) {
        timers_set_priority(&map_, handle, due);
    }
    BENCH_VERB void remove(const Handle &handle) { timers_remove(&map_, handle); }
    uint32_t first() const { return *timers_priority(&map_, timers_first(&map_)); }
};

template <class Heap>
class Peer {
protected:
    Heap heap_;

public:
    BENCH_VERB auto add(uint32_t due) { return heap_.push({due, due}); }
    BENCH_VERB uint32_t pop() {
        const uint32_t due = heap_.top().due;
        heap_.pop();
        return due;
    }
};

using Mutable = boost::heap::d_ary_heap<Timer, boost::heap::arity<4>, boost::heap::mutable_<true>>;

struct BoostQueue : Peer<Mutable> {
    using Handle = Mutable::handle_type;
    static std::string name() { return "d_ary_heap"; }
    explicit BoostQueue(size_t /*capacity*/) {}
    BENCH_VERB void change(const Handle &handle, uint32_t due) {
        heap_.update(handle, {due, (*handle).value});
    }
    BENCH_VERB void remove(const Handle &handle) { heap_.erase(handle); }
    uint32_t first() const { return heap_.top().due; }
};

struct StdQueue : Peer<std::priority_queue<Timer>> {
    static std::string name() { return "std::priority_queue"; }
    explicit StdQueue(size_t /*capacity*/) {}
};

// Tells the order, but for that of equal priorities.
uint64_t digest(uint64_t so_far, uint32_t due) {
    return so_far * 3 + due;
}

// One operation is a push, and later a pop.
struct FillAndDrain {
    static constexpr bool needs_map = false;
    static Round deal(Work &work) {
        work.take(work.input, work.dealt += whole_passes(work.size), whole_passes(work.size));
        std::vector<uint32_t> sorted = work.input;
        for (auto first = sorted.begin(); first < sorted.end(); first += ptrdiff_t(work.size))
            std::sort(first, first + ptrdiff_t(work.size));
        return {sorted.size(), std::accumulate(sorted.begin(), sorted.end(), uint64_t{0}, digest)};
    }
    template <class Queue>
    [[gnu::noinline]] static uint64_t run(const Work &work) {
        uint64_t total = 0;
        for (const uint32_t *due = work.input.data(), *end = due + work.input.size(); due < end;) {
            Queue queue(0);
            for (size_t i = 0; i < work.size; i++) queue.add(*due++);
            for (size_t i = 0; i < work.size; i++) total = digest(total, queue.pop());
        }
        return total;
    }
};

// One operation takes the timer that is due, and sets it again for a random time later.
template <class... Queues>
Contest hold(size_t size) {
    struct State {
        std::multiset<uint32_t> model;
        std::vector<uint32_t> delays = std::vector<uint32_t>(least_operations);
        Dice dice;
    };
    auto state = std::make_shared<State>();
    for (size_t i = 0; i < size; i++) state->model.insert(state->dice.below(1 << 18));
    std::vector<uint32_t> first(state->model.begin(), state->model.end());
    state->dice.shuffle(first.data(), first.size());
    auto contender = [&](auto queue) {
        for (uint32_t due : first) queue->add(due);
        return Contender{queue->name(), [state, queue] {
                             return timed([&] {
                                 uint64_t total = 0;
                                 for (uint32_t delay : state->delays) {
                                     const uint32_t now = queue->pop();
                                     queue->add(now + delay);
                                     total = digest(total, now);
                                 }
                                 return total;
                             });
                         }};
    };
    return {{contender(std::make_shared<Queues>(0))...},
            [state] {
                uint64_t total = 0;
                for (uint32_t &delay : state->delays) {
                    auto timer = state->model.extract(state->model.begin());
                    total = digest(total, timer.value());
                    timer.value() += delay = state->dice.below(1 << 18);
                    state->model.insert(std::move(timer));
                }
                return Round{least_operations, total};
            },
            Rounds::few};
}

// One operation gives a random timer a random time, in place or by removing and pushing it.
template <bool in_place, class... Queues>
Contest reschedule(size_t size) {
    struct State {
        std::vector<uint32_t> dues;
        std::vector<Timer> changes = std::vector<Timer>(least_operations);
        Dice dice;
    };
    auto state = std::make_shared<State>();
    for (size_t i = 0; i < size; i++) state->dues.push_back(state->dice.below(1 << 30));
    auto contender = [&](auto queue) {
        auto handles = std::make_shared<std::vector<decltype(queue->add(0))>>();
        for (uint32_t due : state->dues) handles->push_back(queue->add(due));
        return Contender{queue->name(), [state, queue, handles] {
                             return timed([&] {
                                 for (const Timer &change : state->changes) {
                                     auto &handle = (*handles)[change.value];
                                     if (in_place) queue->change(handle, change.due);
                                     if (!in_place) queue->remove(handle);
                                     if (!in_place) handle = queue->add(change.due);
                                 }
                                 return uint64_t{queue->first()};
                             });
                         }};
    };
    return {{contender(std::make_shared<Queues>(0))...},
            [state, size] {
                for (Timer &change : state->changes) {
                    change = {state->dice.below(1 << 30), state->dice.below(size)};
                    state->dues[change.value] = change.due;
                }
                return Round{least_operations,
                             *std::min_element(state->dues.begin(), state->dues.end())};
            },
            Rounds::few};
}

} // namespace

void add_priority_queue_cases(std::vector<Case> &cases) {
    const std::vector<size_t> sizes = {100, 1000, 10000, 100000};
    Group<Work, FirkinQueue, BoostQueue, StdQueue>()
        .with<FillAndDrain>("fill and drain")
        .add(cases, "priority queue", random_keys<uint32_t>, sizes);
    for (size_t size : sizes)
        cases.push_back({"priority queue", "pop and push", size,
                         [=] { return hold<FirkinQueue, BoostQueue, StdQueue>(size); }});
    for (size_t size : sizes) {
        cases.push_back({"priority queue handles", "change", size,
                         [=] { return reschedule<true, FirkinQueue, BoostQueue>(size); }});
        cases.push_back({"priority queue handles", "remove and push", size,
                         [=] { return reschedule<false, FirkinQueue, BoostQueue>(size); }});
    }
}

} // namespace bench
