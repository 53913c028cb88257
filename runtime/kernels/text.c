#include "kernels/text.h"

#include "support/error.h"
#include "support/util.h"

#include <stdio.h>
#include <string.h>

extern const char yoke_language_text[], yoke_describe_text[];

static yoke_status finish(FILE *stream, char **text)
{
    if (stream && !(ferror(stream) | fclose(stream)))
        return YOKE_OK;
    free(*text);
    *text = nullptr;
    return yoke_fail_no_memory();
}

/* The preludes stand in for these, which device compilers lack. */
static bool includes_standard_header(const char *line)
{
    char name[16], listed[20];
    if (sscanf(line, "%*[ \t#]include%*[ \t<]%15[a-z].h>", name) != 1)
        return false;
    snprintf(listed, sizeof listed, " %s ", name);
    return strstr(" float limits math stdbool stddef stdint stdio stdlib tgmath ", listed) !=
           nullptr;
}

static void write_source(FILE *out, const char *defines, const char *source)
{
    fprintf(out, "\n#line 1 \"<defines>\"\n%s#line 1 \"<source>\"\n", defines);
    while (*source) {
        const int length = (int)strcspn(source, "\n");
        char start[64];
        snprintf(start, sizeof start, "%.*s", length, source);
        fprintf(out, "%.*s\n", includes_standard_header(start) ? 0 : length, source);
        source += length + (source[length] == '\n');
    }
}

static const char *qualifier(const struct yoke_parameter *buffer)
{
    return buffer->kind == YOKE_PARAMETER_IN ? "const " : "";
}

/* The lists that language/launch.h describes. */
static void write_lists(FILE *out, const struct yoke_kernel *kernel,
                        const struct yoke_layout *layout)
{
    fputs("#define YOKE_BUFFERS(X)", out);
    for (int i = 0; i < layout->buffer_count; i++)
        fprintf(out, " X(%d, %s%s)", i, qualifier(layout->buffers[i].parameter),
                layout->buffers[i].parameter->type);

    fputs("\n#define YOKE_VALUES(X)", out);
    for (int i = 0; i < layout->value_count; i++)
        fprintf(out, " X(%s, %s)", layout->values[i].parameter->type,
                layout->values[i].parameter->name);

    fputs("\n#define YOKE_LOCALS(X)", out);
    for (int i = 0; i < kernel->parameter_count; i++) {
        const struct yoke_parameter *local = &kernel->parameters[i];
        if (local->kind == YOKE_PARAMETER_LOCAL)
            fprintf(out, " X(%s, %s, %s)", local->type, local->name, local->extents);
    }

    fputs("\n#define YOKE_REDUCTIONS(X)", out);
    for (int i = 0; i < layout->buffer_count; i++) {
        const struct yoke_parameter *total = layout->buffers[i].parameter;
        if (total->kind == YOKE_PARAMETER_REDUCTION)
            fprintf(out, " X(%s, %s, %d, %d, %s%s)", total->type, total->name, total->operation, i,
                    total->element ? "frame->user_" : "0", total->element ? total->element : "");
    }
}

static void write_argument(FILE *out, const struct yoke_layout *layout,
                           const struct yoke_parameter *parameter)
{
    const char *name = parameter->name;
    switch (parameter->kind) {
    case YOKE_PARAMETER_IN:
    case YOKE_PARAMETER_OUT:
    case YOKE_PARAMETER_INOUT:
        fprintf(out, ", context->buffer_%d", yoke_layout_find_buffer(layout, name));
        break;
    case YOKE_PARAMETER_REDUCTION:
        fprintf(out, ", own->user_%s + lane, %d", name, parameter->operation);
        break;
    case YOKE_PARAMETER_VALUE:
        fprintf(out, ", frame->user_%s", name);
        break;
    case YOKE_PARAMETER_SHAPE:
        fprintf(out, ", context->shapes.of[%d]",
                layout->buffers[yoke_layout_find_buffer(layout, name)].shape);
        break;
    case YOKE_PARAMETER_LOCAL:
        fprintf(out, ", *context->user_%s", name);
        break;
    case YOKE_PARAMETER_TEAM:
        fputs(", 1, 1", out);
        break;
    case YOKE_PARAMETER_TOGETHER:
    case YOKE_PARAMETER_COST:
        fputs(", 0", out);
        break;
    default:
        break;
    }
}

/* An array of negative size is the one assertion that every dialect has. */
static void write_layout_checks(FILE *out, const struct yoke_kernel *kernel)
{
    for (int i = 0; i < kernel->parameter_count; i++) {
        const struct yoke_parameter *item = &kernel->parameters[i];
        if (item->type && item->kind != YOKE_PARAMETER_LOCAL)
            fprintf(out,
                    "typedef char layout_of_%s_differs_from_the_host[sizeof(%s) == %d && "
                    "__alignof__(%s) == %d ? 1 : -1];\n",
                    item->name, item->type, item->size, item->type, item->alignment);
    }
}

yoke_status yoke_text_for_backend(const struct yoke_kernel *kernel,
                                  const struct yoke_layout *layout,
                                  const struct yoke_backend *backend, bool fma, char **text)
{
    size_t size;
    *text = nullptr;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return finish(out, text);

    const struct {
        const char *name;
        int value;
    } facts[] = {
        {"FMA", fma},
        {"IS_TEAM", layout->team},
        {"LANES_X", layout->team ? layout->lanes[0] : backend->flat_lanes},
        {"LANES_Y", layout->team ? layout->lanes[1] : 1},
        {"BUFFER_COUNT", layout->buffer_count},
        {"INPUT_COUNT", layout->input_count},
        {"LOCAL_BYTES", (int)MIN(layout->local_bytes, INT32_MAX)},
        {"SHAPE_COUNT", layout->shape_count},
        {"REDUCTION_COUNT", layout->reduction_count},
        {"USES_NEIGHBORS",
         strstr(kernel->source, "YOKE_PREVIOUS") || strstr(kernel->source, "YOKE_NEXT")},
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        fprintf(out, "#define YOKE_%s %d\n", facts[i].name, facts[i].value);
    fputs(backend->prelude, out);
    fputs(yoke_language_text, out);
    write_source(out, kernel->defines, kernel->source);

    fprintf(out, "#line 1 \"<parameters of %s>\"\n", kernel->name);
    write_layout_checks(out, kernel);
    write_lists(out, kernel, layout);
    fprintf(out, "\n#define YOKE_BODY yoke_body_%s\n#define YOKE_ARGUMENTS ", kernel->name);
    for (int i = 0; i < kernel->parameter_count; i++)
        write_argument(out, layout, &kernel->parameters[i]);
    fprintf(out, "\n%s", backend->entry);
    YOKE_TRY(finish(out, text));
    if (backend->adapt)
        backend->adapt(*text);
    return YOKE_OK;
}

yoke_status yoke_text_for_description(const char *defines, const char *source, char **text)
{
    size_t size;
    *text = nullptr;
    FILE *out = open_memstream(text, &size);
    if (out) {
        fprintf(out, "#define YOKE_SUFFIX _yoke\n%s\n", yoke_describe_text);
        fputs("static const char yoke_defines[1], yoke_source[1];", out);
        write_source(out, defines, source);
    }
    return finish(out, text);
}

yoke_status yoke_text_for_defines(const char *earlier, const char *const defines[], char **text)
{
    for (int i = 0; defines && defines[i]; i++)
        if (strpbrk(defines[i], "\r\n") || strcspn(defines[i], "=") == 0)
            return yoke_fail(YOKE_INVALID, "a define is NAME or NAME=value on one line, not '%s'",
                             defines[i]);
    size_t size;
    *text = nullptr;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return finish(out, text);
    fputs(earlier, out);
    for (; defines && *defines; defines++) {
        const char *define = *defines;
        const int head = (int)strcspn(define, "=");
        fprintf(out, "#undef %.*s\n#define %.*s %s\n", (int)strcspn(define, "(="), define, head,
                define, define[head] ? define + head + 1 : "1");
    }
    return finish(out, text);
}
