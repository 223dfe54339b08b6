// What both programs need besides the game: errors, arguments, a clock and a trace.
#ifndef NET_PROGRAM_H
#define NET_PROGRAM_H

#include "../ships/netcode.h"

#include <firkin/enet.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNEL, CHANNEL_COUNT };
enum { DEFAULT_PORT = 7654 };

static inline _Noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    exit(1);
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

static inline ENetAddress address_of(const char *ip, uint16_t port) {
    ENetAddress address = {.port = port};
    if (enet_address_set_host_ip(&address, ip) != 0) fail("\"%s\" is no IPv4 address", ip);
    return address;
}

// Takes the host's next event. False once `seconds` have passed since `start`, and none is left.
static inline bool next_event(ENetHost *host, uint32_t start, double seconds, ENetEvent *event) {
    const uint32_t spent = enet_time_get() - start, allowed = (uint32_t)(1000 * seconds) + 1;
    const int count = spent < allowed ? enet_host_service(host, event, allowed - spent)
                                      : enet_host_check_events(host, event);
    if (count < 0) fail("the socket has failed");
    return count > 0;
}

// The seconds since `*time`, which becomes now.
static inline double lap(uint32_t *time) {
    const uint32_t before = *time;
    *time = enet_time_get();
    return (*time - before) / 1000.0;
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
