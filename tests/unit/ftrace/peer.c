#include "tests/unit/ftrace/peer.h"

#include "base/io.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

static bool load_layout(struct peer *peer, struct slice file)
{
    catalog_set_layout(&peer->catalog, file, false);
    if (tep_parse_header_page(peer->tep, (char *)file.data, file.size, 0) != 0)
        return false;
    int word_bytes = tep_get_header_page_size(peer->tep);
    tep_set_long_size(peer->tep, word_bytes);
    peer->kbuffer =
        kbuffer_alloc(word_bytes == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4, KBUFFER_ENDIAN_LITTLE);
    return peer->catalog.has_layout && peer->kbuffer;
}

static bool load_format(struct peer *peer, struct slice file)
{
    return catalog_add_format(&peer->catalog, file, NULL, UINT64_MAX) == 0 &&
           tep_parse_event(peer->tep, file.data, file.size, "events") == 0;
}

static bool load_pages(struct peer *peer, struct slice file)
{
    return buffer_append(&peer->pages, file) == 0;
}

static bool load_each(struct peer *peer, const char *folder, const char *pattern,
                      bool (*load)(struct peer *, struct slice))
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    CLEANUP(globfree) glob_t found = {0};
    CLEANUP(buffer_done) struct buffer file = {0};
    bool is_loaded = glob(path, 0, NULL, &found) == 0;
    for (size_t i = 0; is_loaded && i < found.gl_pathc; i++)
        is_loaded = file_read_at(AT_FDCWD, found.gl_pathv[i], BUFFER_MAX_BYTES, &file) == 0 &&
                    load(peer, buffer_slice(&file));
    return is_loaded;
}

bool peer_load(struct peer *peer, const char *folder)
{
    *peer = (struct peer){.tep = tep_alloc()};
    return peer->tep && load_each(peer, folder, "events/header_page", load_layout) &&
           load_each(peer, folder, "events/*/*/format", load_format) &&
           load_each(peer, folder, "per_cpu/*/trace_pipe_raw", load_pages) &&
           peer->pages.size > 0 && peer->pages.size % peer->catalog.layout.page_bytes == 0;
}

void peer_done(struct peer *peer)
{
    catalog_clear(&peer->catalog);
    buffer_done(&peer->pages);
    kbuffer_free(peer->kbuffer);
    tep_free(peer->tep);
}
