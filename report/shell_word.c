#include "report/shell_word.h"

#include "base/text.h"

static bool needs_no_quotes(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || (byte && strchr("_-./:@%+,", byte));
}

static int append_quoted(struct buffer *command, struct slice word, bool is_printable)
{
    int result = buffer_append(command, is_printable ? SLICE("'") : SLICE("$'"));
    for (size_t i = 0; i < word.size && result == 0; i++) {
        if (!is_printable && !needs_no_quotes(word.data[i]))
            result = buffer_printf(command, "\\%03o", (unsigned char)word.data[i]);
        else if (word.data[i] == '\'')
            result = buffer_append(command, SLICE("'\\''"));
        else
            result = buffer_append(command, (struct slice){&word.data[i], 1});
    }
    return result < 0 ? result : buffer_append(command, SLICE("'"));
}

int shell_word_append(struct buffer *command, struct slice word)
{
    size_t plain = 0;
    while (plain < word.size && needs_no_quotes(word.data[plain]))
        plain++;
    if (plain == word.size && plain > 0)
        return buffer_append(command, word);

    CLEANUP(buffer_done) struct buffer printable = {0};
    int result = text_append_printable(&printable, word);
    return result < 0 ? result
                      : append_quoted(command, word, slice_equals(buffer_slice(&printable), word));
}
