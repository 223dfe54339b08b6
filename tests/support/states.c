#include "support/states.h"

#include "containers/kind.h"

#include <firkin/bit_set.h>
#include <firkin/detail/deque_core.h>
#include <firkin/detail/ordered_core.h>
#include <firkin/detail/pool_core.h>
#include <firkin/detail/queue_core.h>

#include <math.h>
#include <stdio.h>

typedef union entry_value {
    hero hero;
    mage mage;
    uint16_t number;
    fk_text text;
    fk_any any;
    unsigned char row[sizeof(hero) + 16];
} entry_value;

FK_STATIC_ASSERT(sizeof(mage) + 16 < sizeof(hero), "sizes tell the two apart, also in a row");

static const fk_schema *const any_schemas[] = {&spot_schema, &hero_schema};

bool init_setup(setup *s, fk_kind kind, flavor which, uint64_t seed) {
    bool is_builtin = kind == FK_KIND_STRING || kind == FK_KIND_INTERNER ||
                      kind == FK_KIND_ANY_MAP || kind == FK_KIND_BIT_SET;
    const bool is_raw = kind == FK_KIND_STRING || kind == FK_KIND_BIT_SET;
    if (kind == FK_KIND_TEXT_MAP && which == FLAVOR_RAW) return false;
    if (is_builtin && which != (is_raw ? FLAVOR_RAW : FLAVOR_HEROES)) return false;
    *s = (setup){.options = {which == FLAVOR_RAW ? FK_MODE_RAW : FK_MODE_FIELD, true,
                             .schemas = any_schemas, .schema_count = 2},
                 .rng = {seed * 100 + kind},
                 .key_range = seed % 2 ? 12 : 400,
                 .has_mages = which == FLAVOR_MAGES};
    fk_field key = {.kind = FK_DATA_SIGNED, .size = 4}, value = fk_field_of_schema(&hero_schema);
    if (which == FLAVOR_HEROES) key = (fk_field){.kind = FK_DATA_TEXT, .size = 8};
    if (which != FLAVOR_HEROES) value = (fk_field){"number", FK_DATA_UNSIGNED, .size = 2};
    if (s->has_mages) value = fk_field_of_schema(&mage_schema);
    if (s->has_mages && seed % 2) key.enumeration = &school_enum;
    if (kind == FK_KIND_COLUMN_MAP) {
        s->row_fields[0] = value;
        s->row_fields[1] = (fk_field){"score", FK_DATA_SIGNED, value.size, 1, .bits = 0};
        s->row_fields[2] = (fk_field){"team", FK_DATA_BOOL, value.size + 1, 1, .bits = 0};
        s->row = (fk_schema){
            "row", value.size + (value.size > 2 ? 8 : 2), 0, s->row_fields, 3, .allows_gaps = true};
        assert_ok(fk_type_init_columns(&s->type, &key, &s->row, 1));
        return true;
    }
    if (kind == FK_KIND_PRIORITY_QUEUE) {
        const uint32_t arrival = (value.size + 8) / 8 * 8;
        s->row_fields[0] = value;
        s->row_fields[1] = (fk_field){"priority", FK_DATA_SIGNED, value.size, 1, .bits = 0};
        s->row_fields[2] = (fk_field){"arrival", FK_DATA_UNSIGNED, arrival, 8, .bits = 0};
        s->row = (fk_schema){"row", arrival + 8, 8, s->row_fields, 3, .allows_gaps = true};
        value = fk_field_of_schema(&s->row);
    }
    bool is_set = kind == FK_KIND_SET || kind == FK_KIND_ORDERED_SET || kind == FK_KIND_SORTED_SET;
    bool has_key = !is_builtin && fk_ops_of_kind(kind)->takes_key;
    assert_ok(
        fk_type_init(&s->type, kind, has_key ? &key : NULL, is_set || is_builtin ? NULL : &value));
    return true;
}

spot random_spot(dice *rng) {
    float x = roll(rng, 20) ? (float)roll(rng, 30000) / 128 - 110 : NAN;
    return (spot){x, (int8_t)((int)roll(rng, 16) - 8)};
}

// Here and below, C leaves no order of two rolls open, and no float is rounded twice.
void edit_hero(dice *rng, hero *h) {
    const uint32_t pick = roll(rng, 36);
    switch (roll(rng, 14)) {
    case 0: h->is_alive = roll(rng, 2); break;
    case 1: h->gold = roll(rng, 1 << 20); break;
    case 2: h->initial = (char)roll(rng, 256), h->mood = (temper)roll(rng, MOOD_COUNT); break;
    case 3: fk_store(&h->age, roll_word(rng), 8); break;
    case 4: h->luck = roll(rng, 1024) / 1024.0; break;
    case 5: (void)snprintf(h->name, sizeof h->name, "%u", roll(rng, 1000) >> pick % 9); break;
    case 6: h->home.x += 1.0F / 128; break;
    case 7: h->skills[pick % 3] = (uint16_t)roll(rng, 512); break;
    case 8: h->path_count = (uint8_t)roll(rng, 5); break;
    case 9: h->path[pick % 4] = random_spot(rng); break;
    case 10: h->titles[pick / 18].c_str[pick % 3] = (char)roll(rng, 3); break;
    case 11: h->weapon.bits = roll_word(rng), h->target.bits = roll(rng, 3); break;
    case 12: h->secret++, h->memory_count = (int)roll(rng, 3), h->memories[0] += 0.125F; break;
    default: h->home = random_spot(rng);
    }
}

school random_school(dice *rng) {
    static const school all[] = {FIRE, FROST, SHADOW, STORM, (school)0};
    return all[roll(rng, COUNT_OF(all))];
}

// Quadruples whose squares add up to a square, so that no root has to be taken.
quat random_rotation(dice *rng) {
    static const float all[][5] = {{0, 0, 0, 1, 1}, {1, 1, 1, 1, 2}, {1, 2, 2, 4, 5},
                                   {0, 3, 0, 4, 5}, {2, 4, 5, 6, 9}, {1, 5, 5, 7, 10},
                                   {0, 0, 0, 0, 1}};
    const float *pick = all[roll(rng, COUNT_OF(all))];
    const uint32_t turn = roll(rng, 4), signs = roll(rng, 16);
    float parts[4];
    for (uint32_t i = 0; i < 4; i++) {
        const volatile float part = pick[(i + turn) % 4] / pick[4];
        parts[i] = signs >> i & 1 ? -part : part;
    }
    return (quat){parts[0], parts[1], parts[2], parts[3]};
}

// The bytes of the case before stay where the new one does not cover them.
static void edit_spell(dice *rng, spell *s) {
    const spell_tag tag = roll(rng, 2) ? s->tag : (spell_tag)roll(rng, 5);
    const bool is_new = tag != s->tag;
    s->tag = tag;
    if (tag == spell_chase) s->chase.bits = roll(rng, 3);
    if (tag == spell_rest) s->rest = ((int)roll(rng, 4000) - 2000) / 16.0;
    for (int i = 0; tag == spell_chant && i < 3; i++)
        if (is_new || roll(rng, 2)) s->chant[i] = (int8_t)((int)roll(rng, 8) - 4);
    if (tag != spell_cast) return;
    if (is_new || roll(rng, 2)) s->cast.kind = random_school(rng);
    if (is_new || roll(rng, 2)) s->cast.power = (float)(8 + roll(rng, 65)) / 8;
    s->cast.seed = (uint8_t)roll(rng, 256);
    if (!is_new && roll(rng, 2)) return;
    s->cast.tip.tag = (charm_tag)roll(rng, 2);
    if (s->cast.tip.tag == charm_is_lit)
        s->cast.tip.is_lit = roll(rng, 2);
    else
        (void)snprintf(s->cast.tip.rune, sizeof s->cast.tip.rune, "%u", roll(rng, 200));
}

void edit_mage(dice *rng, mage *m) {
    switch (roll(rng, 10)) {
    case 0: m->favourite = random_school(rng); break;
    case 1: m->yaw = (float)((int)roll(rng, 20000) - 10000) / 8; break;
    case 2: m->facing = random_rotation(rng); break;
    case 3: m->height = (float)((int)roll(rng, 200000) - 100000) / 256; break;
    case 4: m->has_luck = roll(rng, 2), m->luck = (uint16_t)roll(rng, 3); break;
    case 5: m->queue_count = roll(rng, 3); break;
    case 6:
    case 7: edit_spell(rng, &m->queue[roll(rng, 2)]); break;
    default: edit_spell(rng, &m->current);
    }
}

void forget_seeds(mage *m) {
    spell *all[] = {&m->current, &m->queue[0], &m->queue[1]};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->tag == spell_cast) all[i]->cast.seed = 0;
}

static void edit_any(dice *rng, fk_any *any, entry_value *data) {
    bool is_hero = any->kind == FK_DATA_STRUCT && any->size == sizeof(hero);
    if (is_hero) memcpy(data, any->data, any->size);
    for (int i = is_hero ? 1 : 6; i > 0; i--) edit_hero(rng, &data->hero);
    const fk_any choices[] = {
        fk_any_of_struct(&hero_schema, data),
        fk_any_of_struct(&spot_schema, &data->hero.home),
        fk_any_of_scalar(FK_DATA_BOOL, &data->hero.is_alive, 1),
        fk_any_of_scalar(FK_DATA_SIGNED, &data->hero.gold, 4),
        fk_any_of_scalar(FK_DATA_UNSIGNED, &data->hero.gold, 4),
        fk_any_of_scalar(FK_DATA_ENTITY, &data->hero.weapon, 8),
        fk_any_of_text(fk_text_of(data->hero.name)),
        fk_any_of_bytes((fk_bytes){&data->hero.age, roll(rng, 9)}),
    };
    *any = choices[is_hero && roll(rng, 4) ? 0 : roll(rng, COUNT_OF(choices))];
}

// `old` is NULL for a new entry. An any's data goes in the second of `value`.
static void make_value(setup *s, const void *old, entry_value value[2]) {
    const fk_field *field = &s->type.value;
    dice *rng = &s->rng;
    memset(value, 0, 2 * sizeof *value);
    if (old) memcpy(value, old, field->kind == FK_DATA_ANY ? sizeof(fk_any) : field->size);
    if (field->kind == FK_DATA_ANY) {
        edit_any(rng, &value->any, &value[1]);
    } else if (s->has_mages) {
        for (int i = old ? 1 : 8; i > 0; i--) edit_mage(rng, &value->mage);
    } else if (field->size >= sizeof(hero)) {
        for (int i = old ? 1 : 6; i > 0; i--) edit_hero(rng, &value->hero);
    } else {
        value->number = (uint16_t)roll(rng, roll(rng, 2) ? 3 : 65536);
    }
    if (!fk_ops_of(&s->type)->takes_row || (old && roll(rng, 2))) return;
    value->row[s->row_fields[1].offset] = (unsigned char)(roll(rng, 5) - 2);
    if (s->type.kind == FK_KIND_COLUMN_MAP)
        value->row[s->row_fields[2].offset] = (unsigned char)roll(rng, 2);
    else if (!old)
        fk_store(value->row + s->row_fields[2].offset, roll_word(rng) >> 24, 8);
}

// Never a pointer into the container.
static const void *make_key(setup *s, entry_value room[2]) {
    uint32_t number = roll(&s->rng, s->key_range);
    if (s->type.kind == FK_KIND_MULTIMAP) number /= 6;
    memset(room, 0, 2 * sizeof *room);
    (void)snprintf((char *)room[1].row, 8, "k%u", number % 100000);
    room->text = fk_text_of(number ? (char *)room[1].row : "");
    if (s->type.keying == FK_KEYING_SPAN) return room;
    if (s->type.key.kind != FK_DATA_TEXT) fk_store(&room[1], number - 5, 4);
    if (s->type.key.enumeration) fk_store(&room[1], (uint64_t)random_school(&s->rng), 4);
    return &room[1];
}

static int by_chance(const void *context, const void *a, const void *b) {
    uint64_t seed = *(const uint64_t *)context;
    return (int)(fk_hash_bytes(a, 4, seed) >> 60) - (int)(fk_hash_bytes(b, 4, seed) >> 60);
}

static void edit_keyed(setup *s, fk_container *c) {
    entry_value room[2], value[2];
    const void *key = make_key(s, room);
    fk_walk at;
    bool is_there = fk_block_find(c->type, fk_container_bytes(c), key, &at);
    make_value(s, is_there ? at.value : NULL, value);
    uint32_t choice = roll(&s->rng, 10);
    uint64_t seed = roll_word(&s->rng);
    bool can_sort = s->type.kind == FK_KIND_ORDERED_MAP || s->type.kind == FK_KIND_ORDERED_SET;
    if (s->type.kind == FK_KIND_MULTIMAP && choice < 4) {
        if (choice < 2) (void)fk_container_remove_nth(c, key, roll(&s->rng, 3));
        if (choice >= 2) (void)fk_container_put_nth(c, key, roll(&s->rng, 3), value);
    } else if (can_sort && seed % 50 == 0) {
        fk_ordered_sort(c, seed % 100 ? by_chance : NULL, &seed);
    } else {
        if (choice >= (s->type.kind == FK_KIND_MULTIMAP ? 9 : 6)) (void)fk_container_remove(c, key);
        if (choice < 8) assert_ok(fk_container_put(c, key, value));
    }
}

static void edit_array(setup *s, fk_container *c) {
    uint32_t count = fk_block_of(c)->count, choice = roll(&s->rng, 10);
    uint32_t index = roll(&s->rng, 3) ? roll(&s->rng, count + 1) : roll(&s->rng, 2) * count;
    entry_value value[2];
    bool is_change = choice < 3 && index < count;
    make_value(s, is_change ? fk_array_element(c->type, fk_block_of(c), index) : NULL, value);
    if (is_change)
        assert_ok(fk_container_put(c, &index, value));
    else if (choice < 6)
        (void)fk_container_remove(c, &index);
    else
        assert_ok(fk_array_insert(c->type, c, index, value));
}

static void edit_deque(setup *s, fk_container *c) {
    const uint32_t count = fk_block_of(c)->count, choice = roll(&s->rng, 12);
    const uint32_t index = roll(&s->rng, count + 1);
    entry_value value[2];
    const bool is_change = choice < 2 && index < count;
    make_value(s, is_change ? fk_deque_element(c->type, fk_block_of(c), index) : NULL, value);
    if (is_change)
        assert_ok(fk_container_put(c, &index, value));
    else if (choice < 3)
        (void)fk_container_remove(c, &index);
    else if (choice < 6)
        (void)fk_deque_pop(c->type, c, NULL, choice != 3);
    else if (choice < 8)
        assert_ok(fk_deque_push_ring(c->type, c, value,
                                     count + 1 - (count > 0) - (count > 9 && index == 0)));
    else
        assert_ok(fk_deque_push(c->type, c, value, choice == 8));
}

static void edit_bits(setup *s, fk_container *c) {
    fk_bit_set *bits = (fk_bit_set *)c;
    const uint32_t choice = roll(&s->rng, 20), bit = roll(&s->rng, (size_t)20 * s->key_range);
    if (choice == 0)
        assert_ok(fk_bit_set_resize(bits, bit));
    else
        assert_ok(fk_bit_set_flip_range(bits, bit, choice < 5 ? roll(&s->rng, 200) : 1));
}

static void edit_interner(setup *s, fk_container *c) {
    entry_value room[2];
    uint32_t id = fk_block_of(c)->count + (roll(&s->rng, 4) != 0);
    if (id <= fk_block_of(c)->count)
        (void)fk_container_remove(c, &id);
    else
        (void)fk_container_put(c, &id, make_key(s, room));
}

static fk_handle add_with_handle(fk_container *c, const entry_value *value) {
    if (c->type->kind == FK_KIND_SLOT_MAP) return fk_slot_map_insert(c->type, c, value);
    return fk_queue_push(c->type, c, fk_row_cell(c->type, value, FK_ROW_PRIORITY), value);
}

static void edit_slots(setup *s, fk_container *c) {
    static const uint32_t generations[] = {1, 2, 7, UINT32_MAX - 1, UINT32_MAX};
    uint32_t choice = roll(&s->rng, 20), pick = roll(&s->rng, fk_block_of(c)->count + 1);
    fk_walk at = fk_block_walk(c->type, fk_container_bytes(c));
    bool is_there = fk_walk_next(&at);
    while (pick-- > 0) is_there = fk_walk_next(&at);
    entry_value value[2];
    make_value(s, is_there && choice < 10 ? at.value : NULL, value);
    const uint32_t generation = generations[roll(&s->rng, 5)];
    fk_handle far = fk_handle_of(roll(&s->rng, fk_block_of(c)->slot_counts.end + 3), generation);
    if (is_there && choice < 4)
        assert_ok(fk_container_put(c, at.key, value));
    else if (is_there && choice < 10)
        assert_ok(fk_container_remove(c, at.key));
    else if (choice < 12)
        (void)fk_container_put(c, &far, value);
    else if (s->type.kind == FK_KIND_POOL)
        memcpy(fk_pool_acquire(c->type, c, NULL), value, c->type->value.size);
    else if (s->type.kind == FK_KIND_PRIORITY_QUEUE && choice < 14)
        (void)fk_queue_pop(c->type, c, NULL, NULL, NULL);
    else
        assert_true(add_with_handle(c, value).bits != 0);
}

static void edit_perfect(setup *s, fk_container *c, size_t edits) {
    const fk_type map_type = fk_type_as_map(&s->type);
    fk_container map;
    assert_ok(fk_container_init(&map, &map_type, fk_heap(), 0));
    for (fk_walk at = fk_block_walk(c->type, fk_container_bytes(c)); fk_walk_next(&at);)
        assert_ok(fk_container_put(&map, at.key, at.value));
    while (edits-- > 0) edit_keyed(s, &map);
    if (roll(&s->rng, 30) == 0) assert_ok(fk_container_clear(&map));
    fk_container_free(c);
    assert_ok(fk_container_build_from(c, &s->type, fk_heap(), fk_heap(), &map));
    fk_container_free(&map);
}

void edit_state(setup *s, fk_container *container, size_t edits) {
    const fk_kind kind = s->type.kind;
    if (kind == FK_KIND_PERFECT_MAP) {
        edit_perfect(s, container, edits);
        return;
    }
    if (roll(&s->rng, 30) == 0) assert_ok(fk_container_clear(container));
    while (edits-- > 0) {
        if (kind == FK_KIND_ARRAY || kind == FK_KIND_STRING)
            edit_array(s, container);
        else if (kind == FK_KIND_INTERNER)
            edit_interner(s, container);
        else if (kind == FK_KIND_DEQUE)
            edit_deque(s, container);
        else if (kind == FK_KIND_BIT_SET)
            edit_bits(s, container);
        else if (fk_ops_of(&s->type)->family == FK_FAMILY_SLOTS)
            edit_slots(s, container);
        else
            edit_keyed(s, container);
    }
    if (roll(&s->rng, 10) == 0) assert_ok(fk_container_shrink(container));
}

fk_container empty_state(setup *s, fk_allocator allocator, const fk_options *options) {
    fk_container made;
    if (s->type.kind == FK_KIND_PERFECT_MAP)
        assert_ok(fk_container_build(&made, &s->type, allocator, fk_heap(), NULL, NULL, 0));
    else
        assert_ok(fk_container_init_with(&made, &s->type, allocator, options));
    return made;
}

fk_container random_state(setup *s, size_t edits) {
    fk_options options = {.capacity = 1 + roll(&s->rng, 30)};
    options.seed = roll(&s->rng, 3);
    fk_container made = empty_state(s, fk_heap(), &options);
    edit_state(s, &made, edits);
    return made;
}

fk_component_options component_of(const setup *s, const char *name) {
    const size_t schema_count = s->type.kind == FK_KIND_ANY_MAP ? s->options.schema_count : 0;
    return (fk_component_options){name,
                                  .type = &s->type,
                                  .send = FK_SEND_ALL,
                                  .mode = s->options.mode,
                                  .schemas = s->options.schemas,
                                  .schema_count = schema_count};
}

fk_container block_on(const fk_world *world, fk_entity entity, fk_component component) {
    const fk_type *type = fk_world_describe(world, component)->type;
    fk_container view, own;
    assert_ok(fk_container_on(&view, type, world, entity, component));
    const fk_bytes viewed = fk_container_bytes(&view);
    fk_container_attach(&own, type, fk_no_allocator(), (void *)viewed.data, viewed.size);
    return own;
}

void edit_state_on(setup *s, fk_world *world, fk_entity entity, fk_component component,
                   size_t edits) {
    fk_container state;
    if (!fk_world_has(world, entity, component)) {
        state = random_state(s, edits);
    } else if (s->type.kind != FK_KIND_PERFECT_MAP) {
        assert_ok(fk_container_on(&state, &s->type, world, entity, component));
        if (roll(&s->rng, 20) == 0) assert_ok(fk_container_reserve(&state, 200));
        edit_state(s, &state, edits);
        return;
    } else {
        const fk_container old = block_on(world, entity, component);
        state = clone_of(&old);
        edit_state(s, &state, edits);
        fk_world_remove(world, entity, component);
    }
    assert_ok(fk_world_add_clone(world, entity, component, &state));
    fk_container_free(&state);
}

fk_container clone_of(const fk_container *source) {
    fk_container copy;
    assert_ok(fk_container_clone(&copy, fk_heap(), source));
    return copy;
}

bool is_received_value(const fk_field *field, const void *received, const void *sent) {
    if (field->kind == FK_DATA_ANY) {
        const fk_any *a = received, *b = sent;
        if (a->kind != FK_DATA_STRUCT || !fk_any_same_type(*a, *b))
            return fk_field_same(field, a, b);
        fk_field inner = fk_field_of_schema(any_schemas[a->size == sizeof(hero)]);
        return is_received_value(&inner, a->data, b->data);
    }
    if (field->kind != FK_DATA_STRUCT) return fk_field_same(field, received, sent);
    entry_value expected;
    memcpy(&expected, sent, field->size);
    assert_ok(fk_quantize(field->schema, &expected));
    if (field->size >= sizeof(hero)) expected.hero.secret = expected.hero.memory_count = 0;
    if (field->size - sizeof(mage) <= 16) forget_seeds(&expected.mage);
    return fk_field_same(field, received, &expected);
}

// The order in which the entries leave, with one more that ties with some.
static uint64_t digest_of_pops(const fk_container *queue) {
    fk_container c = clone_of(queue);
    uint64_t digest = add_with_handle(&c, &(entry_value){0}).bits;
    for (fk_handle first; (first = fk_queue_first(c.type, c.block)).bits;) {
        digest = fk_hash_u64(first.bits, digest);
        assert_true(fk_queue_pop(c.type, &c, NULL, NULL, NULL));
    }
    fk_container_free(&c);
    return digest;
}

static bool have_same_future(const fk_container *a, const fk_container *b) {
    fk_container copies[] = {clone_of(a), clone_of(b)};
    uint64_t digests[2] = {0};
    for (int i = 0; i < 2; i++) {
        fk_container *c = &copies[i];
        fk_block_of(c)->flags = 0;
        entry_value value = {0};
        if (c->type->kind == FK_KIND_PRIORITY_QUEUE) digests[i] = digest_of_pops(c);
        // The second round shows the next generations of the slots that are in use.
        for (uint32_t turn = 0, turns = a->block->slot_counts.end + 2; turn < 2 * turns; turn++) {
            if (turn == turns) assert_ok(fk_container_clear(c));
            uint32_t index = 0;
            if (c->type->kind == FK_KIND_POOL) assert_non_null(fk_pool_acquire(c->type, c, &index));
            uint64_t id = c->type->kind == FK_KIND_POOL ? index : add_with_handle(c, &value).bits;
            digests[i] = fk_hash_u64(id, digests[i] + 1);
        }
        fk_container_free(c);
    }
    return digests[0] == digests[1];
}

bool is_received_state(const fk_container *received, const fk_container *sent) {
    const fk_type *type = sent->type;
    const fk_kind kind = type->kind;
    bool is_unordered = kind == FK_KIND_MAP || kind == FK_KIND_SET || kind == FK_KIND_MULTIMAP ||
                        kind == FK_KIND_ANY_MAP || kind == FK_KIND_PERFECT_MAP ||
                        kind == FK_KIND_TEXT_MAP;
    fk_field key = type->key;
    if (!key.size)
        key =
            (fk_field){.kind = FK_DATA_UNSIGNED, .size = fk_ops_of(type)->has_generations ? 8 : 4};
    assert_ok(fk_container_check(received));
    if (received->block->count != sent->block->count) return false;
    fk_walk got = fk_block_walk(type, fk_container_bytes(received));
    for (fk_walk at = fk_block_walk(type, fk_container_bytes(sent)); fk_walk_next(&at);) {
        bool is_there = is_unordered && at.ordinal == 0
                            ? fk_block_find(type, fk_container_bytes(received), at.key, &got)
                            : fk_walk_next(&got);
        if (!is_there || !fk_field_same(&key, got.key, at.key) ||
            !is_received_value(&type->value, got.value, at.value))
            return false;
    }
    return fk_ops_of(type)->family != FK_FAMILY_SLOTS || have_same_future(received, sent);
}

static void clear_if_local(fk_entity *entity) {
    if (fk_entity_is_local(*entity)) entity->bits = 0;
}

void assert_replicated(const fk_world *client, const fk_world *server, fk_entity entity,
                       fk_component component) {
    const fk_component_options *options = fk_world_describe(server, component);
    if (options->schema) {
        const fk_field whole = fk_field_of_schema(options->schema);
        entry_value sent;
        memcpy(&sent, fk_world_get(server, entity, component), whole.size);
        if (whole.size == sizeof(hero)) clear_if_local(&sent.hero.target);
        assert_true(is_received_value(&whole, fk_world_get(client, entity, component), &sent));
    } else if (options->type) {
        const fk_container received = block_on(client, entity, component),
                           original = block_on(server, entity, component);
        fk_container sent = clone_of(&original);
        for (fk_walk at = fk_block_walk(sent.type, fk_container_bytes(&sent)); fk_walk_next(&at);) {
            const fk_any *any = at.value;
            if (sent.type->kind == FK_KIND_ANY_MAP && any->kind == FK_DATA_ENTITY)
                clear_if_local((fk_entity *)any->data);
        }
        assert_true(is_received_state(&received, &sent));
        fk_container_free(&sent);
    }
}
