// A server's tick with one large container, of which one entry changes, beside the same with a
// plain map. Acknowledgements arrive 6 ticks late. Times are per tick, and leave the client out.
#include "workload.hpp"

#include <firkin/any_map.h>
#include <firkin/bit_set.h>
#include <firkin/client.h>
#include <firkin/interner.h>
#include <firkin/server.h>
#include <firkin/string.h>

#include <deque>

#define FK_NAME tick_slots
#define FK_VALUE uint32_t
#include <firkin/slot_map.h>

#define FK_NAME tick_pool
#define FK_VALUE uint32_t
#include <firkin/pool.h>

#define FK_NAME tick_queue
#define FK_PRIORITY uint32_t
#define FK_VALUE uint32_t
#include <firkin/priority_queue.h>

namespace bench {

namespace {

constexpr size_t ack_delay = 6, ticks_in_a_run = 10;

struct row {
    uint32_t value, team;
};

const fk_field row_fields[] = {FK_FIELD_U32(row, value), FK_FIELD_U32(row, team)};
FK_SCHEMA(row, row_fields);

struct Game;

// The first entries are made by `add` too. Each tick does a `change`, or a `remove` and an `add`.
struct Kind {
    const char *name;
    fk_kind kind;
    void (*add)(Game &game, uint32_t number);
    void (*remove)(Game &game, uint32_t number);
    void (*change)(Game &game, uint32_t number);
};

struct Game : Pinned {
    const Kind &kind;
    const bool changes;
    fk_type type{};
    fk_world *worlds[2] = {};
    fk_server *server = nullptr;
    fk_client *client = nullptr;
    fk_peer peer{};
    union {
        fk_container base;
        tick_slots slots;
        tick_pool pool;
        tick_queue queue;
        fk_bit_set bits;
        fk_interner words;
    } held{};
    std::vector<uint32_t> numbers; // Of the entries that are there.
    uint32_t next_number = 0;
    Dice dice;
    std::deque<std::vector<unsigned char>> acks;
    std::vector<unsigned char> packets = std::vector<unsigned char>(1 << 20);

    Game(const Kind &which, bool changes_in_place, size_t size)
        : kind(which), changes(changes_in_place), numbers(size) {
        describe();
        fk_component_options options{};
        options.name = "held";
        options.type = &type;
        options.send = FK_SEND_ALL;
        fk_component id{};
        for (fk_world *&world : worlds) {
            must(fk_world_create(&world, nullptr));
            must(fk_world_register(world, &options, &id));
        }
        std::iota(numbers.begin(), numbers.end(), 0);
        next_number = static_cast<uint32_t>(size);
        fill(id);
        fk_peer_options peer_options{};
        peer_options.bytes_per_tick = 1 << 18;
        fk_client_options client_options{};
        client_options.ignores_events = true;
        must(fk_server_create(&server, worlds[0], fk_heap(), nullptr));
        must(fk_server_join(server, &peer_options, &peer));
        must(fk_client_create(&client, worlds[1], fk_heap(), &client_options));
        for (size_t i = 0; i < 16 * ack_delay; i++) tick();
        for (size_t i = 0; i < 2 * ack_delay; i++) edit(), tick();
    }

    ~Game() {
        fk_server_free(server);
        fk_client_free(client);
        for (fk_world *world : worlds) fk_world_free(world);
    }

    void describe() {
        const fk_field *word = &row_fields[0];
        const bool has_key = kind.kind != FK_KIND_ARRAY && kind.kind != FK_KIND_DEQUE &&
                             kind.kind != FK_KIND_TEXT_MAP;
        const bool has_value = kind.kind != FK_KIND_SET && kind.kind != FK_KIND_ORDERED_SET;
        switch (kind.kind) {
        case FK_KIND_STRING: type = *fk_string_type(); break;
        case FK_KIND_INTERNER: type = *fk_interner_type(); break;
        case FK_KIND_ANY_MAP: type = *fk_any_map_type(); break;
        case FK_KIND_SLOT_MAP: type = *tick_slots_type(); break;
        case FK_KIND_POOL: type = *tick_pool_type(); break;
        case FK_KIND_PRIORITY_QUEUE: type = *tick_queue_type(); break;
        case FK_KIND_BIT_SET: type = *fk_bit_set_type(); break;
        case FK_KIND_COLUMN_MAP: must(fk_type_init_columns(&type, word, &row_schema, 0)); break;
        default:
            must(fk_type_init(&type, kind.kind, has_key ? word : nullptr,
                              has_value ? word : nullptr));
        }
    }

    void fill(fk_component id) {
        if (kind.kind == FK_KIND_PERFECT_MAP) {
            must(fk_container_build_on(&held.base, &type, worlds[0], fk_singleton(), id, fk_heap(),
                                       numbers.data(), numbers.data(), numbers.size()));
            return;
        }
        must(fk_container_add_to(&held.base, &type, worlds[0], fk_singleton(), id, nullptr));
        for (uint32_t number : numbers) kind.add(*this, number);
    }

    uint32_t count() const {
        return static_cast<uint32_t>(fk_block_count(fk_container_bytes(&held.base)));
    }

    void edit() {
        uint32_t &number = numbers[dice.below(numbers.size())];
        if (changes) return kind.change(*this, number);
        if (kind.remove) kind.remove(*this, number);
        // An ordered map gets the same key again, which is a move.
        if (kind.kind != FK_KIND_ORDERED_MAP) number = next_number++;
        kind.add(*this, number);
    }

    // Returns the server's time.
    double tick() {
        std::vector<size_t> ends{0};
        const Sample spent = timed([&] {
            for (; acks.size() > ack_delay; acks.pop_front())
                must(fk_server_read(server, peer, acks.front().data(), acks.front().size()));
            must(fk_server_tick(server));
            while (size_t size =
                       fk_server_write(server, peer, &packets[ends.back()], FK_DEFAULT_PACKET_SIZE))
                ends.push_back(ends.back() + size);
            return uint64_t{0};
        });
        for (size_t i = 1; i < ends.size(); i++)
            must(fk_client_read(client, &packets[ends[i - 1]], ends[i] - ends[i - 1]));
        const size_t size = fk_client_write(client, packets.data(), FK_DEFAULT_PACKET_SIZE);
        acks.emplace_back(packets.data(), packets.data() + size);
        return spent.cost;
    }

    // Its digest is how many ticks the client kept up for.
    Sample run() {
        Sample sum{};
        for (size_t i = 0; i < ticks_in_a_run; i++) {
            const uint64_t before = fk_client_current_tick(client);
            edit();
            sum.cost += tick();
            sum.result += fk_client_current_tick(client) == before + 1;
        }
        return sum;
    }
};

void put_key(Game &game, uint32_t key) {
    const row value{static_cast<uint32_t>(++game.dice.rolls), key % 1000};
    must(fk_container_put(&game.held.base, &key, &value));
}

void remove_key(Game &game, uint32_t key) {
    must(fk_container_remove(&game.held.base, &key));
}

void push(Game &game, uint32_t /*number*/) {
    const auto value = scrambled<uint32_t>(++game.dice.rolls);
    const uint32_t end = game.count();
    must(fk_container_put(&game.held.base, &end, &value));
}

void remove_element(Game &game, uint32_t number) {
    remove_key(game, number % game.count());
}

void change_element(Game &game, uint32_t number) {
    put_key(game, number % game.count());
}

// A key starts with ten values.
void add_value(Game &game, uint32_t number) {
    put_key(game, number % static_cast<uint32_t>(game.numbers.size() / 10));
}

void remove_value(Game &game, uint32_t number) {
    const auto key = static_cast<uint32_t>(number % (game.numbers.size() / 10));
    must(fk_container_remove_nth(&game.held.base, &key, 0));
}

void change_value(Game &game, uint32_t number) {
    const auto key = static_cast<uint32_t>(number % (game.numbers.size() / 10));
    const auto value = static_cast<uint32_t>(++game.dice.rolls);
    must(fk_container_put_nth(&game.held.base, &key, 5, &value));
}

void intern(Game &game, uint32_t number) {
    uint32_t id;
    must(fk_interner_intern(&game.held.words, fk_text_of(std::to_string(number).c_str()), &id));
}

void put_name(Game &game, uint32_t number) {
    const std::string name = std::to_string(number);
    const fk_text key = fk_text_of(name.c_str());
    const auto value = static_cast<uint32_t>(++game.dice.rolls);
    const fk_any any{FK_DATA_UNSIGNED, sizeof value, 0, &value, sizeof value};
    const bool is_typed = game.type.kind == FK_KIND_TEXT_MAP;
    must(fk_container_put(&game.held.base, &key, is_typed ? any.data : &any));
}

void remove_name(Game &game, uint32_t number) {
    const std::string name = std::to_string(number);
    const fk_text key = fk_text_of(name.c_str());
    must(fk_container_remove(&game.held.base, &key));
}

fk_handle handle_of(const Game &game, uint32_t number) {
    return tick_slots_handle_at(&game.held.slots, number % game.count());
}

void insert_slot(Game &game, uint32_t number) {
    must(tick_slots_insert(&game.held.slots, number).bits ? FK_OK : FK_FULL);
}

void remove_slot(Game &game, uint32_t number) {
    tick_slots_remove(&game.held.slots, handle_of(game, number));
}

void change_slot(Game &game, uint32_t number) {
    const fk_handle handle = handle_of(game, number);
    const auto value = static_cast<uint32_t>(++game.dice.rolls);
    must(fk_container_put(&game.held.base, &handle, &value));
}

void acquire(Game &game, uint32_t number) {
    uint32_t index;
    uint32_t *value = tick_pool_acquire(&game.held.pool, &index);
    if (!value) throw std::runtime_error("The pool is full.");
    *value = number;
}

void pop_front(Game &game, uint32_t /*number*/) {
    remove_key(game, 0);
}

void set_timer(Game &game, uint32_t number) {
    must(tick_queue_push(&game.held.queue, scrambled<uint32_t>(number), number).bits ? FK_OK
                                                                                     : FK_FULL);
}

void pop_timer(Game &game, uint32_t /*number*/) {
    tick_queue_pop(&game.held.queue, nullptr, nullptr);
}

void delay_timer(Game &game, uint32_t /*number*/) {
    tick_queue *queue = &game.held.queue;
    tick_queue_set_priority(queue, tick_queue_first(queue), scrambled<uint32_t>(++game.dice.rolls));
}

void flip_bit(Game &game, uint32_t number) {
    must(fk_bit_set_flip(&game.held.bits, number));
}

const Kind kinds[] = {
    {"map", FK_KIND_MAP, put_key, remove_key, put_key},
    {"array", FK_KIND_ARRAY, push, remove_element, change_element},
    {"string", FK_KIND_STRING, push, remove_element, change_element},
    {"set", FK_KIND_SET, put_key, remove_key, nullptr},
    {"ordered map", FK_KIND_ORDERED_MAP, put_key, remove_key, put_key},
    {"ordered set", FK_KIND_ORDERED_SET, put_key, remove_key, nullptr},
    {"multimap", FK_KIND_MULTIMAP, add_value, remove_value, change_value},
    {"column map", FK_KIND_COLUMN_MAP, put_key, remove_key, put_key},
    {"interner", FK_KIND_INTERNER, intern, nullptr, nullptr},
    {"any map", FK_KIND_ANY_MAP, put_name, remove_name, put_name},
    {"perfect map", FK_KIND_PERFECT_MAP, nullptr, nullptr, put_key},
    {"slot map", FK_KIND_SLOT_MAP, insert_slot, remove_slot, change_slot},
    {"pool", FK_KIND_POOL, acquire, remove_element, change_element},
    {"deque", FK_KIND_DEQUE, push, pop_front, change_element},
    {"priority queue", FK_KIND_PRIORITY_QUEUE, set_timer, pop_timer, delay_timer},
    {"bit set", FK_KIND_BIT_SET, flip_bit, flip_bit, flip_bit},
    {"sorted map", FK_KIND_SORTED_MAP, put_key, remove_key, put_key},
    {"text map", FK_KIND_TEXT_MAP, put_name, remove_name, put_name},
};

Contender playing(const char *name, const Kind &kind, bool changes, size_t size) {
    return {name, [game = std::make_shared<Game>(kind, changes, size)] { return game->run(); }};
}

} // namespace

void add_container_tick_cases(std::vector<Case> &cases) {
    for (const Kind &kind : kinds)
        for (bool changes : {true, false})
            for (size_t size : {size_t{1000}, size_t{100000}})
                if (&kind != kinds && (changes ? kind.change : kind.add))
                    cases.push_back({"container tick " + std::to_string(size),
                                     std::string(kind.name) + (changes ? ", change" : ", replace"),
                                     size, [&kind, changes, size] {
                                         return Contest{{playing("firkin", kind, changes, size),
                                                         playing("map", kinds[0], changes, size)},
                                                        every_round(ticks_in_a_run, ticks_in_a_run),
                                                        Rounds::few};
                                     }});
}

} // namespace bench
