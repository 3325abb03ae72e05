#include "system/eviction.h"

#include "base/log.h"
#include "base/path.h"
#include "os/files.h"
#include "os/process.h"
#include "os/root.h"
#include "os/system.h"
#include "probe/toolkits.h"
#include "system/foreign.h"
#include "system/machine_wide.h"
#include "system/ownership.h"

/* As a set, the real paths of what the packages own. */
static json_t *files_of(const struct package_manager *manager, const string_list *names)
{
    json_t *paths = json_object();
    string_list listed = names->count ? manager->files(names) : (string_list){0};
    LIST_EACH (path, &listed)
        json_object_set_new_nocheck(
            paths, path_join(root_resolve(path_parent(root_path(*path))), path_name(*path)),
            json_true());
    return paths;
}

static bool plan_packages(struct eviction *eviction)
{
    const struct package_manager *manager = eviction->manager;
    if (!packages_plan(manager, eviction->path, &eviction->packages))
        return false;
    string_list names = packages_names(&eviction->packages.removed);
    string_list changed = manager->changed_files(&names);
    LIST_EACH (path, &changed)
        if (fs_info(root_path(*path)).kind == FILE_REGULAR)
            LIST_ADD(&eviction->changed, root_path(*path));

    struct buffer command = {0};
    LIST_EACH (package, &eviction->packages.removed)
        buffer_format(&command, " %s%s%s", package->name, manager->version_joint, package->version);
    eviction->reinstall = text_format("%s%s", manager->install_command, buffer_text(&command));
    if (probe_toolkit_shape(eviction->path) != SHAPE_OWN_FOLDER)
        return true;

    LIST_EACH (name, &eviction->packages.kept)
        LIST_ADD(&names, *name);
    json_t *owned = files_of(manager, &names);
    string_list present = {0};
    if (!files_walk(eviction->path, &present))
        return false;
    LIST_EACH (inside, &present)
        if (!json_object_get(owned, path_join(eviction->path, *inside)) &&
            !path_inside(*inside, "compat"))
            LIST_ADD(&eviction->users, path_join(eviction->path, *inside));
    return true;
}

/* The Windows installer takes any folder, such as D:\Tools, and does not say what it put there. */
static bool check_is_not_shared(const char *path)
{
    static const char usual[] = "bin compute-sanitizer doc extras fortran include jre lib libnvvp "
                                "nvml nvvm sanitizer src tools";
    const char *name = text_lower(path_name(path));
    if (strstr(name, "cuda") || version_scan(name + (*name == 'v'), NULL).count >= 2)
        return true;
    string_list names = files_names(path);
    LIST_EACH (inside, &names)
        if (fs_info(path_join(path, *inside)).kind == FILE_FOLDER &&
            !text_is_one_of(text_lower(*inside), usual))
            return fail("%s holds more than the toolkit, such as %s", path, *inside) ||
                   fail_hint("remove the toolkit in Settings > Apps, or move the rest away first");
    return true;
}

static bool check_is_own_folder(const struct toolkit *toolkit)
{
    const char *path = toolkit->path;
    enum toolkit_shape shape = probe_toolkit_shape(path);
    if (shape == SHAPE_CONDA) {
        fail("%s is part of a conda environment, which only conda should change", toolkit->title);
        return os_is_windows
                   ? fail_hint("conda remove --prefix \"%s\" cuda-nvcc", path_parent(path))
                   : fail_hint("conda remove --prefix '%s' cuda-nvcc", path);
    }
    bool is_marked = strstr(text_lower(path_name(path)), "cuda") ||
                     fs_exists(path_join(path, "version.json")) ||
                     fs_exists(path_join(path, "version.txt")) ||
                     fs_exists(path_join(path, "nvvm")) || probe_installer_toolkit_at(path);
    if (shape != SHAPE_OWN_FOLDER || !is_marked || strstr(path, "-packages/") ||
        strstr(path, "-packages\\") || strstr(path, "/hpc_sdk/") ||
        fs_exists(path_join(path, TOOLKIT_RECORDS)))
        return fail(
            "%s is not a folder of the toolkit's own, and no package that cudactl knows of owns it",
            path);
    if (text_equal(root_view(path), "/opt/cuda") && fs_exists(root_path("/var/lib/pacman/local")))
        return fail("%s is pacman's", path) || fail_hint("sudo pacman -R cuda");
    toolkit_list others = foreign_toolkits();
    LIST_EACH (other, &others)
        if (path_inside(other->path, path) && !path_equal(other->path, path))
            return fail("%s holds another toolkit, %s", path, other->path);
    return !os_is_windows || check_is_not_shared(path);
}

static string_list without_driver(const char *path, const string_list *files)
{
    string_list rest = {0};
    LIST_EACH (file, files)
        if (!path_inside(*file, path_join(path, "compat")))
            LIST_ADD(&rest, *file);
    return rest;
}

bool eviction_plan(const struct toolkit *toolkit, struct eviction *eviction)
{
    const char *path = toolkit->path;
    *eviction = (struct eviction){.path = path};
    if (probe_toolkit_shape(path) != SHAPE_CONDA && (eviction->manager = packages_manager_of(path)))
        return plan_packages(eviction);
    if (!check_is_own_folder(toolkit) || !ownership_split(path, &eviction->own, &eviction->users))
        return false;
    if (os_is_windows) {
        eviction->installation = installation_at(path);
        eviction->reinstall = text_format("cudactl install %s", version_text(toolkit->version));
        return true;
    }
    eviction->own = without_driver(path, &eviction->own);
    eviction->users = without_driver(path, &eviction->users);
    /* The lines that a rollback restores lead here, but --system never installs over anything. */
    const char *usual =
        text_format("/usr/local/cuda-%s", version_text(version_prefix(toolkit->version, 2)));
    bool same_place = text_equal(root_view(path), usual) && !eviction->users.count &&
                      !fs_exists(path_join(path, "compat"));
    eviction->reinstall =
        text_format(same_place ? "cudactl install %s --system" : "cudactl install %s",
                    version_text(toolkit->version));

    /* It works on this machine's own paths, and may be run as root. */
    const char *uninstaller = path_join(path, "bin/cuda-uninstaller");
    if (fs_exists(uninstaller) && !root_folder() && check_only_root_writes(path))
        eviction->uninstaller = uninstaller;
    return true;
}

/* C:\x is kept as C\x, and \\server\x as UNC\server\x. */
static const char *in_backup(const char *backup, const char *path)
{
    if (!path_is_windows(path))
        return text_format("%s%s", backup, path);
    return path_join(backup, *path == '\\' ? text_format("UNC%s", path + 1)
                                           : text_format("%c%s", *path, path + strlen("C:")));
}

static const char *place_of(const char *inside)
{
    const char *server = text_after(inside, "UNC/");
    if (!os_is_windows)
        return path_join("/", inside);
    return path_from_windows(server ? text_format("\\\\%s", server)
                                    : text_format("%c:%s", *inside, inside + 1));
}

/* Creates what is missing of `folder`, each level like `model`'s: a user's private folder has to
 * come back theirs, and private. */
static bool make_folders_like(const char *folder, const char *model)
{
    struct file made = {.path = folder};
    if (fs_exists(folder))
        return true;
    if (!make_folders_like(path_parent(folder), path_parent(model)) || !fs_make_folder(folder))
        return false;
    /* Windows opens no folder as a file, and takes permissions by name. */
    return os_is_windows
               ? file_take_permissions(&made, model)
               : file_open(&made, folder) && file_close(&made, file_take_permissions(&made, model));
}

/* The folders above the toolkit may be read-only, and are not ours to restore. */
static bool make_room(const struct eviction *eviction, const char *backup, const char *path)
{
    return files_make_folders(in_backup(backup, path_parent(eviction->path))) &&
           make_folders_like(path_parent(in_backup(backup, path)), path_parent(path));
}

static bool move_files(const struct eviction *eviction, const string_list *paths,
                       const char *backup)
{
    LIST_EACH (path, paths)
        if (fs_info(*path).kind != FILE_ABSENT &&
            !(make_room(eviction, backup, *path) && files_move(*path, in_backup(backup, *path))))
            return false;
    return true;
}

static bool remove_packages(const struct eviction *eviction, const char *backup)
{
    LIST_EACH (path, &eviction->changed)
        if (!make_room(eviction, backup, *path) ||
            !files_copy(*path, in_backup(backup, *path), FILE_LIKE_ORIGINAL))
            return false;
    string_list names = packages_names(&eviction->packages.removed);
    return fs_sync_tree(path_parent(backup)) &&
           (!eviction->packages.driver.count ||
            eviction->manager->protect(&eviction->packages.driver)) &&
           eviction->manager->remove(&names, false) &&
           move_files(eviction, &eviction->users, backup);
}

static bool remove_files(const struct eviction *eviction, const char *backup)
{
    if (!move_files(eviction, &eviction->users, backup))
        return false;
    if (eviction->uninstaller &&
        !process_checked((const char *[]){eviction->uninstaller, "--silent", NULL}))
        log_warning("%s\nRemoving the files instead.", error_current()->message);
    LIST_EACH (path, &eviction->own)
        if (!fs_remove(*path))
            return false;
    return true;
}

/* Only NVIDIA's uninstallers delete anything. */
static bool remove_on_windows(const struct eviction *eviction, const char *backup)
{
    string_list left = {0};
    if (!move_files(eviction, &eviction->users, backup) ||
        !move_files(eviction, &eviction->installation.msbuild_files, backup))
        return false;
    uninstallers_run(&eviction->installation.uninstallers);
    if (!files_walk(eviction->path, &left))
        return false;
    LIST_EACH (inside, &left)
        *inside = path_join(eviction->path, *inside);
    if (!move_files(eviction, &left, backup))
        return false;
    files_prune_folders(eviction->path);
    return true;
}

bool eviction_carry_out(const struct eviction *eviction, const char *backup)
{
    if (os_is_windows)
        return remove_on_windows(eviction, backup);
    bool is_own_folder = probe_toolkit_shape(eviction->path) == SHAPE_OWN_FOLDER;
    if (!(eviction->manager ? remove_packages : remove_files)(eviction, backup))
        return false;
    if (is_own_folder)
        files_prune_folders(eviction->path);
    return true;
}

/* Windows' links cannot be made again, only moved. */
static bool put_back(const char *from, const char *to)
{
    return os_is_windows && fs_info(from).kind == FILE_LINK
               ? fs_rename(from, to)
               : files_copy(from, to, FILE_LIKE_ORIGINAL);
}

bool eviction_restore(const char *backup, string_list *conflicts)
{
    string_list paths = {0};
    if (!files_walk(backup, &paths))
        return false;
    LIST_EACH (inside, &paths) {
        const char *from = path_join(backup, *inside);
        const char *to = place_of(*inside);
        /* As root, we must not write through a link that somebody has put in the way since. */
        if (fs_info(to).kind != FILE_ABSENT || fs_info(from).kind == FILE_OTHER ||
            !path_equal(root_resolve(path_parent(to)), path_parent(to)))
            LIST_ADD(conflicts, to);
        else if (!make_folders_like(path_parent(to), path_parent(from)) || !put_back(from, to))
            return false;
    }
    return true;
}
