// A server's tick. Times are per changed entity that a client sees, and leave the clients out.
#include "server_contenders.hpp"

#include <firkin/hash.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <future>
#include <thread>

namespace bench {

namespace {

using namespace serving;

constexpr size_t warm_up_ticks = 200, ticks_in_a_run = 10;

struct Answer {
    size_t client;
    Packet packet;
};

// Does every other job, so that a peer's memory stays in one core's caches. It spins,
// as the workers of a busy frame do.
class SecondThread : Pinned {
    std::function<void(size_t)> job;
    size_t count;
    std::atomic<bool> has_work{false}, is_over{false};
    std::thread thread;

    void work() {
        for (size_t index = 1; index < count; index += 2) job(index);
        has_work = false;
    }

public:
    SecondThread(size_t jobs, std::function<void(size_t)> each)
        : job(std::move(each)), count(jobs), thread([this] {
              while (!is_over)
                  if (has_work) work();
          }) {}

    ~SecondThread() {
        is_over = true;
        thread.join();
    }

    void run_all() {
        has_work = true;
        for (size_t index = 0; index < count; index += 2) job(index);
        while (has_work) {
        }
    }
};

// How long a write takes to reach the other thread, which decides what that thread gains. A virtual
// machine's cores share a cache at some times and not at others.
double nanoseconds_between_threads() {
    constexpr size_t trips = 2000;
    SecondThread other(0, {});
    other.run_all();
    const Sample sample = timed([&] {
        for (size_t i = 0; i < trips; i++) other.run_all();
        return uint64_t{0};
    });
    return sample.cost / (2 * trips);
}

template <class Server>
struct Host : Pinned {
    Totals totals;
    Crowd crowd;
    Server server;
    std::vector<Wire> wires;
    std::deque<std::vector<Answer>> inbox; // For each coming tick.
    uint64_t digest = 0;                   // Of all packets.

    explicit Host(const Setting &setting)
        : crowd(setting.entities, setting.clients, setting.interest),
          server(crowd, setting, totals), wires(setting.clients), inbox(setting.most_age) {}

    void send(size_t client) { server.send(crowd, client, wires[client]); }

    void serve(SecondThread *helper) {
        for (const Answer &answer : inbox.front()) server.read(answer.client, answer.packet);
        server.begin_tick(crowd);
        if (helper) helper->run_all();
        for (size_t client = 0; !helper && client < wires.size(); client++) send(client);
    }

    double tick(SecondThread *helper = nullptr) {
        crowd.step();
        server.take_changes(crowd);
        for (Wire &wire : wires) wire.ends.clear();
        const Sample sample = timed([&] { return serve(helper), uint64_t{0}; });
        inbox.pop_front();
        for (const Wire &wire : wires) {
            digest = fk_hash_bytes(wire.bytes.data(), wire.used(), digest);
            totals.bytes += wire.used();
        }
        totals.ticks++;
        return sample.cost;
    }
};

// Clients in the same process would crowd the server out of the caches. So a twin plays ahead with
// them, and the timed server gets their answers and has to write the same packets.
template <class Server>
struct Match : Pinned {
    Setting setting;
    size_t threads;
    Host<Server> twin, alone;
    typename Server::Clients clients;
    std::vector<std::mt19937> losses; // For each client.

    Match(const Setting &chosen, size_t thread_count)
        : setting(chosen), threads(thread_count), twin(chosen), alone(chosen),
          clients(twin.crowd, chosen) {
        for (size_t client = 0; client < setting.clients; client++) {
            losses.emplace_back(client);
            twin.server.join(twin.crowd, setting, client);
            alone.server.join(alone.crowd, setting, client);
            twin.inbox.front().push_back({client, clients.answer(client)});
        }
        alone.inbox.clear();
        play(std::is_same_v<Server, FirkinServer> ? warm_up_ticks : setting.most_age);
        alone.totals = {0, 0, 0, alone.totals.memory};
    }

    bool is_lost(size_t client) {
        return std::is_same_v<Server, FirkinServer> &&
               losses[client]() % 100 < setting.loss_percent;
    }

    void play_clients(size_t first, size_t end, std::vector<Packet> &answers) {
        for (size_t client = first; client < end; client++) {
            const Wire &wire = twin.wires[client];
            for (size_t i = 0, start = 0; i < wire.ends.size(); start = wire.ends[i++])
                if (!is_lost(client))
                    clients.receive(client, &wire.bytes[start], wire.ends[i] - start);
            answers[client] = clients.answer(client);
        }
    }

    // The clients take most of the benchmark's time, so they get two threads.
    void play_ahead() {
        alone.inbox.push_back(twin.inbox.front());
        twin.tick();
        twin.inbox.emplace_back();
        clients.begin_tick(twin.crowd);
        std::vector<Packet> answers(setting.clients);
        auto half =
            std::async(std::launch::async, [&] { play_clients(0, setting.clients / 2, answers); });
        play_clients(setting.clients / 2, setting.clients, answers);
        half.get();
        for (size_t client = 0; client < setting.clients; client++)
            if (!is_lost(client))
                twin.inbox[setting.age_for(client) - 1].push_back(
                    {client, std::move(answers[client])});
    }

    // The first tick is not timed, since the twin has had the caches.
    double play(size_t ticks) {
        for (size_t i = 0; i <= ticks; i++) play_ahead();
        std::unique_ptr<SecondThread> helper;
        if (threads > 1)
            helper = std::make_unique<SecondThread>(setting.clients,
                                                    [this](size_t client) { alone.send(client); });
        double nanoseconds = 0;
        alone.tick(helper.get());
        for (size_t i = 0; i < ticks; i++) nanoseconds += alone.tick(helper.get());
        return nanoseconds;
    }

    // The result is 1 if all clients are right.
    Sample run() {
        const double updates = static_cast<double>(ticks_in_a_run * twin.crowd.seen_count()) / 10;
        Sample sample{play(ticks_in_a_run) / updates, 0};
        sample.result = twin.digest == alone.digest;
        for (size_t client = 0; client < setting.clients; client++)
            sample.result &= clients.is_right(twin.crowd, client);
        return sample;
    }
};

struct Outcome {
    Totals totals;
    size_t seen = 0;
};

template <class Server>
Contender contender_in(const Setting &setting, Outcome &outcome, const char *name = Server::name,
                       size_t threads = 1) {
    auto match = std::make_shared<Match<Server>>(setting, threads);
    return {name, [match, &outcome] {
                const Sample sample = match->run();
                outcome = {match->alone.totals, match->alone.crowd.seen_count()};
                return sample;
            }};
}

// Over a server with a client for each age of acknowledgement, since all share the past states.
double memory_per_seen_entity(Setting setting, const Outcome &outcome) {
    setting.clients = setting.most_age - setting.least_age + 1;
    const Match<FirkinServer> few(setting, 1);
    return (static_cast<double>(outcome.totals.memory) -
            static_cast<double>(few.alone.totals.memory)) /
           static_cast<double>(outcome.seen - few.alone.crowd.seen_count());
}

void print_notes(const std::string &name, const Setting &setting, const Outcome &firkin,
                 const Outcome &zstd) {
    auto mean = [&](const Totals &totals) {
        return static_cast<double>(totals.bytes) /
               static_cast<double>(totals.ticks * setting.clients);
    };
    std::printf("\nserver %s: %.0f bytes per client and tick", name.c_str(), mean(firkin.totals));
    if (zstd.totals.ticks)
        std::printf(", %.1f%% of zstd's %.0f", 100 * mean(firkin.totals) / mean(zstd.totals),
                    mean(zstd.totals));
    std::printf("; %.1f bytes of memory for a client and an entity that it sees; %zu allocations "
                "in %llu ticks\n",
                memory_per_seen_entity(setting, firkin), firkin.totals.allocations,
                static_cast<unsigned long long>(firkin.totals.ticks));
}

using Rival = std::function<Contender(const Setting &, Outcome &)>;

void add_case(std::vector<Case> &cases, const char *group, const std::string &name,
              const Setting &setting, const Rival &rival, size_t threads = 1) {
    auto outcomes = std::make_shared<std::array<Outcome, 2>>();
    const bool is_against_zstd = std::string(group) == "server";
    auto prepare = [=] {
        return Contest{{contender_in<FirkinServer>(setting, (*outcomes)[0], "firkin", threads),
                        rival(setting, (*outcomes)[1])},
                       every_round(1, 1),
                       Rounds::few};
    };
    cases.push_back({group, name, setting.entities, prepare, [=] {
                         if (threads > 1)
                             std::printf("\nserver threads: a write reaches the other in %.0f ns\n",
                                         nanoseconds_between_threads());
                         else
                             print_notes(name, setting, (*outcomes)[0],
                                         is_against_zstd ? (*outcomes)[1] : Outcome{});
                     }});
}

// All clients join a world that has had a tick, and get all of it in the next.
template <class Server>
Contender joiner(const Setting &setting) {
    auto crowd = std::make_shared<Crowd>(setting.entities, setting.clients, setting.interest);
    return {Server::name, [=] {
                Setting one = setting;
                one.clients = 1;
                Totals totals;
                Server server(*crowd, setting, totals);
                typename Server::Clients clients(*crowd, one);
                const Packet greeting = clients.answer(0);
                Wire wire;
                server.begin_tick(*crowd);
                Sample sample = timed([&] {
                    for (size_t client = 0; client < setting.clients; client++) {
                        server.join(*crowd, setting, client);
                        server.read(client, greeting);
                    }
                    server.begin_tick(*crowd);
                    for (size_t client = 0; client < setting.clients; client++) {
                        wire.ends.clear();
                        server.send(*crowd, client, wire);
                    }
                    return uint64_t{0};
                });
                clients.begin_tick(*crowd);
                for (size_t i = 0, start = 0; i < wire.ends.size(); start = wire.ends[i++])
                    clients.receive(0, &wire.bytes[start], wire.ends[i] - start);
                sample.result = clients.is_right(*crowd, 0);
                return sample;
            }};
}

} // namespace

void add_server_cases(std::vector<Case> &cases) {
    const Rival zstd = [](const Setting &setting, Outcome &outcome) {
        return contender_in<ZstdServer>(setting, outcome);
    };
    const Setting all = {10000, 64, Interest::all, 1, 8, 1},
                  nearest = {10000, 64, Interest::nearest, 1, 8, 1};
    add_case(cases, "server", "all of 10000", all, zstd);
    add_case(cases, "server", "nearest of 10000", nearest, zstd);
    for (const auto &[entities, clients] :
         {std::pair<size_t, size_t>{1000, 64}, {10000, 64}, {100000, 64}, {10000, 640}}) {
        const std::string name =
            "tenth of " + std::to_string(entities) + ", " + std::to_string(clients) + " clients";
        add_case(cases, "server", name, {entities, clients, Interest::tenth, 1, 8, 1}, zstd);
        add_case(cases, "server", name + ", perfect link",
                 {entities, clients, Interest::tenth, 1, 1, 0}, zstd);
    }
    add_case(cases, "server", "tenth of 10000, 64 clients, late",
             {10000, 64, Interest::tenth, 4, 4, 0}, zstd);
    add_case(
        cases, "server threads", "two", all,
        [](const Setting &setting, Outcome &outcome) {
            return contender_in<FirkinServer>(setting, outcome, "firkin, one thread");
        },
        2);
    add_case(cases, "server scale", "nearest of 100000, 1000 clients",
             {100000, 1000, Interest::nearest, 1, 8, 1}, [=](const Setting &, Outcome &outcome) {
                 return contender_in<FirkinServer>(nearest, outcome, "firkin, 10000 entities");
             });
    const Setting joining = {10000, 256, Interest::all, 1, 1, 0};
    cases.push_back({"server join", "256 clients", joining.entities, [=] {
                         return Contest{
                             {joiner<FirkinServer>(joining), joiner<ZstdServer>(joining)},
                             every_round(joining.entities * joining.clients, 1)};
                     }});
}

} // namespace bench
