/* The part of MIOpen that the tests call. Every function gives a status. */
#ifndef DIAGTRACE_STANDIN_MIOPEN_API_H
#define DIAGTRACE_STANDIN_MIOPEN_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	HALF = 0,
	FLOAT = 1,
	BFLOAT16 = 5,
	DOUBLE = 6
};
enum {
	NHWC = 1,
	NCHW_BY_4 = 3,
	NDHWC = 8
};
enum {
	CONVOLUTION,
	TRANSPOSE,
	GROUPED
};
enum {
	BAD_PARAMETER = 3
};

typedef void *object;
typedef void *buffer;
typedef const void *scalar;

/* clang-format off */
#define MIOPEN_CREATORS(F) \
	F(miopenCreate) F(miopenCreateTensorDescriptor) F(miopenCreateConvolutionDescriptor) \
	F(miopenCreatePoolingDescriptor) F(miopenCreateActivationDescriptor)

/* These only succeed. */
#define MIOPEN_IDLE_FUNCTIONS(F) \
	F(miopenSetStream, object handle, void *stream) \
	F(miopenSet4dTensorDescriptorEx, object tensor, int type, int n, int c, int h, int w, \
	  int n_stride, int c_stride, int h_stride, int w_stride) \
	F(miopenSetTensorDescriptor, object tensor, int type, int rank, const int *lengths, \
	  const int *strides) \
	F(miopenSetTensorDescriptorV2, object tensor, int type, int rank, const size_t *lengths, \
	  const size_t *strides) \
	F(miopenSetNdTensorDescriptorWithLayout, object tensor, int type, int layout, \
	  const int *lengths, int rank) \
	F(miopenDeriveBNTensorDescriptor, object derived, object x_desc, int mode) \
	F(miopenInitConvolutionDescriptor, object conv, int mode, int pad_h, int pad_w, \
	  int stride_h, int stride_w, int dilation_h, int dilation_w) \
	F(miopenInitConvolutionNdDescriptor, object conv, int rank, const int *pads, \
	  const int *strides, const int *dilations, int mode) \
	F(miopenSetConvolutionGroupCount, object conv, int groups) \
	F(miopenSet2dPoolingDescriptor, object pool, int mode, int window_h, int window_w, \
	  int pad_h, int pad_w, int stride_h, int stride_w) \
	F(miopenSetNdPoolingDescriptor, object pool, int mode, int rank, const int *window, \
	  const int *pads, const int *strides) \
	F(miopenSetPoolingWorkSpaceIndexMode, object pool, int mode) \
	F(miopenSetActivationDescriptor, object activ, int mode, double alpha, double beta, \
	  double gamma) \
	F(miopenConvolutionForwardGetWorkSpaceSize, object handle, object w_desc, object x_desc, \
	  object conv, object y_desc, size_t *size) \
	F(miopenFindConvolutionForwardAlgorithm, object handle, object x_desc, buffer x, \
	  object w_desc, buffer w, object conv, object y_desc, buffer y, int wanted, int *found, \
	  void *results, buffer workspace, size_t size, bool exhaustive) \
	F(miopenConvolutionForward, object handle, scalar alpha, object x_desc, buffer x, \
	  object w_desc, buffer w, object conv, int algorithm, scalar beta, object y_desc, \
	  buffer y, buffer workspace, size_t size) \
	F(miopenConvolutionBackwardDataImmediate, object handle, object dy_desc, buffer dy, \
	  object w_desc, buffer w, object conv, object dx_desc, buffer dx, buffer workspace, \
	  size_t size, uint64_t solution) \
	F(miopenConvolutionBackwardWeights, object handle, scalar alpha, object dy_desc, \
	  buffer dy, object x_desc, buffer x, object conv, int algorithm, scalar beta, \
	  object dw_desc, buffer dw, buffer workspace, size_t size) \
	F(miopenBatchNormalizationForwardTraining, object handle, int mode, scalar alpha, \
	  scalar beta, object x_desc, buffer x, object y_desc, buffer y, object stats_desc, \
	  buffer scale, buffer bias, double factor, buffer running_mean, buffer running_variance, \
	  double epsilon, buffer saved_mean, buffer saved_variance) \
	F(miopenBatchNormalizationForwardInference_V2, object handle, int mode, scalar alpha, \
	  scalar beta, object x_desc, buffer x, object y_desc, buffer y, object scale_desc, \
	  object bias_desc, object mean_desc, object variance_desc, buffer scale, buffer bias, \
	  buffer mean, buffer variance, double epsilon) \
	F(miopenBatchNormalizationBackward, object handle, int mode, scalar data_alpha, \
	  scalar data_beta, scalar param_alpha, scalar param_beta, object x_desc, buffer x, \
	  object dy_desc, buffer dy, object dx_desc, buffer dx, object stats_desc, buffer scale, \
	  buffer scale_diff, buffer bias_diff, double epsilon, buffer saved_mean, \
	  buffer saved_variance) \
	F(miopenPoolingForward, object handle, object pool, scalar alpha, object x_desc, buffer x, \
	  scalar beta, object y_desc, buffer y, bool for_backward, buffer workspace, size_t size) \
	F(miopenPoolingBackward, object handle, object pool, scalar alpha, object y_desc, \
	  buffer y, object dy_desc, buffer dy, object x_desc, buffer x, scalar beta, \
	  object dx_desc, buffer dx, buffer workspace) \
	F(miopenActivationForward, object handle, object activ, scalar alpha, object x_desc, \
	  buffer x, scalar beta, object y_desc, buffer y) \
	F(miopenSoftmaxForward, object handle, scalar alpha, object x_desc, buffer x, scalar beta, \
	  object y_desc, buffer y) \
	F(miopenSoftmaxBackward_V2, object handle, scalar alpha, object y_desc, buffer y, \
	  object dy_desc, buffer dy, scalar beta, object dx_desc, buffer dx, int algorithm, \
	  int mode)

#define DECLARE_CREATOR(name) int name(object *created);
#define DECLARE(name, ...) int name(__VA_ARGS__);
MIOPEN_CREATORS(DECLARE_CREATOR)
MIOPEN_IDLE_FUNCTIONS(DECLARE)
/* clang-format on */

/* Fails if a length is not positive. */
int miopenSet4dTensorDescriptor(object tensor, int type, int n, int c, int h, int w);

/* The next object is made at the same address. */
int miopenDestroyTensorDescriptor(object tensor);

#endif
