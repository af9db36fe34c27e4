/* Costly cuBLAS products whose type or sizes keep them from the tensor cores' full speed. The rules
 * are those of "Tensor Core Usage" in the manual of cuBLAS. */
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/call/call_text.h"
#include "common/probe/library_probe.h"
#include "findings/detector.h"
#include "findings/dialect.h"
#include "input/trace/trace.h"
#include "model/facts.h"
#include "sysinfo/library_facts.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEAST_SHARE 0.1	    /* of the process's device time */
#define LEAST_NS 10000000   /* of all such products */
#define LEAST_CALL_NS 20000 /* a shorter kernel is not limited by arithmetic */
#define LEAST_SIZE 64	    /* nor is a thinner product */
#define ALIGNMENT 16	    /* bytes */

#define TENSOR_KERNELS "*tensorop* *tensor[0-9]* *tf32* *[sh]884* *[sh]1688* *[sh]16816* nvjet*"
#define PLAIN_KERNELS "*simt* *ffma* *_sgemm_*"

/* From cublas_api.h and library_types.h. */
enum {
	CUDA_R_32F = 0,
	CUDA_R_16F = 2,
	CUDA_R_8I = 3,
	CUDA_R_16BF = 14,
	COMPUTE_16F_PEDANTIC = 65,
	COMPUTE_32F = 68,
	COMPUTE_32F_PEDANTIC = 69,
	COMPUTE_32I_PEDANTIC = 73,
	COMPUTE_32F_FAST_TF32 = 77,
	DEFAULT_MATH = 0,
	PEDANTIC_MATH = 2,
	TF32_MATH = 3,
	MATH_MODE_MASK = 7, /* the higher bits are flags */
};

static const struct finding_kind tensor_cores = {.id = "tensor-cores", .severity = SEVERITY_NOTE};

enum obstacle {
	NO_OBSTACLE,
	TF32_IS_OFF,
	UNALIGNED,
	OBSTACLE_COUNT
};

/* The products of one function and shape. */
struct product {
	enum obstacle obstacle;
	const char *unaligned; /* the argument's name */
	int64_t multiple;
	const char *kernel; /* the longest-running, or NULL */
	uint64_t calls;
	uint64_t device_ns;
	struct call_copy example;
};

/* Of the process whose calls are being read. */
struct products {
	struct hash_table by_shape;
	uint64_t device_ns;
	/* Of the callees of the level-1 call that comes next. */
	const char *kernel;
	uint64_t kernel_ns;
};

/* An integer or an enumerator's value, or -1 if it is not known. */
static int64_t input_of(const struct call *call, const char *name, int64_t otherwise)
{
	FOR_EACH_FIELD(field, call->function->routine) {
		if (field->role != FIELD_INPUT || strcmp(field->name, name) != 0)
			continue;
		struct value value = call_value(call, field);
		return value.kind == VALUE_UNKNOWN ? -1 : value.integer;
	}
	return otherwise;
}

/* The major number, or LONG_MAX if there is no such device. The GTX 16 series has 7.5 but no tensor
 * cores. */
static long device_capability(const struct process *process, unsigned device)
{
	char key[48];
	snprintf(key, sizeof key, "devices.%u.name", device);
	const struct fact *name = fact_of(process, "cuda", key);
	if (name && strstr(name->value, "GTX"))
		return 0;
	snprintf(key, sizeof key, "devices.%u.compute_capability", device);
	const struct fact *capability = fact_of(process, "cuda", key);
	return capability ? strtol(capability->value, NULL, 10) : LONG_MAX;
}

/* A call does not say where it ran, so this is the least among the devices that had work. A summary
 * does not say which those were, so there every device counts. */
static long capability_of(const struct inputs *inputs, const struct process *process)
{
	uint64_t devices = UINT64_MAX;
	for (size_t i = 0; i < inputs->count && !process->is_summarised; i++)
		if (&inputs->traces[i]->process == process)
			devices = inputs->traces[i]->devices_used;
	long least = LONG_MAX;
	for (unsigned device = 0; devices; device++, devices >>= 1)
		if (devices & 1)
			least = MIN(least, device_capability(process, device));
	return least == LONG_MAX ? 0 : least;
}

/* Gives the name of the first argument that is not a multiple, or NULL. In a matrix that is not
 * column-major the other size is the contiguous one. */
static const char *unaligned_argument(const struct call *call, int64_t multiple)
{
	bool a_is_turned = (input_of(call, "transa", 0) != 0) != (input_of(call, "ordera", 0) != 0);
	bool b_is_turned = (input_of(call, "transb", 0) != 0) != (input_of(call, "orderb", 0) != 0);
	const char *const names[] = {a_is_turned ? "k" : "m",
				     b_is_turned ? "n" : "k",
				     "lda",
				     "ldb",
				     input_of(call, "orderc", 0) ? "n" : "m",
				     "ldc"};
	bool c_is_like_a = input_of(call, "ctype", 0) == input_of(call, "atype", 0);
	for (size_t i = 0; i < COUNT(names); i++) {
		int64_t size = input_of(call, names[i], 0);
		bool is_of_c = i >= 4;
		if (size > 0 && size % (is_of_c && !c_is_like_a ? ALIGNMENT / 4 : multiple) != 0)
			return names[i];
	}
	return NULL;
}

/* A pedantic mode is the program's own choice. */
static void find_obstacle(struct product *product, const struct call *call, long capability)
{
	const char *name = call->function->routine->name;
	int64_t type = input_of(call, "atype",
				has_prefix(name, "cublasSgemm")	  ? CUDA_R_32F
				: has_prefix(name, "cublasHgemm") ? CUDA_R_16F
								  : -1);
	int64_t compute = input_of(call, "computetype", COMPUTE_32F);
	int64_t mode = input_of(call, "math_mode", DEFAULT_MATH) & MATH_MODE_MASK;
	if (input_of(call, "m", 0) < LEAST_SIZE || input_of(call, "n", 0) < LEAST_SIZE ||
	    input_of(call, "k", 0) < LEAST_SIZE || mode == PEDANTIC_MATH ||
	    compute == COMPUTE_16F_PEDANTIC || compute == COMPUTE_32F_PEDANTIC ||
	    compute == COMPUTE_32I_PEDANTIC)
		return;
	bool has_tf32 = type == CUDA_R_32F && capability >= 8;
	if (has_tf32 && (mode == TF32_MATH || compute == COMPUTE_32F_FAST_TF32))
		product->multiple = ALIGNMENT / 4;
	else if (has_tf32 && mode == DEFAULT_MATH &&
		 (compute == COMPUTE_32F || compute == CUDA_R_32F))
		product->obstacle = TF32_IS_OFF;
	else if ((type == CUDA_R_16F && capability >= 7) ||
		 (type == CUDA_R_16BF && capability >= 8))
		product->multiple = ALIGNMENT / 2;
	else if (type == CUDA_R_8I && capability >= 8)
		product->multiple = ALIGNMENT;
	if (product->multiple)
		product->unaligned = unaligned_argument(call, product->multiple);
	if (product->unaligned)
		product->obstacle = UNALIGNED;
}

static void add_product(struct products *products, const struct inputs *inputs,
			const struct call *call, struct timed_calls timed)
{
	const struct routine *routine = call->function->routine;
	uint64_t key = hash_word(0, (uintptr_t)routine);
	for (unsigned word = 0; word < routine->input_words; word++)
		if (routine->shape_words >> word & 1)
			key = hash_word(key, call->inputs[word]);
	struct product *product = hash_table_obtain(&products->by_shape, key, sizeof *product);
	if (product->calls == 0) {
		copy_call(&product->example, call);
		find_obstacle(product, call, capability_of(inputs, call->thread->process));
	}
	product->kernel = product->kernel ?: products->kernel;
	product->calls += timed.count;
	product->device_ns += timed.device_ns;
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	struct products *products = state;
	if (!is_library_call(call))
		return;
	const struct routine *routine = call->function->routine;
	if (routine->kernel && call->device_ns > products->kernel_ns) {
		products->kernel = call_kernel(call);
		products->kernel_ns = call->device_ns;
	}
	if (call_level(call) != 1)
		return;
	products->device_ns += call->device_ns;
	struct timed_calls timed = call_timed_on_device(call);
	if (timed.count > 0 && timed.device_ns / timed.count >= LEAST_CALL_NS &&
	    has_prefix(routine->name, "cublas") && !(call->totals && call->totals->args_dropped) &&
	    matches_any_glob("*[Gg]emm* *Matmul", routine->name))
		add_product(products, context->inputs, call, timed);
	products->kernel = NULL;
	products->kernel_ns = 0;
}

static bool ran_kernel(const struct product *product, const char *globs)
{
	return product->kernel && matches_any_glob(globs, product->kernel);
}

/* Since cuBLAS 11, sizes only slow the tensor cores down, unless it then picks another kernel. */
static char *cause_of(const struct product *product)
{
	if (product->obstacle == TF32_IS_OFF)
		return format_text("off the tensor cores, since TF32 is not enabled");
	const struct call *call = &product->example.call;
	const struct fact *version = call->function->library
					     ? library_fact(call->thread->process, LIBRARY_VERSIONS,
							    call->function->library)
					     : NULL;
	long major = version ? strtol(version->value, NULL, 10) : 0;
	bool is_off = ran_kernel(product, PLAIN_KERNELS) || (major > 0 && major < 11);
	return format_text(
		"%s, since %s=%" PRId64 " is not a multiple of %" PRId64,
		is_off ? "off the tensor cores" : "without the fastest tensor core kernels",
		product->unaligned, input_of(call, product->unaligned, 0), product->multiple);
}

static char *fix_for(const struct product *product)
{
	const struct call *call = &product->example.call;
	bool is_torch = dialect_of_call(call) == DIALECT_PYTORCH;
	if (product->obstacle == UNALIGNED)
		return format_text("Pad %s to a multiple of %" PRId64 ".",
				   is_torch ? "that size, such as a layer's width or a vocabulary,"
					    : "the sizes and leading dimensions",
				   product->multiple);
	return format_text(
		"If inputs rounded to 3 digits will do, %s.",
		is_torch
			? "call torch.set_float32_matmul_precision(\"high\"), or use torch.autocast"
		: input_of(call, "computetype", -1) >= 0
			? "use the compute type CUBLAS_COMPUTE_32F_FAST_TF32"
			: "call cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH)");
}

static void advise(struct finding_list *list, const struct product *costliest, uint64_t ns)
{
	const struct call *call = &costliest->example.call;
	struct finding *finding =
		finding_advise(list, &tensor_cores, costliest->obstacle, call, ns);
	if (!finding)
		return;
	double flops = routine_flops(call->function->routine, call->inputs);
	char *cause = cause_of(costliest);
	finding->message = format_text(
		"%s %" PRId64 "x%" PRId64 "x%" PRId64 " ran at %.1f TFLOP/s, %s; such products "
		"took %s on the GPU",
		call->function->routine->name, input_of(call, "m", 0), input_of(call, "n", 0),
		input_of(call, "k", 0),
		flops * (double)costliest->calls / (double)costliest->device_ns / 1e3, cause,
		duration_text(ns).text);
	finding->fix = fix_for(costliest);
	free(cause);
}

/* NVIDIA_TF32_OVERRIDE can overrule the program, which the kernel's name then shows. */
static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)process;
	struct products *products = state;
	const struct product *costliest[OBSTACLE_COUNT] = {0};
	uint64_t ns[OBSTACLE_COUNT] = {0};
	for (size_t i = 0; i < products->by_shape.capacity; i++) {
		const struct product *each = products->by_shape.entries[i].item;
		if (!each || (each->obstacle == TF32_IS_OFF && ran_kernel(each, TENSOR_KERNELS)))
			continue;
		ns[each->obstacle] += each->device_ns;
		if (!costliest[each->obstacle] ||
		    each->device_ns > costliest[each->obstacle]->device_ns)
			costliest[each->obstacle] = each;
	}
	for (enum obstacle each = TF32_IS_OFF; each < OBSTACLE_COUNT; each++)
		if (costliest[each] && ns[each] >= LEAST_NS &&
		    (double)ns[each] >= LEAST_SHARE * (double)products->device_ns)
			advise(context->list, costliest[each], ns[each]);
	hash_table_free(&products->by_shape, free);
	*products = (struct products){0};
}

const struct detector tensor_cores_detector = {
	.kinds = {&tensor_cores},
	.state_size = sizeof(struct products),
	.call_classes = CALLS_WITH_DEVICE_TIME,
	.add_call = add_call,
	.end_process = end_process,
};
