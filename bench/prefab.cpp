// Adding a prefab of ten entities, beside spawning the same by hand. Times are per prefab.
#include "workload.hpp"

#include <firkin/import.h>

#include <memory>

#define FK_NAME loot
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

namespace bench {

namespace {

FK_STRUCT(joint, (float, place, ARRAY(3)), (float, turn, ARRAY(4)));
FK_STRUCT(armour, (uint32_t, health), (uint32_t, team));
FK_STRUCT(hinge, (fk_entity, other), (float, stiffness));
FK_COMPONENT(joint);
FK_COMPONENT(armour);
FK_COMPONENT(hinge);

constexpr size_t parts = 10, prefabs = 1000;
constexpr fk_component joints{1}, armours{2}, hinges{3}, loots{4};

struct Scene : Pinned {
    fk_world *world = nullptr;
    std::vector<fk_entity> roots;

    Scene() {
        fk_component_options all[] = {{}, {}, {}, {}};
        const fk_schema *const schemas[] = {&joint_schema, &armour_schema, &hinge_schema, nullptr};
        must(fk_world_create(&world, nullptr));
        for (size_t i = 0; i < std::size(all); i++) {
            fk_component component;
            all[i].name = schemas[i] ? schemas[i]->name : "loot";
            all[i].schema = schemas[i];
            all[i].type = schemas[i] ? nullptr : loot_type();
            must(fk_world_register(world, &all[i], &component));
        }
        roots.reserve(prefabs);
    }

    ~Scene() { fk_world_free(world); }

    // A root and nine children, each with a hinge to the one before.
    fk_entity spawn(bool has_loot) const {
        fk_entity root{}, last{};
        for (uint32_t i = 0; i < parts; i++) {
            const fk_entity entity = fk_world_spawn(world);
            must(joint_add_to(world, entity, joints, {{1, 2, 3}, {0, 0, 0, 1}}));
            must(armour_add_to(world, entity, armours, {i, 1}));
            must(hinge_add_to(world, entity, hinges, {last, 1}));
            if (i == 0) root = entity;
            if (i != 0) must(fk_world_set_parent(world, entity, root));
            last = entity;
        }
        loot own;
        if (has_loot) must(loot_add_to(&own, world, root, loots, nullptr));
        for (uint32_t key = 0; has_loot && key < 8; key++) must(loot_put(&own, key, key));
        return root;
    }

    // Counts the prefabs whose first child is hinged to their root, and destroys all.
    uint64_t clear() {
        uint64_t sound = 0;
        for (fk_entity root : roots) {
            sound += hinge_on(world, fk_world_first_child(world, root), hinges)->other == root;
            fk_world_destroy(world, root);
        }
        roots.clear();
        return sound;
    }
};

template <class Add>
Contender adding(const char *name, bool has_loot, Add add) {
    auto scene = std::make_shared<Scene>();
    const fk_entity original = scene->spawn(has_loot);
    return {name, [=] {
                Sample sample = timed([&] {
                    while (scene->roots.size() < prefabs)
                        scene->roots.push_back(add(*scene, original));
                    return uint64_t{0};
                });
                sample.result = scene->clear();
                return sample;
            }};
}

Contest beside_spawning(bool is_clone, bool has_loot) {
    auto prefab = std::make_shared<Scene>();
    prefab->spawn(has_loot);
    auto import = [=](const Scene &scene, fk_entity original) {
        fk_import_options options{};
        fk_entity root{};
        options.roots = is_clone ? &original : nullptr;
        options.root_count = is_clone;
        must(fk_world_import(scene.world, is_clone ? scene.world : prefab->world, &options,
                             fk_heap(), &root, nullptr));
        return root;
    };
    auto by_hand = [=](const Scene &scene, fk_entity) { return scene.spawn(has_loot); };
    return {{adding("firkin", has_loot, import), adding("by hand", has_loot, by_hand)},
            every_round(prefabs, prefabs)};
}

} // namespace

void add_prefab_cases(std::vector<Case> &cases) {
    cases.push_back({"prefab", "structs", parts, [] { return beside_spawning(false, false); }});
    cases.push_back({"prefab", "with a map", parts, [] { return beside_spawning(false, true); }});
    cases.push_back({"prefab", "clone", parts, [] { return beside_spawning(true, false); }});
}

} // namespace bench
