#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.

#include "adapters/os/system_address.h"
#include "base/errors/problem.h"

static const fk_ip ipv4_prefix = {{[10] = 0xFF, [11] = 0xFF}};

fk_ip fk_ip_of_v4(const void *v4) {
    fk_ip ip = ipv4_prefix;
    memcpy(ip.bytes + FK_IPV4_OFFSET, v4, sizeof ip - FK_IPV4_OFFSET);
    return ip;
}

fk_address fk_address_of(const fk_system_address *given) {
    if (given->any.sa_family == AF_INET)
        return (fk_address){fk_ip_of_v4(&given->v4.sin_addr), 0, ntohs(given->v4.sin_port)};
    fk_address address = {.scope = given->v6.sin6_scope_id, ntohs(given->v6.sin6_port)};
    memcpy(&address.ip, &given->v6.sin6_addr, sizeof address.ip);
    return address;
}

socklen_t fk_write_address(fk_system_address *out, const fk_address *address, bool is_ipv6) {
    const uint16_t port = htons((uint16_t)address->port);
    if (is_ipv6) {
        out->v6 = (struct sockaddr_in6){
            .sin6_family = AF_INET6, .sin6_port = port, .sin6_scope_id = address->scope};
        memcpy(&out->v6.sin6_addr, &address->ip, sizeof address->ip);
        return sizeof out->v6;
    }
    out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
    memcpy(&out->v4.sin_addr, address->ip.bytes + FK_IPV4_OFFSET, sizeof out->v4.sin_addr);
    return sizeof out->v4;
}

bool fk_ip_is_v4(const fk_ip *ip) {
    return memcmp(ip, &ipv4_prefix, FK_IPV4_OFFSET) == 0;
}

bool fk_ip_is_loopback(const fk_ip *ip) {
    return fk_ip_is_v4(ip) ? ip->bytes[FK_IPV4_OFFSET] == 127
                           : memcmp(ip, &(fk_ip){{[15] = 1}}, sizeof *ip) == 0;
}

bool fk_ip_parse(const char *text, fk_ip *ip) {
    *ip = ipv4_prefix;
    return inet_pton(AF_INET, text, ip->bytes + FK_IPV4_OFFSET) == 1 ||
           inet_pton(AF_INET6, text, ip->bytes) == 1;
}

void fk_ip_print(const fk_ip *ip, char text[FK_IP_TEXT_SIZE]) {
    const bool is_v4 = fk_ip_is_v4(ip);
    (void)inet_ntop(is_v4 ? AF_INET : AF_INET6, ip->bytes + (is_v4 ? FK_IPV4_OFFSET : 0), text,
                    FK_IP_TEXT_SIZE);
}

fk_status fk_resolve(const char *name, uint16_t port, fk_address_list *found, fk_problem *problem) {
#ifdef _WIN32
    // Every socket's address comes from here. Windows counts these calls, and none is undone.
    (void)WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
#endif
    struct addrinfo *list;
    const int error = getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &list);
    if (error)
        return fk_fail(problem, FK_NOT_FOUND, "cannot find the address of \"%s\": %s", name,
                       gai_strerror(error));
    const size_t most = sizeof found->items / sizeof *found->items;
    found->count = 0;
    for (const struct addrinfo *at = list; at && found->count < most; at = at->ai_next) {
        fk_system_address given;
        memcpy(&given, at->ai_addr, at->ai_addrlen);
        found->items[found->count] = fk_address_of(&given);
        found->items[found->count++].port = port;
    }
    freeaddrinfo(list);
    return FK_OK;
}

fk_status fk_keep_ipv4(fk_address_list *list, const char *library, fk_problem *problem) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (fk_ip_is_v4(&list->items[i].ip)) list->items[kept++] = list->items[i];
    list->count = kept;
    return kept ? FK_OK : fk_fail(problem, FK_INVALID, "%s needs an address of IPv4", library);
}
