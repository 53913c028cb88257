#include "progress.h"

#include "app.h"

#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

/* Long enough that the wait between two pieces costs nothing. */
#define PIECE_SECONDS 0.2

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void draw(double share, double seconds)
{
    fputs("\r[", stderr);
    for (int i = 0; i < BAR_WIDTH; i++)
        fputc(i < share * BAR_WIDTH ? '#' : '.', stderr);
    fprintf(stderr, "] %3.0f%%, %.0f s left\033[K", 100 * share, seconds / share - seconds);
}

double run_steps(long steps, void (*submit)(void *problem, long steps), void *problem)
{
    const double began = seconds_now();
    double seconds = 0;
    bool drawn = false;
    long piece = isatty(STDERR_FILENO) ? 4 : steps;
    for (long done = 0; done < steps;) {
        piece = MIN(piece, steps - done);
        submit(problem, piece);
        must(yoke_wait());
        done += piece;
        seconds = seconds_now() - began;
        piece = 1 + (long)(PIECE_SECONDS / seconds * (double)done);
        if (done < steps && seconds > PIECE_SECONDS / 2) {
            draw((double)done / (double)steps, seconds);
            drawn = true;
        }
    }
    if (drawn)
        fputs("\r\033[K", stderr);
    return seconds;
}
