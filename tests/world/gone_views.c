// A view whose component is gone is an empty container that cannot grow. Its block is a constant,
// so any write to it faults. Also built with NDEBUG.
#include "support/family.h"
#include "support/samples.h"
#include "support/stage.h"
#include "support/verbs.h"

typedef enum loss { REMOVED, DESTROYED, ROLLED_BACK, LOSSES } loss;

static fk_world *world;
static fk_entity entity;
static fk_component component;
static unsigned char wire[1 << 14], other_wire[sizeof wire];

static fk_container gone_view(fk_kind kind, loss how) {
    fk_world_free(world);
    world = new_stage(&(fk_world_options){.size = 1 << 18});
    const fk_type *type = sample_type(kind);
    component = registered(world, (fk_component_options){.name = "sample", .type = type});
    entity = fk_world_spawn(world);
    const fk_bytes before = {copy_of(fk_world_bytes(world)), fk_world_bytes(world).size};
    fk_container view, sample = make_sample(kind, fk_heap(), 20);
    assert_ok(fk_world_add_clone(world, entity, component, &sample));
    assert_ok(fk_container_on(&view, type, world, entity, component));
    if (how == REMOVED) assert_true(fk_world_remove(world, entity, component));
    if (how == DESTROYED) fk_world_destroy(world, entity);
    if (how == ROLLED_BACK) assert_ok(fk_world_restore(world, before));
    fk_container_free(&sample);
    free_copy(before.data);
    return view;
}

static void assert_empty(const fk_container *view) {
    assert_int_equal(fk_block_count(fk_container_bytes(view)), 0);
    assert_int_equal(fk_block_capacity(fk_container_bytes(view)), 0);
    assert_ok(fk_container_check(view));
}

static fk_bytes payload_of(const fk_container *container, unsigned char *out) {
    size_t size;
    assert_ok(
        fk_encode(container->type, fk_container_bytes(container), out, sizeof wire, &size, NULL));
    return (fk_bytes){out, size};
}

static fk_bytes delta_of(const fk_container *from, const fk_container *to, unsigned char *out) {
    size_t size;
    assert_ok(fk_encode_delta(to->type, fk_container_bytes(from), fk_container_bytes(to), fk_heap(),
                              out, sizeof wire, &size, NULL));
    return (fk_bytes){out, size};
}

TEST(every_verb_leaves_it_empty_and_the_world_as_it_was) {
    FOR_EACH_KIND(kind) {
        for (loss how = 0; how < LOSSES; how++) {
            fk_container view = gone_view(kind, how), donor = make_sample(kind, fk_heap(), 20);
            const fk_bytes before = {copy_of(fk_world_bytes(world)), fk_world_bytes(world).size};
            use_reading_verbs(&view);
            use_stamped_verbs(&view);
            use_erased_verbs(&view, &donor);
            use_codec(&view, &donor, NULL);
            assert_empty(&view);
            assert_same_bytes(fk_world_bytes(world), before);
            free_copy(before.data);
            fk_container_free(&donor);
        }
    }
}

TEST(adding_gives_full) {
    FOR_EACH_KIND(kind) {
        fk_container view = gone_view(kind, REMOVED);
        sample_entry entry;
        make_sample_entry(kind, 0, &entry);
        assert_int_equal(fk_container_put(&view, entry.key, entry.value),
                         kind == FK_KIND_PERFECT_MAP ? FK_INVALID : FK_FULL);
        assert_int_equal(fk_container_reserve(&view, 1), FK_FULL);
    }
    ints array = {gone_view(FK_KIND_ARRAY, DESTROYED)};
    assert_int_equal(ints_push(&array, 1), FK_FULL);
    assert_ok(ints_resize(&array, 0));
    assert_ok(ints_append(&array, NULL, 0));
    assert_null(ints_first(&array));
    int_map map = {gone_view(FK_KIND_MAP, DESTROYED)};
    assert_int_equal(int_map_put(&map, 1, 1), FK_FULL);
    assert_null(int_map_find(&map, 1));
    fk_string text = {gone_view(FK_KIND_STRING, DESTROYED)};
    assert_int_equal(fk_string_appendf(&text, "%300d", 1), FK_FULL);
    assert_string_equal(fk_string_c_str(&text), "");
}

TEST(the_codec_takes_it_for_an_empty_container) {
    FOR_EACH_KIND(kind) {
        fk_container view = gone_view(kind, REMOVED);
        fk_container empty = make_sample(kind, fk_heap(), 0),
                     full = make_sample(kind, fk_heap(), 9);
        assert_same_bytes(payload_of(&view, wire), payload_of(&empty, other_wire));
        assert_same_bytes(delta_of(&full, &view, wire), delta_of(&full, &empty, other_wire));
        assert_same_bytes(delta_of(&view, &full, wire), delta_of(&empty, &full, other_wire));
        assert_int_equal(delta_of(&view, &empty, wire).size, 0);
        assert_ok(fk_decode(&view, payload_of(&empty, wire), fk_heap(), NULL));
        assert_int_equal(fk_decode(&view, payload_of(&full, wire), fk_heap(), NULL), FK_FULL);
        assert_int_equal(fk_apply_delta(&view, delta_of(&empty, &full, wire), fk_heap(), NULL),
                         FK_FULL);
        assert_empty(&view);
        fk_container_free(&empty);
        fk_container_free(&full);
    }
}

TEST(a_copy_of_its_bytes_is_an_empty_state_for_the_codec) {
    fk_container view = gone_view(FK_KIND_MAP, REMOVED),
                 full = make_sample(FK_KIND_MAP, fk_heap(), 9);
    const fk_bytes kept = {copy_of(fk_container_bytes(&view)), fk_container_bytes(&view).size};
    size_t size;
    assert_ok(fk_encode_delta(view.type, kept, fk_container_bytes(&full), fk_heap(), wire,
                              sizeof wire, &size, NULL));
    assert_same_bytes((fk_bytes){wire, size}, delta_of(&view, &full, other_wire));
    free_copy(kept.data);
    fk_container_free(&full);
}

TEST(its_clone_and_its_save_are_empty_containers) {
    FOR_EACH_KIND(kind) {
        fk_container view = gone_view(kind, REMOVED), clone,
                     empty = make_sample(kind, fk_heap(), 0);
        assert_ok(fk_container_clone(&clone, fk_heap(), &view));
        assert_same_bytes(fk_container_bytes(&clone), fk_container_bytes(&empty));
        fk_named_container named = {.name = "it", view.type, fk_container_bytes(&view)};
        const fk_save_contents contents = {.containers = &named, .container_count = 1};
        fk_save *saved = save_of(&contents);
        named.block = fk_container_bytes(&empty);
        fk_save *expected = save_of(&contents);
        assert_same_bytes(fk_save_bytes(saved), fk_save_bytes(expected));
        fk_save_free(saved);
        fk_save_free(expected);
        fk_container_free(&clone);
        fk_container_free(&empty);
    }
}

TEST(it_follows_the_component_when_that_comes_back) {
    int_map map = {gone_view(FK_KIND_MAP, REMOVED)};
    assert_ok(fk_world_add(world, entity, component, NULL));
    assert_ok(int_map_put(&map, 1, 2));
    assert_int_equal(int_map_get_or(&map, 1, 0), 2);
}

static int free_world(void **state FK_UNUSED) {
    fk_world_free(world);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_verb_leaves_it_empty_and_the_world_as_it_was),
        cmocka_unit_test(adding_gives_full),
        cmocka_unit_test(the_codec_takes_it_for_an_empty_container),
        cmocka_unit_test(a_copy_of_its_bytes_is_an_empty_state_for_the_codec),
        cmocka_unit_test(its_clone_and_its_save_are_empty_containers),
        cmocka_unit_test(it_follows_the_component_when_that_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, free_world);
}
