// A server's tick beside the common shortcut: what each client sees, XORed with its baseline and
// compressed by zstd. Times are per changed entity that a client sees, and leave the clients out.
#include "crowd.hpp"
#include "workload.hpp"

#include <firkin/client.h>
#include <firkin/hash.h>
#include <firkin/server.h>

#include <zstd.h>

#include <cstdio>
#include <cstring>
#include <deque>

namespace bench {

namespace {

const fk_field stance_fields[] = {FK_FIELD_F32(stance, x), FK_FIELD_F32(stance, y),
                                  FK_FIELD_F32(stance, z), FK_FIELD_F32(stance, yaw)};
const fk_field gait_fields[] = {FK_FIELD_F32(gait, velocity_x), FK_FIELD_F32(gait, velocity_y),
                                FK_FIELD_F32(gait, speed), FK_FIELD_U32(gait, animation)};
const fk_field condition_fields[] = {
    FK_FIELD_U32(condition, health), FK_FIELD_U32(condition, armour),
    FK_FIELD_U32(condition, ammo),   FK_FIELD_U32(condition, weapon),
    FK_FIELD_U32(condition, team),   FK_FIELD_U32(condition, model),
    FK_FIELD_U32(condition, flags),  FK_FIELD_U32(condition, score)};
FK_SCHEMA(stance, stance_fields);
FK_SCHEMA(gait, gait_fields);
FK_SCHEMA(condition, condition_fields);

struct Part {
    const fk_schema *schema;
    size_t offset;
};

const Part parts[] = {{&stance_schema, offsetof(Unit, place)},
                      {&gait_schema, offsetof(Unit, walk)},
                      {&condition_schema, offsetof(Unit, status)}};

struct Setting {
    size_t entities, clients;
    size_t latency; // How many ticks later than the next one an acknowledgement arrives.
};

constexpr size_t warm_up_ticks = 40, ticks_in_a_run = 10;

using Packet = std::vector<unsigned char>;

struct Totals {
    uint64_t ticks = 0, bytes = 0;
    size_t allocations = 0;
};

// The packets of one tick, side by side as if in a socket's buffer.
struct Wire {
    struct Parcel {
        size_t client, start, size;
    };

    Packet bytes;
    std::vector<Parcel> parcels;

    explicit Wire(const Crowd &crowd)
        : bytes(2 * crowd.scopes.size() * crowd.tenth() * sizeof(Unit)) {}
    size_t used() const { return parcels.empty() ? 0 : parcels.back().start + parcels.back().size; }
    unsigned char *end() { return bytes.data() + used(); }
    size_t room() const { return bytes.size() - used(); }
    void add(size_t client, size_t size) { parcels.push_back({client, used(), size}); }
};

struct World : Pinned {
    fk_world *world = nullptr;

    World() {
        must(fk_world_create(&world, nullptr));
        for (const Part &part : parts) {
            fk_component_options options{};
            options.name = part.schema->name;
            options.schema = part.schema;
            options.send = FK_SEND_ALL;
            fk_component component;
            must(fk_world_register(world, &options, &component));
        }
    }

    ~World() { fk_world_free(world); }

    void write(fk_entity entity, const Unit &unit) const {
        for (uint32_t i = 0; i < std::size(parts); i++) {
            if (!fk_world_has(world, entity, {i + 1}))
                must(fk_world_add(world, entity, {i + 1}, nullptr));
            std::memcpy(fk_world_get(world, entity, {i + 1}),
                        reinterpret_cast<const char *>(&unit) + parts[i].offset,
                        parts[i].schema->size);
        }
    }

    Unit read(fk_entity entity) const {
        Unit unit{};
        for (uint32_t i = 0; i < std::size(parts); i++)
            if (const void *value = fk_world_get(world, entity, {i + 1}))
                std::memcpy(reinterpret_cast<char *>(&unit) + parts[i].offset, value,
                            parts[i].schema->size);
        return unit;
    }
};

struct FirkinClient : World {
    fk_client *client = nullptr;

    FirkinClient() {
        fk_client_options options{};
        options.ignores_events = true;
        must(fk_client_create(&client, world, fk_heap(), &options));
    }

    ~FirkinClient() { fk_client_free(client); }

    Packet answer() const {
        Packet packet(FK_DEFAULT_PACKET_SIZE);
        packet.resize(fk_client_write(client, packet.data(), packet.size()));
        return {packet.begin(), packet.end()};
    }
};

using Answers = std::vector<Packet>; // One from each client.

struct FirkinClients {
    std::deque<FirkinClient> all;

    FirkinClients(const Crowd &, const Setting &setting) : all(setting.clients) {}

    Answers receive(const Wire &wire) {
        for (const Wire::Parcel &parcel : wire.parcels)
            must(fk_client_read(all[parcel.client].client, &wire.bytes[parcel.start], parcel.size));
        Answers answers;
        for (const FirkinClient &client : all) answers.push_back(client.answer());
        return answers;
    }

    // A new world gives out its slots in order, after the singleton's.
    Unit seen(const Crowd &crowd, size_t client, size_t place) const {
        return all[client].read({fk_singleton().bits + 1 + crowd.scopes[client][place]});
    }
};

struct FirkinServer : World {
    static constexpr const char *name = "firkin";
    using Clients = FirkinClients;
    fk_server *server = nullptr;
    std::vector<fk_entity> entities;
    std::vector<fk_peer> peers;

    FirkinServer(const Crowd &crowd, const Setting &, Totals &totals) {
        must(fk_server_create(&server, world, {count_and_resize, &totals.allocations}, nullptr));
        for (const Unit &unit : crowd.units)
            write(entities.emplace_back(fk_world_spawn(world)), unit);
        fk_peer_options options{};
        options.bytes_per_tick = SIZE_MAX;
        options.hides_by_default = true;
        for (const std::vector<uint32_t> &scope : crowd.scopes) {
            must(fk_server_join(server, &options, &peers.emplace_back()));
            for (uint32_t unit : scope)
                must(fk_server_set_priority(server, peers.back(), entities[unit], 1));
        }
    }

    ~FirkinServer() { fk_server_free(server); }

    void take_changes(const Crowd &crowd) const {
        for (size_t i = 0; i < crowd.tenth(); i++)
            write(entities[crowd.order[i]], crowd.units[crowd.order[i]]);
    }

    void serve(const Crowd &, const Answers &answers, Wire &wire) {
        for (size_t i = 0; i < answers.size(); i++)
            must(fk_server_read(server, peers[i], answers[i].data(), answers[i].size()));
        must(fk_server_tick(server));
        for (size_t i = 0; i < peers.size(); i++)
            while (size_t size = fk_server_write(server, peers[i], wire.end(), wire.room()))
                wire.add(i, size);
    }
};

void mix(Unit &out, const Unit &a, const Unit &b) {
    using Words = uint64_t __attribute__((vector_size(16), aligned(4), may_alias));
    auto *to = reinterpret_cast<Words *>(&out);
    const auto *x = reinterpret_cast<const Words *>(&a), *y = reinterpret_cast<const Words *>(&b);
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof out / sizeof *to; i++) to[i] = x[i] ^ y[i];
}

size_t checked(size_t result) {
    if (ZSTD_isError(result)) throw std::runtime_error(ZSTD_getErrorName(result));
    return result;
}

using Ring = std::vector<std::vector<Unit>>; // A state for each tick of the round trip.

struct ZstdClients {
    std::vector<Ring> all;
    std::vector<Unit> mixed;
    size_t turn = 0;

    ZstdClients(const Crowd &crowd, const Setting &setting)
        : all(setting.clients, Ring(setting.latency + 1, std::vector<Unit>(crowd.tenth()))),
          mixed(crowd.tenth()) {}

    Answers receive(const Wire &wire) {
        turn = (turn + 1) % all.front().size();
        for (const Wire::Parcel &parcel : wire.parcels) {
            checked(ZSTD_decompress(mixed.data(), mixed.size() * sizeof(Unit),
                                    &wire.bytes[parcel.start], parcel.size));
            std::vector<Unit> &own = all[parcel.client][turn];
            for (size_t i = 0; i < own.size(); i++) mix(own[i], own[i], mixed[i]);
        }
        return {};
    }

    Unit seen(const Crowd &, size_t client, size_t place) const { return all[client][turn][place]; }
};

// At its best: the game's state is one array, all clients share the copies of it that are their
// baselines, and nothing is spent on headers, ids, packet sizes or acknowledgements.
struct ZstdServer : Pinned {
    static constexpr const char *name = "xor + zstd -1";
    using Clients = ZstdClients;
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    Ring baselines;
    std::vector<Unit> mixed;
    size_t turn = 0;

    ZstdServer(const Crowd &crowd, const Setting &setting, Totals &)
        : baselines(setting.latency + 1, std::vector<Unit>(setting.entities)),
          mixed(crowd.tenth()) {}

    ~ZstdServer() { ZSTD_freeCCtx(packer); }

    void take_changes(const Crowd &) { turn = (turn + 1) % baselines.size(); }

    void serve(const Crowd &crowd, const Answers &, Wire &wire) {
        std::vector<Unit> &baseline = baselines[turn];
        for (size_t i = 0; i < crowd.scopes.size(); i++) {
            Unit *out = mixed.data();
            for (uint32_t unit : crowd.scopes[i]) mix(*out++, crowd.units[unit], baseline[unit]);
            wire.add(i, checked(ZSTD_compressCCtx(packer, wire.end(), wire.room(), mixed.data(),
                                                  mixed.size() * sizeof(Unit), 1)));
        }
        baseline = crowd.units;
    }
};

template <class Server>
struct Host : Pinned {
    Totals totals;
    Crowd crowd;
    Wire wire;
    Server server;
    std::deque<Answers> inbox; // For each coming tick.
    uint64_t digest = 0;       // Of all packets.

    explicit Host(const Setting &setting)
        : crowd(setting.entities, setting.clients), wire(crowd), server(crowd, setting, totals) {}

    double tick() {
        crowd.step();
        server.take_changes(crowd);
        wire.parcels.clear();
        const Sample sample =
            timed([&] { return server.serve(crowd, inbox.front(), wire), wire.used(); });
        inbox.pop_front();
        digest = fk_hash_bytes(wire.bytes.data(), wire.used(), digest);
        totals.ticks++;
        totals.bytes += sample.result;
        return sample.cost;
    }
};

// Clients in the same process would crowd the server out of the caches. So a twin plays ahead with
// them, and the timed server gets their answers and has to write the same packets.
template <class Server>
struct Match : Pinned {
    Host<Server> twin, alone;
    typename Server::Clients clients;

    explicit Match(const Setting &setting)
        : twin(setting), alone(setting), clients(twin.crowd, setting) {
        twin.inbox.resize(setting.latency + 1);
        twin.inbox.front() = clients.receive(twin.wire);
        alone.inbox = twin.inbox;
        play(warm_up_ticks);
        alone.totals = {};
    }

    // The first tick is not timed, since the twin has had the caches.
    double play(size_t ticks) {
        for (size_t i = 0; i <= ticks; i++) {
            twin.tick();
            alone.inbox.push_back(twin.inbox.emplace_back(clients.receive(twin.wire)));
        }
        double nanoseconds = 0;
        alone.tick();
        for (size_t i = 0; i < ticks; i++) nanoseconds += alone.tick();
        return nanoseconds;
    }

    // The result is how many units the clients have right.
    Sample run() {
        const Crowd &crowd = twin.crowd;
        Sample sample{play(ticks_in_a_run), 0};
        for (size_t client = 0; client < crowd.scopes.size() && twin.digest == alone.digest;
             client++)
            for (size_t place = 0; place < crowd.tenth(); place++) {
                const Unit seen = clients.seen(crowd, client, place);
                const void *wanted = &crowd.units[crowd.scopes[client][place]];
                sample.result +=
                    std::memcmp(static_cast<const void *>(&seen), wanted, sizeof seen) == 0;
            }
        return sample;
    }
};

template <class Server>
Contender contender_in(const Setting &setting, Totals &totals) {
    auto match = std::make_shared<Match<Server>>(setting);
    return {Server::name, [match, &totals] {
                const Sample sample = match->run();
                totals = match->alone.totals;
                return sample;
            }};
}

struct Outcome {
    Totals firkin, zstd;
};

void print_bytes(const std::string &name, const Setting &setting, const Outcome &outcome) {
    auto mean = [&](const Totals &totals) {
        return static_cast<double>(totals.bytes) /
               static_cast<double>(totals.ticks * setting.clients);
    };
    std::printf(
        "\nserver %s: %.0f bytes per client and tick, %.1f%% of zstd's %.0f; %zu allocations "
        "in %llu ticks\n",
        name.c_str(), mean(outcome.firkin), 100 * mean(outcome.firkin) / mean(outcome.zstd),
        mean(outcome.zstd), outcome.firkin.allocations,
        static_cast<unsigned long long>(outcome.firkin.ticks));
}

} // namespace

void add_server_cases(std::vector<Case> &cases) {
    for (Setting setting : {Setting{1000, 64, 0}, Setting{10000, 64, 0}, Setting{100000, 64, 0},
                            Setting{10000, 640, 0}, Setting{10000, 64, 3}}) {
        const std::string name = std::to_string(setting.clients) + " clients " +
                                 (setting.latency ? "late " : "") +
                                 std::to_string(setting.entities);
        auto outcome = std::make_shared<Outcome>();
        auto prepare = [setting, outcome] {
            const size_t seen = setting.clients * setting.entities / 10;
            return Contest{{contender_in<FirkinServer>(setting, outcome->firkin),
                            contender_in<ZstdServer>(setting, outcome->zstd)},
                           every_round(ticks_in_a_run * seen / 10, seen)};
        };
        cases.push_back({"server", name, setting.entities, prepare,
                         [=] { print_bytes(name, setting, *outcome); }});
    }
}

} // namespace bench
