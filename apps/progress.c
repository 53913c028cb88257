#include "progress.h"

#include "app.h"

#include <stdarg.h>
#include <sys/param.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

/* Long enough that the wait between two pieces costs nothing. */
#define PIECE_SECONDS 0.2

static bool is_drawn;

void draw_progress(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fputc('\r', stderr);
    vfprintf(stderr, format, arguments);
    fputs("\033[K", stderr);
    va_end(arguments);
    is_drawn = true;
}

void clear_progress(void)
{
    if (is_drawn)
        fputs("\r\033[K", stderr);
    is_drawn = false;
}

static void draw_bar(double share, double seconds)
{
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    draw_progress("[%s] %3.0f%%, %.0f s left", bar, 100 * share, seconds / share - seconds);
}

double run_steps(long steps, void (*submit)(void *problem, long steps), void *problem)
{
    const double began = yoke_seconds();
    double seconds = 0;
    long piece = isatty(STDERR_FILENO) && !yoke_is_simulated() ? 4 : steps;
    for (long done = 0; done < steps;) {
        piece = MIN(piece, steps - done);
        submit(problem, piece);
        must(yoke_wait());
        done += piece;
        seconds = yoke_seconds() - began;
        piece = 1 + (long)(PIECE_SECONDS / seconds * (double)done);
        if (done < steps && seconds > PIECE_SECONDS / 2)
            draw_bar((double)done / (double)steps, seconds);
    }
    clear_progress();
    return seconds;
}
