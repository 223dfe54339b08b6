// The arguments and exit status of the `firkin` command.
#include "commands.h"
#include "number.h"

#include <errno.h>

#define EXIT_TROUBLE 2

static const char usage[] =
    "Usage: firkin replay TRACE.csv [--fields FIELDS.csv] [--decimal point|comma]\n"
    "       firkin demo [--seed N] [--ticks N]\n"
    "       firkin --help | --version\n"
    "\n"
    "Shows what a game's state costs on the wire. Each tick it encodes a map from entity\n"
    "to record, decodes that into a second map, and checks that the two agree.\n"
    "\n"
    "replay  Plays a trace: the columns tick, entity and any numeric fields, with a row\n"
    "        per entity per tick. - reads standard input.\n"
    "        --fields   a table of field, type (u, i, f32, f64) and bits; without it\n"
    "                   the types are inferred in a first pass\n"
    "        --decimal  the decimal mark, if the numbers leave it in doubt\n"
    "demo    Plays a built-in game, by default for 2000 ticks with seed 1.\n"
    "\n"
    "Exit status: 0 if the maps always agreed, 1 after a mismatch, 2 for trouble.\n";

typedef struct option {
    const char *name;
    const char *value; // The default, until one is given.
} option;

// Takes `--name value` and `--name=value`, and one operand if `operand` is not NULL.
static bool read_arguments(char **args, option options[2], const char **operand, problem *why) {
    for (; *args; args++) {
        const char *arg = *args;
        if (arg[0] != '-' || !arg[1]) {
            if (!operand || *operand) return fail(why, "unexpected argument %s; try --help", arg);
            *operand = arg;
            continue;
        }
        fk_text name = {arg, strcspn(arg, "=")};
        option *found = NULL;
        for (int i = 0; i < 2; i++)
            if (fk_text_equal(name, fk_text_of(options[i].name))) found = &options[i];
        if (!found) return fail(why, "unknown option %s; try --help", arg);
        found->value = arg[name.size] ? arg + name.size + 1 : *++args;
        if (!found->value) return fail(why, "%s needs a value", found->name);
    }
    return true;
}

static bool run_replay(char **args, replay_totals *totals, problem *why) {
    option options[] = {{"--fields", NULL}, {"--decimal", NULL}};
    const char *path = NULL;
    if (!read_arguments(args, options, &path, why)) return false;
    const char *fields_path = options[0].value, *decimal = options[1].value;
    if (!path) return fail(why, "replay needs a trace, or - for standard input; try --help");
    if (fields_path && strcmp(path, "-") == 0 && strcmp(fields_path, "-") == 0)
        return fail(why, "the trace and the fields cannot both come from standard input");
    char mark = 0;
    if (decimal && strcmp(decimal, "point") == 0) mark = '.';
    if (decimal && strcmp(decimal, "comma") == 0) mark = ',';
    if (decimal && !mark) return fail(why, "--decimal is point or comma, not %s", decimal);
    return play_trace(path, fields_path, mark, totals, why);
}

static bool read_count(const option *given, uint64_t *count, problem *why) {
    static const fk_field field = {.kind = FK_DATA_UNSIGNED, .size = 8, .bits = 64};
    number value;
    if (number_parse(fk_text_of(given->value), &value) && !value.mark &&
        number_store(&value, &field, (unsigned char *)count))
        return true;
    return fail(why, "%s takes a whole number from 0 up, not %s", given->name, given->value);
}

static bool run_demo(char **args, replay_totals *totals, problem *why) {
    option options[] = {{"--seed", "1"}, {"--ticks", "2000"}};
    uint64_t seed = 0, ticks = 0;
    return read_arguments(args, options, NULL, why) && read_count(&options[0], &seed, why) &&
           read_count(&options[1], &ticks, why) && play_demo(seed, ticks, totals, why);
}

static bool has_argument(char **args, const char *wanted) {
    while (*args && strcmp(*args, wanted) != 0) args++;
    return *args != NULL;
}

static int run(char **args, problem *why) {
    replay_totals totals;
    if (has_argument(args, "--help") || has_argument(args, "-h"))
        (void)fputs(usage, stdout);
    else if (has_argument(args, "--version"))
        (void)puts("firkin " FIRKIN_VERSION);
    else if (strcmp(args[0], "replay") == 0)
        return run_replay(args + 1, &totals, why) ? replay_report(&totals, stdout) : EXIT_TROUBLE;
    else if (strcmp(args[0], "demo") == 0)
        return run_demo(args + 1, &totals, why) ? replay_report(&totals, stdout) : EXIT_TROUBLE;
    else
        fail(why, "unknown command %s; try --help", args[0]);
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        (void)fputs(usage, stderr);
        return EXIT_TROUBLE;
    }
    problem why = {{0}};
    int status = run(argv + 1, &why);
    if (fflush(stdout) != 0) fail(&why, "cannot write the result: %s", strerror(errno));
    if (!has_failed(&why)) return status;
    (void)fprintf(stderr, "firkin: %s\n", why.text);
    return EXIT_TROUBLE;
}
