#include "cli/serve/address.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct addrinfo *parse(const char *address)
{
    const char *colon = strrchr(address, ':');
    uint64_t port;
    if (!colon || !text_to_u64(colon + 1, &port) || port > UINT16_MAX)
        return NULL;
    size_t bracket = colon > address && address[0] == '[' && colon[-1] == ']';
    char *host = text_copy_part(address + bracket, (size_t)(colon - address) - 2 * bracket);
    const struct addrinfo hints = {.ai_family = bracket ? AF_INET6 : AF_INET,
                                   .ai_socktype = SOCK_STREAM,
                                   .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure =
        getaddrinfo(text_is(host, "localhost") ? "127.0.0.1" : host, colon + 1, &hints, &found);
    free(host);
    return failure ? NULL : found;
}

int address_listen(const char *address, struct error *error)
{
    struct addrinfo *found = parse(address);
    if (!found) {
        error_set(error, ERROR_USAGE,
                  "--listen takes a numeric address and a port, such as " ADDRESS_DEFAULT
                  " or [::1]:9747, not '%s'",
                  address);
        return -1;
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
        error_set(error, ERROR_FAILED, "cannot listen on %s: %s; --listen names another address",
                  address, strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

char *address_of(int socket)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "?";
    char port[NI_MAXSERV] = "?";
    if (getsockname(socket, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    return text_format(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}
