// Runs the cases and prints their results, which report.sh turns into tables.
#include "harness.hpp"
#include "process.hpp"

#include <firkin/detail/window.h>

#include <regex.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace bench {

namespace {

constexpr char usage[] =
    "Usage: firkin_bench [SETTING=VALUE]... | sh bench/report.sh\n"
    "  FILTER=regex      cases, by group and operation\n"
    "  PEERS=regex       peers, by name\n"
    "  SIZES=1000-50000  a range of sizes; one number picks each row's nearest\n"
    "  EFFORT=3          so many times the rounds\n"
    "  HUGE_PAGES=no     turns transparent huge pages off\n"
    "  SMOKE=yes         one round at the smallest sizes, to check the benchmarks themselves";

struct Settings {
    std::string filter, peers, picked;
    size_t least = 0, most = SIZE_MAX;
    double effort = 1;
    bool huge_pages = true, smoke = false;

    // Whether it was understood. An empty value keeps the default.
    bool set(const std::string &name, const std::string &value) {
        char *end = nullptr;
        if (name == "FILTER" || name == "PEERS") {
            (name == "FILTER" ? filter : peers) = value;
            return true;
        }
        if (name == "HUGE_PAGES" || name == "SMOKE") {
            if (!value.empty()) (name == "SMOKE" ? smoke : huge_pages) = value == "yes";
            return value.empty() || value == "yes" || value == "no";
        }
        if (name != "SIZES" && name != "EFFORT") return false;
        if (value.empty()) return true;
        if (name == "EFFORT") {
            effort = std::strtod(value.c_str(), &end);
        } else {
            least = most = std::strtoull(value.c_str(), &end, 10);
            if (*end == '-') most = std::strtoull(end + 1, &end, 10);
        }
        return *end == 0 && effort > 0 && least <= most;
    }
};

Settings parse(const std::vector<std::string> &arguments) {
    Settings settings;
    for (const std::string &argument : arguments) {
        const size_t sign = argument.find('=');
        if (sign == std::string::npos ||
            !settings.set(argument.substr(0, sign), argument.substr(sign + 1)))
            throw std::runtime_error("Not understood: " + argument + "\n" + usage);
        if (sign + 1 < argument.size()) settings.picked += " " + argument;
    }
    return settings;
}

bool matches(const std::string &pattern, const std::string &text) {
    if (pattern.empty()) return true;
    regex_t compiled;
    if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
        throw std::runtime_error("No regular expression: " + pattern);
    const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return found;
}

std::vector<Case> all_cases(const Settings &settings) {
    std::vector<Case> cases;
    // Memory comes first, while the heap has no holes.
    for (auto add : {add_map_memory_cases,     add_perfect_memory_cases, add_map_cases,
                     add_unoptimised_cases,    add_multimap_cases,       add_column_map_cases,
                     add_perfect_map_cases,    add_slot_map_cases,       add_pool_cases,
                     add_deque_cases,          add_priority_queue_cases, add_bit_set_cases,
                     add_sorted_map_cases,     add_arena_cases,          add_array_cases,
                     add_hash_cases,           add_text_cases,           add_codec_cases,
                     add_container_tick_cases, add_system_cases,         add_world_cases,
                     add_prefab_cases,         add_server_cases,         add_prediction_cases})
        add(cases);
    add_socket_cases(cases, settings.smoke ? 1 : 60);
    add_build_cases(cases, settings.smoke ? 1 : 20);
    return cases;
}

// Whether no case of its row is nearer to `size`.
bool is_nearest(const Case &which, const std::vector<Case> &cases, size_t size) {
    auto distance = [&](const Case &c) { return std::max(c.size, size) - std::min(c.size, size); };
    return std::none_of(cases.begin(), cases.end(), [&](const Case &other) {
        return other.group == which.group && other.name == which.name &&
               distance(other) < distance(which);
    });
}

std::vector<Case> picked_cases(const Settings &settings) {
    const std::vector<Case> cases = all_cases(settings);
    std::vector<Case> picked;
    std::string rows;
    for (const Case &which : cases) {
        const std::string row = which.group + " " + which.name;
        if (rows.find("  " + row + "\n") == std::string::npos) rows += "  " + row + "\n";
        if (!matches(settings.filter, row)) continue;
        bool fits = which.size >= settings.least && which.size <= settings.most;
        if (settings.least == settings.most) fits = is_nearest(which, cases, settings.most);
        if (settings.smoke) fits = which.size <= 1024;
        if (fits) picked.push_back(which);
    }
    if (picked.empty()) throw std::runtime_error(rows + "None of these has a case that is picked.");
    return picked;
}

void run_case(const Case &which, const Settings &settings) {
    Contest contest = which.prepare();
    std::vector<Contender> &all = contest.contenders;
    auto unwanted = [&](const Contender &peer) { return !matches(settings.peers, peer.name); };
    all.erase(std::remove_if(all.begin() + 1, all.end(), unwanted), all.end());
    if (all.size() < 2) return;
    if (settings.smoke) contest.rounds = Rounds::one;

    const std::vector<double> costs = run_contest(contest, settings.effort);
    for (size_t i = 0; i < all.size(); i++)
        std::printf("%s\t%s\t%zu\t%s\t%.6g\t%s\n", which.group.c_str(), which.name.c_str(),
                    which.size, all[i].name.c_str(), costs[i], contest.unit);
    if (which.epilogue) which.epilogue();
    (void)std::fflush(stdout);
}

void run(const Settings &settings) {
    std::vector<Case> cases = picked_cases(settings);
    if (!settings.huge_pages) forbid_huge_pages();
    settle_malloc();
    std::printf("%s\t%s, SIMD %s, transparent huge pages: %s%s%s\n", BENCH_COMPILER,
                processor_name().c_str(), FK_SIMD_NAME, huge_page_mode().c_str(),
                settings.picked.empty() ? "" : ", with", settings.picked.c_str());
    for (auto next = cases.begin(); next != cases.end();) {
        const std::string group = next->group;
        (void)std::fprintf(stderr, "%s: %s", BENCH_COMPILER, group.c_str());
        const Sample spent = timed([&] {
            for (; next != cases.end() && next->group == group; ++next) {
                try {
                    run_case(*next, settings);
                } catch (const std::exception &error) {
                    throw std::runtime_error(" " + next->name + " at " +
                                             std::to_string(next->size) + ": " + error.what());
                }
                *next = {}; // The group's containers go with its last case.
            }
            return uint64_t{0};
        });
        (void)std::fprintf(stderr, ", %.1f s\n", spent.cost / 1e9);
    }
}

} // namespace

} // namespace bench

int main(int argc, char **argv) {
    try {
        bench::run(bench::parse({argv + 1, argv + argc}));
        return 0;
    } catch (const std::exception &error) {
        (void)std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
