/* One execution in oneDNN's log, taken apart. The texts point into the line, and none is NULL. */
#ifndef DIAGTRACE_INPUT_LOG_INTEL_ONEDNN_PRIMITIVE_H
#define DIAGTRACE_INPUT_LOG_INTEL_ONEDNN_PRIMITIVE_H

#include "input/log/parse/named_call.h"

#define ONEDNN_FAMILY "onednn"
#define ONEDNN_MOST_TENSORS 16
#define ONEDNN_MOST_SETTINGS 16
#define ONEDNN_MOST_DIMENSIONS 12

/* What a release does not log is empty. */
struct onednn_tensor {
	const char *name;
	const char *type;
	const char *properties; /* a: the library chose the layout; p: padded; o and 0: offsets */
	const char *kind;	/* of layout: blocked, sparse, wino */
	const char *tag;
	const char *strides; /* if it is not dense */
	const char *mask;    /* of a bias, the dimensions that are not broadcast */
	bool is_compensated; /* sums for int8 arithmetic follow its elements */
};

/* An attribute or an auxiliary value, under its current name less "attr-". */
struct onednn_setting {
	const char *name;
	const char *value;
};

struct onednn_primitive {
	const char *engine;
	const char *kind;
	const char *implementation;
	const char *propagation;
	const char *problem;
	struct onednn_tensor tensors[ONEDNN_MOST_TENSORS];
	struct onednn_setting settings[ONEDNN_MOST_SETTINGS];
	unsigned tensor_count;
	unsigned setting_count;
	bool has_more; /* tensors or settings than fit */
};

/* The first two split their text in place. The first fails if it finds no memory descriptors. */
bool onednn_read_tensors(struct onednn_primitive *primitive, char *text);
void onednn_read_settings(struct onednn_primitive *primitive, char *text);
void onednn_add_setting(struct onednn_primitive *primitive, const char *name, const char *value);

/* NULL if it is absent or has no data. A gradient stands for its tensor. */
const struct onednn_tensor *onednn_tensor(const struct onednn_primitive *primitive,
					  const char *name);

/* NULL if it is absent. */
const char *onednn_setting(const struct onednn_primitive *primitive, const char *name);

/* The operands of a matrix product. The last two dimensions are the rows and the columns. */
struct onednn_product {
	int64_t source[ONEDNN_MOST_DIMENSIONS];
	int64_t weights[ONEDNN_MOST_DIMENSIONS];
	unsigned rank;
};

/* Fails unless the problem is two operands that can be multiplied. */
bool onednn_read_product(const char *problem, struct onednn_product *product);

/* The operation count of a convolution or an inner product. NaN if the problem is incomplete. */
double onednn_layer_flops(const struct onednn_primitive *primitive);

/* Names the call after the kind, as in dnnl_convolution. Fails unless the kind is a plain word. */
bool onednn_start_call(struct named_call *call, struct log *log, const char *kind);

/* Gives the call its arguments and its operation count. */
void onednn_describe(const struct onednn_primitive *primitive, struct named_call *call);

#endif
