// The harness of every benchmark: contenders take turns at the same work, and must agree on it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Sample {
    double cost;     // Nanoseconds, unless the contest has another unit.
    uint64_t result; // A digest of the work done.
};

struct Contender {
    std::string name;
    std::function<Sample()> run;
};

struct Round {
    size_t operations;
    uint64_t expected; // Worked out without any contender.
};

enum class Rounds {
    one,  // For what does not vary.
    few,  // For one size of a sweep, whose mean evens out the rest.
    many, // For a figure that stands alone.
};

struct Contest {
    std::vector<Contender> contenders; // Firkin first.
    std::function<Round()> deal;       // Makes the input of the next round.
    Rounds rounds = Rounds::many;
    const char *unit = "ns";
};

struct Case {
    std::string group; // Cases of a group share their contenders, a table and a mean.
    std::string name;  // Cases of one name are a row of that table.
    size_t size;
    std::function<Contest()> prepare;         // Called only if the case is picked.
    std::function<void()> epilogue = nullptr; // Prints notes for the report.
};

inline std::function<Round()> every_round(size_t operations, uint64_t expected) {
    return [=] { return Round{operations, expected}; };
}

// Times `work`, which returns its digest.
template <class Work>
Sample timed(Work work) {
    auto start = std::chrono::steady_clock::now();
    uint64_t result = work();
    std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    return {elapsed.count(), result};
}

// Makes the compiler forget what it knows about memory, so that repeated work is really repeated.
inline void clobber(const void *object) {
    asm volatile("" : : "r"(object) : "memory");
}

// Each contender's median cost of an operation. `effort` scales the number of rounds. Throws if a
// result is not the expected one.
std::vector<double> run_contest(const Contest &contest, double effort);

void add_map_memory_cases(std::vector<Case> &cases);
void add_perfect_memory_cases(std::vector<Case> &cases);
void add_map_cases(std::vector<Case> &cases);
void add_large_map_cases(std::vector<Case> &cases);
void add_unoptimised_cases(std::vector<Case> &cases);
void add_multimap_cases(std::vector<Case> &cases);
void add_column_map_cases(std::vector<Case> &cases);
void add_perfect_map_cases(std::vector<Case> &cases);
void add_slot_map_cases(std::vector<Case> &cases);
void add_pool_cases(std::vector<Case> &cases);
void add_deque_cases(std::vector<Case> &cases);
void add_priority_queue_cases(std::vector<Case> &cases);
void add_bit_set_cases(std::vector<Case> &cases);
void add_sorted_map_cases(std::vector<Case> &cases);
void add_arena_cases(std::vector<Case> &cases);
void add_array_cases(std::vector<Case> &cases);
void add_hash_cases(std::vector<Case> &cases);
void add_text_cases(std::vector<Case> &cases);
void add_codec_cases(std::vector<Case> &cases);
void add_container_tick_cases(std::vector<Case> &cases);
void add_system_cases(std::vector<Case> &cases);
void add_world_cases(std::vector<Case> &cases);
void add_prefab_cases(std::vector<Case> &cases);
void add_server_cases(std::vector<Case> &cases);
void add_prediction_cases(std::vector<Case> &cases);
void add_socket_cases(std::vector<Case> &cases, int seconds);
void add_build_cases(std::vector<Case> &cases, size_t map_types);

} // namespace bench
