/* Structs, constant tables, and a reduction stored at every step with no trip to the host. */

#include "example.h"
#include "flow.h"

#include <math.h>

enum { WIDTH = 64, HEIGHT = 33, CELLS = WIDTH * HEIGHT, STEPS = 5000 };

static const struct flow flow = {WIDTH, HEIGHT, .relaxation = 1.0f, .force = 2e-5f};

/* The mean velocity that a channel settles at, with a cylinder of this radius in it. */
static float settle(double radius)
{
    static float cells[2][9 * CELLS];
    static char solid[CELLS];
    static float history[STEPS];
    fill_at_rest(cells[0], CELLS);
    for (int y = 0, i = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, i++)
            solid[i] = (char)(y == 0 || hypot(x - 0.25 * WIDTH, y - 0.5 * HEIGHT) < radius);
    const starpu_data_handle_t handles[] = {
        share(cells[0], 9 * CELLS, sizeof(float)), share(cells[1], 9 * CELLS, sizeof(float)),
        share(solid, CELLS, 1), share(history, STEPS, sizeof(float))};
    for (int step = 0; step < STEPS; step++)
        must(submit_flow_step(flow, handles, handles[2], handles[3], step));
    for (int i = 0; i < 4; i++)
        starpu_data_unregister(handles[i]);
    must(yoke_wait());
    return history[STEPS - 1];
}

int main(void)
{
    must(yoke_init(nullptr));
    const double open = settle(0), obstructed = settle(5);
    must(yoke_shutdown());

    const double gap = HEIGHT - 1, viscosity = (1 / flow.relaxation - 0.5) / 3;
    const double poiseuille = flow.force * gap * gap / (12 * viscosity) * gap / HEIGHT;
    printf("mean velocity: %.5f past a cylinder, %.5f in an open channel; Poiseuille's is %.5f\n",
           obstructed, open, poiseuille);
    return fabs(open / poiseuille - 1) < 0.01 && obstructed > 0 && obstructed < open ? 0 : 1;
}
