// The byte hash beside XXH3, both inlined, with a length and a seed that are known only at run
// time.
#include "workload.hpp"

#include <firkin/hash.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bench {

namespace {

struct FirkinHash {
    static std::string name() { return "firkin"; }
    BENCH_VERB static uint64_t of(const void *data, size_t size, uint64_t seed) {
        return fk_hash_bytes(data, size, seed);
    }
};

struct Xxh3 {
    static std::string name() {
        return "XXH3 " + std::to_string(XXH_VERSION_MAJOR) + "." +
               std::to_string(XXH_VERSION_MINOR) + "." + std::to_string(XXH_VERSION_RELEASE);
    }
    BENCH_VERB static uint64_t of(const void *data, size_t size, uint64_t seed) {
        return XXH3_64bits_withSeed(data, size, seed);
    }
};

// Keys at any alignment in a text that fits the first cache.
struct Slices {
    struct Slice {
        uint16_t start, size;
    };
    static constexpr size_t starts = 8192;
    unsigned char text[starts + 64];
    std::vector<Slice> slices{least_operations};
    uint64_t seed = 0;
    Dice dice;

    Slices() {
        for (unsigned char &byte : text) byte = static_cast<unsigned char>(dice.below(256));
    }

    void deal(size_t least, size_t most) {
        seed = scrambled<uint64_t>(dice.rolls);
        for (Slice &slice : slices)
            slice = {static_cast<uint16_t>(dice.below(starts)),
                     static_cast<uint16_t>(least + dice.below(most - least + 1))};
    }

    template <class Hash>
    [[gnu::noinline]] uint64_t sum() const {
        uint64_t total = 0;
        for (Slice slice : slices) total += Hash::of(text + slice.start, slice.size, seed);
        return total;
    }
};

// The hashes differ, so each is held to a second pass of its own.
template <class Hash>
Contender hashing(const std::shared_ptr<Slices> &keys) {
    return {Hash::name(), [keys] {
                Sample sample = timed([&] { return keys->sum<Hash>(); });
                clobber(keys.get());
                sample.result -= keys->sum<Hash>();
                return sample;
            }};
}

Contest contest(size_t least, size_t most) {
    auto keys = std::make_shared<Slices>();
    auto deal = [=] {
        keys->deal(least, most);
        return Round{least_operations, 0};
    };
    return {{hashing<FirkinHash>(keys), hashing<Xxh3>(keys)},
            deal,
            least == most ? Rounds::few : Rounds::many};
}

std::string lengths(size_t least, size_t most) {
    return std::to_string(least) + " to " + std::to_string(most) + " bytes";
}

} // namespace

void add_hash_cases(std::vector<Case> &cases) {
    size_t least = 1;
    for (size_t most : {3U, 8U, 16U, 32U, 64U}) {
        for (size_t size = least; size <= most; size++)
            cases.push_back(
                {"hash fixed", lengths(least, most), size, [=] { return contest(size, size); }});
        least = most + 1;
    }
    for (size_t most : {8U, 16U, 32U, 64U})
        cases.push_back({"hash mixed", lengths(1, most), most, [=] { return contest(1, most); }});
}

} // namespace bench
