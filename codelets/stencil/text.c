#include "text.h"

#include "support/error.h"
#include "support/util.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

extern const char yoke_plain_form[], yoke_registers_form[], yoke_cache_form[], yoke_collect_text[];

struct writer {
    FILE *out;
    const struct yoke_job_site *site;
    const struct yoke_recipe *recipe;
    const struct yoke_tiling *tiling;
    struct yoke_rings_shape rings;
    unsigned stages;

    enum yoke_duty duty;
};

static void define(const struct writer *writer, const char *name, long value)
{
    fprintf(writer->out, "\n#define YOKE_%s %ld", name, value);
}

static void define_three(const struct writer *writer, const char *name, const int values[3])
{
    fprintf(writer->out, "\n#define YOKE_%s %d, %d, %d", name, values[0], values[1], values[2]);
}

static void begin_list(const struct writer *writer, const char *name)
{
    fprintf(writer->out, "\n#define YOKE_%s(X)", name);
}

/* Lists the fields that have one of `readers`, and one of `writers`. A zero asks for neither. */
static void write_fields(const struct writer *writer, const char *name, unsigned readers,
                         unsigned writers)
{
    const struct yoke_recipe *recipe = writer->recipe;
    begin_list(writer, name);
    for (int i = 0; i < recipe->fields.count; i++) {
        const struct yoke_item *field = &recipe->fields.of[i];
        if ((!readers || field->readers & readers) && (!writers || field->writers & writers))
            fprintf(writer->out, " X(yoke_type_%s, %s, %u, %u, %d, YOKE_%s)",
                    field->parameter->name, field->parameter->name, field->readers, field->writers,
                    yoke_ring_planes(recipe, &writer->rings, field, writer->tiling->depth),
                    field->writers && writer->tiling->form == YOKE_FORM_RESIDENT ? "INOUT" : "IN");
    }
}

static void write_names(const struct writer *writer, const char *name,
                        const struct yoke_items *items)
{
    begin_list(writer, name);
    for (int i = 0; i < items->count; i++)
        fprintf(writer->out, " X(yoke_type_%s, %s)", items->of[i].parameter->name,
                items->of[i].parameter->name);
}

static void write_terms(const struct writer *writer, const char *name, unsigned stages)
{
    begin_list(writer, name);
    for (int i = 0; i < writer->recipe->reductions.count; i++) {
        const struct yoke_item *reduction = &writer->recipe->reductions.of[i];
        if (reduction->writers & stages)
            fprintf(writer->out, " X(yoke_type_%s, %s, %d, %d)", reduction->parameter->name,
                    reduction->parameter->name, reduction->parameter->operation,
                    __builtin_ctz(reduction->writers));
    }
}

static void write_reductions(const struct writer *writer)
{
    write_terms(writer, "TERMS", ~0U);
    const bool records = writer->duty == YOKE_STEPS_AND_RECORDS;
    write_terms(writer, "RECORDED", records ? writer->stages : 0);
    define(writer, "RECORDS", records);
    begin_list(writer, "TOTALS");
    for (int i = 0; i < writer->recipe->reductions.count; i++) {
        const struct yoke_item *reduction = &writer->recipe->reductions.of[i];
        if (reduction->readers)
            fprintf(writer->out, " X(yoke_type_%s, %s, %d)", reduction->parameter->name,
                    reduction->parameter->name, i);
    }
}

/* In the terms of forms/update.h's yoke_call_body(). */
static void write_argument(FILE *out, const struct yoke_parameter *parameter)
{
    const char *name = parameter->name;
    switch (parameter->kind) {
    case YOKE_PARAMETER_FIELD:
        fprintf(out, ", cell.user_%s", name);
        if (parameter->around)
            fprintf(out, ", near->user_%s + YOKE_NEAR_MIDDLE", name);
        if (parameter->written)
            fprintf(out, ", &next.user_%s", name);
        break;
    case YOKE_PARAMETER_IN:
    case YOKE_PARAMETER_TOTAL:
        fprintf(out, ", grid->inputs.user_%s", name);
        break;
    case YOKE_PARAMETER_VALUE:
        fprintf(out, ", grid->settings.user_%s", name);
        break;
    case YOKE_PARAMETER_REDUCTION:
        fprintf(out, ", &terms->user_%s, %d", name, parameter->operation);
        break;
    case YOKE_PARAMETER_STEP:
        fputs(", step", out);
        break;
    default:
        fputs(parameter->kind == YOKE_PARAMETER_REACH ? ", 0, 0, 0, 0" : ", 0", out);
    }
}

static void write_bodies(const struct writer *writer)
{
    const struct yoke_recipe *recipe = writer->recipe;
    define(writer, "STAGE_COUNT", recipe->stage_count);
    begin_list(writer, "STAGES");
    for (int stage = 0; stage < recipe->stage_count; stage++) {
        const struct yoke_reach *reach = &recipe->reaches[stage];
        if (writer->stages >> stage & 1 && writer->duty != YOKE_COPIES)
            fprintf(writer->out, " X(%d, %d, %d, %d, %d)", stage, reach->axes, reach->back,
                    reach->ahead, writer->rings.lags[stage]);
    }
    begin_list(writer, "BODIES");
    for (int index = 0; index < recipe->body_count; index++) {
        const struct yoke_kernel *body = recipe->bodies[index];
        fprintf(writer->out, " X(%d, yoke_body_%s(point", index, body->name);
        for (int i = 0; i < body->parameter_count; i++)
            write_argument(writer->out, &body->parameters[i]);
        fputs("))", writer->out);
    }
}

static void write_offsets(const struct writer *writer)
{
    const struct yoke_recipe *recipe = writer->recipe;
    const int *radii = recipe->radii, side = 2 * radii[0] + 1;
    fprintf(writer->out, "\n#define yoke_near_side %d", side);
    define(writer, "NEAR_MIDDLE", (radii[2] * side + radii[1]) * side + radii[0]);
    begin_list(writer, "OFFSETS");
    int d[3];
    for (d[2] = -radii[2]; d[2] <= radii[2]; d[2]++)
        for (d[1] = -radii[1]; d[1] <= radii[1]; d[1]++)
            for (d[0] = -radii[0]; d[0] <= radii[0]; d[0]++) {
                unsigned stages = 0;
                for (int stage = 0; stage < recipe->stage_count; stage++)
                    stages |= (unsigned)yoke_reach_covers(recipe->reaches[stage], d) << stage;
                if (stages)
                    fprintf(writer->out, " X(%u, %d, %d, %d)", stages, d[0], d[1], d[2]);
            }
}

static void write_grid(const struct writer *writer)
{
    const struct yoke_recipe *recipe = writer->recipe;
    for (int side = 0; side < 2; side++)
        define_three(
            writer, side ? "HIGH_FACES" : "LOW_FACES",
            (int[]){recipe->faces[0][side], recipe->faces[1][side], recipe->faces[2][side]});
    define(writer, "HAS_FIXED_FACE", recipe->has_fixed_face);
    define(writer, "SPLIT_AXIS", writer->site->split_axis);
    define_three(writer, "BACK", recipe->back);
    define_three(writer, "AHEAD", recipe->ahead);
    define_three(writer, "RADII", recipe->radii);
}

/* A field with a board of its own is posted when it changes, and others before each reading. */
static void write_boards(const struct writer *writer)
{
    const struct yoke_recipe *recipe = writer->recipe;
    const struct yoke_item *const fields = recipe->fields.of;
    const bool packs = yoke_packs_boards(writer->site, writer->tiling);
    define(writer, "BOARD_CELLS", yoke_board_cells(recipe, writer->tiling, packs));
    begin_list(writer, "BOARDS");
    for (const struct yoke_item *field = fields; field < fields + recipe->fields.count; field++)
        if (packs ? field->board_readers : field->readers)
            fprintf(writer->out, " X(yoke_type_%s, %s)", field->parameter->name,
                    field->parameter->name);
    begin_list(writer, "POSTS");
    for (const struct yoke_item *field = fields; field < fields + recipe->fields.count; field++) {
        if (!field->readers)
            continue;
        const struct yoke_item *host = packs ? &fields[field->board] : field;
        const unsigned own = field->readers, readers = packs ? host->board_readers : own;
        const unsigned before_readings = own >> 1 | (own & 1) << (recipe->stage_count - 1);
        fprintf(writer->out, " X(%s, %s, %u, %d, %u)", field->parameter->name,
                host->parameter->name, readers == own ? field->writers : before_readings,
                readers == own || own & 1, readers);
    }
}

/* The text holds only what the form needs as a constant, so that like grids share a kernel. */
static void write_tile(const struct writer *writer)
{
    static const char *const tiles[] = {"TILE_X", "TILE_Y", "TILE_Z"};
    static const char *const patches[] = {"PATCH_X", "PATCH_Y", "PATCH_Z"};
    const struct yoke_recipe *recipe = writer->recipe;
    const struct yoke_tiling *tiling = writer->tiling;
    const bool sweeps = tiling->form == YOKE_FORM_CACHE;
    int spans[3];
    for (int axis = 0; axis < 3; axis++) {
        const bool is_swept = yoke_is_swept(writer->site, tiling, axis);
        spans[axis] = tiling->form != YOKE_FORM_PLAIN && !is_swept &&
                      yoke_spans(writer->site, axis, tiling->tile[axis]);
        define(writer, tiles[axis], is_swept ? 0 : tiling->tile[axis]);
        define(writer, patches[axis], tiling->patch[axis]);
    }
    define_three(writer, "SPANS", spans);
    define(writer, "IS_RESIDENT", tiling->form == YOKE_FORM_RESIDENT);
    /* A rough cost is of more use than a new kernel for each size. */
    const long cells = (long)power_of_two_at_least((uint64_t)yoke_cells_in(tiling->tile));
    define(writer, "FLOPS", cells * (sweeps ? tiling->depth : 1) * (long)recipe->flops);
    define(writer, "BYTES", cells * (recipe->bytes + recipe->written_bytes));
    if (tiling->form == YOKE_FORM_PLAIN)
        return;
    if (!sweeps) {
        define(writer, "TEAMS_A_UNIT", yoke_teams_a_unit(writer->site, tiling));
        define(writer, "Z_FIRST", yoke_lanes_run_along_z(writer->site, tiling));
        write_boards(writer);
        return;
    }
    define(writer, "DEPTH", tiling->depth);
    define(writer, "SWEEP", writer->rings.sweep);
    define(writer, "PREFETCHES", writer->rings.prefetches);
    define(writer, "LAG", writer->rings.lag);
    define(writer, "SHIFT", writer->rings.shift);
    define(writer, "ROW_START", YOKE_ROW_ALIGNMENT);
    define(writer, "ROW_STRIDE", yoke_ring_row_stride(recipe, tiling->tile[0]));
}

/* Those of the language stay, as a text may define them where they are missing. */
static void undefine_macros(FILE *out, const char *text)
{
    for (const char *mark = strchr(text, '#'); mark; mark = strchr(mark + 1, '#')) {
        char line[128], name[128];
        snprintf(line, sizeof line, "%.*s", (int)sizeof line - 1, mark);
        if (sscanf(line, "# define %127[A-Za-z_0-9]", name) == 1 &&
            !isdigit((unsigned char)*name) && strncasecmp(name, "yoke_", 5) != 0 &&
            strcmp(name, "min") != 0 && strcmp(name, "max") != 0 && strcmp(name, "INFINITY") != 0)
            fprintf(out, "#undef %s\n", name);
    }
}

/* A form follows this, so the user's macros end here, and their types get names that it cannot
 * hide. */
static void write_source(FILE *out, const struct yoke_recipe *recipe)
{
    const struct yoke_kernel *first = recipe->bodies[0];
    fprintf(out, "\n%s#line 1 \"<source>\"\n%s\n", first->defines, first->source);
    const struct yoke_items *lists[] = {&recipe->fields, &recipe->tables, &recipe->values,
                                        &recipe->reductions};
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (const struct yoke_item *item = lists[list]->of;
             item < lists[list]->of + lists[list]->count; item++)
            fprintf(out, "typedef %s yoke_type_%s;\n", item->parameter->type,
                    item->parameter->name);
    undefine_macros(out, first->defines);
    undefine_macros(out, first->source);
}

static void write_text(const struct writer *writer)
{
    static const char *const forms[] = {[YOKE_FORM_PLAIN] = yoke_plain_form,
                                        [YOKE_FORM_REGISTERS] = yoke_registers_form,
                                        [YOKE_FORM_CACHE] = yoke_cache_form,
                                        [YOKE_FORM_RESIDENT] = yoke_registers_form};
    const struct yoke_recipe *recipe = writer->recipe;
    write_fields(writer, "FIELDS", 0, 0);
    write_fields(writer, "AROUND", ~0U, 0);
    write_fields(writer, "WRITTEN", 0, writer->stages);
    if (recipe->has_fixed_face)
        write_fields(writer, "FIXED", ~0U, ~0U);
    else
        begin_list(writer, "FIXED");
    write_names(writer, "TABLES", &recipe->tables);
    write_names(writer, "SETTINGS", &recipe->values);
    write_reductions(writer);
    write_bodies(writer);
    write_offsets(writer);
    write_grid(writer);
    write_tile(writer);
    write_source(writer->out, recipe);
    fputs(forms[writer->tiling->form], writer->out);
}

static yoke_status make_kernel(FILE *out, char *const *text, const char *name,
                               struct yoke_kernel **kernel)
{
    if (!out || ferror(out) | fclose(out))
        return yoke_fail_no_memory();
    return yoke_kernel_create(*text, name, nullptr, kernel);
}

yoke_status yoke_stencil_make_kernel(const struct yoke_job_site *site,
                                     const struct yoke_tiling *tiling, unsigned stages,
                                     enum yoke_duty duty, struct yoke_kernel **kernel)
{
    AUTO_FREE char *text = nullptr;
    size_t size;
    struct writer writer = {
        open_memstream(&text, &size), site, site->recipe, tiling, {0}, stages, duty};
    if (tiling->form == YOKE_FORM_CACHE)
        writer.rings = yoke_rings_shape_of(site);
    if (writer.out)
        write_text(&writer);
    return make_kernel(writer.out, &text, "yoke_stencil", kernel);
}

yoke_status yoke_stencil_make_collector(const struct yoke_recipe *recipe,
                                        const struct yoke_item *reduction,
                                        struct yoke_kernel **kernel)
{
    AUTO_FREE char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        write_source(out, recipe);
        fprintf(out, "#define YOKE_TYPE yoke_type_%s\n#define YOKE_HOW %d\n%s",
                reduction->parameter->name, reduction->parameter->operation, yoke_collect_text);
    }
    return make_kernel(out, &text, "yoke_stencil_collect", kernel);
}
