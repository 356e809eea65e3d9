#include "archive/read_context.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void read_context_warn(const struct read_context *reading, const char *format, ...)
{
    if (!reading->options->warn)
        return;
    char message[sizeof reading->failure->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    reading->options->warn(reading->options->context, message);
}

int read_context_cut_short(const struct read_context *reading, const char *name)
{
    return failure_set(reading->failure, -EBADMSG, "%s is cut short", name);
}
