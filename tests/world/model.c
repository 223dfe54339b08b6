// Random operations on a world, beside a model made of plain arrays and standalone containers.
#include "support/stage.h"
#include "support/states.h"
#include "support/wire.h"

enum { MOST = 48, KEYS = 40, KEPT = 4, STEPS = 500 };

typedef struct record {
    fk_entity id; // Null if the record is free.
    fk_entity parent;
    uint32_t owner;
    bool has_spot, has_bag, is_frozen;
    int8_t floor;
    uint32_t bag[KEYS]; // 0 for no entry.
    fk_container other; // Of the kind under test.
} record;

typedef struct model {
    record records[MOST];
} model;

typedef struct run {
    setup *s;
    dice rng;
    fk_world *world;
    fk_component others;
    fk_history *history;
    model now, past[KEPT];
    uint64_t tick;
} run;

static void forget(record *r) {
    fk_container_free(&r->other);
    memset(r, 0, sizeof *r);
}

static void copy_record(record *to, const record *from) {
    forget(to);
    *to = *from;
    if (from->other.block) to->other = clone_of(&from->other);
}

static void copy_model(model *to, const model *from) {
    for (size_t i = 0; i < MOST; i++) copy_record(&to->records[i], &from->records[i]);
}

static record *find(model *m, fk_entity id) {
    for (record *r = m->records; r < m->records + MOST; r++)
        if (r->id.bits == id.bits) return r;
    return NULL;
}

static void destroy(model *m, record *r) {
    const fk_entity id = r->id;
    forget(r);
    for (record *child = m->records; child < m->records + MOST; child++) {
        if (child->parent.bits != id.bits) continue;
        if (fk_entity_is_local(id) && !fk_entity_is_local(child->id))
            child->parent.bits = 0;
        else
            destroy(m, child);
    }
}

static bool descends_from(model *m, fk_entity id, fk_entity ancestor) {
    while (id.bits && id.bits != ancestor.bits) id = find(m, id)->parent;
    return id.bits != 0;
}

// A cycle of shared entities that goes through a local one is opened there.
static void cut_local_link(model *m, fk_entity id, fk_entity ancestor) {
    if (fk_entity_is_local(id) || fk_entity_is_local(ancestor) || !descends_from(m, id, ancestor))
        return;
    while (id.bits != ancestor.bits && !fk_entity_is_local(find(m, id)->parent))
        id = find(m, id)->parent;
    if (id.bits != ancestor.bits) find(m, id)->parent.bits = 0;
}

static void check_record(const run *t, const fk_world *world, const record *r) {
    assert_true(fk_world_is_alive(world, r->id));
    assert_int_equal(fk_world_owner(world, r->id), r->owner);
    assert_same_entity(fk_world_parent(world, r->id), r->parent);
    assert_int_equal(fk_world_has(world, r->id, FROZEN), r->is_frozen);
    const spot *own = spot_on(world, r->id, SPOT);
    assert_int_equal(own != NULL, r->has_spot);
    if (own) assert_int_equal(own->floor, r->floor);
    int_map bag;
    assert_int_equal(int_map_on(&bag, world, r->id, BAG), r->has_bag ? FK_OK : FK_NOT_FOUND);
    for (uint32_t key = 0; r->has_bag && key < KEYS; key++)
        assert_int_equal(int_map_get_or(&bag, key, 0), r->bag[key]);
    fk_container view;
    assert_int_equal(fk_container_on(&view, &t->s->type, world, r->id, t->others),
                     r->other.block ? FK_OK : FK_NOT_FOUND);
    if (!r->other.block) return;
    assert_ok(fk_container_check(&view));
    // Exact values, in the order of a walk.
    const fk_codec_options exact = {.schemas = t->s->options.schemas, .schema_count = 2};
    assert_int_equal(checksum_of(&view, &exact), checksum_of(&r->other, &exact));
    fk_walk a = fk_block_walk(view.type, fk_container_bytes(&view)),
            b = fk_block_walk(view.type, fk_container_bytes(&r->other));
    while (fk_walk_next(&a) && fk_walk_next(&b))
        assert_true(fk_field_same(&view.type->key, a.key, b.key) ||
                    view.type->kind == FK_KIND_INTERNER);
}

static void check(const run *t, const fk_world *world, const model *m) {
    size_t alive = 0, both = 0, children = 0;
    for (const record *r = m->records; r < m->records + MOST; r++) {
        if (!r->id.bits) continue;
        check_record(t, world, r);
        alive++;
        both += r->has_spot && r->has_bag;
        children += r->parent.bits != 0;
        for (fk_entity at = fk_world_first_child(world, r->id); at.bits;
             at = fk_world_next_sibling(world, at), children--)
            assert_same_entity(fk_world_parent(world, at), r->id);
    }
    assert_int_equal(fk_world_entity_count(world), alive);
    size_t batched = 0;
    for (fk_batch b = fk_world_batches(world, &(fk_filter){.all = {BAG, SPOT}}); fk_batch_next(&b);)
        batched += b.count;
    assert_int_equal(batched, both);
    for (fk_query q = fk_world_query(world, (fk_component[]){BAG, SPOT}, 2); fk_query_next(&q);)
        both--;
    assert_int_equal(both, 0);
    assert_int_equal(children, 0);
}

static void edit_other(run *t, record *r) {
    setup *s = t->s;
    fk_container view;
    const size_t edits = roll(&t->rng, 8);
    if (!r->other.block || s->type.kind == FK_KIND_PERFECT_MAP) {
        fk_container_free(&r->other);
        r->other = random_state(s, edits);
        fk_world_remove(t->world, r->id, t->others);
        assert_ok(fk_world_add_clone(t->world, r->id, t->others, &r->other));
        return;
    }
    assert_ok(fk_container_edit(&view, &s->type, t->world, r->id, t->others));
    const dice same = s->rng;
    edit_state(s, &view, edits);
    s->rng = same;
    edit_state(s, &r->other, edits);
}

static void edit_bag(run *t, record *r) {
    if (!r->has_bag) assert_ok(fk_world_add(t->world, r->id, BAG, NULL));
    r->has_bag = true;
    int_map bag = bag_of(t->world, r->id);
    for (uint32_t edits = roll(&t->rng, 12); edits > 0; edits--) {
        const uint32_t key = roll(&t->rng, KEYS), value = roll(&t->rng, 3) * 100;
        if (value) assert_ok(int_map_put(&bag, key, value));
        if (!value) assert_int_equal(int_map_remove(&bag, key), r->bag[key] != 0);
        r->bag[key] = value;
    }
    if (roll(&t->rng, 4) == 0) assert_ok(int_map_shrink(&bag));
}

static void edit(run *t, record *r) {
    fk_world *world = t->world;
    const fk_entity parent = t->now.records[roll(&t->rng, MOST)].id;
    switch (roll(&t->rng, 12)) {
    case 0: assert_true(fk_world_destroy(world, r->id)), destroy(&t->now, r); break;
    case 1: assert_ok(fk_world_set_owner(world, r->id, r->owner = roll(&t->rng, 4))); break;
    case 2:
    case 3:
        cut_local_link(&t->now, parent, r->id);
        assert_int_equal(fk_world_set_parent(world, r->id, parent),
                         descends_from(&t->now, parent, r->id) ? FK_INVALID : FK_OK);
        if (!descends_from(&t->now, parent, r->id)) r->parent = parent;
        break;
    case 4:
        r->floor = (int8_t)roll(&t->rng, 100);
        r->has_spot = !fk_world_remove(world, r->id, SPOT) &&
                      spot_add_to(world, r->id, SPOT, (spot){0, r->floor}) == FK_OK;
        break;
    case 5:
        assert_int_equal(fk_world_remove(world, r->id, BAG), r->has_bag);
        assert_int_equal(fk_world_add(world, r->id, FROZEN, NULL),
                         r->is_frozen ? FK_EXISTS : FK_OK);
        memset(r->bag, 0, sizeof r->bag);
        r->has_bag = false, r->is_frozen = true;
        break;
    case 6:
    case 7: edit_bag(t, r); break;
    default: edit_other(t, r);
    }
}

// Takes some entities, of now or of then, back to what they were then.
static void copy_back(run *t, const fk_world *then, model *m) {
    fk_entity chosen[3];
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        chosen[count] = (roll(&t->rng, 3) ? m : &t->now)->records[roll(&t->rng, MOST)].id;
        count += chosen[count].bits != 0;
    }
    if (fk_world_entity_count(t->world) + count > MOST) return;
    assert_ok(fk_world_copy_entities(t->world, then, chosen, count));
    for (size_t i = 0; i < count; i++)
        if (find(m, chosen[i]) && find(&t->now, chosen[i]))
            find(&t->now, chosen[i])->parent.bits = 0;
    for (size_t i = 0; i < count; i++)
        for (record *r = t->now.records; r < t->now.records + MOST; r++) {
            bool is_same = r->id.bits == chosen[i].bits,
                 shares_slot = (uint32_t)r->id.bits == (uint32_t)chosen[i].bits;
            if (find(m, chosen[i]) ? shares_slot && !is_same : is_same) destroy(&t->now, r);
        }
    for (size_t i = 0; i < count; i++) {
        record *old = find(m, chosen[i]), *own = find(&t->now, chosen[i]);
        if (!old) continue;
        copy_record(own = own ? own : find(&t->now, (fk_entity){0}), old);
        own->parent.bits = 0;
    }
    for (size_t i = 0; i < count; i++) {
        const record *old = find(m, chosen[i]);
        if (old && find(&t->now, old->parent) && !descends_from(&t->now, old->parent, old->id))
            find(&t->now, old->id)->parent = old->parent;
    }
}

static void save_and_load(run *t) {
    const uint64_t before = world_checksum(t->world);
    fk_save *save = save_of(&(fk_save_contents){.world = t->world});
    fk_world *view = NULL;
    assert_ok(fk_save_view_world(&view, save, t->world, fk_heap(), NULL));
    check(t, view, &t->now);
    spawn_walker(t->world, 1, 9);
    assert_ok(fk_world_load(t->world, save, fk_heap(), NULL));
    assert_int_equal(world_checksum(t->world), before);
    assert_string_equal(first_world_difference(t->world, fk_save_describe(save).world), "");
    check(t, t->world, &t->now);
    // A save drops unused elements, which an edit can bring back into use.
    for (record *r = t->now.records; r < t->now.records + MOST; r++) {
        fk_container own;
        if (fk_container_on(&own, &t->s->type, t->world, r->id, t->others) != FK_OK) continue;
        fk_container_free(&r->other);
        r->other = clone_of(&own);
    }
    fk_save *again = save_of(&(fk_save_contents){.world = t->world});
    assert_same_bytes(fk_save_bytes(again), fk_save_bytes(save));
    fk_world_free(view);
    fk_save_free(again);
    fk_save_free(save);
}

static void take_step(run *t) {
    const uint32_t choice = roll(&t->rng, 100);
    const size_t held = fk_history_count(t->history);
    const uint64_t then = fk_history_tick_at(t->history, roll(&t->rng, held + !held));
    record *r = &t->now.records[roll(&t->rng, MOST)];
    if (choice < 8) {
        assert_ok(fk_history_record(t->history, ++t->tick));
        copy_model(&t->past[t->tick % KEPT], &t->now);
    } else if (choice < 10 && held) {
        assert_ok(fk_history_restore(t->history, t->tick = then));
        copy_model(&t->now, &t->past[then % KEPT]);
    } else if (choice < 14 && held) {
        check(t, fk_history_world(t->history, then), &t->past[then % KEPT]);
        copy_back(t, fk_history_world(t->history, then), &t->past[then % KEPT]);
    } else if (choice < 16) {
        save_and_load(t);
    } else if (choice < 18) {
        fk_world_compact(t->world);
    } else if (choice < 22) {
        assert_ok(fk_world_tidy(t->world));
    } else if (r->id.bits) {
        edit(t, r);
    } else {
        const fk_entity id = choice % 4 ? fk_world_spawn(t->world) : fk_world_spawn_local(t->world);
        assert_true(id.bits);
        assert_false(find(&t->now, id));
        r->id = id;
    }
    if (choice < 25) check(t, t->world, &t->now);
}

TEST(a_world_agrees_with_its_model) {
    static run t;
    static const model empty;
    setup s;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        FOR_EACH_SETUP(&s, seed) {
            t.s = &s, t.rng.state = roll_word(&s.rng), t.tick = 0;
            t.world = new_stage(NULL);
            const size_t listed = s.type.kind == FK_KIND_ANY_MAP ? s.options.schema_count : 0;
            t.others = registered(t.world, (fk_component_options){.name = "other",
                                                                  .type = &s.type,
                                                                  .schemas = s.options.schemas,
                                                                  .schema_count = listed,
                                                                  .is_tracked = seed > 2});
            assert_ok(fk_history_create(&t.history, t.world, fk_heap(), KEPT));
            for (int i = 0; i < STEPS; i++) take_step(&t);
            check(&t, t.world, &t.now);
            for (size_t i = 0; i <= KEPT; i++) copy_model(i < KEPT ? &t.past[i] : &t.now, &empty);
            fk_history_free(t.history);
            fk_world_free(t.world);
        }
    }
}

TEST(payloads_and_deltas_apply_to_a_view_of_any_kind) {
    setup s;
    FOR_EACH_SETUP(&s, 2) {
        fk_world *world = new_stage(NULL);
        fk_component others = registered(world, (fk_component_options){"other", .type = &s.type});
        fk_container view, sent = random_state(&s, 20);
        assert_ok(fk_world_add(world, fk_singleton(), others, NULL));
        assert_ok(fk_container_on(&view, &s.type, world, fk_singleton(), others));
        assert_ok(fk_decode(&view, payload_of(&sent, &s.options), fk_heap(), &s.options));
        for (int round = 0; round < 8; round++) {
            fk_container before = clone_of(&sent);
            spawn_walker(world, 0, 4); // So that the block has to move.
            edit_state(&s, &sent, 40);
            assert_ok(
                fk_apply_delta(&view, delta_of(&before, &sent, &s.options), fk_heap(), &s.options));
            fk_container_free(&before);
        }
        fk_container received = clone_of(&view);
        assert_true(is_received_state(&received, &sent));
        fk_container_free(&received);
        fk_container_free(&sent);
        fk_world_free(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_agrees_with_its_model),
        cmocka_unit_test(payloads_and_deltas_apply_to_a_view_of_any_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
