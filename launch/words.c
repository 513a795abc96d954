#include "launch/words.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

int words_split(const char *command, wordexp_t *words, struct error *error)
{
    if (wordexp(command, words, WRDE_NOCMD) != 0)
        return error_set(error,
                         "'%s' is not a plain command: no shell runs it, so close every quote, "
                         "quote any of |&;<>(){}, and put pipes or substitutions in a script",
                         command);
    if (words->we_wordc)
        return 0;
    wordfree(words);
    return error_set(error, "'%s' is empty once it is expanded", command);
}

void words_print_quoted(FILE *out, const char *word)
{
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("+,-./:=@_", *at));
    fputs(plain ? "" : "'", out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputs(plain ? "" : "'", out);
}
