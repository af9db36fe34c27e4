/* What we need of oneDNN's C interface, so that the build needs none of its headers. A test holds
 * this against those of releases 2 and 3. */
#ifndef DIAGTRACE_FEATURES_ONEDNN_ONEDNN_ABI_H
#define DIAGTRACE_FEATURES_ONEDNN_ONEDNN_ABI_H

#include <stddef.h>
#include <stdint.h>

#define ONEDNN_MAX_NDIMS 12
#define ONEDNN_RUNTIME_VALUE INT64_MIN
#define ONEDNN_FORMAT_ANY 1
#define ONEDNN_FORMAT_BLOCKED 2
#define ONEDNN_FLOAT_ONE 0x3f800000U

/* The bits of an argument's number that mark scales and zero points. */
#define ONEDNN_ARG_QUANTIZATION 0x3000

enum onednn_query {
	QUERY_ENGINE = 1,
	QUERY_PRIMITIVE_KIND = 2,
	QUERY_NUM_OF_INPUTS = 3,
	QUERY_IMPL_INFO = 8,
	QUERY_PROP_KIND = 11,
	QUERY_SRC_MD = 129,
	QUERY_DIFF_SRC_MD = 130,
	QUERY_WEIGHTS_MD = 131,
	QUERY_DIFF_WEIGHTS_MD = 132,
	QUERY_DST_MD = 133,
	QUERY_DIFF_DST_MD = 134,
	QUERY_WORKSPACE_MD = 135,

	/* Only in release 2. */
	QUERY_OP_D = 65,

	/* Only in release 3. */
	QUERY_STRIDES = 14,
	QUERY_DILATIONS = 15,
	QUERY_PADDING_L = 16,
	QUERY_ALG_KIND = 20,
	QUERY_ALPHA = 21,
	QUERY_BETA = 22,
	QUERY_AXIS = 23,
	QUERY_KERNEL = 31,
	QUERY_NDIMS = 256,
	QUERY_DIMS = 257,
	QUERY_DATA_TYPE = 258,
	QUERY_SUBMEMORY_OFFSET = 259,
	QUERY_PADDED_DIMS = 260,
	QUERY_FORMAT_KIND = 262,
	QUERY_INNER_NBLKS = 263,
	QUERY_INNER_BLKS = 264,
	QUERY_INNER_IDXS = 265,
};

typedef int64_t onednn_dims[ONEDNN_MAX_NDIMS];

struct onednn_exec_arg {
	int arg;
	void *memory;
};

/* The structures of release 2, or their beginnings. Release 3 made them opaque. */
struct onednn2_memory_desc {
	int ndims;
	onednn_dims dims;
	int data_type;
	onednn_dims padded_dims;
	onednn_dims padded_offsets;
	int64_t offset0;
	int format_kind;
	onednn_dims strides;
	int inner_nblks;
	onednn_dims inner_blks;
	onednn_dims inner_idxs;
	uint64_t extra_flags;
	char rest[72];
};

struct onednn2_convolution_desc {
	int primitive_kind;
	int prop_kind;
	int alg_kind;
	struct onednn2_memory_desc tensors[8];
	onednn_dims strides;
	onednn_dims dilates;
	onednn_dims padding[2];
};

struct onednn2_pooling_desc {
	int primitive_kind;
	int prop_kind;
	int alg_kind;
	struct onednn2_memory_desc tensors[4];
	onednn_dims strides;
	onednn_dims kernel;
	onednn_dims padding[2];
	int accum_data_type;
	onednn_dims dilation; /* only in pooling_v2 */
};

struct onednn2_eltwise_desc {
	int primitive_kind;
	int prop_kind;
	int alg_kind;
	struct onednn2_memory_desc tensors[2];
	uint32_t alpha;
	uint32_t beta;
};

struct onednn2_binary_desc {
	int primitive_kind;
	int alg_kind;
};

/* Each row is a result, a name less dnnl_, and the parameters. A float is read as its bits. */
#define ONEDNN_COMMON_FUNCTIONS(X) \
	X(const int *, version, void) \
	X(int, primitive_desc_query, const void *, int, int, void *) \
	X(const void *, primitive_desc_query_md, const void *, int, int) \
	X(int, primitive_desc_get_attr, const void *, const void **) \
	X(size_t, memory_desc_get_size, const void *) \
	X(int, engine_get_kind, void *, int *) \
	X(int, primitive_attr_get_scratchpad_mode, const void *, int *) \
	X(int, primitive_attr_get_fpmath_mode, const void *, int *) \
	X(int, primitive_attr_get_post_ops, const void *, const void **) \
	X(int, post_ops_len, const void *) \
	X(int, post_ops_get_kind, const void *, int) \
	X(int, post_ops_get_params_binary, const void *, int, int *, const void **) \
	X(const char *, engine_kind2str, int) \
	X(const char *, prim_kind2str, int) \
	X(const char *, prop_kind2str, int) \
	X(const char *, alg_kind2str, int) \
	X(const char *, dt2str, int) \
	X(const char *, fmt_kind2str, int) \
	X(const char *, fpmath_mode2str, int)

#define ONEDNN_2_FUNCTIONS(X) \
	X(int, post_ops_get_params_eltwise, const void *, int, void *, int *, void *, void *) \
	X(int, post_ops_get_params_sum_v3, const void *, int, void *, int32_t *, int *) \
	X(int, primitive_attr_get_output_scales, const void *, int64_t *, int *, const void **)

#define ONEDNN_3_FUNCTIONS(X) \
	X(int, memory_desc_query, const void *, int, void *) \
	X(int, post_ops_get_params_eltwise, const void *, int, int *, void *, void *) \
	X(int, post_ops_get_params_sum, const void *, int, void *, int32_t *, int *) \
	X(int, primitive_attr_get_accumulation_mode, const void *, int *) \
	X(int, primitive_attr_get_deterministic, const void *, int *) \
	X(const char *, accumulation_mode2str, int)

#endif
