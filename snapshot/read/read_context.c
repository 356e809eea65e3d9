#include "snapshot/read/read_context.h"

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
    return unpacker_cut_short(name, reading->failure);
}

struct gathering read_context_gathering(const struct read_context *reading, struct spool *spool,
                                        const char *name)
{
    return (struct gathering){reading->rules, spool, name, reading->options->warn,
                              reading->options->context};
}

bool read_error_repeats(int error)
{
    return error == -EBADMSG || error == -EINVAL || error == -EFBIG || error == -E2BIG ||
           error == -ENOTSUP || error == -ECANCELED || error == ERROR_CUT;
}
