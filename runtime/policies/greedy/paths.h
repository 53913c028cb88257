/* The graph of the tasks that have been submitted and not yet given out, and the longest path
 * from each. A sweep from the newest to the oldest goes a few nodes further at each call, so no
 * call takes long, and the figures lag a little. */
#pragma once

#include "policies/greedy/placement.h"

enum { YOKE_PATH_NODES = 1 << 17, YOKE_PATH_EDGES = 4 };

struct yoke_path_node {
    const float *seconds;           /* NULL once it is retired. */
    float path, beyond;             /* With its own time; and without, so far in this sweep. */
    uint32_t back[YOKE_PATH_EDGES]; /* How far before it each predecessor is, or 0. */
};

/* It starts as zeros. Nodes are numbered from 1, and the oldest are lost if there are too many. */
struct yoke_paths {
    uint64_t newest, cursor;
    uint64_t floor; /* No node up to this one is left. */
    struct yoke_outlook outlook, so_far;
    struct yoke_path_node nodes[YOKE_PATH_NODES];
};

/* `*seconds` may change until the node is retired. */
uint64_t yoke_paths_add(struct yoke_paths *paths, const float *seconds);
/* The newest node waits for `predecessor`. Edges beyond YOKE_PATH_EDGES are left out. */
void yoke_paths_link(struct yoke_paths *paths, uint64_t predecessor);
/* NULL if it is retired or lost. */
struct yoke_path_node *yoke_paths_find(struct yoke_paths *paths, uint64_t number);
void yoke_paths_retire(struct yoke_paths *paths, uint64_t number);
void yoke_paths_sweep(struct yoke_paths *paths);
