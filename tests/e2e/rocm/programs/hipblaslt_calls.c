/* Steps that call hipBLASLt. Their operands are the library's own numbers, with commas between. */
#include "rocm/standins/hipblaslt_api.h"
#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

#define MOST_NUMBERS 5
#define DEVICE ((void *)0xbeef00000000)
#define SUCCEED(call) REQUIRE((call) == 0)

static void *handle;
static void *product;
static void *layouts[4];
static const void *alpha;
static const void *beta;

static const int64_t *numbers(const char *operand)
{
	static int64_t values[MOST_NUMBERS];

	for (size_t i = 0; i < MOST_NUMBERS; i++) {
		char *end;
		values[i] = strtoll(operand, &end, 0);
		operand = end + (*end == ',');
	}
	return values;
}

/* COMPUTE_TYPE,SCALE_TYPE */
STEP(describe)
{
	const int64_t *given = numbers(operand);
	if (product)
		SUCCEED(hipblasLtMatmulDescDestroy(product));
	SUCCEED(hipblasLtMatmulDescCreate(&product, (int)given[0], (int)given[1]));
	alpha = before_guard_page(&(float){0.5F}, sizeof(float));
	beta = before_guard_page(&(float){0}, sizeof(float));
}

/* ATTRIBUTE,VALUE,SIZE. The value ends at an unreadable page, to catch a longer read. */
STEP(set)
{
	const int64_t *given = numbers(operand);
	size_t size = (size_t)given[2];
	if (hipblasLtMatmulDescSetAttribute(product, (int)given[0],
					    before_guard_page(&given[1], size), size) != 0)
		puts("refused");
}

/* MATRIX,TYPE,ROWS,COLUMNS,LD, where A is matrix 0. */
STEP(lay_out)
{
	const int64_t *given = numbers(operand);
	void **layout = &layouts[given[0]];
	if (*layout)
		SUCCEED(hipblasLtMatrixLayoutDestroy(*layout));
	SUCCEED(hipblasLtMatrixLayoutCreate(layout, (int)given[1], (uint64_t)given[2],
					    (uint64_t)given[3], given[4]));
}

/* MATRIX,ATTRIBUTE,VALUE,SIZE */
STEP(set_layout)
{
	const int64_t *given = numbers(operand);
	size_t size = (size_t)given[3];
	SUCCEED(hipblasLtMatrixLayoutSetAttribute(layouts[given[0]], (int)given[1],
						  before_guard_page(&given[2], size), size));
}

STEP(scale_in_double)
{
	alpha = before_guard_page(&(double){0.1}, sizeof(double));
	beta = before_guard_page(&(double){0.2}, sizeof(double));
}

STEP(move_alpha)
{
	alpha = DEVICE;
}

STEP(move_beta)
{
	beta = DEVICE;
}

STEP(copy)
{
	void *source = product;
	SUCCEED(hipblasLtMatmulDescCreate(&product, 2, 0));
	SUCCEED(copy_matmul(source, product));
	SUCCEED(hipblasLtMatmulDescDestroy(source));
}

STEP(forget)
{
	SUCCEED(hipblasLtMatmulDescDestroy(product));
}

STEP(matmul)
{
	SUCCEED(hipblasLtMatmul(handle, product, alpha, DEVICE, layouts[0], DEVICE, layouts[1],
				beta, DEVICE, layouts[2], DEVICE, layouts[3], NULL, DEVICE, 4096,
				(void *)0x5100));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"describe", describe},
		{"set", set},
		{"layout", lay_out},
		{"set-layout", set_layout},
		{"doubles", scale_in_double},
		{"device-alpha", move_alpha},
		{"device-beta", move_beta},
		{"copy", copy},
		{"forget", forget},
		{"matmul", matmul},
		{0},
	};

	(void)argc;
	SUCCEED(hipblasLtCreate(&handle));
	return take_steps(steps, argv);
}
