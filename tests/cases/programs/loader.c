/* Links no MPI, and loads a module that does, privately, as Python would. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *module = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*module_main)(int, char **) = module ? dlsym(module, "main") : NULL;
    if (module_main)
        return module_main(argc - 1, argv + 1);
    fprintf(stderr, "usage: loader MODULE [ARG]...: %s\n", dlerror());
    return 1;
}
