/* Functions that give out cuBLAS handles, which only the stand-ins have. Include cublas.h or
 * cublas_v2.h first. */
#ifndef DIAGTRACE_STANDIN_CUBLAS_PRIVATE_H
#define DIAGTRACE_STANDIN_CUBLAS_PRIVATE_H

/* Makes a handle where no tracer can see it. */
cublasStatus_t standin_cublas_create(cublasHandle_t *handle, cublasPointerMode_t mode);

/* The stand-in cuSOLVER lends out the cuBLAS handle that it made last. */
cublasHandle_t standin_solvers_handle(void);

#endif
