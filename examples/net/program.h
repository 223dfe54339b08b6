// What both programs need besides the game: errors, arguments and a clock.
#ifndef NET_PROGRAM_H
#define NET_PROGRAM_H

#include <firkin/enet.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICK_MILLISECONDS = 16, DEFAULT_PORT = 7654 };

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

// Takes the host's next event. False once the tick that began at `start` is over.
static inline bool next_event(ENetHost *host, uint32_t start, ENetEvent *event) {
    const uint32_t spent = enet_time_get() - start;
    const int count = spent < TICK_MILLISECONDS
                          ? enet_host_service(host, event, TICK_MILLISECONDS - spent)
                          : enet_host_check_events(host, event);
    if (count < 0) fail("the socket has failed");
    return count > 0;
}

#endif
