// The example's server on real sockets: the UDP transport, beside bare sendto and recvfrom.
#include "harness.hpp"

#include <cstdio>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace bench {

namespace {

// As sockets/main.c prints them, in seconds and bytes.
struct Figures {
    double mean, median, percentile_99;
    double memory_at_start, memory_midway, memory_at_end;
    double sent, received; // For a bot and a tick.
    double joining, longest_gap;
    double inputs_on_time;
};

Figures play(const std::string &arguments) {
    const std::string command = "'" BENCH_SOCKETS "' " + arguments + " '" BENCH_SOCKETS ".pem'";
    FILE *pipe = popen(command.c_str(), "r"); // NOLINT(cert-env33-c): the build wrote the command.
    char line[256] = "";
    const bool has_line = pipe && std::fgets(line, sizeof line, pipe);
    Figures f{};
    if (!pipe || pclose(pipe) != 0 || !has_line ||
        !(std::istringstream(line) >> f.mean >> f.median >> f.percentile_99 >> f.memory_at_start >>
          f.memory_midway >> f.memory_at_end >> f.sent >> f.received >> f.joining >>
          f.longest_gap >> f.inputs_on_time))
        throw std::runtime_error(command + " failed");
    return f;
}

void describe(const std::string &what, const Figures &f) {
    std::printf(
        "\nsockets, %s: a tick takes %.2f ms in the median and %.2f at the 99th percentile; "
        "%.1f, %.1f and %.1f MB at the start, midway and at the end; %.0f bytes out and %.0f "
        "in for a bot and a tick; all joined in %.2f s, with at most %.1f ms between ticks; %.1f%% "
        "of inputs on time\n",
        what.c_str(), 1e3 * f.median, 1e3 * f.percentile_99, f.memory_at_start / 1e6,
        f.memory_midway / 1e6, f.memory_at_end / 1e6, f.sent, f.received, f.joining,
        1e3 * f.longest_gap, 100 * f.inputs_on_time);
}

Case playing(const std::string &game, size_t bots, int seconds) {
    const auto results = std::make_shared<std::vector<Figures>>();
    const auto over = [=](const std::string &wire) {
        return [=] {
            results->push_back(play(wire + " " + game + " " + std::to_string(bots) + " " +
                                    std::to_string(seconds)));
            return Sample{1e9 * results->back().mean, 0}; // It fails by itself if a bot is lost.
        };
    };
    return {"sockets", game, bots,
            [=] {
                return Contest{{{"firkin", over("udp")}, {"bare sockets", over("bare")}},
                               every_round(1, 0),
                               Rounds::one};
            },
            [=] {
                describe(game + ", encrypted", results->front());
                describe(game + ", bare", results->back());
            }};
}

} // namespace

void add_socket_cases(std::vector<Case> &cases, int seconds) {
    // The number is how far a ship sees. One core cannot decode the usual 320 for 256 bots.
    cases.push_back(playing("battle 128", 256, seconds));
    cases.push_back(playing("quiet 32", 256, (seconds + 3) / 4));
    cases.push_back(playing("battle 320", 64, (seconds + 3) / 4));
}

} // namespace bench
