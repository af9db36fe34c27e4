/* MIOpenDriver's operations and flags, for printing its commands and for reading them. */
#ifndef DIAGTRACE_COMMON_CLIENT_MIOPEN_DRIVER_H
#define DIAGTRACE_COMMON_CLIENT_MIOPEN_DRIVER_H

#include "common/client/bench_line.h"

#define MIOPEN_DRIVER "./bin/MIOpenDriver"
#define MIOPEN_AXES 5 /* N, C, D, H, W */
#define MIOPEN_DEPTH_AXIS 2

enum miopen_flag_kind {
	MIOPEN_INTEGER,
	MIOPEN_REAL,
	MIOPEN_FIXED,	 /* a real with six decimals */
	MIOPEN_WORD,	 /* one of the operation's modes */
	MIOPEN_LAYOUT,	 /* NHWC */
	MIOPEN_TENSOR,	 /* 8x3x5x5,75x25x5x1: the input's lengths and strides */
	MIOPEN_NAME,	 /* a number or an identifier */
	MIOPEN_LIST,	 /* 8,8,5 */
	MIOPEN_PATH,	 /* a command with one is not read, since its replay would use the file */
	MIOPEN_DIRECTION /* marks where the function's own direction flags go */
};

enum miopen_flag_use {
	MIOPEN_LONG = 1,	   /* logs spell it by its name */
	MIOPEN_DEEP = 2,	   /* belongs to 3-D problems */
	MIOPEN_UNLESS_DEFAULT = 4, /* left out if it has its default; older drivers may lack it */
	MIOPEN_NOT_PRINTED = 8,	   /* only releases before ROCm 6 have it */
	MIOPEN_LAST = 16,	   /* every release logs it, and no flag of the shape follows it */
	MIOPEN_SLIP = 32,	   /* a wrong letter that logs use for the flag before it */
};

struct miopen_flag {
	char letter;
	enum miopen_flag_kind kind;
	const char *name;  /* or NULL */
	const char *field; /* or NULL, for one that is only read */
	unsigned use;
	int fallback; /* the driver's default */
};

struct miopen_type {
	const char *word;
	const char *datatype;
	const char
		*scale_datatype; /* of a batch norm's scale and bias; its statistics are floats */
	bool is_unreleased;	 /* no driver up to ROCm 7.2 has it, so it is only read */
};

struct miopen_mode {
	const char *word;
	const char *enumerator;
};

/* Each list ends with a member of zeros. */
struct miopen_operation {
	const struct miopen_type *types; /* the first is for floats */
	const struct miopen_flag *flags; /* in the order of MIOpen's logs */
	const struct miopen_mode *modes;
	bool has_3d_form;
};

enum miopen_direction {
	MIOPEN_FORWARD,
	MIOPEN_INFERENCE,
	MIOPEN_BACKWARD,
	MIOPEN_BACKWARD_WEIGHTS,
};

enum miopen_form {
	MIOPEN_PLAIN,
	MIOPEN_IMMEDIATE,
	MIOPEN_SEARCH,
};

struct miopen_function {
	const char *name; /* which also stands for its later versions, such as NAME_V2 */
	const struct miopen_operation *operation;
	enum miopen_direction direction;
	enum miopen_form form;
	const char *flags; /* NULL for a search, which gets no line */
};

extern const struct miopen_operation miopen_convolution, miopen_batch_norm, miopen_pooling;
extern const struct miopen_function miopen_functions[];
extern const char *const miopen_length_fields[MIOPEN_AXES];
extern const char *const miopen_stride_fields[MIOPEN_AXES];

/* For each spatial axis of a convolution. */
struct miopen_axis {
	const char *output, *input, *pad, *filter, *dilation, *stride;
	const char *output_padding_flag;
};

extern const struct miopen_axis miopen_spatial_axes[3];

/* NULL if the driver has no command for it. */
const struct miopen_function *miopen_function_named(const char *name);

#define MIOPEN_LAYOUT_PREFIX "miopenTensor"

bench_printer print_miopen_command;

/* The same, with the driver's first word and the flags of the direction as they are given. */
bool print_miopen_command_as(FILE *out, const struct bench_command *command, const char *word,
			     const char *direction, uint64_t *missing);

/* The flags for what a transposed convolution adds to its output, which MIOpen does not log. */
void print_miopen_output_padding(FILE *out, const struct bench_command *command);

#endif
