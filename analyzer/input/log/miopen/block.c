#include "input/log/miopen/block.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "input/log/parse/named_call.h"

#include <stdlib.h>
#include <string.h>

/* The values of miopenDataType_t and miopenPoolingWorkspaceIndexMode_t that calls imply. */
#define FLOAT_TYPE 1
#define MASK_INDEX_MODE 0

#define LONGEST_BLOCK 16384

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

struct reading {
	const struct miopen_block *block;
	struct miopen_memory *memory;
	struct call_draft *draft;
};

static const char *after(const char *text)
{
	return text + strlen(text) + 1;
}

/* NULL if the block has no such parameter. */
static const char *value_named(const struct miopen_block *block, struct span name)
{
	for (unsigned i = 0; i < block->count; i++)
		if (span_is_in_any_case(name, block->text + block->starts[i]))
			return block->text + block->starts[i] + name.length + 1;
	return NULL;
}

bool miopen_block_add(struct miopen_block *block, struct span name, const char *value)
{
	size_t value_size = strlen(value) + 1;
	size_t length = block->length + name.length + 1 + value_size;
	if (block->count == MIOPEN_MOST_PARAMETERS || length > LONGEST_BLOCK ||
	    value_named(block, name))
		return false;
	if (!block->text || length > block->capacity) {
		block->capacity = 2 * length;
		block->text = checked(realloc(block->text, block->capacity));
	}
	char *end = mempcpy(block->text + block->length, name.start, name.length);
	*end = '\0';
	memcpy(end + 1, value, value_size);
	block->starts[block->count++] = (uint16_t)block->length;
	block->length = length;
	return true;
}

/* The value of the first of the names that the block has, or an empty text. */
static const char *parameter_among(const struct reading *reading, const char *const *names)
{
	const char *value = NULL;
	for (; *names && !value; names++)
		value = value_named(reading->block, span_of(*names));
	return value ? value : "";
}

#define PARAMETER(reading, ...) parameter_among(reading, ANY_OF(__VA_ARGS__))

/* {1, 2}, or { 1 2 }, or bare numbers, and the comma after them. */
static bool read_list(const char **text, struct miopen_numbers *numbers)
{
	bool is_braced = skip_prefix(text, "{ ") || skip_prefix(text, "{");
	*text = miopen_read_numbers(*text, ", ", numbers);
	if (is_braced && !skip_prefix(text, "}") && !skip_prefix(text, " }"))
		return false;
	*text += strspn(*text, ", ");
	return numbers->count > 0;
}

/* Reads a tensor's lengths and strides. Before ROCm 5.5 only the lengths are logged. */
static bool read_tensor(const char *text, struct miopen_tensor *tensor)
{
	bool has_strides = *text == '{';
	tensor->strides.count = 0;
	if (!read_list(&text, &tensor->lengths))
		return false;
	return has_strides ? read_list(&text, &tensor->strides) &&
				     tensor->strides.count == tensor->lengths.count
			   : !*text;
}

/* An enumerator's name, or `Unknown: 2`, and the comma after it. */
static bool read_mode(const char **text, struct call_draft *draft)
{
	skip_prefix(text, "Unknown: ");
	struct span name = {*text, strcspn(*text, ",")};
	*text += name.length;
	draft_parse(draft, draft_field(draft, "mode"), name);
	return skip_prefix(text, ", ");
}

static bool gather(const struct reading *reading, const char *const *names,
		   struct miopen_numbers *numbers)
{
	for (numbers->count = 0; *names; names++)
		if (!span_to_integer(span_of(PARAMETER(reading, *names)),
				     &numbers->items[numbers->count++]))
			return false;
	return true;
}

static const char *layout_being_set(const struct reading *reading, struct miopen_tensor *tensor)
{
	struct value named = routine_input(reading->draft->function->routine,
					   reading->draft->inputs, "tensorlayout");
	if (named.kind == VALUE_TEXT)
		return named.text + strlen(MIOPEN_LAYOUT_PREFIX);
	char letters[MIOPEN_AXES + 1];
	const char *strides = PARAMETER(reading, "stride.values");
	if (!read_list(&strides, &tensor->strides) &&
	    !gather(reading, ANY_OF("nStride", "cStride", "hStride", "wStride"), &tensor->strides))
		return miopen_plain_layout(tensor->lengths.count);
	return miopen_layout_of(tensor, letters) ? intern_text(letters) : "";
}

static void remember_tensor(const struct reading *reading)
{
	struct miopen_tensor tensor;
	int64_t datatype;
	const char *lengths = PARAMETER(reading, "dim.values", "lens_in.values");
	if (!span_to_integer(span_of(PARAMETER(reading, "dataType")), &datatype) ||
	    !(read_list(&lengths, &tensor.lengths) ||
	      gather(reading, ANY_OF("n", "c", "h", "w"), &tensor.lengths)))
		return;
	miopen_remember(reading->memory, MIOPEN_DATATYPE, &tensor.lengths, datatype);
	miopen_remember(reading->memory, MIOPEN_LAYOUT_LETTERS, &tensor.lengths,
			(intptr_t)intern_text(layout_being_set(reading, &tensor)));
}

static void remember_statistics(const struct reading *reading)
{
	struct miopen_tensor tensor;
	if (!read_tensor(PARAMETER(reading, "xDesc"), &tensor))
		return;
	bool is_spatial = miopen_get(reading->draft, "bn_mode") != 0;
	for (size_t axis = 0; axis < tensor.lengths.count; axis++)
		if (axis == 0 || (axis > 1 && is_spatial))
			tensor.lengths.items[axis] = 1;
	miopen_remember(reading->memory, MIOPEN_DATATYPE, &tensor.lengths, FLOAT_TYPE);
}

/* The mode, and then the window, the pads and the strides as one list. */
static bool read_pooling_window(const struct reading *reading, struct miopen_numbers *numbers)
{
	const char *text = PARAMETER(reading, "poolDesc");
	return read_mode(&text, reading->draft) && read_list(&text, numbers) && !*text &&
	       (numbers->count == 6 || numbers->count == 9);
}

static void remember_settings(const struct reading *reading)
{
	const char *function = reading->block->function;
	struct miopen_numbers window;
	if (has_prefix(function, "miopenSet"))
		remember_tensor(reading);
	if (strcmp(function, "miopenDeriveBNTensorDescriptor") == 0)
		remember_statistics(reading);
	if (strcmp(function, "miopenSet2dPoolingDescriptor") == 0 &&
	    gather(reading,
		   ANY_OF("windowHeight", "windowWidth", "pad_h", "pad_w", "stride_h", "stride_w"),
		   &window))
		miopen_remember(reading->memory, MIOPEN_DEFAULT_INDEX_MODE, &window,
				MASK_INDEX_MODE);
	if (strcmp(function, "miopenSetPoolingWorkSpaceIndexMode") == 0 &&
	    read_pooling_window(reading, &window)) {
		int64_t mode = miopen_get(reading->draft, "workspace_index");
		miopen_remember(reading->memory, MIOPEN_INDEX_MODE, &window, mode);
		miopen_remember(reading->memory, MIOPEN_DEFAULT_INDEX_MODE, &window, mode);
	}
}

static bool recall_into(const struct reading *reading, const char *field,
			enum miopen_property property, const struct miopen_numbers *descriptor)
{
	int64_t value;
	bool known = miopen_recall(reading->memory, property, descriptor, &value);
	if (known)
		miopen_set(reading->draft, field, value);
	return known;
}

static void set_layout(const struct reading *reading, const char *field,
		       const struct miopen_tensor *tensor)
{
	char letters[MIOPEN_AXES + 1];
	int64_t remembered;
	if (miopen_layout_of(tensor, letters))
		miopen_set_layout(reading->draft, field, letters);
	else if (reading->block->is_unprefixed)
		miopen_set_layout(reading->draft, field,
				  miopen_plain_layout(tensor->lengths.count));
	else if (miopen_recall(reading->memory, MIOPEN_LAYOUT_LETTERS, &tensor->lengths,
			       &remembered))
		miopen_set_layout(reading->draft, field, (const char *)remembered);
}

struct convolution {
	struct miopen_numbers window; /* pads, strides and dilations */
	size_t rank;
	int64_t groups; /* 0 if it is as many as there are channels */
	bool is_transposed;
};

/* conv2d, MODE, PADDING, {pads}, {strides}, {dilations}, and the groups if there are several.
 * In 1.x it is the mode and the bare numbers. */
static bool read_convolution_window(const char *text, struct convolution *convolution)
{
	struct miopen_numbers *window = &convolution->window;
	convolution->is_transposed = strstr(text, "miopenTranspose") != NULL;
	convolution->groups = 1;
	if (!has_prefix(text, "conv")) {
		bool is_depthwise = strstr(text, "miopenDepthwise") != NULL;
		text += strcspn(text, " ");
		if (!skip_prefix(&text, " ") || !read_list(&text, window) || window->count < 6)
			return false;
		convolution->rank = 2;
		convolution->groups = is_depthwise ? 0 : window->count > 6 ? window->items[6] : 1;
		return true;
	}
	text += strcspn(text, "{");
	struct miopen_numbers list;
	for (size_t i = 0; i < 3; i++) {
		if (*text != '{' || !read_list(&text, &list) || list.count > 3 ||
		    (i > 0 && list.count != convolution->rank))
			return false;
		convolution->rank = list.count;
		memcpy(&window->items[i * list.count], list.items, list.count * sizeof *list.items);
	}
	if (*text != '{' && read_list(&text, &list))
		convolution->groups = list.items[0];
	return true;
}

static bool is_product(int64_t product, int64_t a, int64_t b)
{
	return b > 0 && product % b == 0 && product / b == a;
}

static bool read_convolution(const struct reading *reading, const struct miopen_tensor *input)
{
	struct miopen_tensor filter;
	struct miopen_tensor output;
	struct convolution convolution = {0};
	if (!read_tensor(PARAMETER(reading, "wDesc", "dwDesc"), &filter) ||
	    !read_tensor(PARAMETER(reading, "yDesc", "dyDesc"), &output) ||
	    !read_convolution_window(PARAMETER(reading, "convDesc"), &convolution))
		return false;
	size_t rank = convolution.rank;
	if (input->lengths.count != rank + 2 || filter.lengths.count != rank + 2 ||
	    output.lengths.count != rank + 2)
		return false;
	int64_t channels = input->lengths.items[1];
	int64_t filters = output.lengths.items[1];
	int64_t groups = convolution.groups ? convolution.groups : channels;
	bool transposed = convolution.is_transposed;
	if (input->lengths.items[0] != output.lengths.items[0] ||
	    filter.lengths.items[0] != (transposed ? channels : filters) ||
	    !is_product(transposed ? filters : channels, filter.lengths.items[1], groups))
		return false;

	struct call_draft *draft = reading->draft;
	miopen_set(draft, "spatial_dim", (int64_t)rank);
	miopen_set(draft, "k", filters);
	miopen_set(draft, "group_count", groups);
	draft_set(draft, draft_field(draft, "mode"),
		  text_value(transposed ? "miopenTranspose" : "miopenConvolution"));
	miopen_set_spatial(draft, "fil", filter.lengths.items + 2, rank, 1);
	miopen_set_spatial(draft, "out", output.lengths.items + 2, rank, 1);
	miopen_set_spatial(draft, "pad", convolution.window.items, rank, 0);
	miopen_set_spatial(draft, "stride", convolution.window.items + rank, rank, 1);
	miopen_set_spatial(draft, "dilation", convolution.window.items + 2 * rank, rank, 1);
	set_layout(reading, "fil_layout", &filter);
	set_layout(reading, "out_layout", &output);
	if (!recall_into(reading, "datatype", MIOPEN_DATATYPE, &input->lengths))
		recall_into(reading, "datatype", MIOPEN_DATATYPE, &filter.lengths);
	return true;
}

static bool read_pooling(const struct reading *reading, const struct miopen_tensor *input)
{
	struct miopen_numbers window;
	if (!read_pooling_window(reading, &window) || input->lengths.count != window.count / 3 + 2)
		return false;
	size_t rank = window.count / 3;
	miopen_set_spatial(reading->draft, "win", window.items, rank, 1);
	miopen_set_spatial(reading->draft, "pad", window.items + rank, rank, 0);
	miopen_set_spatial(reading->draft, "stride", window.items + 2 * rank, rank, 1);
	if (!recall_into(reading, "index_mode", MIOPEN_INDEX_MODE, &window))
		recall_into(reading, "index_mode", MIOPEN_DEFAULT_INDEX_MODE, &window);
	return true;
}

static bool is_given(const char *address)
{
	return *address && strcmp(address, "nullptr") != 0 && strcmp(address, "0") != 0;
}

/* MIOpen logs at most 16 parameters, so a long list loses its last ones. The statistics may then be
 * unknown. */
static void set_statistics(const struct reading *reading, const char *field, const char *mean,
			   const char *variance)
{
	if (*mean && (*variance || !is_given(mean)))
		miopen_set(reading->draft, field, is_given(mean) && is_given(variance));
}

static bool read_batch_norm(const struct reading *reading)
{
	struct miopen_tensor statistics;
	if (!*PARAMETER(reading, "bn_mode") ||
	    !read_tensor(PARAMETER(reading, "bnScaleBiasMeanVarDesc", "bnScaleBiasDiffDesc",
				   "estMeanDesc", "savedMeanDesc"),
			 &statistics))
		return false;
	recall_into(reading, "param_datatype", MIOPEN_DATATYPE, &statistics.lengths);
	recall_into(reading, "scale_datatype", MIOPEN_DATATYPE, &statistics.lengths);
	if (strstr(reading->block->function, "Backward"))
		miopen_set(reading->draft, "running_stats", 0);
	if (strstr(reading->block->function, "Inference"))
		miopen_set(reading->draft, "saved_stats", 0);
	set_statistics(reading, "running_stats",
		       PARAMETER(reading, "resultRunningMean", "estimatedMean"),
		       PARAMETER(reading, "resultRunningVariance", "estimatedVariance"));
	set_statistics(reading, "saved_stats", PARAMETER(reading, "resultSaveMean", "savedMean"),
		       PARAMETER(reading, "resultSaveInvVariance", "savedInvVariance"));
	return true;
}

static bool read_activation(const struct reading *reading)
{
	static const char *const fields[] = {"activalpha", "activbeta", "activgamma"};

	const char *text = PARAMETER(reading, "activDesc");
	if (!read_mode(&text, reading->draft))
		return false;
	for (size_t i = 0; i < COUNT(fields); i++) {
		struct span number = {text, strcspn(text, ",")};
		text += number.length;
		if (!draft_parse(reading->draft, draft_field(reading->draft, fields[i]), number) ||
		    !(skip_prefix(&text, ", ") || skip_prefix(&text, ",")))
			return false;
	}
	return true;
}

static bool read_softmax(const struct reading *reading)
{
	struct call_draft *draft = reading->draft;
	if (strstr(reading->block->function, "_V2"))
		return *PARAMETER(reading, "algorithm") && *PARAMETER(reading, "mode");
	draft_set(draft, draft_field(draft, "algorithm"), text_value("MIOPEN_SOFTMAX_ACCURATE"));
	draft_set(draft, draft_field(draft, "mode"), text_value("MIOPEN_SOFTMAX_MODE_CHANNEL"));
	return true;
}

static bool read_shape(const struct reading *reading)
{
	struct call_draft *draft = reading->draft;
	struct miopen_tensor input;
	if (!read_tensor(PARAMETER(reading, "xDesc", "dxDesc"), &input))
		return false;
	set_layout(reading, "in_layout", &input);
	if (reading->block->is_unprefixed && input.strides.count == 0)
		miopen_pack(&input, miopen_plain_layout(input.lengths.count));
	miopen_set_input(draft, &input);
	if (draft_field(draft, "group_count"))
		return read_convolution(reading, &input);
	recall_into(reading, "datatype", MIOPEN_DATATYPE, &input.lengths);
	if (draft_field(draft, "index_mode"))
		return read_pooling(reading, &input);
	if (draft_field(draft, "saved_stats"))
		return read_batch_norm(reading);
	return draft_field(draft, "activgamma") ? read_activation(reading) : read_softmax(reading);
}

/* Scalars behind pointers are logged as addresses, and a handle as its stream. */
static void read_plain_parameters(const struct reading *reading)
{
	for (unsigned i = 0; i < reading->block->count; i++) {
		const char *name = reading->block->text + reading->block->starts[i];
		const struct field *field = draft_field(reading->draft, name);
		if (field && field_is_in_shape(reading->draft->function->routine, field))
			draft_parse(reading->draft, field, span_of(after(name)));
	}
}

bool miopen_computes(const char *function)
{
	static const char *const verbs[] = {"Get",  "Set",    "Create", "Destroy",
					    "Init", "Derive", "Enable"};

	for (size_t i = 0; i < COUNT(verbs); i++)
		if (strstr(function, verbs[i]))
			return strcmp(function, "miopenSetTensor") == 0;
	return true;
}

/* For a function that the catalog lacks, keeps the lengths of its tensors. The other parameters are
 * mostly addresses. */
static void read_uncatalogued(struct log *log, const struct miopen_block *block,
			      struct call_draft *draft)
{
	struct named_call call;
	named_call_start(&call, log, span_of(block->function), "miopen");
	if (!miopen_computes(block->function)) {
		draft_start_uncatalogued(draft, span_of(call.name), "miopen");
		return;
	}
	for (unsigned i = 0; i < block->count; i++) {
		const char *name = block->text + block->starts[i];
		struct miopen_tensor tensor;
		if (*after(name) == '{' && read_tensor(after(name), &tensor))
			named_call_add_list(&call, span_of(name), tensor.lengths.items,
					    tensor.lengths.count);
	}
	*draft = *named_call_finish(&call);
}

/* ROCm 7 logs every batch norm as the function that can fuse an activation. */
static bool read_unfused_batch_norm(const struct reading *reading)
{
	const char *name = reading->block->function;
	const char *suffix = strstr(name, "Activation");
	if (!skip_prefix(&name, "miopenBatchNorm") || !suffix || strstr(suffix, "InvVariance") ||
	    is_given(PARAMETER(reading, "activDesc")))
		return false;
	char plain[2 * sizeof reading->block->function];
	snprintf(plain, sizeof plain, "miopenBatchNormalization%.*s_V2", (int)(suffix - name),
		 name);
	if (!draft_start_named(reading->draft, span_of(plain)))
		return false;
	read_plain_parameters(reading);
	return read_shape(reading);
}

const char *miopen_block_left_out(const struct miopen_block *block, const struct call_draft *draft)
{
	bool may_be_fused = draft_field(draft, "saved_stats") &&
			    strstr(block->function, "Activation") &&
			    !value_named(block, span_of("activDesc"));
	return may_be_fused ? "activ_mode" : NULL;
}

bool miopen_read_block(struct log *log, const struct miopen_block *block,
		       struct miopen_memory *memory, struct call_draft *draft)
{
	struct reading reading = {block, memory, draft};
	if (read_unfused_batch_norm(&reading)) {
		memory->computing_calls++;
		return true;
	}
	if (!draft_start_named(draft, span_of(block->function))) {
		read_uncatalogued(log, block, draft);
		return true;
	}
	read_plain_parameters(&reading);
	if (!draft_field(draft, "in_layout")) {
		remember_settings(&reading);
		return true;
	}
	bool understood = read_shape(&reading);
	const struct miopen_function *function = miopen_function_named(block->function);
	memory->computing_calls += function && function->form != MIOPEN_SEARCH;
	return understood;
}
