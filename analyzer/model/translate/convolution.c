#include "model/translate/convolution.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/client/miopen_driver.h"

static const struct direction {
	const char *graph;
	const char *cudnn;
	const char *miopen;
} directions[] = {
	{"cudnn_conv_fprop", "cudnnConvolutionForward", "miopenConvolutionForward"},
	{"cudnn_conv_dgrad", "cudnnConvolutionBackwardData", "miopenConvolutionBackwardData"},
	{"cudnn_conv_wgrad", "cudnnConvolutionBackwardFilter", "miopenConvolutionBackwardWeights"},
};

/* Flipping the filter does not change the work, and MIOpen has no such mode. */
static const char *const miopen_names[][2] = {
	{"CUDNN_DATA_FLOAT", "miopenFloat"},
	{"CUDNN_DATA_HALF", "miopenHalf"},
	{"CUDNN_DATA_BFLOAT16", "miopenBFloat16"},
	{"CUDNN_DATA_INT8", "miopenInt8"},
	{"CUDNN_CONVOLUTION", "miopenConvolution"},
	{"CUDNN_CROSS_CORRELATION", "miopenConvolution"},
};

static const char *const miopen_layouts[][3] = {
	{"NCHW", "miopenTensorNCHW", "miopenTensorNCDHW"},
	{"NHWC", "miopenTensorNHWC", "miopenTensorNDHWC"},
};

static const struct direction *direction_of(const struct routine *routine)
{
	for (size_t i = 0; i < COUNT(directions); i++)
		if (strcmp(routine->name, directions[i].graph) == 0 ||
		    strcmp(routine->name, directions[i].cudnn) == 0)
			return &directions[i];
	return NULL;
}

bool is_cudnn_convolution(const struct routine *routine)
{
	return direction_of(routine) != NULL;
}

bool is_graph_convolution(const struct routine *routine)
{
	const struct direction *direction = direction_of(routine);
	return direction && strcmp(routine->name, direction->graph) == 0;
}

static const char *miopen_name(const char *name, bool is_3d)
{
	for (size_t i = 0; i < COUNT(miopen_names); i++)
		if (strcmp(name, miopen_names[i][0]) == 0)
			return miopen_names[i][1];
	for (size_t i = 0; i < COUNT(miopen_layouts); i++)
		if (strcmp(name, miopen_layouts[i][0]) == 0)
			return miopen_layouts[i][1 + is_3d];
	return NULL;
}

/* Unsigned, so that a damaged input wraps round and does not overflow. */
static uint64_t size_of(const struct routine *routine, const uint64_t *inputs, const char *name)
{
	return (uint64_t)routine_input(routine, inputs, name).integer;
}

/* A graph may pad the two ends of an axis differently, which neither target can. It shows in the
 * length of the output. */
static bool is_padded_evenly(const struct routine *routine, const uint64_t *inputs)
{
	for (size_t i = 0; i < COUNT(miopen_spatial_axes); i++) {
		const struct miopen_axis *axis = &miopen_spatial_axes[i];
		uint64_t padded = size_of(routine, inputs, axis->input) +
				  2 * size_of(routine, inputs, axis->pad);
		uint64_t reach = (size_of(routine, inputs, axis->filter) - 1) *
				 size_of(routine, inputs, axis->dilation);
		uint64_t stride = size_of(routine, inputs, axis->stride);
		if (stride == 0 ||
		    (padded - reach - 1) / stride + 1 != size_of(routine, inputs, axis->output))
			return false;
	}
	return true;
}

bool translate_convolution(const struct routine *routine, const uint64_t *inputs, bool for_rocm,
			   struct call_draft *draft, uint64_t *varying)
{
	const struct direction *direction = direction_of(routine);
	bool is_3d = routine_input(routine, inputs, "spatial_dim").integer == 3;
	uint64_t varied = *varying;
	if (!is_padded_evenly(routine, inputs) ||
	    !draft_start_named(draft, span_of(for_rocm ? direction->miopen : direction->cudnn)))
		return false;
	*varying = 0;
	FOR_EACH_FIELD(field, routine) {
		const struct field *same = draft_field(draft, field->name);
		if (!same || !field_is_in_shape(routine, field) || strcmp(field->name, "algo") == 0)
			continue;
		struct value value = field_value(routine, field, inputs);
		if (for_rocm && same->type == FIELD_ENUM && value.kind != VALUE_UNKNOWN) {
			value = text_value(value.text ? miopen_name(value.text, is_3d) : NULL);
			if (!value.text)
				return false;
		}
		if (!draft_set(draft, same, value))
			return false;
		*varying |= (varied >> field->word & 1) << same->word;
	}
	return true;
}

char *whole_cudnn_of(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;
	const char *version = slash;
	return slash && skip_prefix(&version, "/libcudnn_graph.so")
		       ? format_text("%.*s/libcudnn.so%s", (int)(slash - path), path, version)
		       : NULL;
}
