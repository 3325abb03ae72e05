/* Preloaded, it shows a file system that keeps whole seconds, with all done in the same one. */
#include <fcntl.h>
#include <sys/stat.h>

int lstat(const char *file, struct stat *buf)
{
    int result = fstatat(AT_FDCWD, file, buf, AT_SYMLINK_NOFOLLOW);
    buf->st_ctim = buf->st_mtim = (struct timespec){.tv_sec = 1};
    return result;
}
