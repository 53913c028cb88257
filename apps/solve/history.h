/* The residuals that a solver reports as it goes: drawn on a terminal, and kept for a CSV file. */
#pragma once

#include <stddef.h>

struct history {
    bool is_kept;
    int column, columns; /* The right-hand side in hand, from 0, and how many there are. */
    size_t count, capacity;
    struct sample *samples; /* For the caller to free(). */
};

/* A yoke_goal::on_progress, whose context is a history. */
void history_record(void *context, int first, const double *residuals, int count);

void history_write(const char *path, const struct history *history);
