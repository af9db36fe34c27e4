/* The rules for tensor-cores, as the manual of cuBLAS gives them under "Tensor Core Usage". */
#include "gpu_script.h"

/* From library_types.h and cublas_api.h. */
enum {
	F32 = 0,
	F64 = 1,
	F16 = 2,
	BF16 = 14,
	PLAIN = 68,
	PEDANTIC = 69,
	FAST_TF32 = 77
};

struct figures {
	const char *capability;
	int type, compute, transa, m, n, k, lda;
	unsigned kernel;
	const char *words; /* or NULL for no finding */
};

/* Each of 100 products takes 10 ms. Device 0 has the figures' capability. */
static void save(struct figures figures, unsigned device)
{
	struct script *script = script_new(figures.capability);

	define_function(script->trace, PRODUCT, "cublasGemmEx", SAMPLE_LIBRARY,
			FIELDS({"transa", FIELD_SIGNED}, {"m", FIELD_SIGNED}, {"n", FIELD_SIGNED},
			       {"k", FIELD_SIGNED}, {"atype", FIELD_SIGNED}, {"lda", FIELD_SIGNED},
			       {"ctype", FIELD_SIGNED}, {"computetype", FIELD_SIGNED}));
	define_text_fact(script->trace, "cuda", "devices.1.compute_capability", "7.5");
	define_text_fact(script->trace, "cuda", "devices.2.compute_capability", "9.0");
	script->device = device;
	script_start(script);
	script->kernel = figures.kernel ? figures.kernel : USUAL_KERNEL;
	use_source(script->trace, 9);
	for (int i = 0; i < 100; i++) {
		enter(script->trace, script->now, PRODUCT,
		      INTEGERS(figures.transa, figures.m, figures.n, figures.k, figures.type,
			       figures.lda, figures.type, figures.compute));
		launch(script, 9, 10 * MS);
		leave(script->trace, script->now);
	}
	script_save(script);
}

Test(tensor_cores, types_sizes_and_kernels_decide)
{
	static const struct figures cases[] = {
		{"9.0", F32, PLAIN, 0, 4000, 5000, 5000, 4000, PLAIN_KERNEL,
		 "4000x5000x5000 ran at 20.0 TFLOP/s, off the tensor cores, since TF32"},
		{"7.5", F32, PLAIN, 0, 4096, 4096, 4096, 4096, 0, NULL},
		{"9.0", F32, PEDANTIC, 0, 4096, 4096, 4096, 4096, 0, NULL},
		{"9.0", F32, PLAIN, 0, 4096, 4096, 4096, 4096, TENSOR_KERNEL, NULL},
		{"9.0", F32, PLAIN, 0, 4096, 1, 4096, 4096, 0, NULL},
		{"9.0", F32, FAST_TF32, 0, 4100, 4096, 4096, 4100, 0, NULL},
		{"9.0", F32, FAST_TF32, 0, 4098, 4096, 4096, 4100, 0,
		 "4098 is not a multiple of 4"},
		{"9.0", F64, 70, 0, 4096, 4096, 4096, 4096, 0, NULL},
		{"9.0", F16, PLAIN, 0, 4096, 4097, 4096, 4096, 0, NULL},
		{"7.0", F16, PLAIN, 1, 50257, 4096, 768, 768, TENSOR_KERNEL,
		 "without the fastest tensor core kernels, since m=50257 is not a multiple of 8"},
		{"8.0", BF16, PLAIN, 0, 4096, 4096, 4096, 4100, PLAIN_KERNEL,
		 "off the tensor cores, since lda=4100 is not a multiple of 8"},
		{"6.0", F16, PLAIN, 0, 4097, 4096, 4096, 4097, 0, NULL},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		save(cases[i], 0);
		assert_json(script_findings(),
			    cases[i].words ? "[{'kind':'tensor-cores','cost_ns':1000000000}]"
					   : "[]");
		if (cases[i].words)
			assert_contains(json_string(script_findings(), "0.message"),
					cases[i].words);
	}
	save(cases[0], 0);
	assert_contains(script_report(), "100 calls   1.00s  20.0 TFLOP/s");
	assert_contains(script_report(), "set_float32_matmul_precision");
}

Test(tensor_cores, the_device_that_ran_the_product_decides)
{
	struct figures figures = {"9.0", F32, PLAIN, 0, 4096, 4096, 4096, 4096, 0, NULL};

	save(figures, 1);
	assert_json(script_findings(), "[]");
	figures.capability = "6.1";
	save(figures, 2);
	assert_json(script_findings(), "[{'kind':'tensor-cores'}]");
}
