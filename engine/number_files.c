#include "engine/number_files.h"

#include "parsers/io.h"

static const struct number_file number_files[] = {
    {FILE_IO, io_parse, io_keys, IO_FIELD_COUNT},
};

const struct number_file *number_file_find(enum file_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(number_files); i++)
        if (number_files[i].kind == kind)
            return &number_files[i];
    return NULL;
}

int number_file_take(const struct number_file *file, struct slice bytes,
                     struct metric_values *metrics, struct parse_error *error)
{
    assert(file->key_count <= NUMBER_FIELDS_MOST);
    struct number_fields fields;
    int result = file->parse(bytes, &fields, error);
    for (enum metric metric = 0; metric < PROCESS_METRIC_COUNT && result == 0; metric++) {
        const struct metric_info *info = &metric_table[metric];
        if (info->source != FROM_NUMBER_FILE || info->file != file->kind)
            continue;
        unsigned field = 0;
        while (field < file->key_count && strcmp(file->keys[field], info->key) != 0)
            field++;
        assert(field < file->key_count);
        metrics->present &= ~BIT(metric_slot(metric));
        if ((fields.present & BIT(field)) && fields.values[field] <= INT64_MAX)
            metric_set(metrics, metric, (int64_t)fields.values[field]);
    }
    return result;
}
