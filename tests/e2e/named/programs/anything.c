/* Each argument names a step that calls libanything.so. A wrong result ends the program. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "../standins/anything.h"

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *condition)
{
	if (!holds) {
		printf("wrong: %s\n", condition);
		exit(1);
	}
}

#ifdef __x86_64__
__attribute__((target("avx"))) static void pass_vector4(void)
{
	vector4 v = {1, 2, 3, 4};
	vector4 sum = any_vector4(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v, 9 * v);
	for (int i = 0; i < 4; i++)
		CHECK(sum[i] == 45 * (i + 1));
}

__attribute__((target("avx512f"))) static void pass_vector8(void)
{
	vector8 v = {1, 2, 3, 4, 5, 6, 7, 8};
	vector8 sum = any_vector8(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v, 9 * v);
	for (int i = 0; i < 8; i++)
		CHECK(sum[i] == 45 * (i + 1));
}
#endif

#define PAIRS_4(n) \
	(n) + 1L, (n) + 1.5, (n) + 2L, (n) + 2.5, (n) + 3L, (n) + 3.5, (n) + 4L, (n) + 4.5
#define PAIRS_20(n) \
	PAIRS_4(n), PAIRS_4((n) + 4), PAIRS_4((n) + 8), PAIRS_4((n) + 12), PAIRS_4((n) + 16)

static void values(void)
{
	struct words words;
	for (int i = 0; i < 32; i++)
		words.each[i] = i + 1;
	CHECK(any_words(words) == 32 * 33 * 65 / 6);
	CHECK(any_variadic(20, PAIRS_20(0)) == 2 * 2870 + 105);
	CHECK(any_variadic(40, PAIRS_20(0), PAIRS_20(20)) == 2 * 22140 + 410);
	struct pair pair = any_pair(1, 2);
	CHECK(pair.first == 2 && pair.second == 1);
	struct quad quad = any_quad((struct quad){{1, 2, 3, 4}});
	CHECK(quad.parts[0] == 4 && quad.parts[1] == 3 && quad.parts[2] == 2 && quad.parts[3] == 1);
	long double complex number = any_long_complex(1, 2);
	CHECK(creall(number) == 1.0L / 3 && cimagl(number) == 2.0L / 7);
	vector2 sum = any_vector2((vector2){1, 2}, (vector2){3, 4});
	CHECK(sum[0] == 7 && sum[1] == 10);
	CHECK(any_indirect(4) == 8);
	errno = EDOM;
	CHECK(any_errno(ERANGE) == EDOM && errno == ERANGE);
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx"))
		pass_vector4();
	if (__builtin_cpu_supports("avx512f"))
		pass_vector8();
#endif
}

static void leaf(void)
{
	CHECK(any_leaf() == 7);
}

/* Runs on a stack that ends `gap` bytes below a page's edge. */
static void run_below_edge(void (*step)(void), size_t gap, int protection_above)
{
	const size_t size = 1 << 18;
	char *stack =
		mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t outer;
	ucontext_t inner;
	CHECK(mprotect(stack + size, size, protection_above) == 0 && getcontext(&inner) == 0);
	inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size - gap};
	inner.uc_link = &outer;
	makecontext(&inner, step, 0);
	CHECK(swapcontext(&outer, &inner) == 0);
	munmap(stack, 2 * size);
}

static void stack_top(void)
{
	for (size_t gap = 0; gap < 1280; gap += 16)
		run_below_edge(leaf, gap, PROT_NONE);
}

/* The arguments straddle a page's edge at every possible place. */
static void page_edges(void)
{
	for (size_t gap = 0; gap < 4096; gap += 16)
		run_below_edge(values, gap, PROT_READ);
}

static void recursion(void)
{
	CHECK(any_depth(3) == 3);
}

static void deep(void)
{
	CHECK(any_depth(5000) == 5000);
}

static void *many_leaves(void *unused)
{
	for (int i = 0; i < 500; i++)
		leaf();
	return unused;
}

static void threads(void)
{
	pthread_t all[4];
	for (int i = 0; i < 4; i++)
		CHECK(pthread_create(&all[i], NULL, many_leaves, NULL) == 0);
	for (int i = 0; i < 4; i++)
		pthread_join(all[i], NULL);
}

static pid_t child;

static void start_child(void)
{
	child = fork();
}

static void forked(void)
{
	int status;
	any_callback(start_child);
	leaf();
	if (child == 0)
		exit(0);
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static jmp_buf target;

static void jump_out(void)
{
	longjmp(target, 1);
}

static void jump(void)
{
	if (!setjmp(target))
		any_callback(jump_out);
	leaf();
}

static void addresses(void)
{
	int (*volatile function)(void) = any_leaf;
	Dl_info info;
	CHECK(function == any_leaf_alias && (void *)function == dlsym(RTLD_NEXT, "any_leaf"));
	CHECK(dladdr((void *)any_pair, &info) && strstr(info.dli_fname, "libanything") &&
	      info.dli_sname && strcmp(info.dli_sname, "any_pair") == 0);
	CHECK(any_is_compared(any_compared));
}

static void mesh(void)
{
	for (int i = 0; i < 2; i++) {
		void *library = dlopen("libanything-mesh.so", RTLD_LAZY);
		CHECK(library && ((int (*)(void))dlsym(library, "mesh_run"))() == 42);
		dlclose(library);
	}
}

static void finish(void)
{
	exit(0);
}

static void leave(void)
{
	any_callback(finish);
}

static void nap(void)
{
	usleep(20000);
}

#ifdef WITH_BLAS
double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static void dot(void)
{
	const int one = 1;
	const double x = 3;
	CHECK(ddot_(&one, &x, &one, &x, &one) == 9);
}

static void blas(void)
{
	any_callback(dot);
}
#endif

#define STEP(name) \
	if (strcmp(argv[i], #name) == 0) \
	name()

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		STEP(values);
		STEP(leaf);
		STEP(stack_top);
		STEP(page_edges);
		STEP(recursion);
		STEP(deep);
		STEP(threads);
		STEP(forked);
		STEP(jump);
		STEP(addresses);
		STEP(mesh);
		STEP(leave);
		STEP(nap);
#ifdef WITH_BLAS
		STEP(blas);
#endif
	}
	puts("done");
	return 0;
}
