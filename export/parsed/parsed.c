#include "export/parsed/parsed.h"

const struct parsed_kind *parsed_kind_at(size_t index)
{
    const struct parsed_kind *const tables[] = {parsed_process_kinds, parsed_machine_kinds,
                                                parsed_ftrace_kinds};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct parsed_kind *kind = tables[i]; kind->name; kind++)
            if (index-- == 0)
                return kind;
    return NULL;
}

const struct parsed_kind *parsed_kind_find(const char *name)
{
    const struct parsed_kind *kind;
    for (size_t i = 0; (kind = parsed_kind_at(i)); i++)
        if (strcmp(kind->name, name) == 0)
            break;
    return kind;
}

int parsed_print(const struct parsed_kind *kind, struct slice input, struct buffer *line,
                 struct parse_error *error)
{
    CLEANUP(json_free_at) struct json *json = json_new(output_to_buffer(line));
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    int result = kind->print(json, input, error);
    if (result < 0)
        return result;
    json_object_close(json);
    return json_end_line(json);
}
