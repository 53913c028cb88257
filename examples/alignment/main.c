/* A wavefront: private values, and a range that changes at every launch. */

#include "alignment.h"
#include "example.h"

enum { ROWS = 3001, COLUMNS = 2503 };

static int score_row_by_row(const char *a, const char *b)
{
    int scores[COLUMNS + 1];
    for (int j = 0; j <= COLUMNS; j++)
        scores[j] = GAP * j;
    for (int i = 0; i < ROWS; i++) {
        int corner = scores[0];
        scores[0] += GAP;
        for (int j = 0; j < COLUMNS; j++) {
            const int paired = corner + (a[i] == b[j] ? MATCH : MISMATCH);
            corner = scores[j + 1];
            scores[j + 1] = MAX(paired, MAX(scores[j], corner) + GAP);
        }
    }
    return scores[COLUMNS];
}

int main(void)
{
    static char a[ROWS], b[COLUMNS];
    static int bottom[COLUMNS], right[ROWS], corners[howmany(ROWS, ALIGNMENT_TILE)];
    for (int i = 0; i < ROWS; i++)
        a[i] = "ACGT"[lrand48() % 4];
    for (int j = 0; j < COLUMNS; j++)
        b[j] = "ACGT"[lrand48() % 4];

    must(yoke_init(nullptr));
    const struct alignment job = {ROWS,
                                  COLUMNS,
                                  share(a, ROWS, 1),
                                  share(b, COLUMNS, 1),
                                  share(bottom, COLUMNS, sizeof(int)),
                                  share(right, ROWS, sizeof(int)),
                                  share(corners, howmany(ROWS, ALIGNMENT_TILE), sizeof(int))};
    must(submit_alignment(&job));
    const starpu_data_handle_t handles[] = {job.a, job.b, job.bottom_edge, job.right_edge,
                                            job.corners};
    for (int i = 0; i < 5; i++)
        starpu_data_unregister(handles[i]);
    must(yoke_shutdown());

    const int expected = score_row_by_row(a, b);
    printf("the score is %d; row by row it is %d\n", right[ROWS - 1], expected);
    return right[ROWS - 1] != expected;
}
