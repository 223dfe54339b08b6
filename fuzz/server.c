// fk_server_read(). An input is the seed of a game, and then a liar's packets without their checks.
// Before each come its size and what the game does next. An honest guest must not suffer.
#include "support/forgery.h"
#include "support/zoo.h"
#include "target.h"

enum { IS_GREETING = 1, TICKS = 2, PLAYS = 4, HIDES = 8, RATIONS = 16, LINGERS = 0xE0 };
enum { WORLD_SIZE = 1 << 19, LIAR = 2, MOST_STEPS = 24, AGE_AT = 3, AGE_SIZE = 2 };

void set_up_target(void) {}

static void give_packet(fk_string *seed, uint32_t choice, fk_bytes body) {
    give_number(seed, choice, 1);
    give_number(seed, body.size, 1);
    give_bytes(seed, body);
}

void make_seeds(void (*keep)(fk_bytes)) {
    static zoo z;
    for (uint64_t number = 0; number < 24; number++) {
        fk_string seed;
        assert_ok(fk_string_init(&seed, fk_heap(), 0));
        init_zoo(&z, number);
        guest g = {.world = new_zoo_world(&z, WORLD_SIZE)};
        assert_ok(fk_client_create(&g.client, g.world, fk_heap(),
                                   &(fk_client_options){.max_packet_size = 100}));
        const packet greeting = next_ack(&g);
        give_packet(&seed, IS_GREETING | TICKS | PLAYS,
                    (fk_bytes){greeting.bytes, greeting.size - FK_CHECK_SIZE});
        for (uint64_t i = 0; i < 2 + number % 6; i++) {
            // The header of the packet i + 1, and an acknowledgement that may report losses.
            const unsigned char ack[] = {(unsigned char)(0xA0 | (i + 1)), 0, 0, i % 2, 0, 1,
                                         (unsigned char)roll(&z.rng, 4)};
            give_packet(&seed, TICKS | PLAYS | roll(&z.rng, 4) * HIDES,
                        (fk_bytes){ack, 5 + 2 * (i % 2)});
        }
        keep_numbered(keep, number, (fk_bytes){fk_string_c_str(&seed), fk_string_count(&seed)});
        fk_string_free(&seed);
        fk_client_free(g.client);
        fk_world_free(g.world);
    }
}

// An acknowledgement starts with how old its packet is, so that most are about one that was sent.
static packet sealed(fk_server *server, fk_peer liar, fk_bytes body, bool is_greeting) {
    const fk_connection *connection = connection_of_peer(server, liar);
    packet made = {.size = body.size + FK_CHECK_SIZE};
    memcpy(made.bytes, body.data, body.size);
    if (!is_greeting && body.size >= AGE_AT + AGE_SIZE) {
        const uint64_t word = fk_load(made.bytes + AGE_AT, AGE_SIZE);
        fk_store(made.bytes + AGE_AT, 2 * (connection->sent.newest - word / 2) + word % 2,
                 AGE_SIZE);
    }
    (is_greeting ? forge_greeting : forge_data)(&made, connection);
    return made;
}

static void act(zoo *z, const party *p, const guest *liar, uint32_t choice) {
    if (choice & PLAYS) play_zoo(z, p->world, 3);
    if (choice & HIDES)
        assert_ok(fk_server_set_default_priority(p->server, liar->peer, (float)roll(&z->rng, 2)));
    if (choice & RATIONS)
        assert_ok(fk_server_set_budget(p->server, liar->peer, (size_t)100 * roll(&z->rng, 4)));
    for (uint32_t ticks = choice == LINGERS ? 100 : (choice & TICKS) != 0; ticks > 0; ticks--) {
        play_tick(p, LOSE_NOTHING);
        for (int count = 0; next_packet(p, liar).size > 0; count++) assert_true(count < 1000);
    }
}

bool try_input(fk_bytes input) {
    static zoo z;
    const uint32_t number = take_number(&input, 2);
    init_zoo(&z, number);
    party p = zoo_party(&z, WORLD_SIZE, number % 2 ? 100 : 0);
    guest liar = {0};
    assert_ok(fk_server_join(p.server, &(fk_peer_options){LIAR, .owner = LIAR}, &liar.peer));
    bool is_accepted = true;
    for (int step = 0; step < MOST_STEPS && input.size > 0; step++) {
        const uint32_t choice = take_number(&input, 1), size = take_number(&input, 1);
        const packet sent =
            sealed(p.server, liar.peer, take_bytes(&input, size), choice & IS_GREETING);
        is_accepted &= hand_to_server(&p, &liar, &sent) == FK_OK;
        act(&z, &p, &liar, choice);
    }
    settle(&p);
    assert_guest_agrees(&p, p.guests);
    end_party(&p);
    return is_accepted;
}
