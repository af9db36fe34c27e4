/* Uses diagtrace.h. It is also compiled as C++. Each function of the API prints its status. */
#include <diagtrace.h>
#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/programs/steps.h"

#ifdef __cplusplus
extern "C" {
#endif
double cblas_ddot(int n, const double *x, int incx, const double *y, int incy);
#include "support/programs/fortran_routines.h"
#include "support/programs/inside_dgemv.h"
#ifdef __cplusplus
}
#endif

static const int one = 1;
static double numbers[64];

#define STATUS_STEP(name, call) \
	STEP(name) \
	{ \
		printf("%d", (int)(call)); \
		fflush(stdout); \
	}

STATUS_STEP(begin, diagtrace_begin())
STATUS_STEP(end, diagtrace_end())
STATUS_STEP(layer, diagtrace_set_layer_mode(number(operand)))
STATUS_STEP(levels, diagtrace_set_max_levels(number(operand)))
STATUS_STEP(defaults, diagtrace_restore_defaults())
STATUS_STEP(write_profile, diagtrace_write_profile())
STATUS_STEP(flush_profile, diagtrace_flush_profile())
STATUS_STEP(pause_recording, diagtrace_pause())
STATUS_STEP(resume, diagtrace_resume())
STATUS_STEP(open_region, diagtrace_region_begin(operand))
STATUS_STEP(close_region, diagtrace_region_end())

STEP(dot)
{
	int n = number(operand);
	ddot_(&n, numbers, &one, numbers, &one);
}

STEP(nested_dot)
{
	cblas_ddot(number(operand), numbers, 1, numbers, 1);
}

STEP(query)
{
	const int ask = -1;
	int info;
	dgetri_(&one, numbers, &one, &one, numbers + 1, &ask, &info);
}

/* Printing 0.1 is inexact, and rounding upwards would print it as 0.10000000000000001. */
STEP(fussy_scale)
{
	const double alpha = 0.1;
	const int none = 0;
	REQUIRE(setlocale(LC_ALL, "") != NULL);
	char point = *localeconv()->decimal_point;
	fesetround(FE_UPWARD);
	feclearexcept(FE_ALL_EXCEPT);
	int traps = feenableexcept(FE_ALL_EXCEPT) < 0 ? 0 : FE_ALL_EXCEPT;
	errno = EDOM;
	dscal_(&none, &alpha, numbers, &one);
	REQUIRE(errno == EDOM && fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
	REQUIRE(fedisableexcept(FE_ALL_EXCEPT) == traps);
	REQUIRE(*localeconv()->decimal_point == point);
	putchar(point);
}

static void *many_dots(void *unused)
{
	for (int i = 0; i < 200; i++)
		dot("7");
	return unused;
}

/* Two processes of four threads, each with the least stack that it may have. */
STEP(crowd)
{
	pid_t child = fork();
	pthread_t threads[4];
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	for (int i = 0; i < 4; i++)
		REQUIRE(pthread_create(&threads[i], &attributes, many_dots, NULL) == 0);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	if (child == 0)
		exit(0);
	int status;
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

STEP(child_dot)
{
	pid_t child = fork();
	if (child == 0) {
		nested_dot(operand);
		exit(0);
	}
	REQUIRE(waitpid(child, NULL, 0) == child);
}

STEP(send_signal)
{
	raise(SIGUSR2);
}

static void switch_between_dots(void)
{
	dot("2");
	raise(SIGUSR2);
	dot("3");
}

STEP(signal_inside)
{
	inside_dgemv(switch_between_dots);
}

static void misuse_regions(void)
{
	close_region("");
	open_region("forgotten");
	dot("2");
}

STEP(region_inside)
{
	inside_dgemv(misuse_regions);
}

static void ignore(int signal_number)
{
	(void)signal_number;
}

STEP(own_handler)
{
	signal(SIGUSR2, ignore);
}

/* This runs before any library is initialised. */
static void early_handler(int argc, char **argv, char **environment)
{
	(void)environment;
	if (argc > 1 && strcmp(argv[1], "own_handler=early") == 0)
		own_handler("");
}

__attribute__((used, section(".preinit_array"))) static void (*early)(int, char **,
								      char **) = early_handler;

STEP(restarts)
{
	struct sigaction action;
	REQUIRE(sigaction(SIGUSR2, NULL, &action) == 0 && (action.sa_flags & SA_RESTART));
}

STEP(break_stderr)
{
	int ends[2];
	REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
}

STEP(limit_files)
{
	struct rlimit limit = {(rlim_t)number(operand), (rlim_t)number(operand)};
	REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"begin", begin},
		{"end", end},
		{"layer", layer},
		{"levels", levels},
		{"defaults", defaults},
		{"write", write_profile},
		{"flush", flush_profile},
		{"pause", pause_recording},
		{"resume", resume},
		{"open", open_region},
		{"close", close_region},
		{"dot", dot},
		{"nested", nested_dot},
		{"query", query},
		{"fussy_scale", fussy_scale},
		{"crowd", crowd},
		{"child", child_dot},
		{"signal", send_signal},
		{"signal_inside", signal_inside},
		{"region_inside", region_inside},
		{"own_handler", own_handler},
		{"restarts", restarts},
		{"break_stderr", break_stderr},
		{"limit_files", limit_files},
		{NULL, NULL},
	};
	(void)argc;
	return take_steps(steps, argv);
}
