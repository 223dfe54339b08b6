// Prints Markdown tables. A ratio is a peer's time over Firkin's, so above 1 Firkin is faster.
#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {

namespace {

// One for each peer, then one for the fastest of them.
std::vector<double> ratios(const Row &row) {
    std::vector<double> result;
    for (size_t i = 1; i < row.timings.size(); i++)
        result.push_back(row.timings[i].nanoseconds / row.timings[0].nanoseconds);
    result.push_back(*std::min_element(result.begin(), result.end()));
    return result;
}

void print_ratios(const std::vector<double> &values) {
    for (double value : values) std::printf(" %13.2fx |", value);
    std::printf("\n");
    (void)std::fflush(stdout);
}

} // namespace

void print_heading(const std::string &group, const Row &first) {
    std::printf("\n| %-26s | %9s |", group.c_str(), "firkin ns");
    for (size_t i = 1; i < first.timings.size(); i++)
        std::printf(" %14s |", first.timings[i].contender.c_str());
    std::printf(" %14s |\n|%s|----------:|", "fastest peer", std::string(28, '-').c_str());
    for (size_t i = 0; i < first.timings.size(); i++) std::printf("---------------:|");
    std::printf("\n");
}

void print_row(const Row &row) {
    std::printf("| %-26s | %9.2f |", row.name.c_str(), row.timings[0].nanoseconds);
    print_ratios(ratios(row));
}

void print_means(const std::vector<Row> &rows) {
    std::vector<double> means(rows.front().timings.size(), 1.0);
    for (const Row &row : rows) {
        std::vector<double> own = ratios(row);
        for (size_t i = 0; i < own.size(); i++)
            means[i] *= std::pow(own[i], 1.0 / static_cast<double>(rows.size()));
    }
    std::printf("| %-26s | %9s |", "geometric mean", "");
    print_ratios(means);
}

} // namespace bench
