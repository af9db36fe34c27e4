#include "bench/gpu/convolution.h"

#include <stdio.h>
#include <string.h>

#define FASTEST_ALGORITHM (-1)
#define PLAIN_LAYOUTS 2 /* NCHW and NHWC */

/* The search and the workspace query take the four descriptors in the order of the call itself. */
static const struct direction {
	const char *name;
	const char *search_result;
	const char *input, *filter, *output;
} directions[] = {
	{"Forward", "cudnnConvolutionFwdAlgoPerf_t", "xdesc", "wdesc", "ydesc"},
	{"BackwardData", "cudnnConvolutionBwdDataAlgoPerf_t", "dxdesc", "wdesc", "dydesc"},
	{"BackwardFilter", "cudnnConvolutionBwdFilterAlgoPerf_t", "xdesc", "dwdesc", "dydesc"},
};

static const struct catalog_function *method(const char *verb, const char *noun, const char *end)
{
	char symbol[80];
	snprintf(symbol, sizeof symbol, "cudnn%s%s%s", verb, noun, end);
	return catalog_find(symbol, strlen(symbol));
}

static struct value axis_value(const struct replay_program *program, const char *prefix, char axis)
{
	char name[32];
	snprintf(name, sizeof name, "%s_%c", prefix, axis);
	return given(program, name);
}

/* Appends the depth if there is one, the height and the width. */
static struct argument with_axes(const struct replay_program *program, struct argument list,
				 const char *prefix)
{
	list.kind = PASS_INTEGERS;
	for (const char *axis = given(program, "spatial_dim").integer == 3 ? "dhw" : "hw"; *axis;
	     axis++)
		list.integers[list.size++] = (int32_t)axis_value(program, prefix, *axis).integer;
	return list;
}

static struct argument create(struct replay_program *program, const char *kind, const char *c_type,
			      const char *name)
{
	struct variable *variable = program_add_variable(program, name, c_type);
	program_add_object(program, variable,
			   (struct step){.function = method("Create", kind, "Descriptor")},
			   method("Destroy", kind, "Descriptor"));
	return *call_argument(program, name) = pass_variable(variable);
}

/* `prefix` is that of the tensor's values on the line: in, fil or out. */
static void add_tensor(struct replay_program *program, const char *name, const char *prefix,
		       int64_t outer, int64_t channels)
{
	char layout[32];
	snprintf(layout, sizeof layout, "%s_layout", prefix);
	struct argument format = pass_value(
		given(program, layout).integer
			? (struct value){VALUE_TEXT, .integer = 1, .text = "CUDNN_TENSOR_NHWC"}
			: text_value("CUDNN_TENSOR_NCHW"));
	struct argument type = pass_value(given(program, "datatype"));
	struct argument lengths = with_axes(
		program,
		(struct argument){.size = 2, .integers = {(int32_t)outer, (int32_t)channels}},
		prefix);
	struct argument rank = pass_value(integer_value((int64_t)lengths.size));
	if (strcmp(prefix, "fil") == 0) {
		struct argument filter = create(program, "Filter", "cudnnFilterDescriptor_t", name);
		program_add_step(program,
				 (struct step){method("Set", "FilterNd", "Descriptor"),
					       .arguments = {filter, type, format, rank, lengths}});
	} else {
		struct argument tensor = create(program, "Tensor", "cudnnTensorDescriptor_t", name);
		program_add_step(program,
				 (struct step){method("Set", "TensorNd", "DescriptorEx"),
					       .arguments = {tensor, format, type, rank, lengths}});
	}
}

static void add_window(struct replay_program *program)
{
	const struct argument none = {0};
	struct argument window =
		create(program, "Convolution", "cudnnConvolutionDescriptor_t", "convdesc");
	program_add_step(
		program,
		(struct step){method("Set", "ConvolutionNd", "Descriptor"),
			      .arguments = {window, pass_value(given(program, "spatial_dim")),
					    with_axes(program, none, "pad"),
					    with_axes(program, none, "stride"),
					    with_axes(program, none, "dilation"),
					    pass_value(given(program, "mode")),
					    pass_value(given(program, "computetype"))}});
	program_add_step(
		program,
		(struct step){method("Set", "Convolution", "GroupCount"),
			      .arguments = {window, pass_value(given(program, "group_count"))}});
	program_add_step(
		program,
		(struct step){method("Set", "Convolution", "MathType"),
			      .arguments = {window, pass_value(given(program, "math_type"))}});
}

/* Starts a step with the call's handle and descriptors. Gives its next argument. */
static struct argument *start_query(const struct replay_program *program, struct step *query)
{
	const struct step *call = &program->call;
	struct argument *next = query->arguments;
	for (unsigned i = 0; i < passed_count(call->function); i++)
		if (i == 0 || strstr(catalog_text(catalog_args_of(call->function)[i].name), "desc"))
			*next++ = call->arguments[i];
	return next;
}

static void add_search(struct replay_program *program, const struct direction *direction)
{
	struct step search = {.function = method("FindConvolution", direction->name, "Algorithm")};
	struct argument *next = start_query(program, &search);
	struct variable *found = program_add_variable(program, "algorithms", "int");
	struct variable *fastest = program_add_variable(program, "best", direction->search_result);
	found->is_count_of_results = true;
	fastest->first_member = "algo";
	*next++ = pass_value(integer_value(1));
	*next++ = (struct argument){PASS_VARIABLE_ADDRESS, .variable = found};
	*next = (struct argument){PASS_VARIABLE_ADDRESS, .variable = fastest};
	program_add_step(program, search);
	*call_argument(program, "algo") = pass_variable(fastest);
}

/* The call gets what its algorithm needs, whatever the program gave it. */
static void add_workspace(struct replay_program *program, const struct direction *direction)
{
	struct step query = {.function =
				     method("GetConvolution", direction->name, "WorkspaceSize")};
	struct argument *next = start_query(program, &query);
	struct variable *size = program_add_variable(program, "workspace_size", "size_t");
	struct buffer *workspace = program_add_buffer(
		program, "workspace", (struct layout){element_type_named("CUDA_R_8U"), 1, 1, 0});
	workspace->size = size;
	*next++ = *call_argument(program, "algo");
	*next = (struct argument){PASS_VARIABLE_ADDRESS, .variable = size};
	program_add_step(program, query);
	program_add_step(program, (struct step){.workspace = workspace});
	*call_argument(program, "workspace") = pass_buffer(workspace);
	*call_argument(program, "workspacesizeinbytes") = pass_variable(size);
}

static bool check_line(const struct replay_program *program, struct problem *problem)
{
	const struct routine *routine = program->line.function->routine;
	int64_t axes = given(program, "spatial_dim").integer;
	int64_t groups = given(program, "group_count").integer;
	FOR_EACH_FIELD(field, routine) {
		int64_t value = routine_input(routine, program->line.inputs, field->name).integer;
		if (strstr(field->name, "_layout") && (value < 0 || value >= PLAIN_LAYOUTS))
			return FAIL(problem, "%s can be replayed only with NCHW or NHWC for %s",
				    routine->name, field->name);
		if (field->type == FIELD_SIGNED && value != (int32_t)value)
			return FAIL(problem, "impossible size: %s takes a 32-bit %s", routine->name,
				    field->name);
	}
	if (axes != 2 && axes != 3)
		return FAIL(problem, "%s needs a spatial_dim of 2 or 3", routine->name);
	if (axes == 2 &&
	    (given(program, "in_d").integer != 1 || given(program, "fil_d").integer != 1 ||
	     given(program, "out_d").integer != 1))
		return FAIL(problem, "%s has a depth only with a spatial_dim of 3", routine->name);
	return (groups > 0 && given(program, "c").integer % groups == 0) ||
	       FAIL(problem, "%s needs a group_count that divides c", routine->name);
}

bool add_convolution(struct replay_program *program, struct problem *problem)
{
	const struct direction *direction = directions;
	while (method("Convolution", direction->name, "") != program->call.function)
		direction++;
	if (!check_line(program, problem))
		return false;
	int64_t n = given(program, "n").integer;
	int64_t c = given(program, "c").integer;
	int64_t k = given(program, "k").integer;
	add_tensor(program, direction->input, "in", n, c);
	add_tensor(program, direction->filter, "fil", k, c / given(program, "group_count").integer);
	add_tensor(program, direction->output, "out", n, k);
	add_window(program);
	if (given(program, "algo").integer == FASTEST_ALGORITHM)
		add_search(program, direction);
	add_workspace(program, direction);
	return true;
}
