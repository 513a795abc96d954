/* Stands for a kernel that lets only one connection wait on a local socket. */
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int listen(int fd, int n)
{
    int domain = AF_UNSPEC;
    socklen_t length = sizeof domain;
    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &length);
    return (int)syscall(SYS_listen, fd, domain == AF_UNIX ? 0 : n);
}
