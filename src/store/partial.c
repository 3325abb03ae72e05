#include "store/partial.h"

#include "base/url.h"

static bool read_partial(struct stream *stream, struct block *block)
{
    struct partial *partial = (struct partial *)stream;
    struct stream *input = &partial->download->stream;
    if (partial->replaying) {
        if (!input->read(input, block))
            return false;
        if (block->length || partial->kept >= partial->size)
            return true;
        partial->replaying = false;
        if (!download_start_at(partial->download, partial->url, partial->kept, partial->size))
            return false;
    }
    return input->read(input, block) && file_write(&partial->file, block->bytes, block->length);
}

bool partial_open(struct partial *partial, struct download *download, const char *url,
                  uint64_t size, const char *path)
{
    *partial = (struct partial){
        .stream.read = read_partial, .download = download, .url = url, .size = size};
    /* One that cannot be added to, say after a run with sudo, is worth only a fresh start. */
    if ((fs_exists(path) && !fs_is_writable(path) && !fs_remove(path)) ||
        !file_continue(&partial->file, path, &partial->kept))
        return false;
    partial->replaying = partial->kept > 0;
    return (partial->replaying ? download_start(download, url_from_path(fs_absolute(path)))
                               : download_start_at(download, url, 0, size)) ||
           file_close(&partial->file, false);
}
