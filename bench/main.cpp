// Usage: firkin_bench [FILTER [PEERS]]. Both are regular expressions: one picks cases by group and
// name, the other peers.
#include "harness.hpp"

#include <firkin/detail/window.h>

#include <cstdio>
#include <regex>

namespace {

int run(const std::regex &filter, const std::regex &peers) {
    auto wants_peer = [&](const std::string &name) { return std::regex_search(name, peers); };
    std::vector<bench::Case> cases;
    bench::add_map_cases(cases);
    bench::add_multimap_cases(cases);
    bench::add_column_map_cases(cases);
    bench::add_perfect_map_cases(cases);
    bench::add_slot_map_cases(cases);
    bench::add_pool_cases(cases);
    bench::add_text_cases(cases);
    bench::add_codec_cases(cases);
    bench::add_world_cases(cases);
    bench::add_server_cases(cases);

    std::printf("Compiler %s, SIMD %s. A ratio is the peer's time over Firkin's.\n", __VERSION__,
                FK_SIMD_NAME);
    std::vector<bench::Row> rows;
    std::vector<std::function<void()>> epilogues;
    std::string group;
    for (const bench::Case &which : cases) {
        if (!std::regex_search(which.group + " " + which.name, filter)) continue;
        if (which.group != group && !rows.empty()) {
            bench::print_means(rows);
            rows.clear();
        }
        group = which.group;
        rows.push_back(bench::run_case(which, wants_peer));
        if (rows.size() == 1) bench::print_heading(group, rows.back());
        bench::print_row(rows.back());
        if (which.epilogue) epilogues.push_back(which.epilogue);
    }
    if (!rows.empty()) {
        bench::print_means(rows);
        for (const auto &print : epilogues) print();
        return 0;
    }
    (void)std::fprintf(stderr, "No case matches the filter. The cases are:\n");
    for (const bench::Case &which : cases)
        (void)std::fprintf(stderr, "  %s %s\n", which.group.c_str(), which.name.c_str());
    return 2;
}

} // namespace

int main(int argc, char **argv) {
    try {
        return run(std::regex(argc > 1 ? argv[1] : ""), std::regex(argc > 2 ? argv[2] : ""));
    } catch (const std::regex_error &error) {
        (void)std::fprintf(stderr, "A filter is no regular expression: %s\n", error.what());
        return 2;
    } catch (const std::exception &error) {
        (void)std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
