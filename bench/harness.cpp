#include "harness.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {

namespace {

constexpr size_t least_rounds = 5;
constexpr size_t most_rounds = 21;
constexpr double enough_seconds = 1.5;

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

} // namespace

Row run_case(const Case &which, const std::function<bool(const std::string &)> &wants_peer) {
    Contest contest = which.prepare();
    std::vector<Contender> &all = contest.contenders;
    auto unwanted = [&](const Contender &peer) { return !wants_peer(peer.name); };
    all.erase(std::remove_if(all.begin() + 1, all.end(), unwanted), all.end());
    size_t count = all.size();
    if (count < 2) throw std::runtime_error("no peer is picked for " + which.name);

    std::vector<std::vector<double>> seconds(count);
    double spent = 0;
    for (size_t round = 0; round < least_rounds || (round < most_rounds && spent < enough_seconds);
         round++) {
        // In strict turns, so that nobody runs twice in a row on its own warm cache.
        for (size_t index = 0; index < count; index++) {
            const Contender &contender = all[index];
            Sample sample = contender.run();
            if (sample.result != contest.expected)
                throw std::runtime_error(contender.name + " got a wrong result in " + which.name);
            seconds[index].push_back(sample.seconds);
            spent += sample.seconds;
        }
    }
    Row row{which.name, {}};
    for (size_t i = 0; i < count; i++)
        row.timings.push_back(
            {all[i].name, median(seconds[i]) * 1e9 / static_cast<double>(contest.operations)});
    return row;
}

} // namespace bench
