// What both programs need besides the game: errors, arguments, signals and a trace.
#ifndef NET_PROGRAM_H
#define NET_PROGRAM_H

#include "../ships/netcode.h"

#include <firkin/udp.h>
#include <firkin/websocket.h>

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PORT = 7654 };

static inline _Noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    exit(1);
}

// The reason may be the other side's, so nothing in it is to reach the terminal as a command.
static inline void complain(const char *start, const char *reason) {
    (void)fputs(start, stderr);
    for (; *reason; reason++) (void)fputc(*reason >= ' ' && *reason <= '~' ? *reason : '?', stderr);
    (void)fputc('\n', stderr);
}

static inline void must(fk_status status) {
    if (status != FK_OK) fail("%s", fk_status_text(status));
}

// `option` points at an option's name in argv, and its value follows.
static inline const char *text_after(char **option) {
    if (!option[1]) fail("%s needs a value", option[0]);
    return option[1];
}

static inline uint16_t number_after(char **option, long least, long most) {
    const char *text = text_after(option);
    char *end;
    const long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        fail("%s takes a number from %ld to %ld, not \"%s\"", option[0], least, most, text);
    return (uint16_t)number;
}

static volatile sig_atomic_t is_told_to_stop;

static inline void note_signal(int number) {
    (void)signal(number, note_signal); // In plain C, a handler serves only once.
    is_told_to_stop = 1;
}

static inline void stop_on_signals(void) {
    (void)signal(SIGINT, note_signal);
    (void)signal(SIGTERM, note_signal);
}

// A line for each ship, with all that the world has of it.
static inline void print_ships(const fk_world *world, const char *when, double tick) {
    for (fk_query q = fk_world_query(world, &ship_id, 1); fk_query_next(&q);) {
        const body *at = body_in(&q, body_id);
        const hull *state = hull_in(&q, hull_id);
        printf("%s %.10g: %s at %.2f %.2f", when, tick, ship_in(&q, ship_id)->name.c_str, at->x,
               at->y);
        if (state) printf(", health %d", state->health);
        cargo hold;
        if (cargo_on(&hold, world, q.entity, cargo_id) == FK_OK) {
            const uint8_t *bolts = cargo_find(&hold, BOLTS);
            printf(", %d bolts", bolts ? *bolts : 0);
        }
        putchar('\n');
    }
}

#endif
