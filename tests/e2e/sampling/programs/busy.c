/* Steps that use known amounts of CPU time, and that print the kernel's own account of it. */
#include "sampling/programs/spin.h"
#include "support/programs/inside_dgemv.h"
#include "support/programs/steps.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define RIVALS 4

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static long long ended_threads_wait_ns;
static const char *file_to_await;

STEP(dot)
{
	const int one = 1;
	const double x = 2;

	REQUIRE(ddot_(&one, &x, &one, &x, &one) == 4);
}

STEP(spin_in_blas)
{
	const int n = 1000000;
	const int stride = 0;
	const double x = 1;

	for (long end = thread_cpu_ms() + number(operand); thread_cpu_ms() < end;)
		REQUIRE(ddot_(&n, &x, &stride, &x, &stride) == n);
}

STEP(spin_in_program)
{
	spin(number(operand));
}

void refine(long ms) __asm__("_ZN4mesh12_GLOBAL__N_16refineEl");

__attribute__((noinline)) void refine(long ms)
{
	spin(ms);
}

STEP(spin_in_cxx)
{
	refine(number(operand));
}

STEP(call_library)
{
	spin_in_library(number(operand));
}

static long ms_inside_call;

static void spin_inside_call(void)
{
	spin(ms_inside_call);
}

STEP(spin_in_call)
{
	ms_inside_call = number(operand);
	inside_dgemv(spin_inside_call);
}

static void spin_and_die(void)
{
	spin(ms_inside_call);
	raise(SIGKILL);
}

STEP(die_in_call)
{
	ms_inside_call = number(operand);
	inside_dgemv(spin_and_die);
}

STEP(die)
{
	raise(SIGKILL);
}

static long long own_wait_ns(void)
{
	char text[96] = "";
	FILE *file = fopen("/proc/thread-self/schedstat", "re");

	REQUIRE(file && fgets(text, sizeof(text), file) && fclose(file) == 0);
	return strtoll(text + strcspn(text, " "), NULL, 10);
}

static void *compete(void *makes_call)
{
	if (makes_call)
		dot("");
	spin(60);
	__atomic_add_fetch(&ended_threads_wait_ns, own_wait_ns(), __ATOMIC_RELAXED);
	return NULL;
}

/* Threads share one core, and end. With an operand, each first makes a call. */
STEP(rivals)
{
	cpu_set_t one_core;
	pthread_t threads[RIVALS];

	CPU_ZERO(&one_core);
	CPU_SET(sched_getcpu(), &one_core);
	REQUIRE(sched_setaffinity(0, sizeof(one_core), &one_core) == 0);
	for (int i = 0; i < RIVALS; i++)
		REQUIRE(pthread_create(&threads[i], NULL, compete, *operand ? threads : NULL) == 0);
	for (int i = 0; i < RIVALS; i++)
		REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void *spin_in_thread(void *ms)
{
	spin_in_library(number(ms));
	return NULL;
}

/* Two threads spin at once. It prints the wall time that they took, in nanoseconds. */
STEP(pool)
{
	struct timespec start;
	struct timespec end;
	pthread_t other;

	clock_gettime(CLOCK_MONOTONIC, &start);
	REQUIRE(pthread_create(&other, NULL, spin_in_thread, (void *)operand) == 0);
	spin_in_library(number(operand));
	REQUIRE(pthread_join(other, NULL) == 0);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}

static long long ns_of(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

STEP(print_usage)
{
	struct rusage usage;

	REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
	printf("{\"pid\": %d, \"cpu_ns\": %lld, \"cpu_wait_ns\": %lld}\n", (int)getpid(),
	       ns_of(usage.ru_utime) + ns_of(usage.ru_stime),
	       ended_threads_wait_ns + own_wait_ns());
}

/* The child takes the remaining steps, and the parent exits once it has. */
STEP(fork_and_wait)
{
	pid_t child = fork();

	if (child == 0)
		return;
	REQUIRE(child > 0 && waitpid(child, NULL, 0) == child);
	exit(0);
}

STEP(exec_remaining_steps)
{
	*--remaining_steps = "busy";
	execv("/proc/self/exe", remaining_steps);
	require(false, "exec");
}

/* Stdio is flushed after every exit handler and destructor, so the trace has its exit by now. */
static ssize_t await_and_call(void *cookie, const char *bytes, size_t size)
{
	(void)cookie, (void)bytes;
	REQUIRE(fclose(fopen("lingering", "we")) == 0);
	for (int tries = 0; tries < 6000 && access(file_to_await, F_OK) != 0; tries++)
		usleep(10000);
	dot("");
	return (ssize_t)size;
}

STEP(linger_at_exit)
{
	file_to_await = operand;
	fputc('.', fopencookie(NULL, "w", (cookie_io_functions_t){.write = await_and_call}));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"dot", dot},
		{"spin", spin_in_program},
		{"dots", spin_in_blas},
		{"library", call_library},
		{"cxx", spin_in_cxx},
		{"in-call", spin_in_call},
		{"die-in-call", die_in_call},
		{"die", die},
		{"rivals", rivals},
		{"pool", pool},
		{"usage", print_usage},
		{"fork", fork_and_wait},
		{"exec", exec_remaining_steps},
		{"linger-until", linger_at_exit},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
