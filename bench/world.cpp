// Rollback beside memcpy and EnTT's snapshots, and the world's other costs. Times are per entity.
#include "workload.hpp"

#include <firkin/history.h>
#include <firkin/save.h>
#include <firkin/server.h>

#if __has_include(<entt/entity/registry.hpp>)
#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>
#define BENCH_HAS_ENTT
#endif

#include <cstdio>
#include <cstring>
#include <memory>

#define FK_NAME bag
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

namespace bench {

namespace {

struct pose {
    float place[3], turn[4];
    uint32_t number;
};

struct motion {
    float velocity[3], drag;
};

struct vitals {
    uint32_t health, armour, team, flags;
};

const fk_field pose_fields[] = {FK_FIELD_ARRAY(pose, place, F32), FK_FIELD_ARRAY(pose, turn, F32),
                                FK_FIELD_U32(pose, number)};
const fk_field motion_fields[] = {FK_FIELD_ARRAY(motion, velocity, F32),
                                  FK_FIELD_F32(motion, drag)};
const fk_field vitals_fields[] = {FK_FIELD_U32(vitals, health), FK_FIELD_U32(vitals, armour),
                                  FK_FIELD_U32(vitals, team), FK_FIELD_U32(vitals, flags)};
FK_SCHEMA(pose, pose_fields);
FK_SCHEMA(motion, motion_fields);
FK_SCHEMA(vitals, vitals_fields);
FK_TRACKED_COMPONENT(pose);
FK_TRACKED_COMPONENT(motion);
FK_TRACKED_COMPONENT(vitals);

constexpr size_t populations[] = {1000, 10000, 100000, 1000000};
constexpr size_t ring = 4; // Snapshots that every contender goes round.
constexpr uint32_t bag_entries = 8;
constexpr size_t struct_bytes = sizeof(pose) + sizeof(motion) + sizeof(vitals);
constexpr size_t live_bytes = struct_bytes + size_t{bag_entries} * 2 * sizeof(uint32_t);
static_assert(struct_bytes == 64);

size_t calls_for(size_t count) {
    return ring * std::max<size_t>(1, 100000 / count);
}

// It grows one entity and one entry at a time, with nothing reserved.
struct Game : Pinned {
    fk_world *world = nullptr;
    fk_history *history = nullptr;
    fk_component poses{}, motions{}, all_vitals{}, bags{};
    std::vector<fk_entity> entities;
    uint64_t tick = 0;
    size_t allocations = 0;
    bool is_tracked;

    Game(size_t count, bool has_bags, bool tracks = false, size_t length = ring)
        : is_tracked(tracks) {
        fk_world_options options{};
        options.size = size_t{1} << 30;
        must(fk_world_create(&world, &options));
        must(fk_history_create(&history, world, {count_and_resize, &allocations}, length));
        poses = registered("pose", &pose_schema, nullptr);
        motions = registered("motion", &motion_schema, nullptr);
        all_vitals = registered("vitals", &vitals_schema, nullptr);
        bags = registered("bag", nullptr, bag_type());
        while (entities.size() < count) spawn(has_bags);
    }

    ~Game() {
        fk_history_free(history);
        fk_world_free(world);
    }

    fk_component registered(const char *name, const fk_schema *schema, const fk_type *type) const {
        fk_component_options options{};
        options.name = name;
        options.schema = schema;
        options.type = type;
        options.send = FK_SEND_ALL;
        options.is_tracked = is_tracked;
        fk_component component;
        must(fk_world_register(world, &options, &component));
        return component;
    }

    void spawn(bool has_bag) {
        auto number = static_cast<uint32_t>(entities.size());
        fk_entity entity = entities.emplace_back(fk_world_spawn(world));
        must(pose_add_to(world, entity, poses, {{}, {}, number}));
        must(motion_add_to(world, entity, motions, {}));
        must(vitals_add_to(world, entity, all_vitals, {1, 0, 0, 0}));
        bag own;
        if (has_bag) must(bag_add_to(&own, world, entity, bags, nullptr));
        for (uint32_t key = 0; has_bag && key < bag_entries; key++)
            must(bag_put(&own, key, number));
    }

    void fill_history() {
        for (size_t i = 0; i < ring; i++) must(fk_history_record(history, ++tick));
    }

    uint64_t last_number() const { return pose_on(world, entities.back(), poses)->number; }
};

// `work` takes the number of the call, and returns a digest.
template <class Work>
Contender repeating(const char *name, size_t calls, Work work) {
    return {name, [=] {
                return timed([&] {
                    uint64_t digest = 0;
                    for (size_t call = 0; call < calls; call++) digest = work(call);
                    return digest;
                });
            }};
}

Contest contest_of(std::vector<Contender> contenders, size_t count, uint64_t expected) {
    return {std::move(contenders), every_round(calls_for(count) * count, expected)};
}

// Copies the used bytes to and from buffers of its own, as a history does.
struct Copier {
    std::vector<unsigned char> live;
    std::vector<std::vector<unsigned char>> past;
    size_t number_at;

    explicit Copier(const Game &game) {
        fk_bytes used = fk_world_bytes(game.world);
        const auto *start = static_cast<const unsigned char *>(used.data);
        live.assign(start, start + used.size);
        past.assign(ring, live);
        number_at = static_cast<size_t>(
            reinterpret_cast<const unsigned char *>(
                &pose_on(game.world, game.entities.back(), game.poses)->number) -
            start);
    }

    uint64_t copy(size_t call, bool restores) {
        unsigned char *to = restores ? live.data() : past[call % ring].data();
        clobber(std::memcpy(to, restores ? past[call % ring].data() : live.data(), live.size()));
        return fk_load(to + number_at, sizeof(uint32_t));
    }
};

Contender copying(const Game &game, bool restores) {
    auto copier = std::make_shared<Copier>(game);
    return repeating("memcpy", calls_for(game.entities.size()),
                     [=](size_t call) { return copier->copy(call, restores); });
}

// Each piece of work returns the last entity's number.
template <class Work>
Contest beside_memcpy(size_t count, bool has_bags, bool restores, Work work) {
    auto game = std::make_shared<Game>(count, has_bags);
    game->fill_history();
    Contender ours =
        repeating("firkin", calls_for(count), [=](size_t call) { return work(*game, call); });
    return contest_of({ours, copying(*game, restores)}, count, count - 1);
}

uint64_t record(Game &game, size_t /*call*/) {
    must(fk_history_record(game.history, ++game.tick));
    return pose_on(fk_history_world(game.history, game.tick), game.entities.back(), game.poses)
        ->number;
}

uint64_t restore(Game &game, size_t call) {
    must(fk_history_restore(game.history, game.tick - call % ring));
    return game.last_number();
}

uint64_t checksum(Game &game, size_t /*call*/) {
    uint64_t sum = 0;
    must(fk_world_checksum(game.world, &sum));
    return game.last_number();
}

uint64_t save_and_load(Game &game, size_t /*call*/) {
    fk_save *made = nullptr, *opened = nullptr;
    fk_save_contents contents{};
    contents.world = game.world;
    must(fk_save_create(&made, &contents, fk_heap(), nullptr));
    must(fk_save_open(&opened, fk_save_bytes(made), FK_VERIFY, fk_heap(), nullptr));
    must(fk_world_load(game.world, opened, fk_heap(), nullptr));
    fk_save_free(opened);
    fk_save_free(made);
    return game.last_number();
}

constexpr size_t rolled_back = 8;

// A game that edits a hundredth of its poses in each tick.
struct Editor : Game {
    bool is_clustered;
    Dice dice;

    Editor(size_t count, bool has_bags, bool tracks, bool clusters)
        : Game(count, has_bags, tracks, rolled_back + 1), is_clustered(clusters) {}

    size_t edit_count() const { return entities.size() / 100; }

    void step() {
        const size_t first = dice.below(entities.size() - edit_count());
        for (size_t i = 0; i < edit_count(); i++) {
            const size_t number = is_clustered ? first + i : dice.below(entities.size());
            pose_edit(world, entities[number], poses)->place[0] += 1;
        }
    }

    // A frame in which an input comes 8 ticks late, and so the steps go another way. Returns 0 if
    // the restore has undone an edit that comes first.
    uint64_t roll_back() {
        const uint64_t first = tick < rolled_back ? 0 : tick - rolled_back;
        if (tick) {
            pose_edit(world, entities[0], poses)->number = 1;
            must(fk_history_restore(history, first));
        }
        for (uint64_t at = first; at < first + rolled_back; at++) {
            must(fk_history_record(history, at));
            step();
        }
        tick = first + rolled_back + 1;
        return pose_on(world, entities[0], poses)->number;
    }
};

struct Host : Game {
    fk_server *server = nullptr;

    Host(size_t count, bool tracks) : Game(count, true, tracks) {
        must(fk_server_create(&server, world, fk_heap(), nullptr));
        must(fk_server_tick(server));
    }

    ~Host() { fk_server_free(server); }
};

// `work` gives the digest of one call. Times are per call.
template <class Make, class Work>
Contest beside_untracked(size_t count, uint64_t expected, Make make, Work work) {
    const size_t calls = std::max<size_t>(4, 4000000 / count);
    Contest contest = {{}, every_round(calls, expected)};
    for (bool tracks : {true, false}) {
        auto game = make(tracks);
        contest.contenders.push_back(
            repeating(tracks ? "firkin" : "untracked", calls, [=](size_t) { return work(*game); }));
        contest.contenders.back().run(); // For its memory.
    }
    return contest;
}

Contest rollback(size_t count, bool is_clustered) {
    return beside_untracked(
        count, 0,
        [=](bool tracks) { return std::make_shared<Editor>(count, false, tracks, is_clustered); },
        [](Editor &game) { return game.roll_back(); });
}

Contest idle_tick(size_t count) {
    return beside_untracked(
        count, count - 1, [=](bool tracks) { return std::make_shared<Host>(count, tracks); },
        [](Host &game) { return must(fk_server_tick(game.server)), game.last_number(); });
}

Contest edit_and_hash(size_t count) {
    return beside_untracked(
        count, count - 1,
        [=](bool tracks) { return std::make_shared<Editor>(count, true, tracks, false); },
        [](Editor &game) { return game.step(), checksum(game, 0); });
}

#ifdef BENCH_HAS_ENTT

// The fastest archive that there can be: a buffer that is large enough, and no checks.
struct Archive {
    unsigned char *at;
    bool reads;

    template <class T>
    void operator()(T &&value) {
        if constexpr (!std::is_const_v<std::remove_reference_t<T>>)
            if (reads) std::memcpy(&value, at, sizeof value);
        if (!reads) std::memcpy(at, &value, sizeof value);
        at += sizeof value;
    }
};

struct EnttGame {
    entt::registry registry;
    std::vector<entt::entity> entities;
    std::vector<std::vector<unsigned char>> past;

    explicit EnttGame(size_t count) {
        for (uint32_t number = 0; number < count; number++) {
            entt::entity entity = entities.emplace_back(registry.create());
            registry.emplace<pose>(entity, pose{{}, {}, number});
            registry.emplace<motion>(entity);
            registry.emplace<vitals>(entity, vitals{1, 0, 0, 0});
        }
    }

    uint64_t roll_back(size_t call) {
        past.resize(ring, std::vector<unsigned char>(
                              past.empty() ? 64 + entities.size() * (struct_bytes + 16) : 0));
        Archive out{past[call % ring].data(), false}, in{out.at, true};
        entt::snapshot{registry}.get<entt::entity>(out).get<pose>(out).get<motion>(out).get<vitals>(
            out);
        // The loader needs an empty registry. This one keeps its memory.
        registry.clear();
        registry.storage<entt::entity>().clear();
        entt::snapshot_loader{registry}
            .get<entt::entity>(in)
            .get<pose>(in)
            .get<motion>(in)
            .get<vitals>(in);
        return registry.get<pose>(entities.back()).number;
    }
};

template <class Ours, class Theirs>
void add_beside_entt(std::vector<Case> &cases, const char *name, bool sums, Ours ours,
                     Theirs theirs) {
    for (size_t count : populations)
        cases.push_back({"world entt", std::string(name) + " " + std::to_string(count), count, [=] {
                             auto game = std::make_shared<Game>(count, false);
                             auto other = std::make_shared<EnttGame>(count);
                             game->fill_history();
                             other->roll_back(0);
                             return contest_of(
                                 {repeating("firkin", calls_for(count),
                                            [=](size_t call) { return ours(*game, call); }),
                                  repeating("entt", calls_for(count),
                                            [=](size_t call) { return theirs(*other, call); })},
                                 count, sums ? uint64_t{count} * (count + 1) / 2 : count - 1);
                         }});
}

void add_entt_cases(std::vector<Case> &cases) {
    add_beside_entt(
        cases, "record and restore", false,
        [](Game &game, size_t call) {
            record(game, call);
            return restore(game, 0);
        },
        [](EnttGame &game, size_t call) { return game.roll_back(call); });
    add_beside_entt(
        cases, "visit two", true,
        [](Game &game, size_t) {
            uint64_t sum = 0;
            const fk_component both[] = {game.poses, game.all_vitals};
            for (fk_query q = fk_world_query(game.world, both, 2); fk_query_next(&q);)
                sum += pose_in(&q, both[0])->number + vitals_in(&q, both[1])->health;
            clobber(&game);
            return sum;
        },
        [](EnttGame &game, size_t) {
            uint64_t sum = 0;
            game.registry.view<pose, vitals>().each(
                [&](const pose &p, const vitals &v) { sum += p.number + v.health; });
            clobber(&game);
            return sum;
        });
    add_beside_entt(
        cases, "get", true,
        [](Game &game, size_t) {
            uint64_t sum = 0;
            for (fk_entity entity : game.entities)
                sum += pose_on(game.world, entity, game.poses)->number + 1;
            clobber(&game);
            return sum;
        },
        [](EnttGame &game, size_t) {
            uint64_t sum = 0;
            for (entt::entity entity : game.entities)
                sum += game.registry.try_get<pose>(entity)->number + 1;
            clobber(&game);
            return sum;
        });
}

#endif

double times_live(const Game &game) {
    return static_cast<double>(fk_world_bytes(game.world).size) /
           static_cast<double>(game.entities.size() * live_bytes);
}

void print_sizes() {
    std::printf("\n| world bytes |      used | times live | worst since a tenth | compacted | "
                "allocations |\n"
                "|------------:|----------:|-----------:|--------------------:|----------:|--------"
                "----:|\n");
    for (size_t count : populations) {
        Game game(count / 10, true);
        double worst = 0;
        while (game.entities.size() < count) {
            game.spawn(true);
            worst = std::max(worst, times_live(game));
        }
        const size_t used = fk_world_bytes(game.world).size;
        const double grown = times_live(game);
        game.fill_history();
        game.allocations = 0;
        for (size_t call = 0; call < 2 * ring; call++) record(game, call), restore(game, call);
        fk_world_compact(game.world);
        std::printf("| %11zu | %9zu | %10.2f | %19.2f | %9.2f | %11zu |\n", count, used, grown,
                    worst, times_live(game), game.allocations);
    }
}

} // namespace

void add_world_cases(std::vector<Case> &cases) {
    auto add = [&](const char *group, const char *name, auto prepare) {
        for (size_t count : populations)
            cases.push_back({group, std::string(name) + " " + std::to_string(count), count,
                             [=] { return prepare(count); }});
    };
    add("world rollback", "record",
        [](size_t count) { return beside_memcpy(count, true, false, record); });
    add("world rollback", "restore",
        [](size_t count) { return beside_memcpy(count, true, true, restore); });
    cases.back().epilogue = print_sizes;
    add("world whole", "checksum of structs",
        [](size_t count) { return beside_memcpy(count, false, false, checksum); });
    add("world whole", "checksum",
        [](size_t count) { return beside_memcpy(count, true, false, checksum); });
    add("world whole", "save and load",
        [](size_t count) { return beside_memcpy(count, true, false, save_and_load); });
    add("world tracked", "rollback scattered", [](size_t count) { return rollback(count, false); });
    add("world tracked", "rollback clustered", [](size_t count) { return rollback(count, true); });
    add("world tracked", "idle tick", idle_tick);
    add("world tracked", "edit and checksum", edit_and_hash);
#ifdef BENCH_HAS_ENTT
    add_entt_cases(cases);
#endif
}

} // namespace bench
