/* yoke-calibrate: the child process of calibration.c. */

#include <starpu.h>
#include <stdlib.h>

int main(void)
{
    setenv("STARPU_SILENT", "1", 1);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    /* Every device is measured, whichever workers start. */
    conf.precedence_over_environment_variables = 1;
    conf.bus_calibrate = 1;
    conf.ncpus = 1;
    conf.ncuda = conf.nopencl = 0;
    if (starpu_init(&conf) != 0)
        return EXIT_FAILURE;
    starpu_shutdown();
    return EXIT_SUCCESS;
}
