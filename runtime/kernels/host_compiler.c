#include "kernels/host_compiler.h"

#include "support/error.h"
#include "support/process.h"
#include "support/util.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WORDS = 256, SCARCE_DESCRIPTOR = 128 };

/* Runs a command of words with spaces between them, followed by `extra`. No shell sees it. */
static int run_words(const char *command, const char *const extra[], const char *input,
                     struct yoke_blob *output)
{
    const char *argv[MAX_WORDS + 16];
    int count = 0;
    AUTO_FREE char *words = strdup(command);
    char *rest;
    for (char *word = words ? strtok_r(words, " \t", &rest) : nullptr; word && count < MAX_WORDS;
         word = strtok_r(nullptr, " \t", &rest))
        argv[count++] = word;
    do
        argv[count++] = *extra;
    while (*extra++);
    return yoke_process_run(argv, input, output);
}

static yoke_status compile_to(const struct yoke_compiler *compiler, const char *text,
                              const char *path, struct yoke_blob *binary)
{
    struct yoke_blob log;
    const int status =
        run_words(compiler->options, (const char *[]){"-x", "c", "-", "-o", path, "-lm", nullptr},
                  text, &log);
    AUTO_FREE char *said = log.data;
    if (status < 0)
        return yoke_fail(YOKE_SYSTEM_ERROR,
                         "it is not in the cache, and the C compiler '%.*s' did not start (%s); "
                         "name one in YOKE_CC",
                         (int)strcspn(compiler->options, " "), compiler->options, strerror(errno));
    if (status > 0 || !yoke_blob_read_path(path, binary))
        return yoke_fail(YOKE_BAD_KERNEL, "%s", said);
    return YOKE_OK;
}

static yoke_status compile(const struct yoke_compiler *compiler, const char *text,
                           struct yoke_blob *binary)
{
    char folder[PATH_MAX], path[PATH_MAX + 16];
    snprintf(folder, sizeof folder, "%s/yoke-XXXXXX", getenv_or("TMPDIR", "/tmp"));
    if (!mkdtemp(folder))
        return yoke_fail(YOKE_SYSTEM_ERROR, "could not make %s: %s", folder, strerror(errno));
    snprintf(path, sizeof path, "%s/kernel.so", folder);
    const yoke_status status = compile_to(compiler, text, path, binary);
    unlink(path);
    rmdir(folder);
    return status;
}

yoke_status yoke_host_compiler_open(struct yoke_compiler *compiler, const char *target,
                                    const char *flags)
{
    const char *program = getenv_or("YOKE_CC", "cc");
    /* Kernels must be OpenCL C too, and a compute node's compiler may be older than ours. */
    char *command;
    if (asprintf(&command, "%s -std=gnu11 -shared -fPIC -Werror=implicit-function-declaration %s",
                 program, flags) < 0)
        return yoke_fail_no_memory();
    struct yoke_blob version;
    run_words(program, (const char *[]){"--version", nullptr}, "", &version);
    *compiler = (struct yoke_compiler){
        .target = target, .options = command, .version = version.data, .compile = compile};
    return YOKE_OK;
}

void yoke_host_compiler_close(struct yoke_compiler *compiler)
{
    free((char *)compiler->options);
    free((char *)compiler->version);
}

/* The loader tells libraries apart by name, and descriptors are reused. So the bits of a count are
 * spelt into the path, as "./" and "/". */
static void name_uniquely(char path[PATH_MAX], int file)
{
    static atomic_ulong loads;
    char *end = path + sprintf(path, "/proc/%d/fd/", getpid());
    for (unsigned long bits = loads++; bits; bits /= 2)
        end = stpcpy(end, bits % 2 ? "./" : "/");
    sprintf(end, "%d", file);
}

/* Loading from memory needs no folder that allows execution. The file stays open for a debugger to
 * read, unless descriptors are getting scarce. */
yoke_status yoke_library_open(struct yoke_blob binary, struct yoke_library *library)
{
    *library = (struct yoke_library){.file = yoke_memory_file(binary.data, binary.size)};
    if (library->file < 0)
        return yoke_fail(YOKE_SYSTEM_ERROR, "could not load a kernel: %s", strerror(errno));
    char path[PATH_MAX];
    name_uniquely(path, library->file);
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library->handle || library->file >= SCARCE_DESCRIPTOR) {
        close(library->file);
        library->file = -1;
    }
    return library->handle ? YOKE_OK : yoke_fail(YOKE_BAD_KERNEL, "%s", dlerror());
}

void yoke_library_close(struct yoke_library *library)
{
    if (!library->handle)
        return;
    dlclose(library->handle);
    if (library->file >= 0)
        close(library->file);
}
