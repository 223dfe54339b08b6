// A client's frame in which the server contradicts one of ten predicted entities, so that it goes
// back about ten ticks and steps again. The other entities rest. Times are per fk_play_advance().
#include "workload.hpp"

#include <firkin/link_sim.h>
#include <firkin/play.h>

#include <cstdio>
#include <utility>

namespace bench {

namespace {

constexpr size_t predicted = 10, latency = 4, warm_ticks = 700, ticks_in_a_run = 200;

FK_STRUCT(mover, (float, x, STEP(0.01)), (float, y, STEP(0.01)), (float, speed, STEP(0.01)));
FK_COMPONENT(mover);
FK_STRUCT(stick, (int8_t, push));

const fk_component mover_id = {1}, player_id = {2};

void step(const fk_tick *tick) {
    const fk_component terms[] = {player_id, mover_id};
    for (fk_query q = fk_world_query(tick->world, terms, 2); fk_query_next(&q);) {
        mover *own = mover_in(&q, mover_id);
        const auto *input = static_cast<const stick *>(fk_tick_input(tick, q.entity));
        own->speed = 0.9F * own->speed + 0.1F * static_cast<float>(input->push);
        own->x += own->speed;
    }
}

fk_world *new_world() {
    fk_component_options components[2] = {};
    components[0].name = "mover";
    components[0].schema = &mover_schema;
    components[1].name = "player";
    fk_world *world = nullptr;
    must(fk_world_create(&world, nullptr));
    for (fk_component_options &options : components) {
        fk_component id{};
        options.send = FK_SEND_ALL;
        must(fk_world_register(world, &options, &id));
    }
    return world;
}

struct Game : Pinned {
    fk_protocol protocol{};
    fk_world *worlds[2] = {new_world(), new_world()};
    fk_server *server = nullptr;
    fk_authority *authority = nullptr;
    fk_client *client = nullptr;
    fk_play *play = nullptr;
    fk_link_sim *up = nullptr, *down = nullptr;
    fk_peer peer{};
    std::vector<fk_entity> own;
    Dice dice;
    size_t allocations = 0, frames = 0;

    explicit Game(size_t size) {
        populate(size);
        connect();
        for (size_t i = 0; i < warm_ticks; i++) tick();
        allocations = frames = 0;
    }

    ~Game() {
        fk_play_free(play);
        fk_client_free(client);
        fk_authority_free(authority);
        fk_server_free(server);
        for (fk_link_sim *link : {up, down}) fk_link_sim_free(link);
        for (fk_world *world : worlds) fk_world_free(world);
    }

    // The predicted ones are spread over all the slots.
    void populate(size_t size) {
        for (size_t i = 1; i <= size; i++) {
            const fk_entity made = fk_world_spawn(worlds[0]);
            must(
                mover_add_to(worlds[0], made, mover_id, mover{static_cast<float>(i % 1000), 0, 0}));
            if (i % (size / predicted) != 0) continue;
            must(fk_world_set_owner(worlds[0], made, 1));
            must(fk_world_add(worlds[0], made, player_id, nullptr));
            own.push_back(made);
        }
    }

    void connect() {
        protocol.input = &stick_schema;
        fk_server_options server_options{};
        fk_client_options client_options{};
        server_options.protocol = client_options.protocol = &protocol;
        client_options.ignores_events = true;
        fk_peer_options peer_options{};
        peer_options.owner = 1;
        fk_link_sim_options link{};
        link.latency = latency;
        fk_rules rules{};
        rules.step = step;
        must(fk_server_create(&server, worlds[0], fk_heap(), &server_options));
        must(fk_server_join(server, &peer_options, &peer));
        must(fk_authority_create(&authority, server, worlds[0], &rules));
        must(fk_client_create(&client, worlds[1], fk_allocator{count_and_resize, &allocations},
                              &client_options));
        must(fk_play_create(&play, client, &rules));
        for (fk_link_sim **made : {&up, &down}) must(fk_link_sim_create(made, fk_heap(), &link));
    }

    // Its digest is 1 if the client was corrected.
    Sample tick() {
        unsigned char packet[FK_DEFAULT_PACKET_SIZE];
        while (size_t size = fk_link_sim_receive(up, packet, sizeof packet))
            must(fk_server_read(server, peer, packet, size));
        mover_on(worlds[0], own[dice.below(predicted)], mover_id)->y += 1;
        must(fk_authority_step(authority));
        while (size_t size = fk_server_write(server, peer, packet, sizeof packet))
            must(fk_link_sim_send(down, packet, size));
        while (size_t size = fk_link_sim_receive(down, packet, sizeof packet))
            must(fk_client_read(client, packet, size));

        const stick controls{static_cast<int8_t>(++frames / 50 % 2 ? 1 : -1)};
        const uint64_t before = fk_play_stats_of(play).corrections;
        const Sample spent = timed([&] {
            must(fk_play_advance(play, 1.0 / 60, &controls));
            return fk_play_stats_of(play).corrections - before;
        });
        must(fk_link_sim_send(up, packet, fk_client_write(client, packet, sizeof packet)));
        for (fk_link_sim *link : {up, down}) fk_link_sim_tick(link);
        return spent;
    }

    Sample run() {
        Sample sum{};
        for (size_t i = 0; i < ticks_in_a_run; i++) {
            const Sample one = tick();
            sum.cost += one.cost;
            sum.result += one.result;
        }
        return sum;
    }
};

struct Tally {
    size_t allocations = 0, frames = 0;
};

Contender playing(const char *name, size_t size, const std::shared_ptr<Tally> &tally) {
    return {name, [tally, game = std::make_shared<Game>(size)] {
                const Sample sum = game->run();
                tally->allocations += std::exchange(game->allocations, 0);
                tally->frames += ticks_in_a_run;
                return sum;
            }};
}

} // namespace

void add_prediction_cases(std::vector<Case> &cases) {
    const auto tally = std::make_shared<Tally>();
    cases.push_back({"prediction", "a correction of 10 among 100000", 100000,
                     [tally] {
                         return Contest{
                             {playing("firkin", 100000, tally), playing("among 1000", 1000, tally)},
                             every_round(ticks_in_a_run, ticks_in_a_run),
                             Rounds::few};
                     },
                     [tally] {
                         std::printf("\nprediction: %zu allocations in %zu frames\n",
                                     tally->allocations, tally->frames);
                     }});
}

} // namespace bench
