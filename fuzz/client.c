// fk_client_read(). An input is the number of a zoo or the guild, and then packets without their
// checks. Before each come its size and what the game does next.
#include "onward.h"
#include "support/forgery.h"
#include "support/guild.h"
#include "support/zoo.h"
#include "target.h"

enum { IS_GREETING = 1, ACKNOWLEDGES = 2, TAKES_EVENTS = 4, MEDDLES = 8, REJOINS = 0xF0 };
enum { WORLD_SIZE = 1 << 18, THE_GUILD = 0x8000 };
static zoo zoos[FLAVOR_COUNT];

void set_up_target(void) {
    for (size_t i = 0; i < FLAVOR_COUNT; i++) init_zoo(&zoos[i], i);
}

static fk_world_options guild_options(void) {
    return (fk_world_options){WORLD_SIZE, .allocator = fk_heap()};
}

static void record_game(fk_string *seed, uint64_t number) {
    static zoo z;
    init_zoo(&z, number);
    const fk_world_options options = guild_options();
    const size_t packet_size = number % 2 ? 100 : 0;
    party p = number & THE_GUILD ? guild_party(&options, packet_size)
                                 : zoo_party(&z, WORLD_SIZE, packet_size);
    for (uint64_t tick = 0; tick < 2 + number % 7; tick++) {
        if (number & THE_GUILD)
            play_guild(&z.rng, p.world, 1 + number % 15);
        else
            play_zoo(&z, p.world, 1 + number % 5);
        assert_ok(fk_server_tick(p.server));
        for (packet sent; (sent = next_packet(&p, p.guests)).size > 0;) {
            if (tick > 0 && roll(&z.rng, 8) == 0) continue;
            give_number(seed, ACKNOWLEDGES | (tick % 2 ? TAKES_EVENTS : 0), 1);
            give_number(seed, sent.size - FK_CHECK_SIZE, 2);
            give_bytes(seed, (fk_bytes){sent.bytes, sent.size - FK_CHECK_SIZE});
            assert_ok(hand_to_client(p.guests, &sent));
            const packet ack = next_ack(p.guests);
            if (roll(&z.rng, 3)) assert_ok(hand_to_server(&p, p.guests, &ack));
        }
    }
    end_party(&p);
}

void make_seeds(void (*keep)(fk_bytes)) {
    for (uint64_t turn = 0; turn < 180; turn++) {
        const uint64_t number = turn < 120 ? turn : turn | THE_GUILD;
        fk_string seed;
        assert_ok(fk_string_init(&seed, fk_heap(), 0));
        record_game(&seed, number);
        keep_numbered(keep, number, (fk_bytes){fk_string_c_str(&seed), fk_string_count(&seed)});
        fk_string_free(&seed);
    }
}

static void read_events(const guest *g) {
    for (fk_event event; fk_client_event(g->client, &event);) {
        const fk_component_options *options = fk_world_describe(g->world, event.component);
        if (!options || (!options->type && !options->schema)) continue;
        const fk_field field =
            options->type ? options->type->value : fk_field_of_schema(options->schema);
        assert_true(!event.key || fk_field_same(&options->type->key, event.key, event.key));
        assert_true(!event.old_value || fk_field_same(&field, event.old_value, event.old_value));
        assert_true(!event.new_value || fk_field_same(&field, event.new_value, event.new_value));
    }
}

static void meddle(const guest *g, uint32_t choice) {
    for (fk_query q = fk_world_query(g->world, NULL, 0); fk_query_next(&q); choice++) {
        if (choice % 3 == 0) (void)fk_world_destroy(g->world, q.entity);
        (void)fk_world_remove(g->world, q.entity, (fk_component){choice % ZOO_COMPONENTS});
        if (choice % 2) (void)fk_client_restore(g->client, q.entity);
        (void)fk_world_is_alive(g->world, fk_client_parent(g->client, q.entity));
    }
}

static packet sealed(const fk_client *client, fk_bytes body, bool is_greeting) {
    packet made = {.size = body.size + FK_CHECK_SIZE};
    memcpy(made.bytes, body.data, body.size);
    (is_greeting ? forge_greeting : forge_data)(&made, connection_of_client(client));
    return made;
}

bool try_input(fk_bytes input) {
    const uint32_t number = take_number(&input, 2);
    const fk_world_options options = guild_options();
    guest g = {.world = number & THE_GUILD
                            ? new_guild(&options)
                            : new_zoo_world(&zoos[number % FLAVOR_COUNT], WORLD_SIZE)};
    assert_ok(fk_client_create(&g.client, g.world, fk_heap(),
                               &(fk_client_options){.session = 1, .max_bytes = 1 << 21}));
    bool is_accepted = true;
    uint64_t checksum = world_checksum(g.world);
    while (input.size > 0) {
        const uint32_t choice = take_number(&input, 1);
        const size_t size = take_number(&input, 2) % (FK_DEFAULT_PACKET_SIZE - FK_CHECK_SIZE + 1);
        const packet sent = sealed(g.client, take_bytes(&input, size), choice & IS_GREETING);
        if (hand_to_client(&g, &sent) != FK_OK) {
            is_accepted = false;
            assert_int_equal(world_checksum(g.world), checksum);
        }
        if (choice & TAKES_EVENTS) read_events(&g);
        if (choice & MEDDLES) meddle(&g, choice >> 4);
        if (choice & ACKNOWLEDGES) assert_true(next_ack(&g).size > 0);
        if (choice == REJOINS) (void)fk_client_rejoin(g.client, 1);
        checksum = world_checksum(g.world);
    }
    read_events(&g);
    fk_save_free(save_of(&(fk_save_contents){.world = g.world}));
    fk_client_free(g.client);
    fk_world_free(g.world);
    return is_accepted;
}
