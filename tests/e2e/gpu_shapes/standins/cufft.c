/* A cuFFT that numbers its plans from 1 and reuses the numbers. Arrays on the simulated device must
 * cover all that the plan would touch, by the addressing in NVIDIA's manual. */
#include <cufftXt.h>

#include "cuda/standins/strict.h"

#define MOST_PLANS 16

static struct plan {
	bool is_taken;
	long long bytes[2][2]; /* by side, and then by whether it is in place */
} plans[MOST_PLANS];

struct side {
	const long long *embedding;
	long long stride;
	long long distance;
	cudaDataType type;
};

cufftResult cufftCreate(cufftHandle *handle)
{
	for (*handle = 1; plans[*handle].is_taken; ++*handle)
		REQUIRE(*handle + 1 < MOST_PLANS);
	plans[*handle] = (struct plan){.is_taken = true};
	return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan)
{
	plans[plan].is_taken = false;
	return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(UNUSED cufftHandle plan, UNUSED cudaStream_t stream)
{
	return CUFFT_SUCCESS;
}

static bool is_complex(cudaDataType type)
{
	return type == CUDA_C_16F || type == CUDA_C_16BF || type == CUDA_C_32F ||
	       type == CUDA_C_64F;
}

static long long bytes_of(cudaDataType type)
{
	return type == CUDA_C_16F || type == CUDA_C_16BF ? 4 : (long long)size_of(type);
}

static long long bytes_touched(int rank, const long long *n, long long batch, struct side side,
			       long long row, long long padded_row)
{
	long long last = 0;
	long long all = 1;

	for (int i = 0; i < rank; i++) {
		long long packed = i == rank - 1 ? padded_row : n[i];
		long long length = i == rank - 1 ? row : n[i];

		REQUIRE(!side.embedding || side.embedding[i] >= length);
		last = last * (side.embedding ? side.embedding[i] : packed) + length - 1;
		all *= packed;
	}
	last = side.embedding ? (batch - 1) * side.distance + last * side.stride
			      : (batch - 1) * all + last;
	return (last + 1) * bytes_of(side.type);
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *n, long long *inembed,
				long long istride, long long idist, cudaDataType inputtype,
				long long *onembed, long long ostride, long long odist,
				cudaDataType outputtype, long long batch, size_t *work_size,
				cudaDataType executiontype)
{
	struct side sides[] = {{onembed ? inembed : NULL, istride, idist, inputtype},
			       {inembed ? onembed : NULL, ostride, odist, outputtype}};
	bool is_real = !is_complex(inputtype) || !is_complex(outputtype);
	long long length = n[rank - 1];

	REQUIRE(plans[plan].is_taken && is_complex(executiontype));
	for (int i = 0; i < 2; i++) {
		bool is_halved = is_real && is_complex(sides[i].type);
		long long row = is_halved ? length / 2 + 1 : length;
		long long padded = is_real && !is_halved ? 2 * (length / 2 + 1) : row;

		plans[plan].bytes[i][false] = bytes_touched(rank, n, batch, sides[i], row, row);
		plans[plan].bytes[i][true] = bytes_touched(rank, n, batch, sides[i], row, padded);
	}
	*work_size = 0;
	return CUFFT_SUCCESS;
}

static cufftResult execute(cufftHandle plan, const void *input, const void *output)
{
	if (!plans[plan].is_taken)
		return CUFFT_INVALID_PLAN;
	if (is_on_host(input))
		return CUFFT_SUCCESS;
	REQUIRE(start_device());
	REQUIRE(has_bytes(input, plans[plan].bytes[0][input == output]));
	REQUIRE(has_bytes(output, plans[plan].bytes[1][input == output]));
	return launch();
}

/* The other planners keep no sizes, since only programs with arrays on the host call them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

cufftResult cufftPlan1d(cufftHandle *plan, int nx, cufftType type, int batch)
{
	return cufftCreate(plan);
}

cufftResult cufftPlan3d(cufftHandle *plan, int nx, int ny, int nz, cufftType type)
{
	return cufftCreate(plan);
}

cufftResult cufftPlanMany(cufftHandle *plan, int rank, int *n, int *inembed, int istride, int idist,
			  int *onembed, int ostride, int odist, cufftType type, int batch)
{
	return cufftCreate(plan);
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t *work_size)
{
	return CUFFT_SUCCESS;
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
				long long istride, long long idist, long long *onembed,
				long long ostride, long long odist, cufftType type, long long batch,
				size_t *work_size)
{
	return CUFFT_SUCCESS;
}

#define EXECUTES(function, input_type, output_type, ...) \
	cufftResult function(cufftHandle plan, input_type input, output_type output, \
			     ##__VA_ARGS__) \
	{ \
		return execute(plan, input, output); \
	}

EXECUTES(cufftExecC2C, cufftComplex *, cufftComplex *, int direction)
EXECUTES(cufftExecZ2Z, cufftDoubleComplex *, cufftDoubleComplex *, int direction)
EXECUTES(cufftExecR2C, cufftReal *, cufftComplex *)
EXECUTES(cufftExecD2Z, cufftDoubleReal *, cufftDoubleComplex *)
EXECUTES(cufftExecC2R, cufftComplex *, cufftReal *)
EXECUTES(cufftXtExec, void *, void *, int direction)
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
