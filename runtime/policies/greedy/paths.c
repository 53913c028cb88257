#include "policies/greedy/paths.h"

#include <sys/param.h>

enum { NODES_A_CALL = 128 };

static struct yoke_path_node *slot_of(struct yoke_paths *paths, uint64_t number)
{
    return &paths->nodes[number % YOKE_PATH_NODES];
}

struct yoke_path_node *yoke_paths_find(struct yoke_paths *paths, uint64_t number)
{
    struct yoke_path_node *node = slot_of(paths, number);
    return number > paths->floor && number <= paths->newest && node->seconds ? node : nullptr;
}

uint64_t yoke_paths_add(struct yoke_paths *paths, const float *seconds)
{
    *slot_of(paths, ++paths->newest) = (struct yoke_path_node){seconds, *seconds, .beyond = 0};
    paths->floor += paths->newest - paths->floor > YOKE_PATH_NODES;
    return paths->newest;
}

void yoke_paths_link(struct yoke_paths *paths, uint64_t predecessor)
{
    if (predecessor == paths->newest || !yoke_paths_find(paths, predecessor))
        return;
    uint32_t *back = slot_of(paths, paths->newest)->back;
    for (int i = 0; i < YOKE_PATH_EDGES; i++)
        if (!back[i]) {
            back[i] = (uint32_t)(paths->newest - predecessor);
            return;
        }
}

void yoke_paths_retire(struct yoke_paths *paths, uint64_t number)
{
    if (yoke_paths_find(paths, number))
        slot_of(paths, number)->seconds = nullptr;
    while (paths->floor < paths->newest && !slot_of(paths, paths->floor + 1)->seconds)
        paths->floor++;
}

static void visit(struct yoke_paths *paths, uint64_t number)
{
    struct yoke_path_node *node = yoke_paths_find(paths, number);
    if (!node)
        return;
    node->path = *node->seconds + node->beyond;
    node->beyond = 0;
    paths->so_far.longest_path = MAX(paths->so_far.longest_path, node->path);
    paths->so_far.work += *node->seconds;
    for (int i = 0; i < YOKE_PATH_EDGES && node->back[i]; i++) {
        struct yoke_path_node *before = yoke_paths_find(paths, number - node->back[i]);
        if (before)
            before->beyond = MAX(before->beyond, node->path);
    }
}

void yoke_paths_sweep(struct yoke_paths *paths)
{
    for (int i = 0; i < NODES_A_CALL && paths->cursor > paths->floor; i++)
        visit(paths, paths->cursor--);
    if (paths->cursor > paths->floor)
        return;
    paths->outlook = paths->so_far;
    paths->so_far = (struct yoke_outlook){0, 0};
    paths->cursor = paths->newest;
}
