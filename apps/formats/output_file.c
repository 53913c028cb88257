#include "formats/output_file.h"

#include "failure.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yoke/runtime.h>

/* A link stays a link, and the file behind it is what is replaced. */
static void resolve(const char *path, char target[PATH_MAX])
{
    if (!realpath(path, target) && snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        fail(EXIT_USAGE, "cannot write %s: %s", path, strerror(ENAMETOOLONG));
}

static void check_output_path(const char *path)
{
    if (yoke_is_simulated())
        fail(EXIT_USAGE, "cannot write %s: a simulated run computes nothing", path);
    char target[PATH_MAX];
    resolve(path, target);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : path[strlen(path) - 1] == '/')
        fail(EXIT_USAGE, "cannot write %s: %s", path, strerror(EISDIR));
    const bool is_replaced = !exists || S_ISREG(status.st_mode);
    if ((exists ? access(path, W_OK) != 0 : errno != ENOENT) ||
        (is_replaced && access(dirname(target), W_OK | X_OK) != 0))
        fail(EXIT_USAGE, "cannot write %s: %s", path, strerror(errno));
}

static mode_t default_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool write_and_close(FILE *stream, bool (*write)(FILE *, const void *), const void *content)
{
    if (!stream)
        return false;
    const bool written = write(stream, content) && !ferror(stream);
    const int error = errno;
    if (fclose(stream) != 0)
        return false;
    errno = error;
    return written;
}

/* The file need not exist, but its folder does. Gives its name there, which lies in `target`. */
static const char *locate(const char *path, char target[PATH_MAX], struct stat *folder)
{
    char copy[PATH_MAX];
    resolve(path, target);
    if (stat(dirname(memcpy(copy, target, PATH_MAX)), folder) != 0)
        fail(EXIT_USAGE, "cannot write %s: %s", path, strerror(errno));
    const char *slash = strrchr(target, '/');
    return slash ? slash + 1 : target;
}

static bool is_same_place(const char *path, const char *other_path)
{
    char target[PATH_MAX], other_target[PATH_MAX];
    struct stat folder, other_folder;
    return strcmp(locate(path, target, &folder), locate(other_path, other_target, &other_folder)) ==
               0 &&
           folder.st_dev == other_folder.st_dev && folder.st_ino == other_folder.st_ino;
}

void check_output_paths(const char *option, const char *path, const char *other_option,
                        const char *other_path)
{
    if (path)
        check_output_path(path);
    if (other_path)
        check_output_path(other_path);
    if (path && other_path && is_same_place(path, other_path))
        fail(EXIT_USAGE, "--%s and --%s name the same file", option, other_option);
}

void check_input_is_spared(const char *option, const char *path, const char *input)
{
    struct stat written, read;
    if (path && input && stat(path, &written) == 0 && stat(input, &read) == 0 &&
        S_ISREG(read.st_mode) && written.st_dev == read.st_dev && written.st_ino == read.st_ino)
        fail(EXIT_USAGE, "--%s would replace the input %s", option, input);
}

void write_output(const char *path, bool (*write)(FILE *stream, const void *content),
                  const void *content)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        if (!write_and_close(fopen(path, "we"), write, content))
            fail(EXIT_MACHINE, "could not write %s: %s", path, strerror(errno));
        return;
    }

    char target[PATH_MAX], folder[PATH_MAX], draft[PATH_MAX + 16];
    resolve(path, target);
    snprintf(draft, sizeof draft, "%s/.yoke-XXXXXX", dirname(memcpy(folder, target, PATH_MAX)));
    const int file = mkstemp(draft);
    if (file >= 0)
        fchmod(file, exists ? status.st_mode & 0777 : default_mode());
    if (file < 0 || !write_and_close(fdopen(file, "w"), write, content) ||
        rename(draft, target) != 0) {
        const int error = errno;
        unlink(draft);
        fail(EXIT_MACHINE, "could not write %s: %s", path, strerror(error));
    }
}
