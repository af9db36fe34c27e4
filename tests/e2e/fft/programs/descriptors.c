/* Uses the DFTI of the MKL that its argument names, from C and as Fortran would. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	NUMBER_OF_TRANSFORMS = 7,
	CONJUGATE_EVEN_STORAGE = 10,
	PLACEMENT = 11,
	INPUT_DISTANCE = 14,
	OUTPUT_DISTANCE = 15,
	COMPLEX = 32,
	REAL = 33,
	DOUBLE = 36,
	COMPLEX_COMPLEX = 39,
	NOT_INPLACE = 44,
};

static void *library;
static double a[1024] = {1, 2, 3, 4}, b[1024];

static void check(int status, const char *name)
{
	if (status != 0) {
		printf("%s gave %d\n", name, status);
		exit(1);
	}
}

#define CALL(name, ...) \
	check((__extension__(int (*)(void *, ...)) dlsym(library, name))(__VA_ARGS__), name)

int main(int argc, char **argv)
{
	void *plan;
	void *copy;
	library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
	if (!library)
		return 2;
	CALL("DftiCreateDescriptor_d_md", &plan, COMPLEX, 2L, (long[]){8, 12});
	CALL("DftiCommitDescriptor", plan);
	CALL("DftiComputeForward", plan, a);
	CALL("DftiCopyDescriptor", plan, &copy);
	CALL("DftiComputeBackward", copy, a);
	CALL("DftiFreeDescriptor", &plan);

	CALL("DftiCreateDescriptor_s_1d", &plan, REAL, 16L);
	CALL("DftiSetValue", plan, PLACEMENT, NOT_INPLACE);
	CALL("DftiSetValue", plan, CONJUGATE_EVEN_STORAGE, COMPLEX_COMPLEX);
	CALL("DftiSetValue", plan, NUMBER_OF_TRANSFORMS, 3L);
	CALL("DftiSetValue", plan, INPUT_DISTANCE, 16L);
	CALL("DftiSetValue", plan, OUTPUT_DISTANCE, 9L);
	CALL("DftiCommitDescriptor", plan);
	CALL("DftiComputeForward", plan, b, b + 512);
	CALL("DftiSetValue", plan, INPUT_DISTANCE, 10L);
	CALL("DftiSetValue", plan, OUTPUT_DISTANCE, 16L);
	CALL("DftiCommitDescriptor", plan);
	CALL("DftiComputeBackward", plan, b + 512, b);

	CALL("dfti_create_descriptor_highd_", &plan, &(int){DOUBLE}, &(int){COMPLEX}, &(int){2},
	     (int[]){4, 6});
	CALL("dfti_commit_descriptor_external_", &plan);
	CALL("dfti_compute_forward_z_", &plan, a);
	CALL("dfti_free_descriptor_external_", &plan);
	printf("%.6f\n", a[2]);
	return 0;
}
