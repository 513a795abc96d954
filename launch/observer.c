#include "launch/observer.h"

#include <stdarg.h>
#include <stdio.h>

void observer_tell(const struct observer *observer, enum notice kind, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    observer->notice(observer->context, kind, text);
}
