/* Starts a copy of itself that solves equations, and kills it from outside. The file `returned` has
 * a count for each solver, stored after each call has returned. Solver i uses lda = 2 + i. */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/programs/fortran_routines.h"
#include "support/programs/steps.h"

#define SOLVERS 3
#define SOLVES_OF_A_BRIEF_THREAD 100
/* The entries and exits of the system calls that map a new chunk and close the file. */
#define STOPS_AFTER_GROWTH 6

static volatile uint64_t *returned;

static void solve(int solver, long count)
{
	const int n = 2;
	const int one = 1;
	const int lda = n + solver;

	for (; count != 0; count--) {
		double a[2 * (2 + SOLVERS)] = {1};
		double b[] = {1, 1};
		int pivots[2];
		int info;

		a[lda + 1] = 1;
		dgesv_(&n, &one, a, &lda, pivots, b, &n, &info);
		returned[solver]++;
	}
}

/* Maps the counts and stops just before the first call, so that the parent can time its kill. */
static void get_ready(void)
{
	size_t size = SOLVERS * sizeof *returned;
	int file = open("returned", O_RDWR | O_CREAT | O_TRUNC, 0666);

	REQUIRE(file >= 0 && ftruncate(file, (off_t)size) == 0);
	returned = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	REQUIRE(returned != MAP_FAILED && raise(SIGSTOP) == 0);
}

static void *solve_briefly(void *unused)
{
	solve(2, SOLVES_OF_A_BRIEF_THREAD);
	return unused;
}

static void *solve_in_brief_threads(void *unused)
{
	pthread_t thread;

	while (pthread_create(&thread, NULL, solve_briefly, NULL) == 0)
		pthread_join(thread, NULL);
	return unused;
}

static void *solve_for_ever(void *unused)
{
	solve(1, LONG_MAX);
	return unused;
}

STEP(solve_in_threads)
{
	pthread_t thread;

	get_ready();
	REQUIRE(pthread_create(&thread, NULL, solve_for_ever, NULL) == 0);
	REQUIRE(pthread_create(&thread, NULL, solve_in_brief_threads, NULL) == 0);
	solve(0, LONG_MAX);
}

STEP(solve_under_ptrace)
{
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0) {
		puts("no ptrace");
		exit(0);
	}
	get_ready();
	solve(0, 3000);
}

STEP(solve_unharmed)
{
	static uint64_t counts[SOLVERS];

	returned = counts;
	solve(0, number(operand));
}

static bool has_stopped(pid_t child)
{
	int status = 0;

	REQUIRE(waitpid(child, &status, WUNTRACED) == child);
	return WIFSTOPPED(status);
}

static pid_t start(const char *step)
{
	pid_t child = fork();

	if (child == 0) {
		execl("/proc/self/exe", "killed", step, NULL);
		require(false, "exec");
	}
	REQUIRE(child > 0);
	return child;
}

static void kill_and_wait(pid_t child)
{
	int status = 0;

	REQUIRE(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
	REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
	puts("killed");
}

STEP(kill_after_us)
{
	pid_t child = start("solve-in-threads");

	REQUIRE(has_stopped(child) && kill(child, SIGCONT) == 0);
	usleep(number(operand));
	kill_and_wait(child);
}

/* Counts the stops at system calls that follow the making or the growth of the trace. Past the last
 * of them, it lets the child finish and prints nothing. */
STEP(kill_at_stop)
{
	pid_t child = start("solve-under-ptrace");
	off_t known_size = -1;
	int to_count = 0;

	for (int left = number(operand); has_stopped(child);) {
		struct stat trace;

		if (stat("trace.bin", &trace) == 0 && trace.st_size != known_size) {
			known_size = trace.st_size;
			to_count = STOPS_AFTER_GROWTH;
		}
		if (to_count-- > 0 && to_count % 2 == 1 && left-- == 0) {
			kill_and_wait(child);
			return;
		}
		REQUIRE(ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0);
	}
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"after-us", kill_after_us},
		{"at-stop", kill_at_stop},
		{"solve", solve_unharmed},
		{"solve-in-threads", solve_in_threads},
		{"solve-under-ptrace", solve_under_ptrace},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
