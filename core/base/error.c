#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct error *error, const char *format, va_list arguments)
{
    size_t used = strlen(error->text);
    vsnprintf(error->text + used, sizeof error->text - used, format, arguments);
}

void error_format(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->text[0] = '\0';
    append(error, format, arguments);
    va_end(arguments);
}

void error_append(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void error_format_place(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    error->text[0] = '\0';
    append(error, format, arguments);
    va_end(arguments);
    error_append(error, ": %s", cause.text);
}
