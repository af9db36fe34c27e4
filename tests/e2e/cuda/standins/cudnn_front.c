/* A stand-in libcudnn. Like the real one, it passes each call to the function of the same name in
 * a library that it loads on first use. */
#include <cudnn.h>
#include <dlfcn.h>

#define INNER(function) \
	((__typeof__(function) *)dlsym(dlopen("libcudnn_ops.so.9", RTLD_LAZY), #function))

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
	return INNER(cudnnCreate)(handle);
}

cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void *alpha,
			     cudnnTensorDescriptor_t a_descriptor, const void *a, const void *beta,
			     cudnnTensorDescriptor_t c_descriptor, void *c)
{
	return INNER(cudnnAddTensor)(handle, alpha, a_descriptor, a, beta, c_descriptor, c);
}
