// Addresses of IPv4 and IPv6, in one form.
#ifndef FK_ADAPTERS_OS_ADDRESS_H
#define FK_ADAPTERS_OS_ADDRESS_H

#include <firkin/memory.h>

#include <string.h>

/// An IPv4 address is in its IPv6 form, ::ffff:a.b.c.d.
typedef struct fk_ip {
    uint8_t bytes[16];
} fk_ip;

#define FK_IPV4_OFFSET 12
#define FK_IP_TEXT_SIZE 46

/// It has no padding, so its bytes can be a key.
typedef struct fk_address {
    fk_ip ip;
    uint32_t scope; ///< The interface of a link-local address.
    uint32_t port;
} fk_address;

typedef struct fk_address_list {
    fk_address items[8];
    size_t count;
} fk_address_list;

/// From four bytes in network order.
fk_ip fk_ip_of_v4(const void *v4);

bool fk_ip_is_v4(const fk_ip *ip);
bool fk_ip_is_loopback(const fk_ip *ip);

/// Whether the text is an address in numbers.
bool fk_ip_parse(const char *text, fk_ip *ip);
void fk_ip_print(const fk_ip *ip, char text[FK_IP_TEXT_SIZE]);

/// Gives at least one address, or FK_NOT_FOUND. It blocks while a name is looked up.
fk_status fk_resolve(const char *name, uint16_t port, fk_address_list *found, fk_problem *problem);

/// For a library that has no IPv6. FK_INVALID, with a problem that names it, if none is left.
fk_status fk_keep_ipv4(fk_address_list *list, const char *library, fk_problem *problem);

#endif
