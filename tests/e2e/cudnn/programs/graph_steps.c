/* cuDNN's graph API. Each descriptor is destroyed as soon as the next has taken it, so addresses
 * are reused. Without a device an engine configuration cannot be finalized, but it can be set. */
#include "cudnn_steps.h"

#include "../../../gpu/workloads/support/cudnn_graphs.h"
#include "features/cudnn/cudnn_abi.h"

static descriptor plan, pack;

static descriptor window(sizes before, sizes after, sizes strides, sizes dilations)
{
	descriptor made = NEW(CONVOLUTION);
	SET(made, CONVOLUTION_COMP_TYPE, DATA_TYPE, 1, &(cudnnDataType_t){CUDNN_DATA_FLOAT});
	SET(made, CONVOLUTION_CONV_MODE, CONVOLUTION_MODE, 1,
	    &(cudnnConvolutionMode_t){CUDNN_CROSS_CORRELATION});
	SET(made, CONVOLUTION_SPATIAL_DIMS, INT64, 1, &before.count);
	SET(made, CONVOLUTION_PRE_PADDINGS, INT64, before.count, before.each);
	SET(made, CONVOLUTION_POST_PADDINGS, INT64, after.count, after.each);
	SET(made, CONVOLUTION_FILTER_STRIDES, INT64, strides.count, strides.each);
	SET(made, CONVOLUTION_DILATIONS, INT64, dilations.count, dilations.each);
	SUCCEED(cudnnBackendFinalize(made));
	return made;
}

static void convolve(sizes x, sizes w, int64_t name, sizes y, descriptor convolution)
{
	descriptor made = NEW(OPERATION_CONVOLUTION_FORWARD);
	GIVE(made, OPERATION_CONVOLUTION_FORWARD_CONV_DESC, convolution);
	GIVE(made, OPERATION_CONVOLUTION_FORWARD_X, tensor('X', x));
	GIVE(made, OPERATION_CONVOLUTION_FORWARD_W, tensor('W', w));
	GIVE(made, OPERATION_CONVOLUTION_FORWARD_Y, tensor(name, y));
	add(made);
}

/* `names` are those of the input, of the second input or a space, and of the output. */
static void pointwise(cudnnPointwiseMode_t mode, cudnnDataType_t precision, const char *names,
		      sizes lengths)
{
	descriptor how = NEW(POINTWISE), made = NEW(OPERATION_POINTWISE);
	SET(how, POINTWISE_MODE, POINTWISE_MODE, 1, &mode);
	SET(how, POINTWISE_MATH_PREC, DATA_TYPE, 1, &precision);
	if (mode == CUDNN_POINTWISE_GEN_INDEX)
		SET(how, POINTWISE_AXIS, INT64, 1, &(int64_t){2});
	SUCCEED(cudnnBackendFinalize(how));
	GIVE(made, OPERATION_POINTWISE_PW_DESCRIPTOR, how);
	GIVE(made, OPERATION_POINTWISE_XDESC, tensor(names[0], lengths));
	if (names[1] != ' ')
		GIVE(made, OPERATION_POINTWISE_BDESC, tensor(names[1], lengths));
	GIVE(made, OPERATION_POINTWISE_YDESC, tensor(names[2], lengths));
	add(made);
}

#define INPUT SIZES(2, 8, 20, 30)
#define FILTER SIZES(6, 4, 3, 5)
#define OUTPUT SIZES(2, 6, 10, 9)
#define WINDOW window(SIZES(1, 2), SIZES(1, 2), SIZES(2, 3), SIZES(1, 2))

STEP(last)
{
	channels_last = true;
}

STEP(fprop)
{
	convolve(INPUT, FILTER, 'Y', OUTPUT, WINDOW);
}

STEP(dgrad)
{
	descriptor made = NEW(OPERATION_CONVOLUTION_BACKWARD_DATA);
	GIVE(made, OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC, WINDOW);
	GIVE(made, OPERATION_CONVOLUTION_BWD_DATA_DX, tensor('X', INPUT));
	GIVE(made, OPERATION_CONVOLUTION_BWD_DATA_W, tensor('W', FILTER));
	GIVE(made, OPERATION_CONVOLUTION_BWD_DATA_DY, tensor('Y', OUTPUT));
	add(made);
}

STEP(wgrad)
{
	descriptor made = NEW(OPERATION_CONVOLUTION_BACKWARD_FILTER);
	GIVE(made, OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, WINDOW);
	GIVE(made, OPERATION_CONVOLUTION_BWD_FILTER_X, tensor('X', INPUT));
	GIVE(made, OPERATION_CONVOLUTION_BWD_FILTER_DW, tensor('W', FILTER));
	GIVE(made, OPERATION_CONVOLUTION_BWD_FILTER_DY, tensor('Y', OUTPUT));
	add(made);
}

STEP(group_axis)
{
	convolve(SIZES(2, 2, 4, 20, 30), SIZES(2, 3, 4, 3, 5), 'Y', SIZES(2, 2, 3, 10, 9), WINDOW);
}

STEP(with_relu)
{
	convolve(INPUT, FILTER, 'y', OUTPUT, WINDOW);
	pointwise(CUDNN_POINTWISE_RELU_FWD, CUDNN_DATA_FLOAT, "y Z", OUTPUT);
}

STEP(pointwise_filter_in_3d)
{
	sizes zeros = SIZES(0, 0, 0), ones = SIZES(1, 1, 1);
	convolve(SIZES(2, 8, 3, 4, 5), SIZES(16, 8, 1, 1, 1), 'Y', SIZES(2, 16, 3, 4, 5),
		 window(zeros, zeros, ones, ones));
}

STEP(uneven)
{
	convolve(SIZES(1, 4, 8, 8), SIZES(4, 4, 2, 2), 'Y', SIZES(1, 4, 8, 8),
		 window(SIZES(0, 0), SIZES(1, 1), SIZES(1, 1), SIZES(1, 1)));
}

STEP(relu)
{
	pointwise(CUDNN_POINTWISE_RELU_FWD, CUDNN_DATA_FLOAT, "X Y", INPUT);
}

STEP(matmul)
{
	multiply("ABC", SIZES(3, 16, 32), SIZES(3, 32, 24), SIZES(3, 16, 24));
}

STEP(norm)
{
	normalise(64, 128);
}

/* 2 batches of 8 heads, with 16 queries, and 48 keys of 32 features and values of 64. */
#define QUERIES SIZES(2, 8, 16, 32)
#define SCORES SIZES(2, 8, 16, 48)
#define ANSWERS SIZES(2, 8, 16, 64)

STEP(sdpa)
{
	descriptor made = NEW(OPERATION_SDPA_FWD);
	GIVE(made, OPERATION_SDPA_FWD_QDESC, tensor('Q', QUERIES));
	GIVE(made, OPERATION_SDPA_FWD_KDESC, tensor('K', SIZES(2, 4, 48, 32)));
	GIVE(made, OPERATION_SDPA_FWD_VDESC, tensor('V', SIZES(2, 4, 48, 64)));
	GIVE(made, OPERATION_SDPA_FWD_ODESC, tensor('O', ANSWERS));
	add(made);
}

/* Attention as products, with only those steps of the softmax and the mask that tell it apart. */
STEP(scores)
{
	multiply("QKs", QUERIES, SIZES(2, 4, 32, 48), SCORES);
	pointwise(CUDNN_POINTWISE_EXP, CUDNN_DATA_FLOAT, "s p", SCORES);
}

STEP(mask)
{
	pointwise(CUDNN_POINTWISE_GEN_INDEX, CUDNN_DATA_INT32, "s r", SCORES);
	pointwise(CUDNN_POINTWISE_GEN_INDEX, CUDNN_DATA_INT32, "s c", SCORES);
	pointwise(CUDNN_POINTWISE_CMP_GE, CUDNN_DATA_BOOLEAN, "rcm", SCORES);
}

STEP(shift)
{
	pointwise(CUDNN_POINTWISE_ADD, CUDNN_DATA_INT32, "rLl", SCORES);
}

STEP(values)
{
	multiply("pVO", SCORES, SIZES(2, 4, 48, 64), ANSWERS);
}

STEP(gradients)
{
	multiply("tDE", SIZES(2, 8, 48, 16), ANSWERS, SIZES(2, 8, 48, 64));
	multiply("DVd", ANSWERS, SIZES(2, 4, 64, 48), SCORES);
	multiply("uQF", SIZES(2, 8, 48, 16), QUERIES, SIZES(2, 8, 48, 32));
	multiply("dkG", SCORES, SIZES(2, 4, 48, 32), QUERIES);
}

static void plan_with(descriptor configuration)
{
	if (plan)
		SUCCEED(cudnnBackendDestroyDescriptor(plan));
	plan = NEW(EXECUTION_PLAN);
	GIVE(plan, EXECUTION_PLAN_ENGINE_CONFIG, configuration);
}

STEP(execute)
{
	print_status(cudnnBackendExecute(NULL, plan, pack));
}

STEP(run)
{
	descriptor engine = NEW(ENGINE), configuration = NEW(ENGINECFG);
	GIVE(engine, ENGINE_OPERATION_GRAPH, graph(NULL));
	SET(engine, ENGINE_GLOBAL_INDEX, INT64, 1, &(int64_t){0});
	cudnnBackendFinalize(engine);
	GIVE(configuration, ENGINECFG_ENGINE, engine);
	plan_with(configuration);
	execute("");
}

/* As PyTorch and cudnn-frontend do it. This needs the stand-in. */
STEP(run_by_heuristics)
{
	descriptor heuristics = NEW(ENGINEHEUR);
	descriptor results[] = {NEW(ENGINECFG), NEW(ENGINECFG), NEW(ENGINECFG)};
	int64_t count;
	GIVE(heuristics, ENGINEHEUR_OPERATION_GRAPH, graph(NULL));
	SUCCEED(cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS,
					 CUDNN_TYPE_BACKEND_DESCRIPTOR, 3, &count, results));
	SUCCEED(cudnnBackendDestroyDescriptor(heuristics));
	for (int i = 0; i < 3; i++) {
		plan_with(results[i]);
		execute("");
	}
}

STEP(from_json)
{
	SUCCEED(cudnnBackendDestroyDescriptor(plan));
	plan = NEW(EXECUTION_PLAN);
	cudnnBackendSetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION,
				 CUDNN_TYPE_CHAR, 3, "{}");
}

STEP(new_shapes)
{
	pack = NEW(VARIANT_PACK);
	SET(pack, VARIANT_PACK_OVERRIDE_UNIQUE_IDS, INT64, 1, &(int64_t){'A'});
}

STEP(numbers)
{
#define HOLD(name, number) require((int)CUDNN_##name == (number), #name);
	FOR_EACH_CUDNN_NUMBER(HOLD)
#if CUDNN_VERSION >= 92100
	FOR_EACH_NEWER_CUDNN_NUMBER(HOLD)
#endif
	puts("same");
}

STEP(older)
{
	while (*remaining_steps)
		take_step(older_steps, *remaining_steps++);
}

#define NAMED(name) \
	{ \
#name, name \
	}

int main(int count, char **arguments)
{
	static const struct step steps[] = {
		NAMED(last),
		NAMED(fprop),
		NAMED(dgrad),
		NAMED(wgrad),
		NAMED(uneven),
		NAMED(with_relu),
		NAMED(group_axis),
		NAMED(pointwise_filter_in_3d),
		NAMED(relu),
		NAMED(matmul),
		NAMED(norm),
		NAMED(sdpa),
		NAMED(scores),
		NAMED(mask),
		NAMED(shift),
		NAMED(values),
		NAMED(gradients),
		NAMED(execute),
		NAMED(run),
		NAMED(run_by_heuristics),
		NAMED(from_json),
		NAMED(new_shapes),
		NAMED(numbers),
		NAMED(older),
		{0},
	};
	(void)count;
	return take_steps(steps, arguments);
}
