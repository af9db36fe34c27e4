/* The steps up to `softmax` make the calls in tests/fixtures/logs/miopen-{commands,blocks}.log. */
#include "rocm/standins/miopen_api.h"
#include "support/programs/steps.h"

#define INTS(...) ((const int[]){__VA_ARGS__})
#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define DEVICE ((buffer)0xbeef00000000)
#define SUCCEED(call) REQUIRE((call) == 0)

static const float half = 0.5F;
static const float zero = 0;

static object handle, x, w, y, statistics, conv, pool, activ;

static void forward(void)
{
	SUCCEED(miopenConvolutionForward(handle, &half, x, DEVICE, w, DEVICE, conv, 5, &zero, y,
					 DEVICE, DEVICE, 4096));
}

static void softmax_forward(void)
{
	SUCCEED(miopenSoftmaxForward(handle, &half, x, DEVICE, &zero, x, DEVICE));
}

STEP(grouped)
{
	size_t size = 0;
	int found = 0;
	SUCCEED(miopenSet4dTensorDescriptorEx(x, HALF, 8, 16, 28, 30, 13440, 1, 480, 16));
	SUCCEED(miopenSetTensorDescriptor(w, HALF, 4, INTS(32, 4, 3, 5), INTS(60, 1, 20, 4)));
	SUCCEED(miopenSetNdTensorDescriptorWithLayout(y, HALF, NHWC, INTS(8, 32, 14, 26), 4));
	SUCCEED(miopenInitConvolutionDescriptor(conv, GROUPED, 1, 2, 2, 1, 1, 2));
	SUCCEED(miopenSetConvolutionGroupCount(conv, 4));
	SUCCEED(miopenConvolutionForwardGetWorkSpaceSize(handle, w, x, conv, y, &size));
	SUCCEED(miopenFindConvolutionForwardAlgorithm(handle, x, DEVICE, w, DEVICE, conv, y, DEVICE,
						      1, &found, NULL, DEVICE, 4096, false));
	forward();
}

STEP(deep)
{
	SUCCEED(miopenSetTensorDescriptor(x, BFLOAT16, 5, INTS(2, 3, 9, 10, 11), NULL));
	SUCCEED(miopenSetTensorDescriptorV2(w, BFLOAT16, 5, SIZES(6, 3, 2, 3, 4),
					    SIZES(72, 1, 36, 12, 3)));
	SUCCEED(miopenSetTensorDescriptorV2(y, BFLOAT16, 5, SIZES(2, 6, 6, 4, 4),
					    SIZES(576, 96, 16, 4, 1)));
	SUCCEED(miopenInitConvolutionNdDescriptor(conv, 3, INTS(0, 1, 2), INTS(1, 2, 3),
						  INTS(3, 2, 1), CONVOLUTION));
	SUCCEED(miopenConvolutionBackwardDataImmediate(handle, y, DEVICE, w, DEVICE, conv, x,
						       DEVICE, NULL, 0, 85));
}

STEP(transposed)
{
	SUCCEED(miopenSet4dTensorDescriptor(x, FLOAT, 4, 6, 7, 7));
	SUCCEED(miopenSet4dTensorDescriptor(w, FLOAT, 6, 5, 2, 2));
	SUCCEED(miopenSet4dTensorDescriptor(y, FLOAT, 4, 10, 14, 14));
	SUCCEED(miopenInitConvolutionNdDescriptor(conv, 2, INTS(0, 0), INTS(2, 2), INTS(1, 1),
						  TRANSPOSE));
	SUCCEED(miopenSetConvolutionGroupCount(conv, 2));
	SUCCEED(miopenConvolutionBackwardWeights(handle, &half, y, DEVICE, x, DEVICE, conv, 1,
						 &zero, w, DEVICE, NULL, 0));
}

STEP(batch_norm)
{
	SUCCEED(miopenSetNdTensorDescriptorWithLayout(x, HALF, NHWC, INTS(8, 32, 14, 26), 4));
	SUCCEED(miopenDeriveBNTensorDescriptor(statistics, x, 1));
	SUCCEED(miopenBatchNormalizationForwardTraining(handle, 1, &half, &zero, x, DEVICE, x,
							DEVICE, statistics, DEVICE, DEVICE, 0.1,
							DEVICE, DEVICE, 1e-5, DEVICE, DEVICE));
	SUCCEED(miopenBatchNormalizationForwardInference_V2(
		handle, 1, &half, &zero, x, DEVICE, x, DEVICE, statistics, statistics, statistics,
		statistics, DEVICE, DEVICE, DEVICE, DEVICE, 1e-5));
	SUCCEED(miopenSetTensorDescriptor(x, FLOAT, 5, INTS(3, 4, 5, 6, 7), NULL));
	SUCCEED(miopenDeriveBNTensorDescriptor(statistics, x, 0));
	SUCCEED(miopenBatchNormalizationBackward(handle, 0, &half, &zero, &half, &zero, x, DEVICE,
						 x, DEVICE, x, DEVICE, statistics, DEVICE, DEVICE,
						 DEVICE, 1e-5, NULL, NULL));
}

STEP(pooling)
{
	SUCCEED(miopenSetNdTensorDescriptorWithLayout(x, HALF, NHWC, INTS(8, 32, 14, 26), 4));
	SUCCEED(miopenSet2dPoolingDescriptor(pool, 2, 3, 2, 1, 0, 2, 4));
	SUCCEED(miopenPoolingForward(handle, pool, &half, x, DEVICE, &zero, y, DEVICE, false, NULL,
				     0));
	SUCCEED(miopenSetTensorDescriptor(x, FLOAT, 5, INTS(3, 4, 5, 6, 7), NULL));
	SUCCEED(miopenSetNdPoolingDescriptor(pool, 0, 3, INTS(2, 3, 4), INTS(0, 1, 2),
					     INTS(3, 2, 1)));
	SUCCEED(miopenSetPoolingWorkSpaceIndexMode(pool, 1));
	SUCCEED(miopenPoolingBackward(handle, pool, &half, y, DEVICE, y, DEVICE, x, DEVICE, &zero,
				      x, DEVICE, DEVICE));
}

STEP(activation)
{
	SUCCEED(miopenSet4dTensorDescriptor(x, FLOAT, 4, 6, 7, 7));
	SUCCEED(miopenSetActivationDescriptor(activ, 8, 0.01, 0, -2.5));
	SUCCEED(miopenActivationForward(handle, activ, &half, x, DEVICE, &zero, x, DEVICE));
}

STEP(softmax)
{
	SUCCEED(miopenSet4dTensorDescriptor(x, HALF, 9, 100, 1, 1));
	softmax_forward();
	SUCCEED(miopenSoftmaxBackward_V2(handle, &half, x, DEVICE, x, DEVICE, &zero, x, DEVICE, 2,
					 0));
}

static void infer(object scale)
{
	SUCCEED(miopenBatchNormalizationForwardInference_V2(
		handle, 1, &half, &zero, x, DEVICE, x, DEVICE, scale, scale, statistics, statistics,
		DEVICE, DEVICE, DEVICE, DEVICE, 1e-5));
}

STEP(unusual_types)
{
	SUCCEED(miopenSet4dTensorDescriptor(x, HALF, 2, 3, 4, 5));
	SUCCEED(miopenSet4dTensorDescriptor(w, HALF, 1, 3, 1, 1));
	SUCCEED(miopenSet4dTensorDescriptor(statistics, FLOAT, 1, 3, 1, 1));
	infer(w);
	SUCCEED(miopenSet4dTensorDescriptor(statistics, HALF, 1, 3, 1, 1));
	infer(w);
	SUCCEED(miopenSet4dTensorDescriptor(x, BFLOAT16, 2, 3, 4, 5));
	SUCCEED(miopenSetActivationDescriptor(activ, 3, 0, 0, 0));
	SUCCEED(miopenActivationForward(handle, activ, &half, x, DEVICE, &zero, x, DEVICE));
}

/* Without output padding, the output would be 13 by 13. */
STEP(padded_output)
{
	SUCCEED(miopenSet4dTensorDescriptor(x, FLOAT, 4, 6, 7, 7));
	SUCCEED(miopenSet4dTensorDescriptor(w, FLOAT, 6, 5, 3, 3));
	SUCCEED(miopenSet4dTensorDescriptor(y, FLOAT, 4, 5, 13, 14));
	SUCCEED(miopenInitConvolutionDescriptor(conv, TRANSPOSE, 1, 1, 2, 2, 1, 1));
	forward();
}

STEP(changes)
{
	SUCCEED(miopenSet4dTensorDescriptor(x, FLOAT, 2, 3, 4, 5));
	printf("%d\n", miopenSet4dTensorDescriptor(x, HALF, 0, 9, 9, 9));
	softmax_forward();
	SUCCEED(miopenSetStream(handle, (void *)0x5700));
	SUCCEED(miopenSetTensorDescriptor(x, DOUBLE, 2, INTS(6, 7), INTS(7, 1)));
	softmax_forward();
	SUCCEED(miopenDestroyTensorDescriptor(x));
	SUCCEED(miopenCreateTensorDescriptor(&x));
	softmax_forward();
}

STEP(beyond_the_driver)
{
	SUCCEED(miopenSetNdTensorDescriptorWithLayout(x, BFLOAT16, NDHWC, INTS(3, 4, 5, 6, 7), 5));
	softmax_forward();
	SUCCEED(miopenSetNdPoolingDescriptor(pool, 0, 3, INTS(2, 3, 4), INTS(0, 1, 2),
					     INTS(3, 2, 1)));
	SUCCEED(miopenPoolingForward(handle, pool, &half, x, DEVICE, &zero, y, DEVICE, false, NULL,
				     0));
	SUCCEED(miopenSetNdTensorDescriptorWithLayout(x, HALF, NCHW_BY_4, INTS(8, 16, 28, 30), 4));
	SUCCEED(miopenInitConvolutionDescriptor(conv, CONVOLUTION, 0, 0, 1, 1, 1, 1));
	forward();
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"grouped", grouped},
		{"deep", deep},
		{"transposed", transposed},
		{"batch-norm", batch_norm},
		{"pooling", pooling},
		{"activation", activation},
		{"softmax", softmax},
		{"unusual-types", unusual_types},
		{"padded-output", padded_output},
		{"changes", changes},
		{"beyond-the-driver", beyond_the_driver},
		{0},
	};

	(void)argc;
	SUCCEED(miopenCreate(&handle));
	SUCCEED(miopenCreateTensorDescriptor(&x));
	SUCCEED(miopenCreateTensorDescriptor(&w));
	SUCCEED(miopenCreateTensorDescriptor(&y));
	SUCCEED(miopenCreateTensorDescriptor(&statistics));
	SUCCEED(miopenCreateConvolutionDescriptor(&conv));
	SUCCEED(miopenCreatePoolingDescriptor(&pool));
	SUCCEED(miopenCreateActivationDescriptor(&activ));
	return take_steps(steps, argv);
}
