#include "analysis/recording/symbols.h"
#include "tests/support/run.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_LIBDW
TestSuite(symbols, .init = scratch_enter, .fini = scratch_leave);

/* The source calls mark() once. Gives the functions at that call, as "inner:2 outer:3". */
static void expect_chain(const char *compile, const char *file, const char *source,
                         const char *expected)
{
    if (run("command -v %.*s", (int)strcspn(compile, " "), compile).status)
        cr_skip_test("cannot run %s", compile);
    run_ok("cat >%s <<'END'\n%sEND\n", file, source);
    run_ok("cat >mark.c <<'END'\n#include <stdio.h>\n"
           "void mark(void) { printf(\"%%p\", __builtin_return_address(0)); }\nEND\n");
    const char *printed =
        run_ok("cc -c mark.c && %s -O2 -no-pie -o program %s mark.o && ./program", compile, file)
            .out;
    const char *why;
    struct symbols *symbols = symbols_open(&(struct module_info){.path = "program"}, &why);
    cr_assert(symbols, "%s", why);
    const struct source_chain *chain = symbols_at(symbols, strtoull(printed, NULL, 16) - 1);
    char text[256] = "";
    for (size_t index = 0; index < chain->count; index++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s:%d", index ? " " : "",
                 chain->places[index].function, chain->places[index].line);
    cr_expect_str_eq(text, expected, "%s: %s", compile, text);
    symbols_close(symbols);
}

static const char classes[] = "extern \"C\" void mark(); volatile int seen; namespace app {\n"
                              "struct Halo { static void swap() { mark(); seen = 1; } };\n"
                              "struct Grid { void smooth(); }; __attribute__((noinline)) void "
                              "Grid::smooth() { Halo::swap(); }\n"
                              "} int main() { app::Grid().smooth(); }\n";

Test(symbols, gccs_inlined_methods_have_their_names_and_lines)
{
    expect_chain("g++ -g", "main.cc", classes, "Halo::swap:2 Grid::smooth:3");
}

Test(symbols, clangs_are_found_inside_their_namespace)
{
    expect_chain("clang++ -g", "main.cc", classes, "Halo::swap:2 Grid::smooth:3");
}

Test(symbols, code_with_no_debug_information_has_its_symbols_name)
{
    expect_chain("g++ -g0", "main.cc", classes, "Grid::smooth:0");
}

Test(symbols, a_fortran_modules_procedures_have_their_names)
{
    expect_chain("gfortran -g -fno-inline", "main.f90",
                 "module solver; integer, volatile :: seen\n"
                 "interface; subroutine mark() bind(c); end subroutine; end interface; contains\n"
                 "subroutine smooth(); call mark(); seen = 1; end subroutine\n"
                 "end module; use solver; call smooth(); end\n",
                 "solver::smooth:3");
}

struct mock_server {
    int socket;
    _Atomic int requests;
};

static void *refuse_requests(void *argument)
{
    static const char answer[] = "HTTP/1.0 404 Not Found\r\nContent-Length: 0\r\n\r\n";
    struct mock_server *server = argument;
    char request[4096];
    for (int client; (client = accept(server->socket, NULL, NULL)) >= 0; close(client)) {
        server->requests++;
        if (read(client, request, sizeof request) > 0)
            send(client, answer, strlen(answer), MSG_NOSIGNAL);
    }
    return NULL;
}

static void look_up_without_lines(void)
{
    expect_chain("g++ -g0 -Wl,--build-id", "main.cc", classes, "Grid::smooth:0");
}

Test(symbols, a_debuginfod_server_is_asked_only_when_that_is_wanted)
{
    if (!dlopen("libdebuginfod.so.1", RTLD_LAZY))
        cr_skip_test("without libdebuginfod, libdw asks no server");
    struct mock_server server = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), 0};
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    pthread_t thread;
    cr_assert(
        !bind(server.socket, (struct sockaddr *)&address, sizeof address) &&
        !getsockname(server.socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) &&
        !listen(server.socket, 8) && !pthread_create(&thread, NULL, refuse_requests, &server));
    char url[40];
    snprintf(url, sizeof url, "http://127.0.0.1:%d", ntohs(address.sin_port));
    setenv("DEBUGINFOD_URLS", url, 1);
    setenv("DEBUGINFOD_CACHE_PATH", "cache", 1);
    setenv("no_proxy", "127.0.0.1", 1);
    unsetenv("MPITARE_DEBUGINFOD");
    look_up_without_lines();
    cr_expect_eq(server.requests, 0);
    cr_expect_str_eq(getenv("DEBUGINFOD_URLS"), url);
    setenv("MPITARE_DEBUGINFOD", "1", 1);
    look_up_without_lines();
    cr_expect_gt(server.requests, 0);
    shutdown(server.socket, SHUT_RDWR);
    pthread_join(thread, NULL);
    close(server.socket);
}
#endif
