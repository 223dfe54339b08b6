// The codec, beside the least that could be done with the same bytes. Times are per call.
#include "workload.hpp"

#include <firkin/arena.h>
#include <firkin/codec.h>

#include <cstdio>
#include <cstring>
#include <memory>

#define FK_NAME levels
#define FK_KEY int32_t
#define FK_VALUE uint8_t
#include <firkin/map.h>

namespace bench {

namespace {

struct Shape {
    const char *name;
    int32_t inserted, step; // Only every `step`th key stays.
    size_t calls;           // In one run.
    bool is_random = false;

    int32_t key(int32_t n) const {
        return is_random ? static_cast<int32_t>(scrambled<uint32_t>(static_cast<size_t>(n))) : n;
    }
};

constexpr Shape shapes[] = {{"thinned", 1024, 4, 2000}, {"100000", 100000, 1, 10}};
constexpr Shape random_shape = {"100000 random", 100000, 1, 10, true};

// A state, others to compare it with, and a receiver. Every allocation of theirs is counted.
struct Link : Pinned {
    size_t allocations = 0;
    levels state{}, copy{}, one_changed{}, some_changed{}, receiver{};
    fk_arena arena{};
    std::vector<unsigned char> out, payload, forth, back;
    std::vector<int32_t> keys; // The entries, in the order of their insertion.
    std::vector<uint8_t> values;

    explicit Link(const Shape &shape) {
        fk_allocator counted{count_and_resize, &allocations};
        must(fk_arena_init_virtual(&arena, size_t{1} << 28));
        must(levels_init(&state, counted, 0));
        must(levels_init(&receiver, counted, 0));
        for (int32_t n = 0; n < shape.inserted; n++)
            must(levels_put(&state, shape.key(n), static_cast<uint8_t>(n)));
        for (int32_t n = 0; n < shape.inserted; n++) {
            if (n % shape.step != 0) {
                levels_remove(&state, shape.key(n));
            } else {
                keys.push_back(shape.key(n));
                values.push_back(static_cast<uint8_t>(n));
            }
        }
        for (levels *other : {&copy, &one_changed, &some_changed})
            must(levels_clone(other, counted, &state));
        ++*levels_find(&one_changed, shape.key(500));
        for (int32_t n = 0; n < shape.inserted; n += 100 * shape.step)
            ++*levels_find(&some_changed, shape.key(n));

        out.resize(levels_bytes(&state).size);
        payload = written(encode());
        forth = written(delta(state, some_changed));
        back = written(delta(some_changed, state));
        decode();
    }

    ~Link() {
        for (levels *map : {&state, &copy, &one_changed, &some_changed, &receiver})
            levels_free(map);
        fk_arena_free(&arena);
    }

    std::vector<unsigned char> written(size_t size) const {
        return {out.data(), out.data() + size};
    }

    size_t encode() {
        size_t size = 0;
        must(
            fk_encode(levels_type(), levels_bytes(&state), out.data(), out.size(), &size, nullptr));
        return size;
    }

    size_t decode() {
        must(fk_decode(levels_base(&receiver), {payload.data(), payload.size()},
                       fk_arena_allocator(&arena), nullptr));
        return levels_count(&receiver);
    }

    // The receiver has room for them all.
    size_t insert() {
        levels_clear(&receiver);
        for (size_t i = 0; i < keys.size(); i++) must(levels_put(&receiver, keys[i], values[i]));
        return levels_count(&receiver);
    }

    size_t delta(const levels &from, const levels &to) {
        size_t size = 0;
        must(fk_encode_delta(levels_type(), levels_bytes(&from), levels_bytes(&to),
                             fk_arena_allocator(&arena), out.data(), out.size(), &size, nullptr));
        return size;
    }

    size_t apply() {
        const auto &bytes = *levels_find(&receiver, 0) == 0 ? forth : back;
        must(fk_apply_delta(levels_base(&receiver), {bytes.data(), bytes.size()},
                            fk_arena_allocator(&arena), nullptr));
        return levels_count(&receiver);
    }

    size_t checksum() const {
        uint64_t sum = 0;
        must(fk_checksum(levels_type(), levels_bytes(&state), &sum, nullptr));
        return sum;
    }

    size_t copy_block() {
        std::memcpy(out.data(), levels_bytes(&state).data, out.size());
        return out[0];
    }

    size_t compare_blocks() const {
        return std::memcmp(levels_bytes(&state).data, levels_bytes(&copy).data, out.size()) == 0;
    }

    size_t iterate() const {
        size_t sum = 0;
        for (levels_iter it = levels_iterate(&state); levels_next(&it);)
            sum += static_cast<size_t>(*it.key) + *it.value;
        return sum;
    }
};

// The contenders do different work, so each is held to its own first result.
template <class Work>
Contender repeating(const char *name, const std::shared_ptr<Link> &link, size_t calls, Work work) {
    size_t first = std::invoke(work, *link);
    return {name, [=] {
                return timed([&] {
                    uint64_t agreeing = 0;
                    for (size_t i = 0; i < calls; i++) {
                        clobber(link.get());
                        agreeing += std::invoke(work, *link) == first;
                    }
                    return agreeing;
                });
            }};
}

template <class Work, class Floor>
void add(std::vector<Case> &cases, const char *group, const char *name, const Shape &shape,
         Work work, const char *floor_name, Floor floor) {
    cases.push_back(
        {group, std::string(name) + " " + shape.name, static_cast<size_t>(shape.inserted), [=] {
             auto link = std::make_shared<Link>(shape);
             return Contest{{repeating("firkin", link, shape.calls, work),
                             repeating(floor_name, link, shape.calls, floor)},
                            every_round(shape.calls, shape.calls)};
         }});
}

template <class Work, class Floor>
void add(std::vector<Case> &cases, const char *group, const char *name, Work work,
         const char *floor_name, Floor floor) {
    for (const Shape &shape : shapes) add(cases, group, name, shape, work, floor_name, floor);
}

void print_sizes() {
    std::printf("\n| codec bytes | entries |     block | payload | one change | 1%% changed | "
                "allocations |\n"
                "|-------------|--------:|----------:|--------:|-----------:|-----------:|---------"
                "---:|\n");
    for (const Shape &shape : shapes) {
        Link link(shape);
        link.allocations = 0;
        for (int tick = 0; tick < 100; tick++) {
            link.encode();
            link.decode();
            link.delta(link.state, link.some_changed);
            link.apply();
        }
        std::printf("| %-11s | %7zu | %9zu | %7zu | %10zu | %10zu | %11zu |\n", shape.name,
                    levels_count(&link.state), link.out.size(), link.payload.size(),
                    link.delta(link.state, link.one_changed), link.forth.size(), link.allocations);
    }
}

} // namespace

void add_codec_cases(std::vector<Case> &cases) {
    auto encode = [](Link &link) { return link.encode(); };
    auto unchanged = [](Link &link) { return link.delta(link.state, link.copy); };
    add(cases, "codec encode", "encode", encode, "iteration",
        [](Link &link) { return link.iterate(); });
    add(cases, "codec compare", "no change", unchanged, "memcmp",
        [](Link &link) { return link.compare_blocks(); });
    auto decode = [](Link &link) { return link.decode(); };
    for (const Shape &shape : {shapes[0], shapes[1], random_shape})
        add(cases, "codec decode", "decode", shape, decode, "typed inserts",
            [](Link &link) { return link.insert(); });

    auto beside_copy = [&](const char *name, auto work) {
        add(cases, "codec", name, work, "memcpy", [](Link &link) { return link.copy_block(); });
    };
    beside_copy("encode", encode);
    beside_copy("decode", decode);
    beside_copy("delta, none", unchanged);
    beside_copy("delta, one", [](Link &link) { return link.delta(link.state, link.one_changed); });
    beside_copy("delta, 1%", [](Link &link) { return link.delta(link.state, link.some_changed); });
    beside_copy("delta, decoded", [](Link &link) { return link.delta(link.state, link.receiver); });
    beside_copy("apply, 1%", [](Link &link) { return link.apply(); });
    beside_copy("checksum", [](Link &link) { return link.checksum(); });
    cases.back().epilogue = print_sizes;
}

} // namespace bench
