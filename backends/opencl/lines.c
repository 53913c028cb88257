/* NVIDIA's compiler ignores #line, and counts from the top of a text that the user never sees. */

#include "opencl/opencl.h"
#include "support/util.h"

#include <stdio.h>

static const char whole_text[] = "<kernel>:";

static void write_place(FILE *out, const char *text, long wanted)
{
    const char *file = "<yoke>\"";
    long line = 1;
    for (; --wanted > 0 && strchr(text, '\n'); text = strchr(text, '\n') + 1) {
        char *after;
        line++;
        if (strncmp(text, "#line ", 6) != 0)
            continue;
        line = strtol(text + 6, &after, 10);
        if (strncmp(after, " \"", 2) == 0)
            file = after + 2;
    }
    fprintf(out, "%.*s:%ld", (int)strcspn(file, "\"\n"), file, line);
}

void yoke_opencl_name_lines(const char *text)
{
    AUTO_FREE char *renamed = nullptr;
    size_t size;
    FILE *out = open_memstream(&renamed, &size);
    if (!out)
        return;
    char *rest = (char *)yoke_last_error();
    for (const char *place; (place = strstr(rest, whole_text));) {
        fwrite(rest, 1, (size_t)(place - rest), out);
        write_place(out, text, strtol(place + strlen(whole_text), &rest, 10));
    }
    fputs(rest, out);
    if (fclose(out) == 0)
        yoke_set_error("%s", renamed);
}
