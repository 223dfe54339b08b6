// A frame of systems, and the changes between frames. Times are per entity.
#include "systems.hpp"

namespace bench {

namespace {

using namespace systems;

constexpr size_t populations[] = {1000, 10000, 100000, 1000000};

enum class Age { fresh, grown, aged, changing };

// What every contender does next: the births before each frame.
struct Script {
    Dice dice;
    std::vector<std::vector<Birth>> frames;

    Birth birth(uint32_t number) { return {number, dice.below(kinds.size())}; }

    void replace(size_t frame_count, size_t each, size_t population) {
        frames.assign(frame_count, {});
        for (std::vector<Birth> &frame : frames)
            while (frame.size() < each) frame.push_back(birth(dice.below(population)));
    }

    // A grown world is spawned over a hundred frames. An aged one has had as many replaced as it
    // holds, twice over, a tenth at a time.
    void begin(size_t population, Age age) {
        replace(age >= Age::aged ? 20 : 0, population / 10, population);
        const size_t steps = age == Age::grown ? 100 : 1;
        frames.insert(frames.begin(), steps, {});
        for (uint32_t number = 0; number < population; number++)
            frames[number * steps / population].push_back(birth(number));
    }

    template <class Game>
    void play(Game &game, bool runs_systems) const {
        for (const std::vector<Birth> &frame : frames) {
            for (Birth one : frame) game.replace(one);
            game.settle();
            if (runs_systems) run_frame(game);
        }
    }
};

template <class Game>
Contender playing(const char *name, const std::shared_ptr<Script> &script) {
    auto game = std::make_shared<Game>();
    script->play(*game, false);
    return {name, [=] {
                const double cost = timed([&] { return script->play(*game, true), 0; }).cost;
                return Sample{cost, game->digest()};
            }};
}

template <class Contenders>
Contest frames(size_t population, Age age, Contenders contenders) {
    auto script = std::make_shared<Script>();
    auto model = std::make_shared<Arrays>();
    script->begin(population, age);
    script->play(*model, false);
    const size_t count = std::max<size_t>(8, 1000000 / population);
    return {contenders(script), [=] {
                script->replace(count, age == Age::changing ? population / 100 : 0, population);
                script->play(*model, true);
                return Round{count * population, model->digest()};
            }};
}

std::vector<Contender> beside_all(const std::shared_ptr<Script> &script) {
    return {playing<Firkin<Loop::tidied_batches>>("firkin", script),
            playing<Arrays>("arrays", script),
#ifdef BENCH_HAS_ENTT
            playing<Entt<false>>("entt views", script), playing<Entt<true>>("entt groups", script)
#endif
    };
}

std::vector<Contender> beside_queries(const std::shared_ptr<Script> &script) {
    return {playing<Firkin<Loop::batches>>("firkin", script),
            playing<Firkin<Loop::queries>>("fk_query", script)};
}

#ifdef BENCH_HAS_ENTT

struct FirkinEdits : Firkin<Loop::queries> {
    using Entity = fk_entity;
    Entity spawn(uint32_t number) const {
        const Entity entity = fk_world_spawn(world);
        must(Verbs<position>::add(world, entity, first_value<position>(number)));
        must(Verbs<velocity>::add(world, entity, first_value<velocity>(number)));
        must(Verbs<sprite>::add(world, entity, first_value<sprite>(number)));
        return entity;
    }
    void destroy(Entity entity) const { fk_world_destroy(world, entity); }
    void add(Entity entity) const { must(Verbs<health>::add(world, entity, {1, 1})); }
    void remove(Entity entity) const { fk_world_remove(world, entity, id<health>); }
    size_t count() const {
        return fk_world_count_of(world, id<sprite>) + fk_world_count_of(world, id<health>);
    }
};

struct EnttEdits : Entt<false> {
    using Entity = entt::entity;
    Entity spawn(uint32_t number) {
        const Entity entity = registry.create();
        registry.emplace<position>(entity, first_value<position>(number));
        registry.emplace<velocity>(entity, first_value<velocity>(number));
        registry.emplace<sprite>(entity, first_value<sprite>(number));
        return entity;
    }
    void destroy(Entity entity) { registry.destroy(entity); }
    void add(Entity entity) { registry.emplace<health>(entity, health{1, 1}); }
    void remove(Entity entity) { registry.remove<health>(entity); }
    size_t count() { return registry.storage<sprite>().size() + registry.storage<health>().size(); }
};

enum class Edit { spawn, destroy, add_and_remove };

// Each pass fills the world, edits it and empties it in a random order, with one of those timed.
template <class Game>
Contender editing(const char *name, size_t population, size_t passes, Edit edit) {
    auto game = std::make_shared<Game>();
    auto dice = std::make_shared<Dice>();
    return {
        name, [=] {
            std::vector<typename Game::Entity> entities(population);
            Sample total = {0, 0};
            auto stage = [&](bool counts, auto work) {
                const Sample sample = timed([&] {
                    for (uint32_t i = 0; i < population; i++) work(i);
                    return game->count();
                });
                total = {total.cost + (counts ? sample.cost : 0), total.result + sample.result};
            };
            for (size_t pass = 0; pass < passes; pass++) {
                stage(edit == Edit::spawn, [&](uint32_t i) { entities[i] = game->spawn(i); });
                dice->shuffle(entities.data(), population);
                stage(edit == Edit::add_and_remove, [&](uint32_t i) { game->add(entities[i]); });
                dice->shuffle(entities.data(), population);
                stage(edit == Edit::add_and_remove, [&](uint32_t i) { game->remove(entities[i]); });
                stage(edit == Edit::destroy, [&](uint32_t i) { game->destroy(entities[i]); });
            }
            return total;
        }};
}

Contest edits(size_t population, Edit edit) {
    const size_t passes = std::max<size_t>(1, 100000 / population);
    Contest contest = {{editing<FirkinEdits>("firkin", population, passes, edit),
                        editing<EnttEdits>("entt", population, passes, edit)},
                       every_round(passes * population, 4 * passes * population)};
    for (const Contender &contender : contest.contenders) contender.run(); // For their memory.
    return contest;
}

#endif

} // namespace

void add_system_cases(std::vector<Case> &cases) {
    auto add = [&](const char *group, const char *name, auto prepare) {
        for (size_t count : populations)
            cases.push_back({group, std::string(name) + " " + std::to_string(count), count,
                             [=] { return prepare(count); }});
    };
    add("systems", "fresh", [](size_t count) { return frames(count, Age::fresh, beside_all); });
    add("systems", "grown", [](size_t count) { return frames(count, Age::grown, beside_all); });
    add("systems", "aged", [](size_t count) { return frames(count, Age::aged, beside_all); });
    add("systems", "changing",
        [](size_t count) { return frames(count, Age::changing, beside_all); });
    add("systems untidied", "fresh",
        [](size_t count) { return frames(count, Age::fresh, beside_queries); });
    add("systems untidied", "aged",
        [](size_t count) { return frames(count, Age::aged, beside_queries); });
#ifdef BENCH_HAS_ENTT
    add("world edits", "spawn with three", [](size_t count) { return edits(count, Edit::spawn); });
    add("world edits", "destroy", [](size_t count) { return edits(count, Edit::destroy); });
    add("world edits", "add and remove",
        [](size_t count) { return edits(count, Edit::add_and_remove); });
#endif
}

} // namespace bench
