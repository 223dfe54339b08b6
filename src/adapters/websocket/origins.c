#include "adapters/websocket/origins.h"

#include "adapters/os/address.h"
#include "base/errors/problem.h"

#include <stdio.h>

// Browsers write origins and hosts in lower case, with no path, and with no port that is the
// default.
static bool is_as_browsers_write(const char *origin) {
    const char *mark = strstr(origin, "://");
    const size_t size = strlen(origin);
    if (!mark || mark == origin || size >= FK_LONGEST_ORIGIN) return false;
    const char *host = mark + 3, *port = strrchr(host, ':');
    const char *usual = strncmp(origin, "https:", 6) == 0  ? ":443"
                        : strncmp(origin, "http:", 5) == 0 ? ":80"
                                                           : "";
    return *host && !strchr(host, '/') && !(port && strcmp(port, usual) == 0) &&
           strspn(origin, "abcdefghijklmnopqrstuvwxyz0123456789+-._:/[]") == size;
}

// Each is between two line breaks, which no header has.
fk_status fk_origins_init(fk_string *list, const fk_listen_options *options, fk_problem *problem) {
    for (size_t i = 0; i < options->origin_count; i++) {
        if (!is_as_browsers_write(options->origins[i]))
            return fk_fail(
                problem, FK_INVALID,
                "\"%s\" is no origin like \"https://example.com\": one has lower case, no "
                "path, no wildcard and no default port",
                options->origins[i]);
        if (fk_string_appendf(list, "\n%s\n", options->origins[i]) != FK_OK)
            return fk_explain(problem, FK_NO_MEMORY);
    }
    return FK_OK;
}

static bool is_loopback(const char *host) {
    char name[FK_LONGEST_ORIGIN];
    const bool is_ipv6 = host[0] == '[';
    host += is_ipv6;
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(host, is_ipv6 ? "]" : ":"), host);
    fk_ip ip;
    return strcmp(name, "localhost") == 0 || (fk_ip_parse(name, &ip) && fk_ip_is_loopback(&ip));
}

// Without TLS, a stranger can point a name of its own at this machine, so only those count that
// nobody else can have.
static bool is_own(const char *origin, const char *host, bool is_tls) {
    const char *scheme = is_tls ? "https://" : "http://";
    return strncmp(origin, scheme, strlen(scheme)) == 0 &&
           strcmp(origin + strlen(scheme), host) == 0 && (is_tls || is_loopback(host));
}

bool fk_origin_is_allowed(const fk_string *list, const char *origin, const char *host,
                          bool is_tls) {
    char line[FK_LONGEST_ORIGIN + 2];
    (void)snprintf(line, sizeof line, "\n%s\n", origin);
    return is_own(origin, host, is_tls) || strstr(fk_string_c_str(list), line);
}
