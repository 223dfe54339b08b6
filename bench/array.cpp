// The array beside std::vector.
#include "firkin_map.hpp"
#include "map_operations.hpp"

#define FK_NAME array32
#define FK_VALUE uint32_t
#include <firkin/array.h>

#define FK_NAME array64
#define FK_VALUE uint64_t
#include <firkin/array.h>

namespace bench {

namespace {

class FirkinArray32 : Pinned {
    FIRKIN_CONTAINER(FirkinArray32, array32)
    FIRKIN_SUM(array32, value)
    BENCH_VERB void add(uint32_t value) { array32_push(&map_, value); }
};

class FirkinArray64 : Pinned {
    FIRKIN_CONTAINER(FirkinArray64, array64)
    FIRKIN_SUM(array64, value)
    BENCH_VERB void add(uint64_t value) { array64_push(&map_, value); }
};

template <class Word>
class Vector {
    std::vector<Word> values_;

public:
    static std::string name() { return "std::vector"; }
    explicit Vector(size_t capacity) { values_.reserve(capacity); }
    size_t size() const { return values_.size(); }
    BENCH_VERB void add(Word value) { values_.push_back(value); }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (Word value : values_) total += value;
        return total;
    }
};

template <class Word, class Firkin>
void add_cases(std::vector<Case> &cases, const char *title) {
    Group<Workload<Word>, Firkin, Vector<Word>>()
        .template with<Insert<true>>("reserved push")
        .template with<Insert<false>>("growing push")
        .template with<Iterate>("iterate")
        .add(cases, title, random_keys<Word>, sweep(short_sweep));
}

} // namespace

void add_array_cases(std::vector<Case> &cases) {
    add_cases<uint32_t, FirkinArray32>(cases, "array u32");
    add_cases<uint64_t, FirkinArray64>(cases, "array u64");
}

} // namespace bench
