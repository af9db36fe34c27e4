/* cuDNN's older calls. Every step uses the same descriptors, and changes them in place. */
#include "cudnn_steps.h"

static cudnnTensorDescriptor_t x, y;
static cudnnFilterDescriptor_t w;
static cudnnConvolutionDescriptor_t convolution;
static const float one = 1;

STEP(describe)
{
	SUCCEED(cudnnCreateTensorDescriptor(&x));
	SUCCEED(cudnnCreateTensorDescriptor(&y));
	SUCCEED(cudnnCreateFilterDescriptor(&w));
	SUCCEED(cudnnCreateConvolutionDescriptor(&convolution));
	SUCCEED(cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 4, 20, 30));
	SUCCEED(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 6, 4, 3, 5));
	SUCCEED(cudnnSetConvolution2dDescriptor(convolution, 1, 2, 2, 3, 1, 2,
						CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
	SUCCEED(cudnnSetTensor4dDescriptorEx(y, CUDNN_DATA_FLOAT, 2, 6, 10, 9, 540, 90, 9, 1));
}

/* The group count and the math type come first, and outlast the setting of the rest. */
STEP(deepen)
{
	SUCCEED(cudnnSetConvolutionGroupCount(convolution, 2));
	SUCCEED(cudnnSetConvolutionMathType(convolution, CUDNN_TENSOR_OP_MATH));
	SUCCEED(cudnnSetConvolutionNdDescriptor(convolution, 3, (int[]){1, 0, 0}, (int[]){2, 1, 1},
						(int[]){1, 1, 1}, CUDNN_CONVOLUTION,
						CUDNN_DATA_FLOAT));
	SUCCEED(cudnnSetTensorNdDescriptor(x, CUDNN_DATA_HALF, 5, (int[]){3, 8, 5, 6, 7},
					   (int[]){1680, 1, 336, 56, 8}));
	SUCCEED(cudnnSetFilterNdDescriptor(w, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 5,
					   (int[]){10, 4, 3, 2, 1}));
	SUCCEED(cudnnSetTensorNdDescriptorEx(y, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 5,
					     (int[]){3, 10, 3, 5, 7}));
}

STEP(slice)
{
	SUCCEED(cudnnSetTensor4dDescriptorEx(x, CUDNN_DATA_FLOAT, 2, 4, 20, 30, 2560, 640, 32, 1));
}

STEP(refuse)
{
	REQUIRE(cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, -1, 1, 1, 1));
}

STEP(derive)
{
	SUCCEED(cudnnDeriveBNTensorDescriptor(x, y, CUDNN_BATCHNORM_SPATIAL));
}

STEP(forward)
{
	print_status(cudnnConvolutionForward(NULL, &one, x, NULL, w, NULL, convolution,
					     CUDNN_CONVOLUTION_FWD_ALGO_GEMM, NULL, 64, &one, y,
					     NULL));
}

STEP(backward)
{
	print_status(cudnnConvolutionBackwardData(NULL, &one, w, NULL, y, NULL, convolution, 0,
						  NULL, 0, &one, x, NULL));
	print_status(cudnnConvolutionBackwardFilter(NULL, &one, x, NULL, y, NULL, convolution, 0,
						    NULL, 0, &one, w, NULL));
}

STEP(layers)
{
	cudnnPoolingDescriptor_t pooling;
	cudnnActivationDescriptor_t activation;

	SUCCEED(cudnnCreatePoolingDescriptor(&pooling));
	SUCCEED(cudnnCreateActivationDescriptor(&activation));
	SUCCEED(cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, 0, 3, 4, 1, 2, 5, 6));
	SUCCEED(cudnnSetActivationDescriptor(activation, CUDNN_ACTIVATION_TANH, 0, 0));
	print_status(cudnnPoolingForward(NULL, pooling, &one, x, NULL, &one, y, NULL));
	print_status(cudnnActivationForward(NULL, activation, &one, x, NULL, &one, x, NULL));
	print_status(cudnnSoftmaxBackward(NULL, CUDNN_SOFTMAX_LOG, CUDNN_SOFTMAX_MODE_CHANNEL, &one,
					  y, NULL, y, NULL, &one, y, NULL));
	print_status(cudnnBatchNormalizationForwardTrainingEx(
		NULL, CUDNN_BATCHNORM_SPATIAL, CUDNN_BATCHNORM_OPS_BN, &one, &one, x, NULL, NULL,
		NULL, x, NULL, y, NULL, NULL, 1, NULL, NULL, 1, NULL, NULL, NULL, NULL, 0, NULL,
		0));
}

const struct step older_steps[] = {
	{"describe", describe}, {"deepen", deepen}, {"slice", slice},
	{"refuse", refuse},	{"derive", derive}, {"forward", forward},
	{"backward", backward}, {"layers", layers}, {0},
};
