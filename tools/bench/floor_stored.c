/* floor_stored FROM TO URL...: the least that an installer does when it has the files, gives each
 * toolkit its own headers, and syncs. It fetches the index from the URLs with libcurl and drops it.
 * Then one thread a core copies the folder FROM to TO, a subfolder at a time. */
#include "floor.h"

#include <curl/curl.h>
#include <dirent.h>
#include <ftw.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum { MAX_FOLDERS = 10000 };

static const char *from, *to;
static char *originals[MAX_FOLDERS], *copies[MAX_FOLDERS];
static int folder_count;

static int make_folder(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)place;
    if (kind != FTW_D)
        return 0;
    require(folder_count < MAX_FOLDERS, "too many folders");
    originals[folder_count] = strdup(path);
    return asprintf(&copies[folder_count], "%s%s", to, path + strlen(from)) < 0 ||
           mkdir(copies[folder_count++], 0777) != 0;
}

static void copy_files(int number)
{
    DIR *folder = opendir(originals[number]);
    int target = open(copies[number], O_PATH);
    require(folder && target >= 0, copies[number]);
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_type != DT_REG)
            continue;
        int original = openat(dirfd(folder), entry->d_name, O_RDONLY);
        int copy = openat(target, entry->d_name, O_WRONLY | O_CREAT | O_EXCL, 0644);
        require(sendfile(copy, original, NULL, 1 << 30) >= 0, entry->d_name);
        close(copy);
        close(original);
    }
    close(target);
    closedir(folder);
}

int main(int count, char **arguments)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, fopen("/dev/null", "w"));
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    for (int i = 3; i < count; i++) {
        curl_easy_setopt(curl, CURLOPT_URL, arguments[i]);
        require(curl_easy_perform(curl) == CURLE_OK, arguments[i]);
    }
    from = arguments[1];
    to = arguments[2];
    require(nftw(from, make_folder, 64, FTW_PHYS) == 0, to);
    work_and_sync(copy_files, folder_count);
    return 0;
}
