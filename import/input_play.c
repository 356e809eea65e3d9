// Apart from input.c, so that the library links none of the readers of foreign input.
#include "import/foreign.h"
#include "import/input.h"
#include "import/inputs_state.h"

static int play_foreign(struct inputs *inputs, const struct frame_consumer *consumer)
{
    int result = 0;
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        if (inputs->list[i].kind == INPUT_BARE)
            result = opened_input_go_to(&inputs->list[i], inputs->list[i].base);
    inputs->reading.consumer = consumer;
    if (result == 0)
        result = foreign_play(&inputs->reading, &inputs->spool, inputs->list, inputs->count);
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        result = inputs->list[i].damage;
    return result;
}

int inputs_play(struct inputs *inputs, const struct frame_consumer *consumer)
{
    if (inputs->first_foreign)
        return play_foreign(inputs, consumer);
    int result;
    do
        result = reader_next(&inputs->reader, consumer);
    while (result > 0);
    return result;
}

int inputs_rehearse(struct inputs *inputs, const struct manifest *boot, uint64_t ts_ns,
                    const struct frame_consumer *consumer)
{
    const struct input_options *options = inputs->reading.options;
    struct input_options silent = *options;
    silent.warn = NULL;
    silent.lacks_end = NULL;
    char *message = inputs->reading.failure->message;
    bool had_failure = message[0] != '\0';

    inputs->reading.options = inputs->reader.reading.options = &silent;
    int result = reader_seek(&inputs->reader, boot, ts_ns);
    if (result == 0)
        result = inputs_play(inputs, consumer);
    inputs->reading.options = inputs->reader.reading.options = options;
    if (result < 0 && !read_error_repeats(result))
        return result;
    if (!had_failure)
        message[0] = '\0';
    return reader_seek(&inputs->reader, NULL, 0);
}

int input_read(const char *const *paths, size_t count, const struct input_options *options,
               const struct frame_consumer *consumer, struct failure *failure)
{
    CLEANUP(inputs_close) struct inputs *inputs = NULL;
    int result = inputs_open(paths, count, options, failure, &inputs);
    return result < 0 ? result : inputs_play(inputs, consumer);
}

int input_read_source(struct source source, const char *name, const struct input_options *options,
                      const struct frame_consumer *consumer, struct failure *failure)
{
    CLEANUP(inputs_close) struct inputs *inputs = NULL;
    int result = inputs_open_source(source, name, options, failure, &inputs);
    return result < 0 ? result : inputs_play(inputs, consumer);
}
