#include "export/parsed/parsed.h"

static struct parsed_kind row_of(enum file_kind kind)
{
    const struct parsed_kind *const tables[] = {parsed_process_kinds, parsed_machine_kinds,
                                                parsed_ftrace_kinds};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct parsed_kind *row = tables[i]; row->print; row++)
            if (row->file == kind)
                return *row;
    return (struct parsed_kind){kind, parsed_cgroup_printer(kind), NULL};
}

const char *parsed_kind_name(enum file_kind kind)
{
    struct parsed_kind row = row_of(kind);
    return row.name || !row.print ? row.name : file_kinds[kind].name;
}

const struct file_kind_info *parsed_kind_find(const char *name)
{
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        const char *known = parsed_kind_name(kind);
        if (known && strcmp(known, name) == 0)
            return &file_kinds[kind];
    }
    return NULL;
}

int parsed_print(const struct file_kind_info *kind, struct slice input, struct buffer *line,
                 struct parse_error *error)
{
    CLEANUP(json_free_at) struct json *json = json_new(output_to_buffer(line));
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    int result = row_of((enum file_kind)(kind - file_kinds)).print(json, input, error);
    if (result < 0)
        return result;
    json_object_close(json);
    return json_end_line(json);
}
