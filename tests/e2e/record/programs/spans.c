/* Records spans with diagtrace_start and diagtrace_stop. */
#include <diagtrace.h>
#include <dirent.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/programs/steps.h"

#define ORDER 12

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);
void dgeqr2_(const int *m, const int *n, double *a, const int *lda, double *tau, double *work,
	     int *info);
void xerbla_(const char *name, const int *argument, size_t length);

static const int one = 1;

static void dot_times(int count, double x)
{
	for (int i = 0; i < count; i++)
		ddot_(&one, &x, &one, &x, &one);
}

/* It makes ORDER calls of dlarfg, which are soon only counted. */
static void factor(int order)
{
	double a[ORDER * ORDER];
	double tau[ORDER];
	double work[ORDER];
	int info;

	for (int i = 0; i < ORDER * ORDER; i++)
		a[i] = i * i % 17 + 1;
	dgeqr2_(&order, &order, a, &order, tau, work, &info);
}

STEP(start)
{
	printf("%d ", diagtrace_start(operand));
}

STEP(stop)
{
	printf("%d ", diagtrace_stop());
}

STEP(start_for_a_second)
{
	int (*start_for)(const char *path, uint32_t seconds) =
		(int (*)(const char *, uint32_t))dlsym(RTLD_DEFAULT, "diagtrace_start_for");

	printf("%d ", start_for(operand, 1));
}

STEP(dots)
{
	dot_times(number(operand), 1);
}

STEP(dot_of_nan)
{
	dot_times(1, NAN);
}

STEP(factors)
{
	for (int i = 0; i < number(operand); i++)
		factor(ORDER);
}

STEP(begin_region)
{
	printf("%d ", diagtrace_region_begin(operand));
}

STEP(end_region)
{
	printf("%d ", diagtrace_region_end());
}

STEP(pause_recording)
{
	diagtrace_pause();
}

STEP(set_variable)
{
	putenv((char *)operand);
}

STEP(sleep_ms)
{
	usleep(1000 * number(operand));
}

STEP(spin_ms)
{
	for (clock_t end = clock() + number(operand) * (CLOCKS_PER_SEC / 1000); clock() < end;)
		;
}

STEP(shell)
{
	fflush(stdout);
	REQUIRE(system(operand) == 0); // NOLINT(cert-env33-c)
}

static void *work_for_ever(void *unused)
{
	for (;;) {
		dot_times(20, 1);
		factor(ORDER);
	}
	return unused;
}

static void *work_briefly(void *unused)
{
	dot_times(3, 1);
	return unused;
}

static void *start_threads_for_ever(void *unused)
{
	for (pthread_t thread; pthread_create(&thread, NULL, work_briefly, NULL) == 0;)
		pthread_join(thread, NULL);
	return unused;
}

static pthread_t new_thread(void *(*routine)(void *))
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
	return thread;
}

STEP(keep_busy)
{
	new_thread(work_for_ever);
}

STEP(churn_threads)
{
	new_thread(start_threads_for_ever);
}

static void *fork_for_ever(void *unused)
{
	for (int status = 0; status == 0; wait(&status)) {
		if (fork() == 0) {
			dot_times(3, 1);
			_exit(0);
		}
	}
	abort();
	return unused;
}

STEP(churn_processes)
{
	new_thread(fork_for_ever);
}

/* The child calls on two threads until its parent ends. */
STEP(fork_busy_worker)
{
	if (fork() != 0)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	keep_busy(NULL);
	work_for_ever(NULL);
}

static void *fftw(const char *name)
{
	void *function = dlsym(dlopen("libfftw3.so.3", RTLD_NOW), name);

	REQUIRE(function != NULL);
	return function;
}

static void *plan;

STEP(make_plan)
{
	static double data[2 * 64];
	const unsigned estimate = 1U << 6;

	if (plan)
		((void (*)(void *))fftw("fftw_destroy_plan"))(plan);
	plan = ((void *(*)(int, double *, double *, int, unsigned))fftw("fftw_plan_dft_1d"))(
		number(operand), data, data, -1, estimate);
}

STEP(execute_plan)
{
	((void (*)(void *))fftw("fftw_execute"))(plan);
}

/* Makes some milliseconds of calls to OpenBLAS, with this count of threads. */
STEP(openblas)
{
	static double x[1000];
	const int n = 1000;
	void *library = dlopen("libopenblas.so.0", RTLD_NOW);

	REQUIRE(library != NULL);
	((void (*)(int))dlsym(library, "openblas_set_num_threads"))(number(operand));
	for (int i = 0; i < 20000; i++)
		((__typeof__(ddot_) *)dlsym(library, "ddot_"))(&n, x, &one, x, &one);
}

static sem_t has_entered;
static sem_t may_return;
static pthread_t held_thread;

void xerbla_(const char *name, const int *argument, size_t length)
{
	(void)name, (void)argument, (void)length;
	sem_post(&has_entered);
	sem_wait(&may_return);
	dot_times(1, 1);
}

static void *make_bad_call(void *unused)
{
	factor(-1);
	return unused;
}

/* Another thread stays inside dgeqr2 until `release`, and then calls ddot from there. */
STEP(hold)
{
	held_thread = new_thread(make_bad_call);
	sem_wait(&has_entered);
}

STEP(release)
{
	sem_post(&may_return);
	pthread_join(held_thread, NULL);
}

static pid_t worker;
static int requests[2];
static int replies[2];

STEP(serve)
{
	for (int count; read(STDIN_FILENO, &count, sizeof count) == sizeof count;) {
		dot_times(count, 1);
		REQUIRE(write(STDOUT_FILENO, "", 1) == 1);
	}
	exit(0);
}

/* The operand is `fork` or `spawn`. */
STEP(start_worker)
{
	const char *(*leader)(void) =
		(const char *(*)(void))dlsym(RTLD_DEFAULT, "diagtrace_leader");

	fflush(stdout);
	REQUIRE(pipe(requests) == 0 && pipe(replies) == 0);
	if (strcmp(operand, "spawn") == 0)
		setenv("DIAGTRACE_LEADER", leader(), 1);
	worker = fork();
	if (worker != 0)
		return;
	dup2(requests[0], STDIN_FILENO);
	dup2(replies[1], STDOUT_FILENO);
	close(requests[1]);
	if (strcmp(operand, "spawn") == 0)
		execl("/proc/self/exe", "spans", "serve", NULL);
	serve(NULL);
}

STEP(worker_dots)
{
	int count = number(operand);
	char reply;

	REQUIRE(write(requests[1], &count, sizeof count) == sizeof count);
	REQUIRE(read(replies[0], &reply, 1) == 1);
}

STEP(kill_worker)
{
	kill(worker, SIGKILL);
	waitpid(worker, NULL, 0);
}

STEP(end_worker)
{
	close(requests[1]);
	waitpid(worker, NULL, 0);
}

static void run_cycles(int first, int count)
{
	for (int cycle = first; cycle < first + count; cycle++) {
		char path[32];

		snprintf(path, sizeof path, "spans/%d/t.bin", cycle);
		REQUIRE(diagtrace_start(path) == DIAGTRACE_OK);
		dot_times(cycle % 50 + 1, 1);
		for (int i = 0; i < 20; i++)
			factor(ORDER);
		REQUIRE(diagtrace_stop() == DIAGTRACE_OK);
		dot_times(7, 1);
	}
}

STEP(cycles)
{
	run_cycles(0, number(operand));
}

struct footprint {
	long mapped_bytes;
	long descriptors;
};

static struct footprint footprint(void)
{
	struct footprint sum = {0};
	char line[4352];
	FILE *maps = fopen("/proc/self/maps", "r");
	DIR *folder = opendir("/proc/self/fd");

	REQUIRE(maps && folder);
	while (fgets(line, sizeof line, maps)) {
		char *end;

		sum.mapped_bytes -= (long)strtoul(line, &end, 16);
		sum.mapped_bytes += (long)strtoul(end + 1, NULL, 16);
		REQUIRE(!strstr(line, ".bin"));
	}
	while (readdir(folder))
		sum.descriptors++;
	fclose(maps);
	closedir(folder);
	return sum;
}

/* Prints what so many more cycles have added. */
STEP(measure_growth)
{
	const int first_cycles = 5;

	footprint();
	run_cycles(0, first_cycles);
	struct footprint before = footprint();
	run_cycles(first_cycles, number(operand));
	struct footprint after = footprint();
	printf("%ld bytes, %ld descriptors", after.mapped_bytes - before.mapped_bytes,
	       after.descriptors - before.descriptors);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"start", start},
		{"stop", stop},
		{"start-for-a-second", start_for_a_second},
		{"dots", dots},
		{"nan", dot_of_nan},
		{"factors", factors},
		{"begin", begin_region},
		{"end", end_region},
		{"pause", pause_recording},
		{"set", set_variable},
		{"sleep", sleep_ms},
		{"spin", spin_ms},
		{"shell", shell},
		{"keep-busy", keep_busy},
		{"churn", churn_threads},
		{"hold", hold},
		{"openblas", openblas},
		{"churn-forks", churn_processes},
		{"busy-worker", fork_busy_worker},
		{"plan", make_plan},
		{"execute", execute_plan},
		{"release", release},
		{"serve", serve},
		{"worker", start_worker},
		{"worker-dots", worker_dots},
		{"kill-worker", kill_worker},
		{"end-worker", end_worker},
		{"cycles", cycles},
		{"growth", measure_growth},
		{0},
	};

	(void)argc;
	sem_init(&has_entered, 0, 0);
	sem_init(&may_return, 0, 0);
	return take_steps(steps, argv);
}
