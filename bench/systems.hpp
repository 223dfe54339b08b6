// Seven systems over eight kinds of entity, and the worlds that run them.
#pragma once

#include "workload.hpp"

#include <firkin/world.h>

#if __has_include(<entt/entity/registry.hpp>)
#include <entt/entity/registry.hpp>
#define BENCH_HAS_ENTT
#endif

#include <array>

namespace bench::systems {

FK_STRUCT(position, (float, x), (float, y), (float, z));
FK_STRUCT(velocity, (float, x), (float, y), (float, z));
FK_STRUCT(thrust, (float, x), (float, y), (float, z));
FK_STRUCT(health, (float, points), (float, most));
FK_STRUCT(healing, (float, rate));
FK_STRUCT(lifetime, (float, seconds));
FK_STRUCT(sprite, (float, x), (float, y), (float, scale), (float, depth));
FK_STRUCT(team, (float, home));
struct frozen {};

template <class... T>
struct Types {};

using Structs = Types<position, velocity, thrust, health, healing, lifetime, sprite, team>;

// A component's number, in the order of registration.
template <class T>
constexpr fk_component id = {9};

// The typed verbs, by type.
template <class T>
struct Verbs;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BENCH_COMPONENT(T, number)                                                                 \
    FK_COMPONENT(T);                                                                               \
    template <>                                                                                    \
    inline constexpr fk_component id<T> = {number};                                                \
    template <>                                                                                    \
    struct Verbs<T> {                                                                              \
        static fk_component_options options() {                                                    \
            fk_component_options made{};                                                           \
            made.name = #T;                                                                        \
            made.schema = &T##_schema;                                                             \
            return made;                                                                           \
        }                                                                                          \
        BENCH_VERB static fk_status add(fk_world *world, fk_entity entity, T value) {              \
            return T##_add_to(world, entity, id<T>, value);                                        \
        }                                                                                          \
        BENCH_VERB static T *array(const fk_batch &batch) { return T##_array(&batch, id<T>); }     \
        BENCH_VERB static T &in(const fk_query &query) { return *T##_in(&query, id<T>); }          \
    }
// NOLINTEND(bugprone-macro-parentheses)
BENCH_COMPONENT(position, 1);
BENCH_COMPONENT(velocity, 2);
BENCH_COMPONENT(thrust, 3);
BENCH_COMPONENT(health, 4);
BENCH_COMPONENT(healing, 5);
BENCH_COMPONENT(lifetime, 6);
BENCH_COMPONENT(sprite, 7);
BENCH_COMPONENT(team, 8);

template <class... T>
constexpr unsigned mask = (0U | ... | (1U << id<T>.index));

constexpr std::array<unsigned, 8> kinds = {
    mask<position, sprite>,                                  // A wall.
    mask<position, lifetime, sprite>,                        // A pickup.
    mask<position, velocity, lifetime, team>,                // A bullet.
    mask<position, velocity, thrust, lifetime, sprite>,      // A particle.
    mask<position, health, team, sprite>,                    // A turret.
    mask<position, velocity, health, healing, team, sprite>, // A soldier.
    mask<position, velocity, health, team, sprite, frozen>,  // A frozen one.
    mask<position, velocity, thrust, health, team, sprite>}; // A vehicle.

// The entity with that number is to be a new one.
struct Birth {
    uint32_t number, kind;
};

template <class T>
T first_value(uint32_t number) {
    std::array<float, sizeof(T) / sizeof(float)> floats{};
    floats.fill(static_cast<float>(number % 64 + id<T>.index));
    T value;
    std::memcpy(&value, floats.data(), sizeof value);
    return value;
}

// Calls `visit` with the first value of each struct of a new entity.
template <class Visit, class... T>
BENCH_VERB inline void each_first_value(Birth birth, Visit visit, Types<T...> /*all*/) {
    ((kinds[birth.kind] & mask<T> ? visit(first_value<T>(birth.number)) : void()), ...);
}

template <class T>
uint64_t digest_of(const T *values, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += fk_hash_bytes(&values[i], sizeof(T), id<T>.index);
    return sum;
}

// `each` takes the components that a system requires, those that it excludes, and its body.
template <class Game>
void run_frame(Game &game) {
    constexpr float dt = 1.0F / 64;
    game.each(Types<lifetime>{}, Types<>{}, [](lifetime &l) { l.seconds -= dt; });
    game.each(Types<velocity, thrust>{}, Types<>{}, [](velocity &v, const thrust &t) {
        v = {v.x + t.x * dt, v.y + t.y * dt, v.z + t.z * dt};
    });
    game.each(Types<position, velocity>{}, Types<frozen>{}, [](position &p, const velocity &v) {
        p = {p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt};
    });
    game.each(Types<health, healing>{}, Types<>{}, [](health &h, const healing &r) {
        h.points = std::min(h.points + r.rate * dt, h.most);
    });
    game.each(Types<sprite, position>{}, Types<>{}, [](sprite &s, const position &p) {
        s = {p.x - p.z, p.y + p.z, s.scale, p.z};
    });
    game.each(Types<team, position, velocity>{}, Types<>{},
              [](const team &t, const position &p, velocity &v) { v.x += (t.home - p.x) * dt; });
    game.each(Types<health, team, position, velocity>{}, Types<>{},
              [](health &h, const team &t, const position &p, const velocity &v) {
                  h.points -= (p.y - t.home) * v.y * 0x1p-30F;
              });
    clobber(&game);
}

template <class Body, class... T>
BENCH_VERB inline void run_on_arrays(size_t count, Body body, T *...arrays) {
    for (size_t i = 0; i < count; i++) body(arrays[i]...);
}

// The limit: each kind has an array of each of its structs.
class Arrays {
    template <class... T>
    static std::tuple<std::vector<T>...> columns_for(Types<T...>);

    struct Table {
        decltype(columns_for(Structs{})) columns;
        std::vector<uint32_t> numbers;
    };
    struct Place {
        uint32_t kind, row;
    };
    std::array<Table, kinds.size()> tables;
    std::vector<Place> places;

    void destroy(Place place) {
        Table &table = tables[place.kind];
        auto close_gap = [&](auto &column) {
            if (column.empty()) return;
            column[place.row] = column.back();
            column.pop_back();
        };
        places[table.numbers.back()].row = place.row;
        close_gap(table.numbers);
        std::apply([&](auto &...column) { (close_gap(column), ...); }, table.columns);
    }

public:
    void replace(Birth birth) {
        if (birth.number < places.size())
            destroy(places[birth.number]);
        else
            places.emplace_back();
        Table &table = tables[birth.kind];
        places[birth.number] = {birth.kind, static_cast<uint32_t>(table.numbers.size())};
        table.numbers.push_back(birth.number);
        each_first_value(
            birth,
            [&](auto value) {
                std::get<std::vector<decltype(value)>>(table.columns).push_back(value);
            },
            Structs{});
    }

    void settle() {}

    template <class... T, class... None, class Body>
    void each(Types<T...> /*all*/, Types<None...> /*none*/, Body body) {
        for (size_t kind = 0; kind < kinds.size(); kind++)
            if ((kinds[kind] & mask<T..., None...>) == mask<T...>)
                run_on_arrays(tables[kind].numbers.size(), body,
                              std::get<std::vector<T>>(tables[kind].columns).data()...);
    }

    uint64_t digest() const {
        uint64_t sum = 0;
        for (const Table &table : tables)
            std::apply(
                [&](auto &...column) { ((sum += digest_of(column.data(), column.size())), ...); },
                table.columns);
        return sum;
    }
};

enum class Loop { tidied_batches, batches, queries };

template <Loop loop>
class Firkin : Pinned {
    std::vector<fk_entity> entities;

    template <class... T>
    void register_all(Types<T...> /*all*/) {
        fk_component_options tag{};
        tag.name = "frozen";
        fk_component component;
        for (const fk_component_options &options : {Verbs<T>::options()..., tag})
            must(fk_world_register(world, &options, &component));
    }

    template <class... T>
    uint64_t digest(Types<T...> /*all*/) const {
        return (digest_of(static_cast<const T *>(fk_world_data(world, id<T>)),
                          fk_world_count_of(world, id<T>)) +
                ...);
    }

public:
    fk_world *world = nullptr;

    Firkin() {
        fk_world_options options{};
        options.size = size_t{1} << 30;
        must(fk_world_create(&world, &options));
        register_all(Structs{});
    }

    ~Firkin() { fk_world_free(world); }

    void replace(Birth birth) {
        if (birth.number < entities.size())
            fk_world_destroy(world, entities[birth.number]);
        else
            entities.emplace_back();
        const fk_entity entity = entities[birth.number] = fk_world_spawn(world);
        each_first_value(
            birth, [&](auto value) { must(Verbs<decltype(value)>::add(world, entity, value)); },
            Structs{});
        if (kinds[birth.kind] & mask<frozen>)
            must(fk_world_add(world, entity, id<frozen>, nullptr));
    }

    void settle() {
        if (loop == Loop::tidied_batches) must(fk_world_tidy(world));
    }

    template <class... T, class... None, class Body>
    void each(Types<T...> /*all*/, Types<None...> /*none*/, Body body) {
        const fk_filter filter = {{id<T>...}, {id<None>...}, {}};
        if constexpr (loop == Loop::queries)
            for (fk_query q = fk_world_query_filter(world, &filter); fk_query_next(&q);)
                body(Verbs<T>::in(q)...);
        else
            for (fk_batch b = fk_world_batches(world, &filter); fk_batch_next(&b);)
                run_on_arrays(b.count, body, Verbs<T>::array(b)...);
    }

    uint64_t digest() const { return digest(Structs{}); }
};

#ifdef BENCH_HAS_ENTT

// A component can be owned by one group, so each group owns what the earlier ones have left.
template <bool has_groups>
class Entt {
    std::vector<entt::entity> entities;

    auto group_for(Types<lifetime> /*all*/) { return registry.view<lifetime>(); }
    auto group_for(Types<position, velocity> /*all*/) {
        return registry.group<position, velocity>(entt::get<>, entt::exclude<frozen>);
    }
    auto group_for(Types<velocity, thrust> /*all*/) {
        return registry.group<thrust>(entt::get<velocity>);
    }
    auto group_for(Types<health, healing> /*all*/) {
        return registry.group<healing>(entt::get<health>);
    }
    auto group_for(Types<sprite, position> /*all*/) {
        return registry.group<sprite>(entt::get<position>);
    }
    auto group_for(Types<team, position, velocity> /*all*/) {
        return registry.group<team>(entt::get<position, velocity>);
    }
    auto group_for(Types<health, team, position, velocity> /*all*/) {
        return registry.group<health>(entt::get<team, position, velocity>);
    }

    template <class... T>
    uint64_t digest(Types<T...> /*all*/) {
        uint64_t sum = 0;
        (registry.view<T>().each([&](const T &value) { sum += digest_of(&value, 1); }), ...);
        return sum;
    }

public:
    entt::registry registry;

    Entt() { run_frame(*this); } // That makes the groups.

    void replace(Birth birth) {
        if (birth.number < entities.size())
            registry.destroy(entities[birth.number]);
        else
            entities.emplace_back();
        const entt::entity entity = entities[birth.number] = registry.create();
        if (kinds[birth.kind] & mask<frozen>) registry.emplace<frozen>(entity);
        each_first_value(
            birth, [&](auto value) { registry.emplace<decltype(value)>(entity, value); },
            Structs{});
    }

    void settle() {}

    template <class... T, class... None, class Body>
    void each(Types<T...> all, Types<None...> /*none*/, Body body) {
        if constexpr (has_groups)
            group_for(all).each(
                [&](auto &...values) { body(std::get<T &>(std::tie(values...))...); });
        else
            registry.view<T...>(entt::exclude<None...>).each(body);
    }

    uint64_t digest() { return digest(Structs{}); }
};

#endif

} // namespace bench::systems
