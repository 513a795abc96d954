#include "core/files/catalogue.h"

#include <string.h>

const struct catalogue_entry catalogue[CATALOGUE_COUNT] = {
#define OPERATION(name, family, who, traits, summary) {#name, #family, WHO_##who, traits, summary},
#include "core/files/catalogue.def"
#undef OPERATION
};

const struct catalogue_entry *catalogue_find(const char *name)
{
    for (size_t id = 0; id < CATALOGUE_COUNT; id++)
        if (!strcmp(catalogue[id].name, name))
            return &catalogue[id];
    return NULL;
}
