// The harness of every benchmark: contenders take turns at the same work, and must agree on it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Sample {
    double seconds;
    uint64_t result; // A digest of the work done.
};

struct Contender {
    std::string name;
    std::function<Sample()> run;
};

struct Contest {
    std::vector<Contender> contenders; // Firkin first.
    size_t operations;                 // In one run.
    uint64_t expected;                 // Worked out without any contender.
};

struct Case {
    std::string group; // Cases of a group share their contenders, a table and a mean.
    std::string name;
    std::function<Contest()> prepare;         // Called only if the case is picked.
    std::function<void()> epilogue = nullptr; // Prints what is no time, after all the tables.
};

struct Timing {
    std::string contender;
    double nanoseconds; // Per operation: the median of the rounds.
};

struct Row {
    std::string name;
    std::vector<Timing> timings;
};

// Times `work`, which returns its digest.
template <class Work>
Sample timed(Work work) {
    auto start = std::chrono::steady_clock::now();
    uint64_t result = work();
    std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return {elapsed.count(), result};
}

// Makes the compiler forget what it knows about memory, so that repeated work is really repeated.
inline void clobber(const void *object) {
    asm volatile("" : : "r"(object) : "memory");
}

// Runs Firkin and the peers whose names match. Throws if a result is not the expected one.
Row run_case(const Case &which, const std::function<bool(const std::string &)> &wants_peer);

void print_heading(const std::string &group, const Row &first);
void print_row(const Row &row);
void print_means(const std::vector<Row> &rows);

void add_map_cases(std::vector<Case> &cases);
void add_multimap_cases(std::vector<Case> &cases);
void add_column_map_cases(std::vector<Case> &cases);
void add_perfect_map_cases(std::vector<Case> &cases);
void add_slot_map_cases(std::vector<Case> &cases);
void add_pool_cases(std::vector<Case> &cases);
void add_text_cases(std::vector<Case> &cases);
void add_codec_cases(std::vector<Case> &cases);
void add_world_cases(std::vector<Case> &cases);
void add_server_cases(std::vector<Case> &cases);

} // namespace bench
