/* floor_cold ARCHIVE...: the least that an installer does with libarchive and OpenSSL. One thread a
 * core hashes local archives and unpacks them into the current folder, which is then synced. */
#include "floor.h"

#include <archive.h>
#include <archive_entry.h>
#include <openssl/evp.h>
#include <string.h>

struct input {
    FILE *file;
    EVP_MD_CTX *hash;
    struct archive *wrapper; /* the .conda file, when this is one of its members */
    char bytes[256 * 1024];
};

static char **paths;

static la_ssize_t supply(struct archive *archive, void *context, const void **bytes)
{
    struct input *input = context;
    size_t length = 0;
    la_int64_t offset;
    (void)archive;
    if (input->wrapper) {
        archive_read_data_block(input->wrapper, bytes, &length, &offset);
    } else {
        length = fread(input->bytes, 1, sizeof(input->bytes), input->file);
        EVP_DigestUpdate(input->hash, *bytes = input->bytes, length);
    }
    return (la_ssize_t)length;
}

static void unpack(struct input *input, int number)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    char path[4096];
    int status;
    archive_read_support_filter_all(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    archive_read_set_options(archive, "zip:ignorecrc32");
    archive_read_open(archive, input, NULL, supply, NULL);
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
        snprintf(path, sizeof(path), "%d/%s", number, archive_entry_pathname(entry));
        archive_entry_set_pathname(entry, path);
        if (!input->wrapper && strstr(path, ".tar.zst"))
            unpack(&(struct input){.wrapper = archive}, number);
        else if (!archive_entry_hardlink(entry))
            require(archive_read_extract(archive, entry, 0) == ARCHIVE_OK, path);
    }
    require(status == ARCHIVE_EOF, paths[number]);
    archive_read_free(archive);
}

static void hash_and_unpack(int number)
{
    struct input input = {.file = fopen(paths[number], "rb"), .hash = EVP_MD_CTX_new()};
    require(input.file && EVP_DigestInit(input.hash, EVP_sha256()), paths[number]);
    unpack(&input, number);
    EVP_MD_CTX_free(input.hash);
    fclose(input.file);
}

int main(int count, char **arguments)
{
    paths = arguments + 1;
    work_and_sync(hash_and_unpack, count - 1);
    return 0;
}
