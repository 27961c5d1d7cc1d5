/* Takes its arguments as steps: `open PATH`, `call`, `close`, or `run COMMAND`. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *library = NULL;

    for (char **step = argv + 1; *step; step++) {
        if (strcmp(*step, "open") == 0)
            library = dlopen(*++step, RTLD_NOW);
        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        if (strcmp(*step, "call") == 0)
            ((void (*)(void))dlsym(library, "enter"))();
        if (strcmp(*step, "close") == 0)
            dlclose(library);
        if (strcmp(*step, "run") == 0 && system(*++step) != 0) /* NOLINT(cert-env33-c) */
            return 1;
    }
    return 0;
}
