/* getaddrinfo(), for what needs no name server: no host, localhost, and addresses and ports that
 * are numbers. glibc's own asks the kernel for its interfaces and routes even then. */
#include "native/image/gnu.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "native/layout.h"
#include "native/libc/allocator.h"
#include "native/libc/tables.h"

enum { KNOWN_FLAGS = AI_PASSIVE | AI_NUMERICHOST | AI_NUMERICSERV | AI_ADDRCONFIG | AI_V4MAPPED };

typedef union {
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} socket_address;

typedef struct {
    machine *machine;
    struct addrinfo hints;
    socket_address addresses[2];
    size_t count;
    in_port_t port;
} request;

static int hint_at(machine *m, size_t offset)
{
    value hint = machine_load(m, plus(m, machine_argument(m, 2), offset), sizeof(int));
    return (int)machine_pin(m, hint, "a hint for getaddrinfo was pinned");
}

static struct addrinfo read_hints(machine *m)
{
    if (machine_branch(m, is_zero(m, machine_argument(m, 2))))
        return (struct addrinfo){.ai_flags = AI_V4MAPPED | AI_ADDRCONFIG};
    struct addrinfo hints = {0};
    hints.ai_flags = hint_at(m, offsetof(struct addrinfo, ai_flags));
    hints.ai_family = hint_at(m, offsetof(struct addrinfo, ai_family));
    hints.ai_socktype = hint_at(m, offsetof(struct addrinfo, ai_socktype));
    hints.ai_protocol = hint_at(m, offsetof(struct addrinfo, ai_protocol));
    return hints;
}

static const char *text_or_null(machine *m, unsigned index)
{
    value text = machine_argument(m, index);
    return machine_branch(m, is_zero(m, text))
               ? NULL
               : pinned_text(m, text, "a name for getaddrinfo was pinned");
}

static bool take_port(request *r, const char *service)
{
    char *end = NULL;
    bool is_short = service && strlen(service) < sizeof "65535" && *service >= '0';
    unsigned long number = is_short ? strtoul(service, &end, 10) : 0;
    r->port = htons((in_port_t)number);
    return !service || (is_short && !*end && number <= UINT16_MAX);
}

static void add_if_number(request *r, int family, const char *host)
{
    socket_address *next = &r->addresses[r->count];
    memset(next, 0, sizeof *next);
    next->four.sin_family = (sa_family_t)family;
    next->four.sin_port = r->port;
    void *bits = family == AF_INET ? (void *)&next->four.sin_addr : &next->six.sin6_addr;
    if (r->hints.ai_family == AF_UNSPEC || r->hints.ai_family == family)
        r->count += inet_pton(family, host, bits) == 1;
}

static void take_host(request *r, const char *host)
{
    bool is_own = !host || (!(r->hints.ai_flags & AI_NUMERICHOST) && !strcmp(host, "localhost"));
    if (!host && r->hints.ai_flags & AI_PASSIVE) {
        add_if_number(r, AF_INET, "0.0.0.0");
        add_if_number(r, AF_INET6, "::");
    } else {
        add_if_number(r, AF_INET6, is_own ? "::1" : host);
        add_if_number(r, AF_INET, is_own ? "127.0.0.1" : host);
    }
}

#define IN_RESULT(member) plus(m, block, offsetof(struct addrinfo, member))

/* One block, as freeaddrinfo() expects. Moves `link` on to its ai_next. */
static void add_result(machine *m, struct addrinfo result, const socket_address *address,
                       value *link)
{
    value block;
    if (!allocate_block(m, constant(sizeof result + result.ai_addrlen), true, &block))
        machine_give_up(m, "getaddrinfo is not modelled where its allocation fails");
    store_bytes(m, block, &result, offsetof(struct addrinfo, ai_addrlen) + sizeof(socklen_t));
    store_bytes(m, plus(m, block, sizeof result), address, result.ai_addrlen);
    machine_store(m, IN_RESULT(ai_addr), WORD_BYTES, plus(m, block, sizeof result));
    machine_store(m, *link, WORD_BYTES, block);
    *link = IN_RESULT(ai_next);
}

/* Returns whether there are any. With no hint of either kind, each type of socket gets one. */
static bool add_results(const request *r, const socket_address *address, value *link)
{
    static const struct {
        int type, protocol;
    } kinds[] = {{SOCK_STREAM, IPPROTO_TCP}, {SOCK_DGRAM, IPPROTO_UDP}, {SOCK_RAW, 0}};
    int type = r->hints.ai_socktype, protocol = r->hints.ai_protocol;
    int family = address->four.sin_family;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(kinds) && type != SOCK_RAW; i++) {
        if ((type && type != kinds[i].type) || (protocol && protocol != kinds[i].protocol))
            continue;
        struct addrinfo result = {r->hints.ai_flags, family, kinds[i].type, kinds[i].protocol,
                                  .ai_addrlen = family == AF_INET ? sizeof address->four
                                                                  : sizeof address->six};
        add_result(r->machine, result, address, link);
        found = true;
    }
    return found;
}

static void model_getaddrinfo(machine *m)
{
    const char *host = text_or_null(m, 0), *service = text_or_null(m, 1);
    if (!host && !service) {
        return_int(m, constant((uint32_t)EAI_NONAME));
        return;
    }
    request r = {m, .hints = read_hints(m)};
    if (!(r.hints.ai_flags & ~KNOWN_FLAGS) && take_port(&r, service))
        take_host(&r, host);
    value link = machine_argument(m, 3);
    bool found = false;
    for (size_t i = 0; i < r.count; i++)
        found |= add_results(&r, &r.addresses[i], &link);
    if (!found)
        machine_give_up(
            m, "getaddrinfo is modelled only for localhost and for numbers, with TCP or UDP");
    path_note_assumption(
        m->path, "the machine has both IPv4 and IPv6, and lists them in glibc's usual order");
    return_zero(m);
}

const model_entry address_models[] = {
    MODEL("getaddrinfo", model_getaddrinfo),
    END_OF_MODELS,
};
