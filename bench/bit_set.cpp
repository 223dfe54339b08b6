// The bit set beside boost::dynamic_bitset.
#include "workload.hpp"

#include <boost/dynamic_bitset.hpp>
#include <firkin/bit_set.h>

namespace bench {

namespace {

class FirkinBits : Pinned {
    fk_bit_set set_{};

public:
    static std::string name() { return "firkin"; }
    explicit FirkinBits(size_t size) {
        must(fk_bit_set_init(&set_, fk_heap(), size));
        must(fk_bit_set_resize(&set_, size));
    }
    ~FirkinBits() { fk_bit_set_free(&set_); }
    BENCH_VERB void flip(size_t bit) { must(fk_bit_set_flip(&set_, bit)); }
    BENCH_VERB bool test(size_t bit) const { return fk_bit_set_contains(&set_, bit); }
    BENCH_VERB size_t count() const { return fk_bit_set_count(&set_); }
    BENCH_VERB void unite(const FirkinBits &other) { must(fk_bit_set_or(&set_, &other.set_)); }
    BENCH_VERB void subtract(const FirkinBits &other) { fk_bit_set_and_not(&set_, &other.set_); }
    BENCH_VERB bool intersects(const FirkinBits &other) const {
        return fk_bit_set_intersects(&set_, &other.set_);
    }
    BENCH_VERB size_t after(size_t bit) const { return fk_bit_set_find(&set_, bit + 1); }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (fk_bit_set_iter it = fk_bit_set_iterate(&set_); fk_bit_set_next(&it);) total += it.bit;
        return total;
    }
};

class BoostBits {
    boost::dynamic_bitset<uint64_t> set_;

public:
    static std::string name() { return "dynamic_bitset"; }
    explicit BoostBits(size_t size) : set_(size) {}
    BENCH_VERB void flip(size_t bit) { set_.flip(bit); }
    BENCH_VERB bool test(size_t bit) const { return set_.test(bit); }
    BENCH_VERB size_t count() const { return set_.count(); }
    BENCH_VERB void unite(const BoostBits &other) { set_ |= other.set_; }
    BENCH_VERB void subtract(const BoostBits &other) { set_ -= other.set_; }
    BENCH_VERB bool intersects(const BoostBits &other) const { return set_.intersects(other.set_); }
    BENCH_VERB size_t after(size_t bit) const { return set_.find_next(bit); }
    BENCH_VERB uint64_t sum() const {
        uint64_t total = 0;
        for (size_t bit = set_.find_first(); bit != set_.npos; bit = set_.find_next(bit))
            total += bit;
        return total;
    }
};

// Three sets of one size: a tenth of the bits, a tenth of the others, and one in a thousand.
struct Picture {
    std::vector<uint32_t> own, other, sparse, probes;
    std::vector<bool> is_own;
    size_t passes;

    explicit Picture(size_t size) : is_own(size), passes(std::max<size_t>(1, (1 << 24) / size)) {
        Dice dice;
        for (uint32_t bit = 0; bit < size; bit++) {
            const uint32_t roll = dice.below(1000);
            if (roll < 200) (roll < 100 ? own : other).push_back(bit);
            if (roll == 0) sparse.push_back(bit);
            is_own[bit] = roll < 100;
        }
        for (size_t i = 0; i < least_operations; i++) probes.push_back(dice.below(size));
    }
};

template <class Bits>
struct Sets {
    Bits own, other, sparse;
    explicit Sets(const Picture &picture)
        : own(picture.is_own.size()), other(picture.is_own.size()), sparse(picture.is_own.size()) {
        for (uint32_t bit : picture.own) own.flip(bit);
        for (uint32_t bit : picture.other) other.flip(bit);
        for (uint32_t bit : picture.sparse) sparse.flip(bit);
    }
};

template <class Bits, class Work>
Contender contender(const std::shared_ptr<Picture> &picture, Work work) {
    auto sets = std::make_shared<Sets<Bits>>(*picture);
    return {Bits::name(), [=] { return timed([&] { return work(*sets, *picture); }); }};
}

template <class Work>
void add_case(std::vector<Case> &cases, const char *name, Work work,
              Round (*round)(const Picture &)) {
    for (size_t size : {size_t{4096}, size_t{65536}, size_t{1} << 20})
        cases.push_back({"bit set", name, size, [=] {
                             auto picture = std::make_shared<Picture>(size);
                             const Round each = round(*picture);
                             return Contest{{contender<FirkinBits>(picture, work),
                                             contender<BoostBits>(picture, work)},
                                            every_round(each.operations, each.expected),
                                            Rounds::few};
                         }});
}

// Work on a whole set is counted by the word.
template <class Pass>
auto in_passes(Pass pass) {
    return [=](auto &sets, const Picture &picture) {
        uint64_t total = 0;
        for (size_t left = picture.passes; left > 0; left--) {
            total += pass(sets);
            clobber(&sets);
        }
        return total;
    };
}

Round by_word(const Picture &picture, uint64_t each) {
    return {picture.passes * picture.is_own.size() / 64, picture.passes * each};
}

uint64_t own_probes(const Picture &picture) {
    uint64_t total = 0;
    for (uint32_t bit : picture.probes) total += picture.is_own[bit];
    return total;
}

} // namespace

void add_bit_set_cases(std::vector<Case> &cases) {
    add_case(
        cases, "test",
        [](auto &sets, const Picture &picture) {
            uint64_t total = 0;
            for (uint32_t bit : picture.probes) total += sets.own.test(bit);
            return total;
        },
        [](const Picture &picture) {
            return Round{least_operations, own_probes(picture)};
        });
    add_case(
        cases, "flip",
        [](auto &sets, const Picture &picture) {
            for (int twice = 0; twice < 2; twice++)
                for (uint32_t bit : picture.probes) sets.own.flip(bit);
            return uint64_t{sets.own.test(picture.own[0])};
        },
        [](const Picture &) {
            return Round{2 * least_operations, 1};
        });
    add_case(
        cases, "find next",
        [](auto &sets, const Picture &picture) {
            uint64_t total = 0;
            for (uint32_t bit : picture.probes) total += sets.sparse.after(bit);
            return total;
        },
        [](const Picture &picture) {
            uint64_t total = 0;
            for (uint32_t bit : picture.probes) {
                auto next = std::upper_bound(picture.sparse.begin(), picture.sparse.end(), bit);
                total += next == picture.sparse.end() ? SIZE_MAX : *next;
            }
            return Round{least_operations, total};
        });
    add_case(cases, "iterate", in_passes([](auto &sets) { return sets.own.sum(); }),
             [](const Picture &picture) {
                 return by_word(
                     picture, std::accumulate(picture.own.begin(), picture.own.end(), uint64_t{0}));
             });
    add_case(cases, "count", in_passes([](auto &sets) { return sets.own.count(); }),
             [](const Picture &picture) { return by_word(picture, picture.own.size()); });
    add_case(cases, "or, and not", in_passes([](auto &sets) {
                 sets.own.unite(sets.other);
                 clobber(&sets);
                 sets.own.subtract(sets.other);
                 return sets.own.after(0) != SIZE_MAX;
             }),
             [](const Picture &picture) { return by_word(picture, 1); });
    add_case(cases, "intersects",
             in_passes([](auto &sets) { return !sets.own.intersects(sets.other); }),
             [](const Picture &picture) { return by_word(picture, 1); });
}

} // namespace bench
