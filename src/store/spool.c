#include "store/spool.h"

#include "os/bulk.h"

enum { PIECE_SIZE = MIB };

void spool_open(struct spool *spool, bool bulk)
{
    char *memory = mem_check(bulk_alloc(2 * (size_t)PIECE_SIZE));
    *spool = (struct spool){.bulk = bulk, .memory = memory, .piece = memory};
}

char *spool_room(const struct spool *spool)
{
    return spool->piece + spool->length;
}

static bool write_behind(void *context)
{
    struct spool *spool = context;
    return (spool->bulk ? file_write_bulk : file_write)(&spool->file, spool->behind.data,
                                                        spool->behind.size);
}

bool spool_add(struct spool *spool, size_t length)
{
    spool->length += length;
    if (spool->length + SPOOL_STEP <= PIECE_SIZE)
        return true;
    if (!aide_wait(&spool->aide))
        return false;
    spool->behind = (struct span){spool->piece, spool->length};
    spool->piece = spool->piece == spool->memory ? spool->memory + PIECE_SIZE : spool->memory;
    spool->length = 0;
    aide_start(&spool->aide, write_behind, spool);
    return true;
}

bool spool_finish(struct spool *spool, bool ok)
{
    struct error error = *error_current();
    bool written = aide_wait(&spool->aide);
    if (!ok)
        *error_current() = error;
    ok = ok && written && file_write(&spool->file, spool->piece, spool->length);
    spool->length = 0;
    return file_close(&spool->file, ok);
}

void spool_close(struct spool *spool)
{
    aide_close(&spool->aide);
    bulk_free(spool->memory);
}
