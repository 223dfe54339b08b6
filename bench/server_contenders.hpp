// The two sides of the server's benchmark: Firkin, and the common shortcut of XORing what each
// client sees with its baseline and compressing that with zstd.
#pragma once

#include "crowd.hpp"
#include "workload.hpp"

#include <firkin/client.h>
#include <firkin/server.h>

#include <zstd.h>

#include <cstring>
#include <deque>

namespace bench::serving {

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
    Interest interest;
    size_t least_age, most_age; // Of an acknowledgement, in ticks. The clients are spread evenly.
    unsigned loss_percent;      // In each direction.

    size_t age_for(size_t client) const { return least_age + client % (most_age - least_age + 1); }
};

inline bool has_same_bits(const Unit &a, const Unit &b) {
    return std::memcmp(static_cast<const void *>(&a), static_cast<const void *>(&b), sizeof a) == 0;
}

using Packet = std::vector<unsigned char>;

struct Totals {
    uint64_t ticks = 0, bytes = 0;
    size_t allocations = 0, memory = 0;
};

inline void *measure(void *context, void *block, size_t old_size, size_t size, size_t align) {
    auto *totals = static_cast<Totals *>(context);
    totals->memory += size - old_size;
    return count_and_resize(&totals->allocations, block, old_size, size, align);
}

// One client's packets of a tick, side by side as if in a socket's buffer.
struct alignas(64) Wire {
    Packet bytes;
    std::vector<size_t> ends;

    size_t used() const { return ends.empty() ? 0 : ends.back(); }
    void add(size_t size) { ends.push_back(used() + size); }

    unsigned char *room_for(size_t size) {
        if (used() + size > bytes.size()) bytes.resize(2 * used() + size);
        return bytes.data() + used();
    }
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

struct FirkinClients {
    std::deque<FirkinClient> all;

    FirkinClients(const Crowd &, const Setting &setting) : all(setting.clients) {}

    void begin_tick(const Crowd &) {}
    void receive(size_t client, const unsigned char *packet, size_t size) {
        must(fk_client_read(all[client].client, packet, size));
    }
    Packet answer(size_t client) const { return all[client].answer(); }

    // A loss may delay a change. A new world gives out its slots in order, after the singleton's.
    bool is_right(const Crowd &crowd, size_t client) const {
        const FirkinClient &own = all[client];
        const std::vector<uint32_t> scope =
            crowd.viewers.empty() ? crowd.scopes[client] : crowd.near(crowd.viewers[client]);
        size_t late = 0;
        for (uint32_t unit : scope) {
            const fk_entity entity = {fk_singleton().bits + 1 + unit};
            const Unit seen = own.read(entity);
            if (has_same_bits(seen, crowd.units[unit])) continue;
            if (fk_client_entity_tick(own.client, entity) >=
                std::max<uint64_t>(crowd.changed_at[unit], 1))
                return false;
            late++;
        }
        return late <= scope.size() / 4 && fk_client_current_tick(own.client) + 64 > crowd.tick;
    }
};

struct FirkinServer : World {
    static constexpr const char *name = "firkin";
    using Clients = FirkinClients;
    fk_server *server = nullptr;
    std::vector<fk_entity> entities;
    std::vector<fk_peer> peers;

    FirkinServer(const Crowd &crowd, const Setting &setting, Totals &totals) {
        fk_server_options options{};
        if (setting.interest == Interest::nearest)
            options.grid = {{1}, {"x", "y", nullptr}, crowd.radius(), 0};
        must(fk_server_create(&server, world, {measure, &totals}, &options));
        for (const Unit &unit : crowd.units)
            write(entities.emplace_back(fk_world_spawn(world)), unit);
    }

    ~FirkinServer() { fk_server_free(server); }

    void join(const Crowd &crowd, const Setting &setting, size_t client) {
        fk_peer_options options{};
        options.bytes_per_tick = SIZE_MAX;
        options.hides_by_default = setting.interest == Interest::tenth;
        must(fk_server_join(server, &options, &peers.emplace_back()));
        for (size_t i = 0; options.hides_by_default && i < crowd.scopes[client].size(); i++)
            must(
                fk_server_set_priority(server, peers.back(), entities[crowd.scopes[client][i]], 1));
        if (setting.interest != Interest::nearest) return;
        const fk_viewpoint viewpoint = {entities[crowd.viewers[client]], {}, 0};
        must(fk_server_set_viewpoint(server, peers.back(), &viewpoint));
    }

    void take_changes(const Crowd &crowd) const {
        for (size_t i = 0; i < crowd.tenth(); i++)
            write(entities[crowd.order[i]], crowd.units[crowd.order[i]]);
    }

    void read(size_t client, const Packet &answer) const {
        must(fk_server_read(server, peers[client], answer.data(), answer.size()));
    }

    void begin_tick(const Crowd &) const { must(fk_server_tick(server)); }

    void send(const Crowd &, size_t client, Wire &wire) const {
        while (size_t size =
                   fk_server_write(server, peers[client], wire.room_for(FK_DEFAULT_PACKET_SIZE),
                                   FK_DEFAULT_PACKET_SIZE))
            wire.add(size);
    }
};

inline void mix(Unit &out, const Unit &a, const Unit &b) {
    using Words = uint64_t __attribute__((vector_size(16), aligned(4), may_alias));
    auto *to = reinterpret_cast<Words *>(&out);
    const auto *x = reinterpret_cast<const Words *>(&a), *y = reinterpret_cast<const Words *>(&b);
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof out / sizeof *to; i++) to[i] = x[i] ^ y[i];
}

inline size_t checked(size_t result) {
    if (ZSTD_isError(result)) throw std::runtime_error(ZSTD_getErrorName(result));
    return result;
}

// The states of the latest ticks. Those before the first are zeroed.
struct Ring {
    std::vector<std::vector<Unit>> states;
    size_t turn = 0;

    Ring(const Setting &setting, size_t length)
        : states(length, std::vector<Unit>(setting.entities)) {}
    void add(const std::vector<Unit> &state) { states[turn++ % states.size()] = state; }
    const std::vector<Unit> &back(size_t age) const {
        return states[(turn + states.size() - age) % states.size()];
    }
};

// They lose nothing, and so need no answers.
struct ZstdClients {
    Setting setting;
    Ring past;
    std::vector<Packet> latest;

    ZstdClients(const Crowd &, const Setting &chosen)
        : setting(chosen), past(chosen, chosen.most_age + 1), latest(chosen.clients) {}

    void begin_tick(const Crowd &crowd) { past.add(crowd.units); }
    void receive(size_t client, const unsigned char *packet, size_t size) {
        latest[client].assign(packet, packet + size);
    }
    static Packet answer(size_t) { return {}; }

    bool is_right(const Crowd &crowd, size_t client) const {
        const std::vector<uint32_t> &scope = crowd.scopes[client];
        std::vector<Unit> seen(scope.size());
        checked(ZSTD_decompress(seen.data(), seen.size() * sizeof(Unit), latest[client].data(),
                                latest[client].size()));
        for (size_t i = 0; i < scope.size(); i++) {
            mix(seen[i], seen[i], past.back(setting.age_for(client) + 1)[scope[i]]);
            if (!has_same_bits(seen[i], crowd.units[scope[i]])) return false;
        }
        return true;
    }
};

// At its best: the game's state is one array, all clients share the copies of it that are their
// baselines, and nothing is spent on interest, headers, ids, packet sizes or acknowledgements.
struct ZstdServer : Pinned {
    static constexpr const char *name = "xor + zstd -1";
    using Clients = ZstdClients;
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    Setting setting;
    Ring baselines;
    std::vector<Unit> mixed;

    ZstdServer(const Crowd &, const Setting &chosen, Totals &)
        : setting(chosen), baselines(chosen, chosen.most_age), mixed(chosen.entities) {}

    ~ZstdServer() { ZSTD_freeCCtx(packer); }

    void join(const Crowd &, const Setting &, size_t) {}
    void take_changes(const Crowd &) {}
    void read(size_t, const Packet &) {}
    void begin_tick(const Crowd &) {}

    void send(const Crowd &crowd, size_t client, Wire &wire) {
        const std::vector<Unit> &baseline = baselines.back(setting.age_for(client));
        const size_t size = crowd.scopes[client].size() * sizeof(Unit),
                     room = ZSTD_compressBound(size);
        Unit *out = mixed.data();
        for (uint32_t unit : crowd.scopes[client]) mix(*out++, crowd.units[unit], baseline[unit]);
        wire.add(
            checked(ZSTD_compressCCtx(packer, wire.room_for(room), room, mixed.data(), size, 1)));
        if (client + 1 == setting.clients) baselines.add(crowd.units);
    }
};

} // namespace bench::serving
