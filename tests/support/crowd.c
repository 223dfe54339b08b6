#include "support/crowd.h"

crowd new_crowd(crowd_options options) {
    fk_component_options all[] = {{"red", .schema = &serial_schema},
                                  {"green", .schema = &serial_schema},
                                  {"blue", .schema = &serial_schema},
                                  {"large", .schema = &wide_schema},
                                  {.name = "tag"},
                                  {"bag", .type = int_map_type()}};
    crowd c;
    assert_ok(fk_world_create(&c.world,
                              &(fk_world_options){.size = options.size ? options.size : 32 << 20}));
    for (size_t n = 0; n < CROWD_COMPONENTS; n++) {
        const size_t i = options.is_reversed ? CROWD_COMPONENTS - 1 - n : n;
        all[i].send = FK_SEND_ALL;
        all[i].is_tracked = options.tracked >> i & 1;
        c.ids[i] = registered(c.world, all[i]);
    }
    return c;
}

void give_kind(const crowd *c, fk_entity entity, unsigned kind) {
    const uint32_t slot = (uint32_t)entity.bits;
    for (size_t i = 0; i < CROWD_COMPONENTS; i++) {
        if (!(kind >> i & 1) || fk_world_has(c->world, entity, c->ids[i])) continue;
        assert_ok(i < 3    ? serial_add_to(c->world, entity, c->ids[i], (serial){slot, 0})
                  : i == 3 ? wide_add_to(c->world, entity, c->large, (wide){.slot = slot})
                           : fk_world_add(c->world, entity, c->ids[i], NULL));
    }
}

fk_entity spawn_kind(const crowd *c, unsigned kind, bool is_local) {
    const fk_entity entity = is_local ? fk_world_spawn_local(c->world) : fk_world_spawn(c->world);
    assert_true(entity.bits);
    give_kind(c, entity, kind);
    return entity;
}

fk_entity pick_entity(const crowd *c, dice *rng, bool is_local) {
    const fk_component component = c->ids[roll(rng, CROWD_COMPONENTS)];
    const uint64_t choice = roll_word(rng);
    const size_t count = fk_world_count_of(c->world, component);
    size_t shared = 0;
    for (size_t end = count; shared < end;) {
        const size_t middle = (shared + end) / 2;
        if (fk_entity_is_local(fk_world_entity_at(c->world, component, middle)))
            end = middle;
        else
            shared = middle + 1;
    }
    const size_t among = is_local ? count - shared : shared;
    if (among == 0) return (fk_entity){0};
    return fk_world_entity_at(c->world, component,
                              (is_local ? shared : 0) + (size_t)(choice % among));
}

static void edit_at_random(const crowd *c, dice *rng, fk_entity entity) {
    serial *own = serial_edit(c->world, entity, c->ids[roll(rng, 3)]);
    if (own) own->edits++;
    wide *large = wide_edit(c->world, entity, c->large);
    const uint32_t key = roll(rng, 92);
    if (large) large->filler[key]++;
    int_map bag;
    if (int_map_edit(&bag, c->world, entity, c->bag) != FK_OK) return;
    for (uint32_t i = 0; i < key % 16; i++)
        if (!int_map_remove(&bag, key + i)) assert_ok(int_map_put(&bag, key + i, key));
}

void change_at_random(const crowd *c, dice *rng, bool is_local) {
    static const unsigned kinds[] = {1, 3, 7, 3 | 16, 1 | 8, 2 | 4 | 32};
    const fk_entity entity = pick_entity(c, rng, is_local);
    const uint32_t choice = roll(rng, 20), which = roll(rng, CROWD_COMPONENTS);
    if (choice < 6 || !entity.bits)
        (void)spawn_kind(c, kinds[which], is_local);
    else if (choice < 10)
        assert_true(fk_world_destroy(c->world, entity));
    else if (choice == 10)
        give_kind(c, entity, 1U << which);
    else if (choice == 11)
        (void)fk_world_remove(c->world, entity, c->ids[which]);
    else if (choice == 12)
        (void)fk_world_set_parent(c->world, entity, pick_entity(c, rng, is_local));
    else if (choice == 13)
        assert_ok(fk_world_set_owner(c->world, entity, which));
    else
        edit_at_random(c, rng, entity);
}

static bool matches(const fk_world *world, const fk_filter *filter, fk_entity entity) {
    bool is_match = true;
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS; i++)
        is_match &= (!filter->all[i].index || fk_world_has(world, entity, filter->all[i])) &&
                    !fk_world_has(world, entity, filter->none[i]);
    return is_match;
}

static void check_term(const crowd *c, const fk_batch *b, fk_component term) {
    const size_t size = term.index == c->large.index ? sizeof(wide) : sizeof(serial);
    const char *array = fk_batch_array(b, term);
    for (size_t i = 0; i < b->count; i++) {
        const fk_entity entity = fk_batch_entity(b, i);
        const serial *own = fk_world_get(b->world, entity, term);
        assert_int_equal(fk_batch_has(b, term), fk_world_has(b->world, entity, term));
        assert_ptr_equal(array ? array + i * size : NULL, own);
        if (own) assert_int_equal(own->slot, (uint32_t)entity.bits);
    }
}

size_t check_batches(const crowd *c, const fk_world *world, const fk_filter *filter) {
    size_t count = 0, batches = 0, visits[2] = {0, 0};
    uint64_t sum = 0, sums[2] = {0, 0};
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
        if (matches(world, filter, q.entity)) count++, sum += fk_hash_u64(q.entity.bits, 0);
    for (fk_query q = fk_world_query_filter(world, filter); fk_query_next(&q); visits[0]++)
        sums[0] += fk_hash_u64(q.entity.bits, 0);
    for (fk_batch b = fk_world_batches(world, filter); fk_batch_next(&b); batches++) {
        assert_true(b.count > 0);
        for (size_t i = 0; i < b.count; i++, visits[1]++)
            sums[1] += fk_hash_u64(fk_batch_entity(&b, i).bits, 0);
        for (size_t i = 0; i < FK_MAX_QUERY_TERMS; i++) {
            if (filter->all[i].index) check_term(c, &b, filter->all[i]);
            if (filter->maybe[i].index) check_term(c, &b, filter->maybe[i]);
        }
    }
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(visits[i], count);
        assert_int_equal(sums[i], sum);
    }
    return batches;
}

fk_filter random_filter(const crowd *c, dice *rng) {
    fk_filter filter = {.all = {c->ids[roll(rng, CROWD_COMPONENTS)]}};
    size_t all = 1, none = 0, maybe = 0;
    for (size_t i = 0; i < CROWD_COMPONENTS; i++) {
        const uint32_t choice = roll(rng, 9);
        if (choice == 0 || choice == 1) filter.all[all++] = c->ids[i];
        if (choice == 2) filter.none[none++] = c->ids[i];
        if (choice == 3) filter.maybe[maybe++] = c->ids[i];
    }
    return filter;
}
