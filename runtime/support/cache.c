#include "support/cache.h"

#include "support/util.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Follows an entry's bytes in its file. */
struct seal {
    uint64_t maker, checksum;
};

/* Makes the folder if need be. One that others can write could feed us code, so it is not used. */
static bool find_folder(char path[PATH_MAX])
{
    const char *chosen = getenv_or("YOKE_CACHE_DIR", nullptr);
    const char *caches = getenv_or("XDG_CACHE_HOME", nullptr), *home = getenv_or("HOME", nullptr);
    const char *base = chosen ? chosen : caches ? caches : home;
    const char *below = chosen ? "" : caches ? "yoke/" : ".cache/yoke/";
    if (!base || snprintf(path, PATH_MAX, "%s/%s", base, below) >= PATH_MAX - 64)
        return false;

    struct stat status;
    if (stat(path, &status) != 0)
        for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
            *slash = '\0';
            mkdir(path, 0700);
            *slash = '/';
        }
    return stat(path, &status) == 0 && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static XXH128_hash_t hash_key(const char *const key[])
{
    XXH128_hash_t hash = {0, 0};
    for (; *key; key++) {
        const XXH128_hash_t chain[2] = {hash, XXH3_128bits(*key, strlen(*key))};
        hash = XXH3_128bits(chain, sizeof chain);
    }
    return hash;
}

static bool find_entry(const char *const key[], char path[PATH_MAX])
{
    if (!find_folder(path))
        return false;
    const XXH128_hash_t hash = hash_key(key);
    sprintf(strchr(path, '\0'), "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return true;
}

static uint64_t hash_text(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

bool yoke_cache_load(const char *const key[], const char *maker, struct yoke_blob *blob)
{
    char path[PATH_MAX];
    if (!find_entry(key, path) || !yoke_blob_read_path(path, blob))
        return false;
    struct seal seal;
    if (blob->size >= sizeof seal) {
        blob->size -= sizeof seal;
        memcpy(&seal, blob->data + blob->size, sizeof seal);
        blob->data[blob->size] = '\0';
        if (seal.checksum == XXH3_64bits(blob->data, blob->size) &&
            (!maker || seal.maker == hash_text(maker)))
            return true;
    }
    free(blob->data);
    *blob = (struct yoke_blob){0};
    return false;
}

void yoke_cache_store(const char *const key[], const char *maker, const void *data, size_t size)
{
    char path[PATH_MAX], draft[PATH_MAX + 8];
    if (!find_entry(key, path))
        return;
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    const struct seal seal = {maker ? hash_text(maker) : 0, XXH3_64bits(data, size)};
    const bool whole = yoke_write_all(file, data, size) && yoke_write_all(file, &seal, sizeof seal);
    if (close(file) != 0 || !whole || rename(draft, path) != 0)
        unlink(draft);
}

/* Each key locks one byte of an empty file. */
int yoke_cache_lock(const char *const key[])
{
    char path[PATH_MAX];
    if (!find_folder(path))
        return -1;
    sprintf(strchr(path, '\0'), ".locks");
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock byte = {
        .l_type = F_WRLCK, .l_start = (off_t)(hash_key(key).low64 >> 33), .l_len = 1};
    while (file >= 0 && fcntl(file, F_OFD_SETLKW, &byte) != 0 && errno == EINTR)
        continue;
    return file;
}
