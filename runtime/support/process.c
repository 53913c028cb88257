#include "support/process.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn_and_wait(const char *const argv[], int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child;
    const int error =
        posix_spawnp(&child, argv[0], &actions, nullptr, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        errno = error;
        return -1;
    }

    /* A program that ignores SIGCHLD gets no status. Callers then judge by what was made. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int yoke_process_run(const char *const argv[], const char *input, struct yoke_blob *output)
{
    *output = (struct yoke_blob){0};
    const int source = yoke_memory_file(input, strlen(input)), sink = yoke_memory_file("", 0);
    int status = source < 0 || sink < 0 ? -1 : spawn_and_wait(argv, source, sink);
    if (status >= 0 && !yoke_blob_read(sink, output))
        status = -1;
    const int error = errno;
    close(source);
    close(sink);
    errno = error;
    return status;
}
