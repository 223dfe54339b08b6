// Namespaces, std::array, default member initialisers, enum class and ids in C++.
#include <firkin/list.h>
#include <firkin/save.h>

#include <array>
#include <map>
#include <unordered_set>

#include "support/mage.h"

extern "C" {
#include "support/support.h"
}

namespace game {
struct Vec {
    float x = 1, y = 2;
};

enum class Stance : uint8_t { idle, crouch = 4, prone };
enum class Side { left, right, count };

struct Body {
    Vec at;
    std::array<int16_t, 3> samples{7, 8, 9};
    std::array<Vec, 2> corners;
    std::array<char, 6> name{"Ada"};
    Stance stance = Stance::prone;
    Side side = Side::right;
    uint8_t corner_count = 1;
};

FK_ENUM_OF(Stance, idle, crouch, prone);
FK_STRUCT(Look, (Stance, stance, DEFAULT(Stance::crouch)), (school, school), (quat, facing),
          (int, scores, ARRAY(2), DEFAULT({3, 4})));
} // namespace game

static const fk_field vec_fields[] = {FK_FIELD_F32(game::Vec, x), FK_FIELD_F32(game::Vec, y)};
FK_SCHEMA((game::Vec, vec), vec_fields);

FK_SCHEMA_OF((game::Body, body), (at, STRUCT(vec)), (samples, ARRAY),
             (corners, BOUNDED(corner_count), STRUCT(vec)), (name, STRING), stance,
             (side, ENUM(game::Side::count)));
FK_COMPONENT(body);

FK_LIST(looks, game::Look);
FK_UNION(order, wait, (game::Look, look), (looks, patrol), (fk_long_text, shout));
FK_COMPONENT(order);

#define FK_NAME look_map
#define FK_KEY game::Stance
#define FK_VALUE game::Look
#include <firkin/map.h>

static fk_world *world_with(const fk_schema *schema, fk_component *id) {
    fk_world *world = nullptr;
    fk_component_options options{};
    options.name = "body";
    options.schema = schema;
    assert_ok(fk_world_create(&world, nullptr));
    assert_ok(fk_world_register(world, &options, id));
    return world;
}

static void assert_prints(const fk_schema *schema, const void *value, const char *wanted) {
    fk_string text;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    assert_ok(fk_print_struct(schema, value, &text));
    assert_string_equal(fk_string_c_str(&text), wanted);
    fk_string_free(&text);
}

TEST(a_new_component_has_its_default_member_initialisers) {
    fk_component id;
    fk_world *world = world_with(&body_schema, &id);
    assert_ok(fk_world_add(world, fk_singleton(), id, nullptr));
    assert_prints(&body_schema, body_on(world, fk_singleton(), id),
                  R"({"at":{"x":1,"y":2},"samples":[7,8,9],"corners":[{"x":1,"y":2}],"name":"Ada",)"
                  R"("stance":"prone","side":1})");
    fk_world_free(world);
}

FK_STRUCT(old_vec, (float, y));
FK_STRUCT(old_body, (old_vec, at));

TEST(so_has_a_field_that_a_save_lacks) {
    fk_component id;
    fk_world *old = world_with(&old_body_schema, &id), *world = world_with(&body_schema, &id);
    const old_body saved{{5}};
    assert_ok(fk_world_add(old, fk_singleton(), id, &saved));
    fk_save_contents contents{};
    fk_save *save = nullptr;
    contents.world = old;
    assert_ok(fk_save_create(&save, &contents, fk_heap(), nullptr));
    assert_ok(fk_world_load(world, save, fk_heap(), nullptr));
    const game::Body *loaded = body_on(world, fk_singleton(), id);
    assert_true(loaded->at.x == 1 && loaded->at.y == 5);
    assert_int_equal(loaded->samples[2], 9);
    assert_true(loaded->stance == game::Stance::prone);
    fk_save_free(save);
    fk_world_free(old);
    fk_world_free(world);
}

TEST(declared_types_are_found_across_namespaces) {
    game::Look look;
    fk_schema_write_defaults(look_map_type()->value.schema, &look);
    assert_prints(
        &game::Look_schema, &look,
        R"({"stance":"crouch","school":0,"facing":{"x":0,"y":0,"z":0,"w":1},"scores":[3,4]})");
    assert_string_equal(look_map_type()->key.enumeration->name, "Stance");

    fk_component id;
    fk_world *world = world_with(&order_schema, &id);
    assert_ok(fk_world_add(world, fk_singleton(), id, nullptr));
    order *own = order_on(world, fk_singleton(), id);
    own->tag = order_patrol;
    own->patrol = looks{};
    assert_ok(looks_set(world, fk_singleton(), &own->patrol, &look, 1));
    size_t count = 0;
    assert_int_equal(looks_get(world, fk_singleton(), own->patrol, &count)->scores[1], 4);
    assert_int_equal(count, 1);
    fk_world_free(world);
}

struct Push {
    float x = 1, y = 2;
};
FK_SCHEMA_OF(Push, x, y);
FK_UNION(force, none, (Push, push), (float, spin));
FK_STRUCT(thruster, (force, force), (Push, mount));
FK_STRUCT(engine, (force, force), (int, gear, DEFAULT(2)));

TEST(a_unions_case_may_have_member_initialisers) {
    thruster bare{};
    engine geared{};
    bare.mount.x = 7;
    fk_schema_write_defaults(&thruster_schema, &bare);
    fk_schema_write_defaults(&engine_schema, &geared);
    assert_true(bare.force.tag == force_none && bare.mount.x == 1);
    assert_true(geared.force.tag == force_none && geared.gear == 2);
}

TEST(ids_compare_order_and_hash) {
    constexpr fk_entity a{1}, b{(uint64_t{1} << 32) + 1};
    static_assert(a == fk_entity{1} && a != b && a < b && a <= b && b > a && b >= a);
    const std::unordered_set<fk_entity> seen{a, b, a};
    const std::map<fk_handle, int> ordered{{{9}, 1}, {{2}, 2}};
    assert_int_equal(seen.size(), 2);
    assert_int_not_equal(std::hash<fk_entity>()(a), std::hash<fk_entity>()(b));
    assert_int_equal(ordered.begin()->second, 2);
    assert_int_equal(std::unordered_set<fk_handle>{fk_handle{9}}.count({9}), 1);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_component_has_its_default_member_initialisers),
        cmocka_unit_test(so_has_a_field_that_a_save_lacks),
        cmocka_unit_test(declared_types_are_found_across_namespaces),
        cmocka_unit_test(ids_compare_order_and_hash),
        cmocka_unit_test(a_unions_case_may_have_member_initialisers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
