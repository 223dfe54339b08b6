// Puts the benchmarks' verbs on a stamped map or set.
#pragma once

#include "workload.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FIRKIN_CONTAINER(Name, stamp)                                                              \
    stamp map_{};                                                                                  \
                                                                                                   \
public:                                                                                            \
    static std::string name() {                                                                    \
        return "firkin";                                                                           \
    }                                                                                              \
    explicit Name(size_t capacity) {                                                               \
        must(stamp##_init(&map_, fk_heap(), capacity));                                            \
    }                                                                                              \
    ~Name() {                                                                                      \
        stamp##_free(&map_);                                                                       \
    }                                                                                              \
    size_t size() const {                                                                          \
        return stamp##_count(&map_);                                                               \
    }

#define FIRKIN_SUM(stamp, member)                                                                  \
    BENCH_VERB uint64_t sum() const {                                                              \
        uint64_t total = 0;                                                                        \
        for (stamp##_iter it = stamp##_iterate(&map_); stamp##_next(&it);)                         \
            total += static_cast<uint64_t>(*it.member);                                            \
        return total;                                                                              \
    }

// `stored` makes what the verbs take of a `Key`, and `suffix` ends their names.
#define FIRKIN_MAP(Name, stamp, Key, Value, stored, suffix)                                        \
    class Name : Pinned {                                                                          \
        FIRKIN_CONTAINER(Name, stamp)                                                              \
        FIRKIN_SUM(stamp, value)                                                                   \
        BENCH_VERB bool add(Key key) {                                                             \
            return stamp##_add##suffix(&map_, stored(key), static_cast<Value>(value_of(key))) ==   \
                   FK_OK;                                                                          \
        }                                                                                          \
        BENCH_VERB bool remove(Key key) { return stamp##_remove##suffix(&map_, stored(key)); }     \
        BENCH_VERB uint64_t get(Key key) const {                                                   \
            const Value *value = stamp##_find##suffix(&map_, stored(key));                         \
            return value ? static_cast<uint64_t>(*value) : 0;                                      \
        }                                                                                          \
    }

#define FIRKIN_SET(Name, stamp, Key)                                                               \
    class Name : Pinned {                                                                          \
        FIRKIN_CONTAINER(Name, stamp)                                                              \
        FIRKIN_SUM(stamp, key)                                                                     \
        BENCH_VERB bool add(Key key) { return stamp##_add(&map_, key) == FK_OK; }                  \
        BENCH_VERB bool remove(Key key) { return stamp##_remove(&map_, key); }                     \
        BENCH_VERB uint64_t get(Key key) const { return stamp##_contains(&map_, key) ? key : 0; }  \
    }
// NOLINTEND(bugprone-macro-parentheses)
