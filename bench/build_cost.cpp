// The time that it takes to compile a file of many map types, and the size of its code.
#include "harness.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace bench {

namespace {

// Each type has a struct of its own as the value, and a function for each usual verb. In these
// texts @ is the type's number and $ its key.
constexpr char value_text[] = "typedef struct value@ { uint32_t words[1 + @ % 6]; } value@;\n";
// The same with five members, as a game would have it. Only Firkin's makes a schema too.
constexpr char plain_text[] = "typedef struct value@ { uint32_t words[1 + @ % 6]; float x, y; bool "
                              "on; int16_t n; } value@;\n";
constexpr char declared_text[] = R"(#include <firkin/declare.h>
FK_STRUCT(value@, (uint32_t, words, ARRAY(1 + @ % 6)), (float, x, STEP(0.01)), (float, y),
          (bool, on), (int16_t, n, DEFAULT(1)));
)";

constexpr char firkin_text[] = R"(#define FK_NAME map@
#define FK_KEY $
#define FK_VALUE value@
#include <firkin/map.h>
bool make@(map@ *m) { return map@_init(m, fk_heap(), 0) == FK_OK; }
void drop@(map@ *m) { map@_free(m); }
bool reserve@(map@ *m, size_t n) { return map@_reserve(m, n) == FK_OK; }
bool put@(map@ *m, $ k, value@ v) { return map@_put(m, k, v) == FK_OK; }
value@ *get_or_add@(map@ *m, $ k) { return map@_get_or_add(m, k, NULL); }
value@ *find@(map@ *m, $ k) { return map@_find(m, k); }
bool remove@(map@ *m, $ k) { return map@_remove(m, k); }
void clear@(map@ *m) { map@_clear(m); }
size_t sum@(map@ *m) {
    size_t total = map@_count(m);
    for (map@_iter it = map@_iterate(m); map@_next(&it);) total += it.value->words[0];
    return total;
}
)";

constexpr char boost_text[] = R"(#include <boost/unordered/unordered_flat_map.hpp>
using map@ = boost::unordered_flat_map<$, value@>;
void make@(map@ *m) { new (m) map@; }
void drop@(map@ *m) { m->~map@(); }
void reserve@(map@ *m, size_t n) { m->reserve(n); }
void put@(map@ *m, $ k, value@ v) { m->insert_or_assign(k, v); }
value@ *get_or_add@(map@ *m, $ k) { return &(*m)[k]; }
value@ *find@(map@ *m, $ k) {
    auto found = m->find(k);
    return found == m->end() ? nullptr : &found->second;
}
bool remove@(map@ *m, $ k) { return m->erase(k); }
void clear@(map@ *m) { m->clear(); }
size_t sum@(map@ *m) {
    size_t total = m->size();
    for (auto &entry : *m) total += entry.second.words[0];
    return total;
}
)";

std::string source_of(const char *value, const char *text, size_t types) {
    const char *const keys[] = {"uint32_t", "uint64_t", "int32_t", "uint16_t"};
    std::string source = "#include <stdint.h>\n";
    for (size_t type = 0; type < types; type++)
        for (char c : std::string(value) + text)
            source += c == '@'   ? std::to_string(type)
                      : c == '$' ? keys[type % 4]
                                 : std::string(1, c);
    return source;
}

// Gives `input` to a shell command.
void run(const std::string &command, const std::string &input) {
    FILE *pipe = popen(command.c_str(), "w"); // NOLINT(cert-env33-c): the build wrote the command.
    const bool written = pipe && std::fputs(input.c_str(), pipe) >= 0;
    if (!pipe || pclose(pipe) != 0 || !written) throw std::runtime_error("failed: " + command);
}

// What `size` calls text: code, constants and unwinding tables.
double text_bytes() {
    // NOLINTNEXTLINE(cert-env33-c): as above.
    FILE *pipe = popen("size '" BENCH_OBJECT "' | tail -n 1", "r");
    char line[256] = "";
    const bool has_line = pipe && std::fgets(line, sizeof line, pipe);
    if (pipe) pclose(pipe);
    if (!has_line) throw std::runtime_error("`size` gave nothing");
    return std::strtod(line, nullptr);
}

struct Build {
    std::string command, source;
    double milliseconds = 0, bytes = 0;
};

Build build_of(bool is_c, const std::string &flags, std::string source) {
    const std::string compiler =
        is_c ? "'" BENCH_CC "' -std=c11 -xc " : "'" BENCH_CXX "' -std=c++17 -xc++ ";
    return {compiler + flags + " " BENCH_INCLUDES " -c - -o '" BENCH_OBJECT "'", std::move(source)};
}

enum Side { boost_cpp, firkin_c, firkin_cpp };

// The same file for each side. One measurement gives times and sizes to all the cases that read it.
class Comparison {
public:
    Comparison(const std::string &flags, const std::string &firkins, std::string boosts)
        : builds{build_of(false, flags, std::move(boosts)), build_of(true, flags, firkins),
                 build_of(false, flags, firkins)} {}

    const Build &measured(Side side) {
        if (builds[side].bytes == 0) measure();
        return builds[side];
    }

private:
    // In turns, so that a slow minute slows every side. The quickest of three counts.
    void measure() {
        for (int round = 0; round < 3; round++)
            for (Build &build : builds) {
                const double took =
                    timed([&] { return run(build.command, build.source), uint64_t{0}; }).cost / 1e6;
                if (round == 0 || took < build.milliseconds) build.milliseconds = took;
                build.bytes = text_bytes();
            }
    }

    Build builds[3];
};

Contest contest_of(const std::shared_ptr<Comparison> &comparison, Side firkin,
                   double Build::*figure, const char *unit) {
    auto reading = [=](Side side) {
        return [=] { return Sample{comparison->measured(side).*figure, 0}; };
    };
    return {{{"firkin", reading(firkin)}, {"boost", reading(boost_cpp)}},
            every_round(1, 0),
            Rounds::one,
            unit};
}

} // namespace

void add_build_cases(std::vector<Case> &cases, size_t map_types) {
    std::vector<Case> declared, sizes;
    for (const std::string level : {"-O2", "-O0"}) {
        const std::string flags = level == "-O2" ? "-O2 -DNDEBUG" : "-O0";
        auto plain =
            std::make_shared<Comparison>(flags, source_of(value_text, firkin_text, map_types),
                                         source_of(value_text, boost_text, map_types));
        auto with_schemas =
            std::make_shared<Comparison>(flags, source_of(declared_text, firkin_text, map_types),
                                         source_of(plain_text, boost_text, map_types));
        for (Side side : {firkin_c, firkin_cpp}) {
            const std::string name = (side == firkin_c ? "C " : "C++ ") + level;
            cases.push_back({"compile time", name, map_types,
                             [=] { return contest_of(plain, side, &Build::milliseconds, "ms"); }});
            declared.push_back(
                {"declared compile time", name, map_types,
                 [=] { return contest_of(with_schemas, side, &Build::milliseconds, "ms"); }});
            sizes.push_back({"code size", name, map_types,
                             [=] { return contest_of(plain, side, &Build::bytes, "bytes"); }});
        }
    }
    cases.insert(cases.end(), declared.begin(), declared.end());
    cases.insert(cases.end(), sizes.begin(), sizes.end());
}

} // namespace bench
