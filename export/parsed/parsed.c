#include "export/parsed/parsed.h"

#include "engine/number_files.h"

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
    bool is_taken = row.print || number_file_find(kind);
    return row.name || !is_taken ? row.name : file_kinds[kind].name;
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

static int print_numbers(struct json *json, const struct number_file *file, struct slice input,
                         struct parse_error *error)
{
    struct number_fields fields;
    int result = file->parse(input, &fields, error);
    for (unsigned i = 0; i < file->key_count && result == 0; i++)
        if (fields.present & BIT(i))
            json_uint(json, file->keys[i], fields.values[i]);
    return result;
}

int parsed_print(const struct file_kind_info *kind, struct slice input, struct buffer *line,
                 struct parse_error *error)
{
    CLEANUP(json_free_at) struct json *json = json_new(output_to_buffer(line));
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    enum file_kind file = (enum file_kind)(kind - file_kinds);
    const struct number_file *numbers = number_file_find(file);
    int result = numbers ? print_numbers(json, numbers, input, error)
                         : row_of(file).print(json, input, error);
    if (result < 0)
        return result;
    json_object_close(json);
    return json_end_line(json);
}
