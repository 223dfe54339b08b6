// Random games over random links, with every promise checked at every tick. The server's past
// worlds and the test's own record of who may see what are the model. The games also roll back,
// load, move entities between parents and reconnect.
#include "support/stage.h"
#include "support/states.h"

#include <firkin/client.h>
#include <firkin/link_sim.h>
#include <firkin/save.h>
#include <firkin/server.h>

enum { RUNS = 520, SLOTS = 7, CLIENTS = 2, GAME_TICKS = 14, MOST_TICKS = 20000 };
enum { FIRST_CONTAINER = 4, CONTAINERS = 2, COMPONENTS = FIRST_CONTAINER + CONTAINERS };
static const fk_component TAG = {3};

// What the events alone have told of a slot.
typedef struct told {
    fk_entity entity, parent;
    uint32_t owner;
    bool has[COMPONENTS];
    uint64_t digests[COMPONENTS];
    uint64_t tick;
} told;

// Ids come back after a restore or a load, so the test numbers the entities itself.
typedef struct occupant {
    fk_entity entity;
    uint32_t serial;
} occupant;

typedef struct setting {
    occupant of;
    float priority; // Negative if it has been reset.
} setting;

typedef struct player {
    fk_world *world;
    fk_client *client;
    fk_peer peer;
    fk_link_sim *down, *up;
    fk_entity own; // A local one.
    uint32_t number;
    uint64_t session;
    size_t budget;
    float default_priority;
    setting settings[SLOTS];
    fk_entity old_hides[8 * GAME_TICKS + 12]; // Those that another entity's setting has replaced.
    size_t old_hide_count;
    bool sees[GAME_TICKS + 1][SLOTS];
    told slots[SLOTS];
    uint64_t whole_tick;
} player;

typedef struct run {
    dice rng;
    setup setups[CONTAINERS];
    fk_component_options options[COMPONENTS];
    fk_world *world;
    fk_history *history;
    fk_server *server;
    occupant occupants[SLOTS], past_occupants[GAME_TICKS + 1][SLOTS];
    uint32_t serials;
    fk_entity local;
    player players[CLIENTS];
    size_t cap;
    uint64_t tick, sessions;
} run;

static struct {
    size_t kinds[LAST_KIND + 1], events[FK_EVENT_ENTRY_MOVED + 1];
    size_t whole, partial, late, single;
    size_t reused_ids, hidden_parents, empty_parents, local_parents;
} seen;

static uint32_t slot_of(fk_entity entity) {
    assert_true((uint32_t)entity.bits < SLOTS);
    return (uint32_t)entity.bits;
}

static fk_world *new_world(const run *r) {
    fk_world *world = NULL;
    assert_ok(
        fk_world_create(&world, &(fk_world_options){1 << 20, fk_heap(), .max_components = 8}));
    for (size_t i = 1; i < COMPONENTS; i++) registered(world, r->options[i]);
    return world;
}

static void choose_components(run *r, uint64_t seed) {
    static const char *const names[] = {NULL, "spot", "hero", "tag", "b", "z"};
    for (size_t i = 1; i < COMPONENTS; i++)
        r->options[i] = (fk_component_options){
            names[i], .send = roll(&r->rng, 2) ? FK_SEND_ALL : (fk_send)roll(&r->rng, 4),
            .roots_only = roll(&r->rng, 2)};
    r->options[SPOT.index].schema = &spot_schema;
    r->options[HERO.index].schema = &hero_schema;
    for (size_t i = 0; i < CONTAINERS; i++) {
        setup *s = &r->setups[i];
        const fk_kind kind = (fk_kind)(1 + (i ? roll(&r->rng, LAST_KIND) : seed % LAST_KIND));
        while (!init_setup(s, kind, (flavor)roll(&r->rng, FLAVOR_COUNT), roll(&r->rng, 1000))) {
        }
        fk_component_options *options = &r->options[FIRST_CONTAINER + i];
        fk_component_options typed = component_of(s, options->name);
        typed.send = options->send;
        typed.roots_only = options->roots_only;
        *options = typed;
    }
}

static void join(run *r, player *p) {
    p->session = ++r->sessions;
    p->default_priority = (float)(roll(&r->rng, 4) != 0);
    p->budget =
        r->cap == FK_MAX_PACKET_SIZE ? SIZE_MAX : FK_MIN_PACKET_SIZE + roll(&r->rng, 4 * r->cap);
    memset(p->settings, 0, sizeof p->settings);
    p->old_hide_count = 0;
    const fk_peer_options options = {p->session, p->number, p->budget,
                                     .hides_by_default = p->default_priority == 0};
    assert_ok(fk_server_join(r->server, &options, &p->peer));
}

static void begin(run *r, uint64_t seed, double loss) {
    static const size_t caps[] = {FK_MIN_PACKET_SIZE, 100, 300, FK_DEFAULT_PACKET_SIZE,
                                  FK_MAX_PACKET_SIZE};
    *r = (run){.rng = {seed * 1000 + (uint64_t)(100 * loss)}, .occupants = {{fk_singleton(), 0}}};
    choose_components(r, seed);
    r->cap = caps[roll(&r->rng, COUNT_OF(caps))];
    r->world = new_world(r);
    r->local = fk_world_spawn_local(r->world);
    assert_ok(fk_history_create(&r->history, r->world, fk_heap(), GAME_TICKS));
    assert_ok(fk_server_create(&r->server, r->world, fk_heap(),
                               &(fk_server_options){.max_packet_size = r->cap}));
    for (player *p = r->players; p < r->players + CLIENTS; p++) {
        p->number = (uint32_t)(p - r->players) + 1;
        p->world = new_world(r);
        join(r, p);
        assert_ok(fk_client_create(&p->client, p->world, fk_heap(),
                                   &(fk_client_options){p->session, .max_packet_size = r->cap}));
        p->own = fk_world_spawn(p->world);
        assert_ok(spot_add_to(p->world, p->own, SPOT, (spot){0.123F, 3}));
        for (fk_link_sim **link = &p->down, **other = &p->up; link; link = other, other = NULL) {
            const bool is_rough = roll(&r->rng, 3);
            const fk_link_sim_options options = {loss,
                                                 roll(&r->rng, 4),
                                                 is_rough ? 0.1 : 0,
                                                 is_rough ? roll(&r->rng, 3) : 0,
                                                 is_rough ? roll(&r->rng, 4) : 0,
                                                 roll_word(&r->rng)};
            assert_ok(fk_link_sim_create(link, fk_heap(), &options));
        }
    }
}

static void end(run *r) {
    for (player *p = r->players; p < r->players + CLIENTS; p++) {
        fk_link_sim_free(p->down);
        fk_link_sim_free(p->up);
        fk_client_free(p->client);
        fk_world_free(p->world);
    }
    fk_server_free(r->server);
    fk_history_free(r->history);
    fk_world_free(r->world);
}

// The game

static void edit_component(run *r, fk_entity entity, fk_component component) {
    if (component.index >= FIRST_CONTAINER) {
        const size_t edits = roll(&r->rng, 8) ? 1 + roll(&r->rng, 3) : 25;
        edit_state_on(&r->setups[component.index - FIRST_CONTAINER], r->world, entity, component,
                      edits);
        return;
    }
    (void)fk_world_add(r->world, entity, component, NULL);
    if (component.index == SPOT.index) *spot_on(r->world, entity, SPOT) = random_spot(&r->rng);
    for (int i = 0; component.index == HERO.index && i < 3; i++)
        edit_hero(&r->rng, hero_on(r->world, entity, HERO));
    if (component.index == HERO.index && roll(&r->rng, 4) == 0)
        hero_on(r->world, entity, HERO)->target = r->local;
}

static bool is_hide(const setting *latest) {
    return latest->of.entity.bits && latest->priority == 0;
}

static void note_setting(const run *r, player *p, fk_entity entity, float priority) {
    setting *latest = &p->settings[slot_of(entity)];
    const occupant now = r->occupants[slot_of(entity)];
    if (is_hide(latest) && latest->of.serial != now.serial)
        p->old_hides[p->old_hide_count++] = latest->of.entity;
    *latest = (setting){now, priority};
}

static void choose_priority(run *r, fk_entity entity) {
    player *p = &r->players[roll(&r->rng, CLIENTS)];
    const float priority = (float)roll(&r->rng, 3) * (float)(1 + roll(&r->rng, 4));
    const uint32_t choice = roll(&r->rng, 8);
    if (choice == 0) {
        assert_ok(
            fk_server_set_default_priority(r->server, p->peer, p->default_priority = priority));
    } else if (choice == 1) {
        assert_ok(fk_server_reset_priority(r->server, p->peer, entity));
        note_setting(r, p, entity, -1);
    } else {
        assert_ok(fk_server_set_priority(r->server, p->peer, entity, priority));
        note_setting(r, p, entity, priority);
    }
}

static fk_entity pick_entity(run *r) {
    return r->occupants[roll(&r->rng, SLOTS)].entity;
}

static void spawn(run *r, fk_component component) {
    const fk_entity made = fk_world_spawn(r->world);
    r->occupants[slot_of(made)] = (occupant){made, ++r->serials};
    for (uint64_t tick = 1; tick <= r->tick; tick++)
        seen.reused_ids += r->past_occupants[tick][slot_of(made)].entity.bits == made.bits;
    if (roll(&r->rng, 8)) edit_component(r, made, component);
}

static void go_back(run *r, bool loads) {
    const uint64_t tick = 1 + roll(&r->rng, r->tick);
    memcpy(r->occupants, r->past_occupants[tick], sizeof r->occupants);
    if (!loads) {
        assert_ok(fk_history_restore(r->history, tick));
        return;
    }
    fk_save *save = save_of(&(fk_save_contents){.world = fk_history_world(r->history, tick)});
    assert_ok(fk_world_load(r->world, save, fk_heap(), NULL));
    fk_save_free(save);
    for (size_t slot = 0; slot < SLOTS; slot++) r->occupants[slot].serial = ++r->serials;
}

static void act(run *r) {
    const fk_entity entity = pick_entity(r);
    const fk_component component = {1 + roll(&r->rng, COMPONENTS - 1)};
    const uint32_t choice = roll(&r->rng, 48);
    if (choice < 2 && r->tick) {
        go_back(r, choice == 0 && roll(&r->rng, 2));
    } else if (!fk_world_is_alive(r->world, entity)) {
        spawn(r, component);
    } else if (choice < 23) {
        edit_component(r, entity, component);
    } else if (choice < 26) {
        fk_world_remove(r->world, entity, component);
    } else if (choice < 30) {
        (void)fk_world_set_owner(r->world, entity, roll(&r->rng, CLIENTS + 2));
    } else if (choice < 35) {
        (void)fk_world_set_parent(r->world, entity, pick_entity(r));
    } else if (choice < 36) {
        (void)fk_world_set_parent(r->world, entity, r->local);
    } else if (choice < 37) {
        (void)fk_world_set_parent(r->world, r->local, entity);
    } else if (choice < 39) {
        (void)fk_world_set_parent(r->world, entity, (fk_entity){0});
    } else if (choice < 41) {
        fk_world_destroy(r->world, entity);
    } else {
        choose_priority(r, entity);
    }
}

// Who may see what

static bool may_see(const run *r, const player *p, const fk_world *past, fk_entity entity,
                    fk_component component) {
    const fk_component_options *options = &r->options[component.index];
    const fk_send own = fk_world_owner(past, entity) == p->number ? FK_SEND_OWNER : FK_SEND_OTHERS;
    return fk_world_has(past, entity, component) &&
           (options->send == FK_SEND_ALL || options->send == own) &&
           (!options->roots_only || !fk_world_parent(past, entity).bits);
}

// Negative if it has none.
static float own_priority(const run *r, const player *p, fk_entity entity) {
    if (fk_entity_is_local(entity)) return -1;
    const setting *latest = &p->settings[slot_of(entity)];
    if (latest->of.entity.bits == entity.bits &&
        (is_hide(latest) || latest->of.serial == r->occupants[slot_of(entity)].serial))
        return latest->priority;
    for (size_t i = 0; i < p->old_hide_count; i++)
        if (p->old_hides[i].bits == entity.bits) return 0;
    return -1;
}

static bool is_shown(const run *r, const player *p, fk_entity entity) {
    for (fk_entity at = entity; at.bits; at = fk_world_parent(r->world, at))
        if (own_priority(r, p, at) >= 0) return own_priority(r, p, at) > 0;
    return p->default_priority > 0 || entity.bits == fk_singleton().bits;
}

static bool gets_a_component(const run *r, const player *p, fk_entity entity) {
    for (fk_component component = {1}; component.index < COMPONENTS; component.index++)
        if (may_see(r, p, r->world, entity, component)) return true;
    return false;
}

static bool gets_it_or_a_descendant(const run *r, const player *p, fk_entity entity) {
    if (!fk_entity_is_local(entity) && is_shown(r, p, entity) && gets_a_component(r, p, entity))
        return true;
    for (fk_entity child = fk_world_first_child(r->world, entity); child.bits;
         child = fk_world_next_sibling(r->world, child))
        if (gets_it_or_a_descendant(r, p, child)) return true;
    return false;
}

static void note_what_is_seen(const run *r, player *p) {
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const fk_entity entity = r->occupants[slot].entity;
        const bool is_alive = fk_world_is_alive(r->world, entity);
        setting *latest = &p->settings[slot];
        if (latest->priority > 0 && (!is_alive || latest->of.serial != r->occupants[slot].serial))
            *latest = (setting){.priority = -1};
        const bool sees = is_alive && is_shown(r, p, entity) &&
                          (slot == 0 || gets_it_or_a_descendant(r, p, entity));
        p->sees[r->tick][slot] = sees;
        seen.empty_parents += sees && slot && !gets_a_component(r, p, entity);
    }
}

// The checks

// Of enough of a value to tell most apart, and of none of its padding.
static uint64_t digest_of(const fk_field *field, const void *value) {
    if (!value || field->kind == FK_DATA_NONE) return 0;
    if (field->kind == FK_DATA_TEXT) return fk_hash_bytes(value, strlen(value), 1);
    if (field->kind == FK_DATA_TEXT_VIEW)
        return fk_hash_bytes(((const fk_text *)value)->data, ((const fk_text *)value)->size, 2);
    if (field->kind == FK_DATA_ANY)
        return fk_hash_bytes(((const fk_any *)value)->data, ((const fk_any *)value)->size > 0,
                             ((const fk_any *)value)->size);
    if (field->kind != FK_DATA_STRUCT) return fk_hash_bytes(value, field->size, 3);
    uint64_t digest = 4;
    for (const fk_field *m = field->schema->fields;
         m < field->schema->fields + field->schema->field_count; m++)
        if (!m->count_size)
            digest = fk_hash_u64(digest_of(m, (const char *)value + m->offset), digest);
    return digest;
}

// An index is left out, since the ops of an array shift those of other entries.
static uint64_t digest_of_entry(const fk_type *type, const void *key, const void *value) {
    uint64_t identity = digest_of(&type->key, key);
    if (type->kind == FK_KIND_SLOT_MAP || type->kind == FK_KIND_PRIORITY_QUEUE)
        identity = fk_load(key, 8);
    if (type->kind == FK_KIND_POOL || type->kind == FK_KIND_BIT_SET) identity = fk_load(key, 4);
    return fk_hash_u64(identity, digest_of(&type->value, value) + 5);
}

static uint64_t digest_of_component(const fk_world *world, fk_entity entity,
                                    fk_component component) {
    const fk_component_options *options = fk_world_describe(world, component);
    if (!fk_world_has(world, entity, component) || component.index == TAG.index) return 0;
    if (options->schema) {
        const fk_field whole = fk_field_of_schema(options->schema);
        return digest_of(&whole, fk_world_get(world, entity, component));
    }
    const fk_container container = block_on(world, entity, component);
    uint64_t sum = 0;
    for (fk_walk at = fk_block_walk(options->type, fk_container_bytes(&container));
         fk_walk_next(&at);)
        sum += digest_of_entry(options->type, at.key, at.value);
    return sum;
}

static void believe_of_component(const run *r, told *slot, const fk_event *event) {
    const fk_component_options *options = &r->options[event->component.index];
    bool *has = &slot->has[event->component.index];
    uint64_t *digest = &slot->digests[event->component.index];
    assert_true(*has == (event->kind != FK_EVENT_ADDED));
    *has = event->kind != FK_EVENT_REMOVED;
    if (options->schema) {
        const fk_field whole = fk_field_of_schema(options->schema);
        assert_true(*digest == digest_of(&whole, event->old_value));
        assert_true(event->kind != FK_EVENT_CHANGED ||
                    !fk_field_same(&whole, event->old_value, event->new_value));
        *digest = digest_of(&whole, event->new_value);
    }
    if (event->kind == FK_EVENT_ENTRY_REMOVED || event->kind == FK_EVENT_ENTRY_CHANGED)
        *digest -= digest_of_entry(options->type, event->key, event->old_value);
    if (event->kind == FK_EVENT_ENTRY_ADDED || event->kind == FK_EVENT_ENTRY_CHANGED)
        *digest += digest_of_entry(options->type, event->key, event->new_value);
    assert_true(*has || *digest == 0);
}

static void believe(const run *r, player *p, const fk_event *event) {
    told *slot = &p->slots[slot_of(event->entity)];
    seen.events[event->kind]++;
    assert_true(event->tick <= r->tick);
    assert_true(slot == p->slots ||
                slot->entity.bits == (event->kind == FK_EVENT_SPAWNED ? 0 : event->entity.bits));
    if (event->kind == FK_EVENT_SPAWNED) {
        slot->entity = event->entity;
    } else if (event->kind == FK_EVENT_DESTROYED) {
        assert_null(memchr(slot->has, true, sizeof slot->has));
        *slot = (told){.tick = slot->tick};
    } else if (event->kind == FK_EVENT_OWNER_CHANGED) {
        assert_int_equal(slot->owner, *(const uint32_t *)event->old_value);
        slot->owner = *(const uint32_t *)event->new_value;
    } else if (event->kind == FK_EVENT_PARENT_CHANGED) {
        assert_same_entity(slot->parent, *(const fk_entity *)event->old_value);
        slot->parent = *(const fk_entity *)event->new_value;
    } else {
        believe_of_component(r, slot, event);
    }
}

static uint64_t game_tick(uint64_t tick) {
    return tick < GAME_TICKS ? tick : GAME_TICKS;
}

static void take_all_events(const run *r, player *p, bool checks_ticks) {
    for (fk_event event; fk_client_event(p->client, &event);) {
        told *slot = &p->slots[slot_of(event.entity)];
        assert_true(!checks_ticks || event.tick >= slot->tick);
        slot->tick = checks_ticks ? event.tick : 0;
        // A state that a later packet has replaced is seen only here.
        if (checks_ticks && event.kind == FK_EVENT_SPAWNED)
            assert_true(p->sees[game_tick(event.tick)][slot_of(event.entity)]);
        if (checks_ticks && event.kind == FK_EVENT_PARENT_CHANGED) {
            const fk_entity parent = *(const fk_entity *)event.new_value;
            assert_true(!parent.bits || p->sees[game_tick(event.tick)][slot_of(parent)]);
        }
        believe(r, p, &event);
    }
}

static fk_entity parent_as_told(const player *p, const fk_world *past, uint64_t tick,
                                fk_entity entity) {
    const fk_entity parent = fk_world_parent(past, entity);
    if (!parent.bits) return parent;
    const bool is_local = fk_entity_is_local(parent);
    if (!is_local && p->sees[game_tick(tick)][slot_of(parent)]) return parent;
    (*(is_local ? &seen.local_parents : &seen.hidden_parents))++;
    return (fk_entity){0};
}

static void check_entity(const run *r, player *p, fk_entity entity) {
    told *slot = &p->slots[slot_of(entity)];
    const uint64_t tick = fk_client_entity_tick(p->client, entity);
    assert_in_range(tick, slot->tick > p->whole_tick ? slot->tick : p->whole_tick, r->tick);
    slot->tick = tick;
    const fk_world *past = fk_history_world(r->history, game_tick(tick));
    assert_non_null(past);
    assert_true(fk_world_is_alive(past, entity));
    assert_true(p->sees[game_tick(tick)][slot_of(entity)]);
    assert_int_equal(fk_world_owner(p->world, entity), fk_world_owner(past, entity));
    assert_int_equal(slot->owner, fk_world_owner(past, entity));
    assert_same_entity(fk_client_parent(p->client, entity), slot->parent);
    assert_same_entity(slot->parent, parent_as_told(p, past, tick, entity));

    // The link is missing only if the parent is, or would make a cycle.
    fk_entity above = slot->parent;
    while (above.bits && above.bits != entity.bits) above = fk_world_parent(p->world, above);
    const bool is_linked = fk_world_is_alive(p->world, slot->parent) && !above.bits;
    assert_int_equal(fk_world_parent(p->world, entity).bits, is_linked ? slot->parent.bits : 0);

    for (fk_component component = {1}; component.index < COMPONENTS; component.index++) {
        const bool has = may_see(r, p, past, entity, component);
        assert_int_equal(fk_world_has(p->world, entity, component), has);
        assert_int_equal(slot->has[component.index], has);
        assert_true(slot->digests[component.index] ==
                    digest_of_component(p->world, entity, component));
        if (has) assert_replicated(p->world, past, entity, component);
        if (has && component.index >= FIRST_CONTAINER)
            seen.kinds[r->options[component.index].type->kind]++;
    }
}

static void check_player(const run *r, player *p) {
    const bool is_whole = fk_client_is_whole(p->client);
    size_t count = 1;
    take_all_events(r, p, true);
    assert_in_range(fk_client_current_tick(p->client), p->whole_tick, r->tick);
    p->whole_tick = fk_client_current_tick(p->client);
    (*(is_whole ? &seen.whole : &seen.partial))++;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const fk_entity entity = slot ? p->slots[slot].entity : fk_singleton();
        const uint64_t tick = fk_client_entity_tick(p->client, entity);
        if (slot != 0) {
            assert_int_equal(fk_world_is_alive(p->world, entity), entity.bits != 0);
            assert_int_equal(tick != 0, entity.bits != 0);
        }
        if (tick) check_entity(r, p, entity);
        if (is_whole)
            assert_int_equal(tick, p->sees[game_tick(p->whole_tick)][slot] ? p->whole_tick : 0);
        count += slot && tick;
    }
    assert_int_equal(fk_world_entity_count(p->world), count);
    assert_true(spot_on(p->world, p->own, SPOT)->x == (float)0.123);
}

// The network. Each packet travels behind its tick and its session.

typedef struct parcel {
    uint64_t tick, session;
    unsigned char bytes[FK_MAX_PACKET_SIZE];
} parcel;

#define LABEL_SIZE offsetof(parcel, bytes)

static void post(const run *r, const player *p, fk_link_sim *link, parcel *sent, size_t size) {
    assert_in_range(size, 1, r->cap);
    sent->tick = r->tick;
    sent->session = p->session;
    assert_ok(fk_link_sim_send(link, sent, LABEL_SIZE + size));
}

static void receive(const run *r, player *p, const parcel *got, size_t size) {
    const fk_status status = fk_client_read(p->client, got->bytes, size);
    assert_true(got->session == p->session ? status == FK_OK || status == FK_EXISTS
                                           : status == FK_CORRUPT);
    seen.late += status == FK_EXISTS;
    if (status != FK_OK || r->cap != FK_MAX_PACKET_SIZE || got->tick < p->whole_tick) return;
    assert_true(fk_client_is_whole(p->client));
    assert_int_equal(fk_client_current_tick(p->client), got->tick);
    seen.single++;
}

// Returns the bytes that the server wrote.
static size_t exchange(const run *r, player *p) {
    static parcel buffer;
    size_t total = 0, size;
    for (; (size = fk_server_write(r->server, p->peer, buffer.bytes, sizeof buffer.bytes)) > 0;
         total += size)
        post(r, p, p->down, &buffer, size);
    assert_true(total <= p->budget);
    bool has_news = false;
    while ((size = fk_link_sim_receive(p->down, &buffer, sizeof buffer)) > 0) {
        receive(r, p, &buffer, size - LABEL_SIZE);
        p->whole_tick =
            r->cap == FK_MAX_PACKET_SIZE ? fk_client_current_tick(p->client) : p->whole_tick;
        has_news = true;
    }
    if (has_news || r->tick <= GAME_TICKS) check_player(r, p);
    post(r, p, p->up, &buffer, fk_client_write(p->client, buffer.bytes, sizeof buffer.bytes));
    while ((size = fk_link_sim_receive(p->up, &buffer, sizeof buffer)) > 0)
        assert_int_equal(fk_server_read(r->server, p->peer, buffer.bytes, size - LABEL_SIZE),
                         buffer.session == p->session ? FK_OK : FK_CORRUPT);
    fk_link_sim_tick(p->down);
    fk_link_sim_tick(p->up);
    return total;
}

static void rejoin(run *r, player *p) {
    if (roll(&r->rng, 2)) {
        assert_ok(fk_server_rejoin(r->server, p->peer, p->session = ++r->sessions));
    } else {
        assert_true(fk_server_leave(r->server, p->peer));
        join(r, p);
    }
    p->whole_tick = 0;
    assert_ok(fk_client_rejoin(p->client, p->session));
    take_all_events(r, p, false);
    for (size_t slot = 0; slot < SLOTS; slot++) p->slots[slot].tick = 0;
}

static void play(run *r) {
    while (r->tick < GAME_TICKS) {
        for (uint32_t i = r->tick ? roll(&r->rng, 8) : 12; i > 0; i--) act(r);
        if (roll(&r->rng, 25) == 0) rejoin(r, &r->players[0]);
        if (roll(&r->rng, 20) == 0)
            fk_world_compact(roll(&r->rng, 2) ? r->world : r->players[1].world);
        assert_ok(fk_history_record(r->history, ++r->tick));
        memcpy(r->past_occupants[r->tick], r->occupants, sizeof r->occupants);
        assert_ok(fk_server_tick(r->server));
        for (player *p = r->players; p < r->players + CLIENTS; p++) {
            note_what_is_seen(r, p);
            exchange(r, p);
        }
    }
}

// The link stays as bad as it was.
static void drain(run *r) {
    bool is_done[CLIENTS] = {false};
    while (memchr(is_done, false, sizeof is_done)) {
        assert_true(++r->tick < MOST_TICKS);
        assert_ok(fk_server_tick(r->server));
        for (size_t i = 0; i < CLIENTS; i++) {
            player *p = &r->players[i];
            fk_peer_stats stats;
            if (is_done[i]) continue;
            assert_ok(fk_server_peer_stats(r->server, p->peer, &stats));
            const size_t bytes = exchange(r, p);
            assert_true(!stats.is_settled || bytes <= 16);
            is_done[i] =
                stats.is_settled && fk_client_is_whole(p->client) && p->whole_tick >= GAME_TICKS;
        }
    }
}

static void simulate(double loss) {
    static run r;
    const char *more = getenv("FIRKIN_RUNS");
    memset(&seen, 0, sizeof seen);
    for (uint64_t seed = 0; seed < (more ? strtoull(more, NULL, 10) : RUNS); seed++) {
        begin(&r, seed, loss);
        play(&r);
        drain(&r);
        end(&r);
    }
    for (size_t kind = FK_KIND_ARRAY; kind <= LAST_KIND; kind++)
        assert_true(seen.kinds[kind] > 100);
    for (size_t kind = FK_EVENT_SPAWNED; kind <= FK_EVENT_ENTRY_MOVED; kind++)
        assert_true(seen.events[kind] > 0);
    assert_true(seen.whole > 1000);
    assert_true(seen.partial > 1000);
    assert_true(seen.late > 100);
    assert_true(seen.single > 100);
    assert_true(seen.reused_ids > 20);
    assert_true(seen.hidden_parents > 20);
    assert_true(seen.empty_parents > 20);
    assert_true(seen.local_parents > 20);
}

TEST(promises_hold_without_loss) {
    simulate(0);
}

TEST(promises_hold_at_5_percent_loss) {
    simulate(0.05);
}

TEST(promises_hold_at_20_percent_loss) {
    simulate(0.2);
}

TEST(promises_hold_at_60_percent_loss) {
    simulate(0.6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(promises_hold_without_loss),
        cmocka_unit_test(promises_hold_at_5_percent_loss),
        cmocka_unit_test(promises_hold_at_20_percent_loss),
        cmocka_unit_test(promises_hold_at_60_percent_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
