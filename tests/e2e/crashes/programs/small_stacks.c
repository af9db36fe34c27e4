/* Calls the BLAS from threads with little stack. Sizes are in KiB. */
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/programs/steps.h"

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);
double dasum_(const int *n, const double *x, const int *incx);

static const struct step steps[];
static const int one = 1;
static const double seven = 7;
static void *closed_page;

STEP(dot)
{
	int n = number(operand);

	printf("dot %g\n", ddot_(&n, &seven, &one, &seven, &one));
}

STEP(bad_dot)
{
	closed_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	printf("dot %g\n", ddot_(&one, closed_page, &one, &seven, &one));
}

/* The operand is the library's path. */
STEP(getrf)
{
	enum {
		N = 300
	};
	static double a[N * N];
	static int pivots[N];
	int n = N;
	int info = -1;
	void (*dgetrf)(int *, int *, double *, int *, int *, int *) =
		dlsym(dlopen(operand, RTLD_NOW), "dgetrf_");

	for (int i = 0; i < N * N; i++)
		a[i] = drand48();
	dgetrf(&n, &n, a, &n, pivots, &info);
	printf("info %d\n", info);
}

static void *take_the_rest(void *unused)
{
	while (*remaining_steps)
		take_step(steps, *remaining_steps++);
	return unused;
}

STEP(thread)
{
	pthread_attr_t attributes;
	pthread_t id;

	pthread_attr_init(&attributes);
	REQUIRE(pthread_attr_setstacksize(&attributes, (size_t)number(operand) << 10) == 0);
	/* A large frame would jump the usual guard, into whatever lies beneath. */
	REQUIRE(pthread_attr_setguardsize(&attributes, 4 << 20) == 0);
	REQUIRE(pthread_create(&id, &attributes, take_the_rest, NULL) == 0);
	pthread_join(id, NULL);
}

STEP(openmp)
{
#pragma omp parallel num_threads(2)
	if (omp_get_thread_num() == 1)
		take_the_rest(NULL);
}

STEP(use_stack)
{
	volatile char array[(size_t)number(operand) << 10];

	array[0] = 0;
	take_the_rest(NULL);
	REQUIRE(array[0] == 0);
}

static void *wait_in_dasum(void *descriptor)
{
	dasum_(descriptor, &seven, &one);
	return NULL;
}

STEP(waiters)
{
	static int ends[2];
	pthread_t id;
	char byte;

	REQUIRE(pipe(ends) == 0);
	for (int i = 0; i < number(operand); i++)
		REQUIRE(pthread_create(&id, NULL, wait_in_dasum, &ends[1]) == 0 &&
			read(ends[0], &byte, 1) == 1);
}

static void handle(int signal_number, siginfo_t *info, void *context)
{
	stack_t stack;

	(void)context;
	sigaltstack(NULL, &stack);
	printf("signal %d code %d at the page %d, stack flags %d\n", signal_number, info->si_code,
	       info->si_addr == closed_page, stack.ss_flags);
	if (info->si_code <= 0)
		return;
	if (info->si_addr != closed_page)
		_exit(3);
	mprotect(closed_page, 1, PROT_READ);
}

STEP(handler)
{
	struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};

	REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0);
}

STEP(own_stack)
{
	static char stack[1 << 17];

	REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
}

STEP(send)
{
	REQUIRE(raise(SIGSEGV) == 0);
}

STEP(look)
{
	struct sigaction action;
	stack_t stack;

	REQUIRE(sigaction(SIGSEGV, NULL, &action) == 0 && sigaltstack(NULL, &stack) == 0);
	printf("default %d own %d flags %#x, stack flags %d size %zu\n",
	       action.sa_handler == SIG_DFL, action.sa_sigaction == handle, action.sa_flags,
	       stack.ss_flags, stack.ss_size);
}

STEP(reset)
{
	printf("was default %d\n", signal(SIGSEGV, SIG_DFL) == SIG_DFL);
}

/* What the kernel says, which no hook can hide. */
STEP(caught)
{
	FILE *status = fopen("/proc/self/status", "re");
	char line[256];

	REQUIRE(status != NULL);
	while (fgets(line, sizeof line, status))
		if (strncmp(line, "SigCgt:", strlen("SigCgt:")) == 0)
			printf("caught %llu\n",
			       strtoull(line + strlen("SigCgt:"), NULL, 16) >> (SIGSEGV - 1) & 1);
	fclose(status);
}

static const struct step steps[] = {{"dot", dot},
				    {"bad-dot", bad_dot},
				    {"getrf", getrf},
				    {"thread", thread},
				    {"openmp", openmp},
				    {"use-stack", use_stack},
				    {"waiters", waiters},
				    {"handler", handler},
				    {"own-stack", own_stack},
				    {"send", send},
				    {"look", look},
				    {"reset", reset},
				    {"caught", caught},
				    {0}};

int main(int argc, char **argv)
{
	(void)argc;
	return take_steps(steps, argv);
}
