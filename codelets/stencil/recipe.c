#include "recipe.h"

#include "support/error.h"
#include "support/util.h"

#include <string.h>

#define REFUSE YOKE_REFUSE_STENCIL

static struct yoke_item *find(struct yoke_items *items, const char *name)
{
    for (int i = 0; i < items->count; i++)
        if (strcmp(items->of[i].parameter->name, name) == 0)
            return &items->of[i];
    return nullptr;
}

static struct yoke_items *items_for(struct yoke_recipe *recipe, enum yoke_parameter_kind kind)
{
    return kind == YOKE_PARAMETER_FIELD                                       ? &recipe->fields
           : kind == YOKE_PARAMETER_IN                                        ? &recipe->tables
           : kind == YOKE_PARAMETER_VALUE                                     ? &recipe->values
           : kind == YOKE_PARAMETER_REDUCTION || kind == YOKE_PARAMETER_TOTAL ? &recipe->reductions
                                                                              : nullptr;
}

static struct yoke_item *find_any(struct yoke_recipe *recipe, const char *name)
{
    struct yoke_items *lists[] = {&recipe->fields, &recipe->tables, &recipe->values,
                                  &recipe->reductions};
    struct yoke_item *item = nullptr;
    for (int i = 0; !item && i < COUNT_OF(lists); i++)
        item = find(lists[i], name);
    return item;
}

static yoke_status merge(struct yoke_recipe *recipe, const struct yoke_parameter *parameter,
                         struct yoke_item **item)
{
    struct yoke_items *items = items_for(recipe, parameter->kind);
    *item = find_any(recipe, parameter->name);
    if (*item) {
        const struct yoke_parameter *first = (*item)->parameter;
        return items_for(recipe, first->kind) == items && strcmp(first->type, parameter->type) == 0
                   ? YOKE_OK
                   : REFUSE("its stages give '%s' different types or roles", parameter->name);
    }
    if (items->count == COUNT_OF(items->of))
        return REFUSE("it has more than %d arguments", COUNT_OF(items->of));
    *item = &items->of[items->count++];
    (*item)->parameter = parameter;
    return YOKE_OK;
}

static yoke_status add_reach(struct yoke_recipe *recipe, int body, struct yoke_reach reach)
{
    if (reach.axes < 1 || reach.axes > 3 || MAX(reach.back, reach.ahead) > YOKE_MAX_RADIUS)
        return REFUSE("%s may reach along 1 to 3 axes, with a radius of %d at most",
                      recipe->bodies[body]->name, YOKE_MAX_RADIUS);
    recipe->reaches[body] = reach;
    for (int axis = 0; axis < reach.axes; axis++) {
        recipe->back[axis] += reach.back;
        recipe->ahead[axis] += reach.ahead;
        recipe->radii[axis] = MAX(recipe->radii[axis], MAX(reach.back, reach.ahead));
    }
    return YOKE_OK;
}

static yoke_status add_parameter(struct yoke_recipe *recipe, int body,
                                 const struct yoke_parameter *parameter)
{
    const char *name = recipe->bodies[body]->name;
    const enum yoke_parameter_kind kind = parameter->kind;
    const bool is_rule = body >= recipe->stage_count;
    if (is_rule &&
        (kind == YOKE_PARAMETER_REACH || parameter->around || kind == YOKE_PARAMETER_REDUCTION))
        return REFUSE("%s is a face's rule, so it may neither read neighbours nor reduce", name);
    recipe->uses_step |= kind == YOKE_PARAMETER_STEP;
    if (kind == YOKE_PARAMETER_STEP || kind == YOKE_PARAMETER_COST)
        return YOKE_OK;
    if (kind == YOKE_PARAMETER_REACH)
        return add_reach(recipe, body, parameter->reach);
    if (!items_for(recipe, kind) || parameter->element)
        return REFUSE("%s has a parameter that only a kernel may have: see language/stage.h", name);

    struct yoke_item *item;
    YOKE_TRY(merge(recipe, parameter, &item));
    if (kind == YOKE_PARAMETER_REDUCTION) {
        if (item->writers || parameter->type_class == YOKE_TYPE_OTHER)
            return REFUSE("reduction '%s' must be a number, and belong to one stage",
                          parameter->name);
        item->parameter = parameter;
    }
    /* A rule acts within any stage. */
    if (parameter->around || kind == YOKE_PARAMETER_TOTAL)
        item->readers |= is_rule ? (1U << recipe->stage_count) - 1 : 1U << body;
    if (!is_rule && (parameter->written || kind == YOKE_PARAMETER_REDUCTION))
        item->writers |= 1U << body;
    return YOKE_OK;
}

static yoke_status add_body(struct yoke_recipe *recipe, const struct yoke_kernel *body)
{
    const int index = recipe->body_count++;
    recipe->bodies[index] = body;
    const struct yoke_kernel *first = recipe->bodies[0];
    if (!body->source || strcmp(body->source, first->source) != 0 ||
        strcmp(body->defines, first->defines) != 0)
        return REFUSE(
            "its stages and rules must come from one file with the same defines, and %s does not",
            body->name);
    for (int i = 0; i < body->parameter_count; i++)
        YOKE_TRY(add_parameter(recipe, index, &body->parameters[i]));
    return YOKE_OK;
}

/* A stage that reads what a rule sets also reads, at that neighbour, all that the rule does. */
static void spread_rule(struct yoke_recipe *recipe, const struct yoke_kernel *rule)
{
    unsigned readers = 0;
    for (int i = 0; i < rule->parameter_count; i++)
        if (rule->parameters[i].written)
            readers |= find(&recipe->fields, rule->parameters[i].name)->readers;
    for (int i = 0; i < rule->parameter_count; i++)
        if (rule->parameters[i].kind == YOKE_PARAMETER_FIELD)
            find(&recipe->fields, rule->parameters[i].name)->readers |= readers;
}

static yoke_status add_face(struct yoke_recipe *recipe, const struct yoke_face faces[2], int axis,
                            int side)
{
    const struct yoke_face *face = &faces[side];
    int *code = &recipe->faces[axis][side];
    if ((face->kind == YOKE_FACE_PERIODIC) != (faces[!side].kind == YOKE_FACE_PERIODIC))
        return REFUSE("only one face along %c is periodic", "xyz"[axis]);
    if ((face->kind == YOKE_FACE_RULE) != (face->rule != nullptr))
        return REFUSE("a face along %c needs both YOKE_FACE_RULE and a rule, or neither",
                      "xyz"[axis]);
    switch (face->kind) {
    case YOKE_FACE_CLAMP:
        *code = YOKE_CLAMPS;
        return YOKE_OK;
    case YOKE_FACE_PERIODIC:
        *code = YOKE_WRAPS;
        return YOKE_OK;
    case YOKE_FACE_FIXED:
        *code = YOKE_IS_FIXED;
        recipe->has_fixed_face = true;
        memcpy(recipe->settings + (size_t)(2 * axis + side) * sizeof(double), &face->value,
               sizeof(double));
        return YOKE_OK;
    case YOKE_FACE_RULE:
        *code = recipe->body_count;
        return add_body(recipe, face->rule);
    }
    return REFUSE("a face along %c is of no known kind", "xyz"[axis]);
}

static yoke_status read_bodies(const struct yoke_stencil_spec *spec, struct yoke_recipe *recipe)
{
    while (recipe->stage_count < YOKE_MAX_STAGES && spec->stages[recipe->stage_count])
        recipe->stage_count++;
    for (int stage = 0; stage < recipe->stage_count; stage++)
        YOKE_TRY(add_body(recipe, spec->stages[stage]));
    for (int face = 0; face < 6; face++)
        YOKE_TRY(add_face(recipe, spec->faces[face / 2], face / 2, face % 2));
    /* At a corner, one rule reads what another has set. */
    for (int round = 0; round < 3; round++)
        for (int rule = recipe->stage_count; rule < recipe->body_count; rule++)
            spread_rule(recipe, recipe->bodies[rule]);

    if (recipe->reductions.count > YOKE_MOST_TOTALS)
        return REFUSE("it has more than %d reductions", YOKE_MOST_TOTALS);
    for (int i = 0; i < recipe->reductions.count; i++)
        if (!recipe->reductions.of[i].writers)
            return REFUSE("YOKE_TOTAL names '%s', which no stage reduces",
                          recipe->reductions.of[i].parameter->name);
    return YOKE_OK;
}

/* A stage that declares no cost is taken to do two operations for each number that it may read. */
static double flops_of(const struct yoke_recipe *recipe, int stage)
{
    const double declared =
        yoke_kernel_cost(recipe->bodies[stage], yoke_range_make(0, 1, 0, 1, 0, 1)).flops;
    if (declared)
        return declared;
    const int points = yoke_reach_points(recipe->reaches[stage]);
    double numbers = 0;
    for (int i = 0; i < recipe->fields.count; i++)
        numbers += recipe->fields.of[i].readers >> stage & 1 ? points : 1;
    return 2 * numbers;
}

static yoke_status weigh_fields(struct yoke_recipe *recipe)
{
    for (int i = 0; i < recipe->fields.count; i++) {
        const struct yoke_item *field = &recipe->fields.of[i];
        const int size = field->parameter->size;
        recipe->bytes += size;
        recipe->written_bytes += field->writers ? size : 0;
        recipe->written_count += field->writers != 0;
        recipe->around_bytes += field->readers ? size : 0;
        for (int stage = 0; stage < recipe->stage_count; stage++)
            recipe->stage_around_bytes[stage] += field->readers >> stage & 1 ? size : 0;
        if (recipe->has_fixed_face && field->readers && field->writers &&
            field->parameter->type_class == YOKE_TYPE_OTHER)
            return REFUSE("a fixed face cannot set '%s', which is no number: give the face a rule",
                          field->parameter->name);
    }
    for (int stage = 0; stage < recipe->stage_count; stage++)
        recipe->flops += flops_of(recipe, stage);
    return recipe->written_bytes ? YOKE_OK : REFUSE("no stage writes a field");
}

static void share_boards(struct yoke_recipe *recipe)
{
    struct yoke_item *const first = recipe->fields.of, *const end = first + recipe->fields.count;
    for (struct yoke_item *field = first; field < end; field++) {
        if (!field->readers)
            continue;
        struct yoke_item *host = first;
        while (host < field && (!host->board_readers || host->board_readers & field->readers ||
                                strcmp(host->parameter->type, field->parameter->type) != 0))
            host++;
        field->board = (int)(host - first);
        host->board_readers |= field->readers;
        recipe->board_bytes += host == field ? field->parameter->size : 0;
    }
}

static yoke_status lay_out_settings(struct yoke_recipe *recipe)
{
    size_t size = recipe->has_fixed_face ? sizeof(double[3][2]) : 0;
    size_t alignment = recipe->has_fixed_face ? alignof(double) : 1;
    for (int i = 0; i < recipe->values.count; i++) {
        struct yoke_item *value = &recipe->values.of[i];
        value->offset = roundup(size, (size_t)value->parameter->alignment);
        size = value->offset + (size_t)value->parameter->size;
        alignment = MAX(alignment, (size_t)value->parameter->alignment);
    }
    recipe->settings_size = roundup(size + 1, alignment);
    return recipe->settings_size <= sizeof recipe->settings
               ? YOKE_OK
               : REFUSE("its values must take under %zu bytes", sizeof recipe->settings);
}

yoke_status yoke_recipe_set(struct yoke_recipe *recipe, struct yoke_stencil_argument value)
{
    const struct yoke_item *item = value.name ? find(&recipe->values, value.name) : nullptr;
    if (!item)
        return REFUSE("no stage has a YOKE_VALUE called '%s'", value.name ? value.name : "");
    if (!value.value || value.size != (size_t)item->parameter->size)
        return REFUSE("value '%s' has %zu bytes, but %s has %d", value.name,
                      value.value ? value.size : 0, item->parameter->type, item->parameter->size);
    memcpy(recipe->settings + item->offset, value.value, value.size);
    return YOKE_OK;
}

static yoke_status bind_data(struct yoke_recipe *recipe, struct yoke_item *item,
                             starpu_data_handle_t data)
{
    const struct yoke_parameter *parameter = item->parameter;
    item->data = data;
    if (!data)
        return REFUSE("'%s' needs a data handle", parameter->name);
    if (parameter->kind == YOKE_PARAMETER_IN)
        return YOKE_OK;
    if (starpu_data_get_interface_id(data) != STARPU_VECTOR_INTERFACE_ID ||
        starpu_vector_get_elemsize(data) != (size_t)parameter->size || !starpu_vector_get_nx(data))
        return REFUSE("'%s' must be a StarPU vector of %s", parameter->name, parameter->type);
    if (parameter->kind == YOKE_PARAMETER_REDUCTION && starpu_data_get_home_node(data) < 0)
        return REFUSE("'%s' keeps what no step overwrites, so it must be registered with memory",
                      parameter->name);
    if (parameter->kind == YOKE_PARAMETER_FIELD &&
        starpu_vector_get_nx(data) != yoke_cells_in(recipe->size))
        return REFUSE("field '%s' has %zu elements, and the grid has %.0f cells", parameter->name,
                      (size_t)starpu_vector_get_nx(data), yoke_cells_in(recipe->size));
    return YOKE_OK;
}

static yoke_status bind_argument(struct yoke_recipe *recipe,
                                 const struct yoke_stencil_argument *arguments, int index)
{
    const struct yoke_stencil_argument *argument = &arguments[index];
    struct yoke_item *item = find_any(recipe, argument->name);
    if (!item)
        return REFUSE("no stage has a parameter called '%s'", argument->name);
    for (const struct yoke_stencil_argument *other = arguments; other < argument; other++) {
        if (strcmp(other->name, argument->name) == 0)
            return REFUSE("'%s' is given twice", argument->name);
        if (other->data && other->data == argument->data &&
            (item->writers || find_any(recipe, other->name)->writers))
            return REFUSE("'%s' and '%s' are the same data, and it is written", other->name,
                          argument->name);
    }
    return item->parameter->kind == YOKE_PARAMETER_VALUE ? yoke_recipe_set(recipe, *argument)
                                                         : bind_data(recipe, item, argument->data);
}

static yoke_status bind_all(struct yoke_recipe *recipe,
                            const struct yoke_stencil_argument *arguments)
{
    int count = 0;
    for (; count < YOKE_MAX_STENCIL_ARGUMENTS && arguments[count].name; count++)
        YOKE_TRY(bind_argument(recipe, arguments, count));
    for (int body = 0; body < recipe->body_count; body++)
        for (int i = 0; i < recipe->bodies[body]->parameter_count; i++) {
            const struct yoke_parameter *parameter = &recipe->bodies[body]->parameters[i];
            bool is_missing = items_for(recipe, parameter->kind) != nullptr;
            for (int j = 0; is_missing && j < count; j++)
                is_missing = strcmp(arguments[j].name, parameter->name) != 0;
            if (is_missing)
                return REFUSE("no argument is called '%s'", parameter->name);
        }
    return YOKE_OK;
}

yoke_status yoke_recipe_read(const struct yoke_stencil_spec *spec, struct yoke_recipe *recipe)
{
    *recipe = (struct yoke_recipe){.bodies = {spec->stages[0]},
                                   .size = {spec->size[0], spec->size[1] ? spec->size[1] : 1,
                                            spec->size[2] ? spec->size[2] : 1}};
    if (!spec->stages[0] || !spec->stages[0]->source)
        return yoke_fail(YOKE_INVALID, "a stencil needs a stage");
    const int *size = recipe->size;
    if (MIN(size[0], MIN(size[1], size[2])) < 1 ||
        MAX(size[0], MAX(size[1], size[2])) > YOKE_MAX_STENCIL_SIDE ||
        yoke_cells_in(size) > YOKE_MAX_CELLS)
        return REFUSE(
            "a grid has from 1 to %d cells, and %d along a side at most, not %d x %d x %d",
            YOKE_MAX_CELLS, YOKE_MAX_STENCIL_SIDE, size[0], size[1], size[2]);
    YOKE_TRY(read_bodies(spec, recipe));
    YOKE_TRY(weigh_fields(recipe));
    share_boards(recipe);
    YOKE_TRY(lay_out_settings(recipe));
    return bind_all(recipe, spec->arguments);
}

int yoke_recipe_most_depth(const struct yoke_recipe *recipe)
{
    int depth = YOKE_MAX_DEPTH;
    for (int i = 0; i < recipe->reductions.count; i++) {
        const struct yoke_item *reduction = &recipe->reductions.of[i];
        if (reduction->readers)
            depth = MIN(depth, reduction->readers >= 2 * reduction->writers ? 0 : 1);
    }
    return depth;
}
