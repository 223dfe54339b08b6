#include "harness.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {

namespace {

// `seconds` is what the average contender has had so far. A long round is steady enough by itself.
bool wants_more(Rounds rounds, double done, double seconds) {
    switch (rounds) {
    case Rounds::few: return (done < 3 && seconds < 0.03) || (done < 9 && seconds < 0.008);
    case Rounds::many: return (done < 3 && seconds < 0.5) || (done < 21 && seconds < 0.15);
    default: return false;
    }
}

// Of two middle values the lower, since noise only ever adds.
double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[(values.size() - 1) / 2];
}

} // namespace

std::vector<double> run_contest(const Contest &contest, double effort) {
    const size_t count = contest.contenders.size();
    std::vector<std::vector<double>> costs(count);
    double done = 0, seconds = 0;
    do {
        const Round round = contest.deal();
        // In strict turns, so that nobody runs twice in a row on its own warm cache.
        for (size_t index = 0; index < count; index++) {
            const Contender &contender = contest.contenders[index];
            const Sample sample = contender.run();
            if (sample.result != round.expected)
                throw std::runtime_error(contender.name + " got a wrong result");
            costs[index].push_back(sample.cost / static_cast<double>(round.operations));
            seconds += sample.cost / 1e9 / static_cast<double>(count);
        }
    } while (wants_more(contest.rounds, ++done / effort, seconds / effort));

    std::vector<double> medians(count);
    std::transform(costs.begin(), costs.end(), medians.begin(), median);
    return medians;
}

} // namespace bench
