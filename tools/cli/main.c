// The arguments and exit status of the `firkin` command.
#include "cli/arguments.h"
#include "demo/demo.h"
#include "common/platform.h"
#include "replay/replay.h"
#include "cli/saves.h"

#include <errno.h>

static const char usage[] =
    "Usage: firkin inspect SAVE [--json]\n"
    "       firkin verify SAVE\n"
    "       firkin diff SAVE SAVE\n"
    "       firkin replay TRACE.csv [--fields FIELDS.csv] [--decimal point|comma]\n"
    "                     [--mode delta|compact] [NETWORK OPTIONS]\n"
    "       firkin demo [--ticks N] [--jitter TICKS] [--frame-rate N]\n"
    "                   [--clock-skew SHARE] [--pause SECONDS] [NETWORK OPTIONS]\n"
    "       firkin --help | --version\n"
    "\n"
    "inspect Lists a save's components and containers, with their sizes.\n"
    "        --json     prints all of it instead: schemas, entities and entries\n"
    "verify  Checks every byte of a save, and says what is wrong with a bad one.\n"
    "diff    Prints a line for each difference, with the first save on the left.\n"
    "\n"
    "The next two show what a game's state costs on the wire. They replicate a world\n"
    "from a server to clients over simulated links, and check what the clients have.\n"
    "\n"
    "replay  Plays a trace: the columns tick, entity and any fields, with a row per\n"
    "        entity per tick. An empty cell leaves its field unchanged.\n"
    "        --fields   a table of field, type (like u16, f32 or text) and bits;\n"
    "                   without it the types are inferred in a first pass\n"
    "        --decimal  the decimal mark, if the numbers leave it in doubt\n"
    "        --mode     delta, the default, replicates; compact encodes and decodes the\n"
    "                   whole state each tick, with no network\n"
    "demo    Plays a built-in game with scripted players, at 60 ticks a second.\n"
    "        --ticks       up to 100000000; by default 2000\n"
    "        --jitter      delays each packet by up to so many ticks, 0 to 10; by default 1\n"
    "        --frame-rate  each client's frames a second, 1 to 1000; by default 60\n"
    "        --clock-skew  how much the clients' clocks are fast, -10% to 10%; by default 0\n"
    "        --pause       stops the clients for up to 60 seconds, after the first two\n"
    "\n"
    "Network options                                                     replay  demo\n"
    "  --loss SHARE         of the packets, each way: 0 to 1, or like 5%      0  0.05\n"
    "  --latency TICKS      how many ticks later than the next one an\n"
    "                       acknowledgement arrives: 0 to 400                 0     2\n"
    "  --clients N          1 to 256                                          1     4\n"
    "  --seed N             of the losses, and of the game                    1     1\n"
    "  --packet-size BYTES  the most in one packet: 64 to 65535            1200  1200\n"
    "\n"
    "The file - is standard input. After --, every argument is a file.\n"
    "Exit status: 0 if all is well; 1 if verify finds a bad save, diff a difference, or\n"
    "replay or demo a mismatch; 2 for trouble.\n";

static int run_on_saves(const char *command, char **args, problem *why) {
    const bool is_diff = strcmp(command, "diff") == 0, is_inspect = strcmp(command, "inspect") == 0;
    option options[2] = {{is_inspect ? "--json" : NULL, NULL, true}};
    const char *paths[2] = {NULL, NULL};
    if (!read_arguments(args, options, paths, is_diff ? 2 : 1, why)) return EXIT_TROUBLE;
    if (!paths[0] || (is_diff && !paths[1])) {
        fail(why, "%s needs %s; try --help", command, is_diff ? "two saves" : "a save");
        return EXIT_TROUBLE;
    }
    if (is_diff) return diff_saves(paths[0], paths[1], stdout, why);
    return is_inspect ? inspect_save(paths[0], options[0].value != NULL, stdout, why)
                      : verify_save(paths[0], stdout, why);
}

// Both commands have the network's options first.
enum { LOSS, LATENCY, CLIENTS, SEED, PACKET_SIZE, NETWORK_OPTION_COUNT };

static void name_network_options(option *options) {
    static const char *const names[] = {"--loss", "--latency", "--clients", "--seed",
                                        "--packet-size"};
    for (size_t i = 0; i < NETWORK_OPTION_COUNT; i++) options[i].name = names[i];
}

static bool read_network(const option *options, network_options *chosen, problem *why) {
    return read_share(&options[LOSS], 0, 1, &chosen->loss, why) &&
           read_count(&options[LATENCY], 0, MAX_LATENCY, &chosen->latency, why) &&
           read_count(&options[CLIENTS], 1, MAX_CLIENTS, &chosen->clients, why) &&
           read_count(&options[SEED], 0, UINT64_MAX, &chosen->seed, why) &&
           read_count(&options[PACKET_SIZE], FK_MIN_PACKET_SIZE, FK_MAX_PACKET_SIZE,
                      &chosen->packet_size, why);
}

static bool read_mode(const char *mode, const option *options, bool *is_compact, problem *why) {
    if (!mode || strcmp(mode, "delta") == 0) return true;
    *is_compact = strcmp(mode, "compact") == 0;
    if (!*is_compact) return fail(why, "--mode is delta or compact, not %s", mode);
    for (size_t i = 0; i < NETWORK_OPTION_COUNT; i++)
        if (options[i].value)
            return fail(why, "%s does not go with --mode compact, which uses no network",
                        options[i].name);
    return true;
}

static bool read_mark(const char *decimal, char *mark, problem *why) {
    if (!decimal) return true;
    if (strcmp(decimal, "point") == 0) *mark = '.';
    if (strcmp(decimal, "comma") == 0) *mark = ',';
    return *mark || fail(why, "--decimal is point or comma, not %s", decimal);
}

static bool run_replay(char **args, replay_totals *totals, problem *why) {
    enum { FIELDS = NETWORK_OPTION_COUNT, DECIMAL, MODE, END };
    option options[END + 1] = {
        [FIELDS].name = "--fields", [DECIMAL].name = "--decimal", [MODE].name = "--mode"};
    name_network_options(options);
    const char *path = NULL;
    if (!read_arguments(args, options, &path, 1, why)) return false;
    replay_options chosen = {options[FIELDS].value, .network = {.clients = 1, .seed = 1}};
    if (!path) return fail(why, "replay needs a trace, or - for standard input; try --help");
    if (chosen.fields_path && strcmp(path, "-") == 0 && strcmp(chosen.fields_path, "-") == 0)
        return fail(why, "the trace and the fields cannot both come from standard input");
    return read_mark(options[DECIMAL].value, &chosen.decimal_mark, why) &&
           read_mode(options[MODE].value, options, &chosen.is_compact, why) &&
           read_network(options, &chosen.network, why) && play_trace(path, &chosen, totals, why);
}

static bool run_demo(char **args, demo_totals *totals, problem *why) {
    enum { TICKS = NETWORK_OPTION_COUNT, JITTER, FRAME_RATE, CLOCK_SKEW, PAUSE, END };
    option options[END + 1] = {[TICKS].name = "--ticks",
                               [JITTER].name = "--jitter",
                               [FRAME_RATE].name = "--frame-rate",
                               [CLOCK_SKEW].name = "--clock-skew",
                               [PAUSE].name = "--pause"};
    name_network_options(options);
    demo_options chosen = {{.loss = 0.05, .latency = 2, .jitter = 1, .clients = 4, .seed = 1},
                           .ticks = 2000,
                           .frame_rate = 60};
    return read_arguments(args, options, NULL, 0, why) &&
           read_network(options, &chosen.network, why) &&
           read_count(&options[JITTER], 0, MAX_JITTER, &chosen.network.jitter, why) &&
           read_count(&options[TICKS], 0, MAX_DEMO_TICKS, &chosen.ticks, why) &&
           read_count(&options[FRAME_RATE], 1, MAX_FRAME_RATE, &chosen.frame_rate, why) &&
           read_share(&options[CLOCK_SKEW], -MAX_CLOCK_SKEW, MAX_CLOCK_SKEW, &chosen.clock_skew,
                      why) &&
           read_count(&options[PAUSE], 0, MAX_PAUSE, &chosen.pause, why) &&
           play_demo(&chosen, totals, why);
}

static int run(char **args, problem *why) {
    replay_totals replayed;
    demo_totals played;
    if (has_argument(args, "--help") || has_argument(args, "-h"))
        (void)fputs(usage, stdout);
    else if (has_argument(args, "--version"))
        (void)puts("firkin " FIRKIN_VERSION);
    else if (strcmp(args[0], "replay") == 0)
        return run_replay(args + 1, &replayed, why) ? replay_report(&replayed, stdout)
                                                    : EXIT_TROUBLE;
    else if (strcmp(args[0], "demo") == 0)
        return run_demo(args + 1, &played, why) ? demo_report(&played, stdout) : EXIT_TROUBLE;
    else if (strcmp(args[0], "inspect") == 0 || strcmp(args[0], "verify") == 0 ||
             strcmp(args[0], "diff") == 0)
        return run_on_saves(args[0], args + 1, why);
    else
        fail(why, "unknown command %s; try --help", args[0]);
    return has_failed(why) ? EXIT_TROUBLE : 0;
}

int main(int argc, char **argv) {
    char **args = platform_start(argv);
    if (argc < 2) {
        (void)fputs(usage, stderr);
        return EXIT_TROUBLE;
    }
    problem why = {{0}};
    if (!args) (void)succeeded(&why, FK_NO_MEMORY);
    int status = args ? run(args + 1, &why) : EXIT_TROUBLE;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(&why, "cannot write the result: %s", strerror(errno));
        status = EXIT_TROUBLE;
    }
    if (has_failed(&why)) (void)fprintf(stderr, "firkin: %s\n", why.text);
    return status;
}
