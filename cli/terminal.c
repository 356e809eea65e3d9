#include "cli/terminal.h"

#include "base/quantity.h"
#include "cli/message.h"

#include <stdlib.h>
#include <sys/ioctl.h>

static size_t columns_of(int fd)
{
    const char *setting = getenv("COLUMNS");
    uint64_t columns;
    if (setting && quantity_parse_count(setting, &columns) == 0 && columns > 0)
        return (size_t)MIN(columns, UINT16_MAX);
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

struct text_format terminal_format(int fd)
{
    return (struct text_format){.color = terminal_wants_color(fd), .columns = columns_of(fd)};
}
