#include "common/client/miopen_driver.h"

#include "common/client/client_form.h"

#include <string.h>

/* clang-format off */
#define VALUE(letter, name, field, use, fallback) \
	{letter, MIOPEN_INTEGER, name, field, use, fallback}
#define OTHER(letter, name, kind) {letter, kind, name, NULL, 0, 0}
#define OPTION(letter, name) OTHER(letter, name, MIOPEN_INTEGER)
#define RARE_OPTION(letter, name, fallback) \
	VALUE(letter, name, NULL, MIOPEN_UNLESS_DEFAULT, fallback)
#define PATH(letter, name) OTHER(letter, name, MIOPEN_PATH)
#define DIRECTION {' ', MIOPEN_DIRECTION, NULL, NULL, 0, 0}, OPTION('F', "forw")
#define RUN_OPTIONS(time_use) \
	VALUE('t', "time", NULL, time_use, 0), OPTION('i', "iter"), OPTION('V', "verify"), \
	OPTION('w', "wall")
#define LONG_AND_DEEP (MIOPEN_LONG | MIOPEN_DEEP)
#define UNUSUAL_LAYOUT(letter, name) \
	{letter, MIOPEN_LAYOUT, name, name, MIOPEN_LONG | MIOPEN_UNLESS_DEFAULT, 0}

static const struct miopen_flag convolution_flags[] = {
	VALUE('n', "batchsize", "n", 0, 100),
	VALUE('c', "in_channels", "c", 0, 3),
	VALUE('!', "in_d", "in_d", LONG_AND_DEEP, 32),
	VALUE('H', "in_h", "in_h", 0, 32),
	VALUE('W', "in_w", "in_w", 0, 32),
	VALUE('k', "out_channels", "k", 0, 32),
	VALUE('@', "fil_d", "fil_d", LONG_AND_DEEP, 3),
	VALUE('y', "fil_h", "fil_h", 0, 3),
	VALUE('x', "fil_w", "fil_w", 0, 3),
	VALUE('$', "pad_d", "pad_d", LONG_AND_DEEP, 0),
	VALUE('p', "pad_h", "pad_h", 0, 0),
	VALUE('q', "pad_w", "pad_w", 0, 0),
	VALUE('#', "conv_stride_d", "stride_d", LONG_AND_DEEP, 1),
	VALUE('u', "conv_stride_h", "stride_h", 0, 1),
	VALUE('v', "conv_stride_w", "stride_w", 0, 1),
	VALUE('^', "dilation_d", "dilation_d", LONG_AND_DEEP, 1),
	VALUE('l', "dilation_h", "dilation_h", 0, 1),
	VALUE('j', "dilation_w", "dilation_w", 0, 1),
	VALUE('_', "spatial_dim", "spatial_dim", LONG_AND_DEEP, 2),
	UNUSUAL_LAYOUT('I', "in_layout"),
	UNUSUAL_LAYOUT('f', "fil_layout"),
	UNUSUAL_LAYOUT('O', "out_layout"),
	{'m', MIOPEN_WORD, "mode", "mode", 0, 0},
	VALUE('g', "group_count", "group_count", 0, 1),
	DIRECTION,
	RUN_OPTIONS(MIOPEN_LAST),
	OTHER('S', "solution", MIOPEN_NAME),
	OTHER('z', "pad_mode", MIOPEN_NAME),
	OTHER('U', "in_cast_type", MIOPEN_NAME),
	OTHER('R', "wei_cast_type", MIOPEN_NAME),
	OTHER('T', "out_cast_type", MIOPEN_NAME),
	VALUE('u', "conv_stride_0", NULL, MIOPEN_NOT_PRINTED, 1),
	VALUE('v', "conv_stride_1", NULL, MIOPEN_NOT_PRINTED, 1),
	RARE_OPTION('M', "math_type", -1),
	RARE_OPTION('%', "trans_output_pad_d", 0),
	RARE_OPTION('Y', "trans_output_pad_h", 0),
	RARE_OPTION('X', "trans_output_pad_w", 0),
	RARE_OPTION('Z', "tensor_vect", 0),
	RARE_OPTION('L', "vector_length", 1),
	RARE_OPTION('r', "pad_val", 0),
	OPTION('s', "search"),
	OPTION('b', "bias"),
	OPTION('P', "printconv"),
	RARE_OPTION('G', "gpualloc", 0),
	PATH('C', "verification_cache"),
	PATH('d', "in_data"),
	PATH('e', "weights"),
	PATH('a', "in_bias"),
	PATH('D', "dout_data"),
	{0},
};

static const struct miopen_flag batch_norm_flags[] = {
	VALUE('n', "batchsize", "n", 0, 32),
	VALUE('c', "in_channels", "c", 0, 3),
	VALUE('D', "in_d", "in_d", MIOPEN_DEEP, 1),
	VALUE('H', "in_h", "in_h", 0, 32),
	VALUE('W', "in_w", "in_w", 0, 32),
	VALUE('m', "mode", "bn_mode", MIOPEN_LAST, 0),
	VALUE('M', NULL, NULL, MIOPEN_SLIP, 0),
	DIRECTION,
	VALUE('s', "save", "saved_stats", MIOPEN_UNLESS_DEFAULT, 0),
	VALUE('r', "run", "running_stats", MIOPEN_UNLESS_DEFAULT, 0),
	{'L', MIOPEN_LAYOUT, "layout", "in_layout", MIOPEN_LONG | MIOPEN_UNLESS_DEFAULT, 0},
	RUN_OPTIONS(0),
	OPTION('b', "back"),
	RARE_OPTION('I', "inverse_variance", 0),
	OPTION('P', "printconv"),
	OTHER('A', "alpha", MIOPEN_REAL),
	OTHER('B', "beta", MIOPEN_REAL),
	/* A fused activation's mode and parameters. */
	RARE_OPTION('f', "activ_mode", 0),
	OTHER('x', "activ_alpha", MIOPEN_REAL),
	OTHER('y', "activ_beta", MIOPEN_REAL),
	OTHER('z', NULL, MIOPEN_REAL),
	{0},
};

/* -W was the width before it became the whole tensor. */
static const struct miopen_flag pooling_flags[] = {
	VALUE('M', "index_position", "index_mode", 0, 0),
	VALUE('d', "spatial_dim", "spatial_dim", MIOPEN_NOT_PRINTED, 2),
	VALUE('n', "batchsize", "n", MIOPEN_NOT_PRINTED, 100),
	VALUE('c', "in_channels", "c", MIOPEN_NOT_PRINTED, 3),
	VALUE('D', "in_d", "in_d", MIOPEN_NOT_PRINTED | MIOPEN_DEEP, 32),
	VALUE('H', "in_h", "in_h", MIOPEN_NOT_PRINTED, 32),
	VALUE('W', "in_w", "in_w", MIOPEN_NOT_PRINTED, 32),
	{'W', MIOPEN_TENSOR, "input", "in_layout", MIOPEN_LONG, 0},
	VALUE('Z', "win_d", "win_d", MIOPEN_DEEP, 3),
	VALUE('y', "win_h", "win_h", 0, 3),
	VALUE('x', "win_w", "win_w", 0, 3),
	VALUE('o', "pad_d", "pad_d", MIOPEN_DEEP, 0),
	VALUE('p', "pad_h", "pad_h", 0, 0),
	VALUE('q', "pad_w", "pad_w", 0, 0),
	VALUE('s', "pool_stride_d", "stride_d", MIOPEN_DEEP, 1),
	VALUE('v', "pool_stride_h", "stride_h", 0, 1),
	VALUE('u', "pool_stride_w", "stride_w", 0, 1),
	{'m', MIOPEN_WORD, "mode", "mode", 0, 0},
	DIRECTION,
	RUN_OPTIONS(MIOPEN_LAST),
	OTHER('z', "pad_mode", MIOPEN_NAME),
	OTHER('I', "index_type", MIOPEN_NAME),
	RARE_OPTION('r', "pad_val", 0),
	OPTION('P', "print"),
	PATH('j', "in_data"),
	PATH('k', "out_data"),
	PATH('l', "dump_root"),
	{0},
};

static const struct miopen_flag activation_flags[] = {
	VALUE('n', "batchsize", "n", 0, 100),
	VALUE('c', "in_channels", "c", 0, 3),
	VALUE('H', "in_h", "in_h", 0, 32),
	VALUE('W', "in_w", "in_w", 0, 32),
	VALUE('m', "mode", "mode", 0, 3),
	DIRECTION,
	{'A', MIOPEN_REAL, "alpha", "activalpha", 0, 1},
	{'B', MIOPEN_REAL, "beta", "activbeta", 0, 1},
	{'G', MIOPEN_REAL, "gamma", "activgamma", MIOPEN_LAST, 1},
	RUN_OPTIONS(0),
	{0},
};

static const struct miopen_flag softmax_flags[] = {
	VALUE('n', "batchsize", "n", 0, 100),
	VALUE('c', "in_channels", "c", 0, 3),
	VALUE('H', "in_h", "in_h", 0, 32),
	VALUE('W', "in_w", "in_w", 0, 32),
	DIRECTION,
	VALUE('a', "algorithm", "algorithm", 0, 1),
	VALUE('m', "mode", "mode", 0, 1),
	{'A', MIOPEN_FIXED, "alpha", "alpha", 0, 1},
	{'B', MIOPEN_FIXED, "beta", "beta", MIOPEN_LAST, 0},
	RUN_OPTIONS(0),
	{0},
};

static const struct miopen_type convolution_types[] = {
	{"conv", .datatype = "miopenFloat"},
	{"convfp16", .datatype = "miopenHalf"},
	{"convbfp16", .datatype = "miopenBFloat16"},
	{"convint8", .datatype = "miopenInt8"},
	{"convfp32", .datatype = "miopenFloat"},
	{"convfp8", .datatype = "miopenFloat8"},
	{"convbfp8", .datatype = "miopenBFloat8"},
	{0},
};

/* These meanings are those of ROCm 6.0 to 6.2, and of 7. In the releases between, the last two
 * words meant that the scale is a float. */
static const struct miopen_type batch_norm_types[] = {
	{"bnorm", "miopenFloat", "miopenFloat", false},
	{"bnormfp16", "miopenHalf", "miopenFloat", false},
	{"bnormbfp16", "miopenBFloat16", "miopenFloat", false},
	{"bnormfp16fp32", "miopenHalf", "miopenHalf", false},
	{"bnormbfp16fp32", "miopenBFloat16", "miopenBFloat16", false},
	{0},
};

#define FLOAT_AND_HALF(word) {word, .datatype = "miopenFloat"}, {word "fp16", .datatype = "miopenHalf"}

static const struct miopen_type pooling_types[] = {
	FLOAT_AND_HALF("pool"), {"poolbfp16", "miopenBFloat16", .is_unreleased = true}, {0}};
static const struct miopen_type activation_types[] = {FLOAT_AND_HALF("activ"), {0}};
static const struct miopen_type softmax_types[] = {
	FLOAT_AND_HALF("softmax"), {"softmaxbfp16", "miopenBFloat16", .is_unreleased = true}, {0}};

static const struct miopen_mode convolution_modes[] = {
	{"conv", "miopenConvolution"},
	{"trans", "miopenTranspose"},
	{"group", "miopenConvolution"},
	{"dw", "miopenConvolution"},
	{0},
};

static const struct miopen_mode pooling_modes[] = {
	{"max", "miopenPoolingMax"},
	{"avg", "miopenPoolingAverage"},
	{"avg_in", "miopenPoolingAverageInclusive"},
	{0},
};

const struct miopen_operation miopen_convolution = {
	convolution_types, convolution_flags, convolution_modes, .has_3d_form = true};
const struct miopen_operation miopen_batch_norm = {
	batch_norm_types, batch_norm_flags, .has_3d_form = true};
const struct miopen_operation miopen_pooling = {
	pooling_types, pooling_flags, pooling_modes, .has_3d_form = true};
static const struct miopen_operation activation = {activation_types, activation_flags, NULL, false};
static const struct miopen_operation softmax = {softmax_types, softmax_flags, NULL, false};

#define CONVOLUTION(name, direction, flags) \
	{"miopenConvolution" name, &miopen_convolution, direction, MIOPEN_PLAIN, flags}, \
	{"miopenConvolution" name "Immediate", &miopen_convolution, direction, MIOPEN_IMMEDIATE, \
	 flags " -S 0"}, \
	{"miopenFindConvolution" name "Algorithm", &miopen_convolution, direction, MIOPEN_SEARCH, \
	 NULL}
#define BATCH_NORM(name, direction, flags) \
	{"miopenBatchNormalization" name, &miopen_batch_norm, direction, MIOPEN_PLAIN, flags}
#define BOTH_WAYS(name, operation, forward, backward) \
	{name "Forward", operation, MIOPEN_FORWARD, MIOPEN_PLAIN, forward}, \
	{name "Backward", operation, MIOPEN_BACKWARD, MIOPEN_PLAIN, backward}

const struct miopen_function miopen_functions[] = {
	CONVOLUTION("Forward", MIOPEN_FORWARD, "-F 1 -t 1"),
	CONVOLUTION("BackwardData", MIOPEN_BACKWARD, "-F 2 -t 1"),
	CONVOLUTION("BackwardWeights", MIOPEN_BACKWARD_WEIGHTS, "-F 4 -t 1"),
	BATCH_NORM("ForwardTraining", MIOPEN_FORWARD, "--forw 1 -b 0"),
	BATCH_NORM("ForwardInference", MIOPEN_INFERENCE, "--forw 2 -b 0"),
	BATCH_NORM("Backward", MIOPEN_BACKWARD, "--forw 0 -b 1"),
	BOTH_WAYS("miopenPooling", &miopen_pooling, "-F 1 -t 1", "-F 0 -t 1"),
	BOTH_WAYS("miopenActivation", &activation, "--forw 1", "--forw 2"),
	BOTH_WAYS("miopenSoftmax", &softmax, "-F 1", "-F 2"),
	{0},
};
/* clang-format on */

const char *const miopen_length_fields[MIOPEN_AXES] = {"n", "c", "in_d", "in_h", "in_w"};
const char *const miopen_stride_fields[MIOPEN_AXES] = {"in_stride_n", "in_stride_c", "in_stride_d",
						       "in_stride_h", "in_stride_w"};

const struct miopen_axis miopen_spatial_axes[3] = {
	{"out_d", "in_d", "pad_d", "fil_d", "dilation_d", "stride_d", "--trans_output_pad_d"},
	{"out_h", "in_h", "pad_h", "fil_h", "dilation_h", "stride_h", "-Y"},
	{"out_w", "in_w", "pad_w", "fil_w", "dilation_w", "stride_w", "-X"},
};

const struct miopen_function *miopen_function_named(const char *name)
{
	for (const struct miopen_function *each = miopen_functions; each->name; each++) {
		size_t length = strlen(each->name);
		if (strncmp(name, each->name, length) == 0 &&
		    (!name[length] || list_has("_V2 _V3 InvVariance", span_of(name + length))))
			return each;
	}
	return NULL;
}
