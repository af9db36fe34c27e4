/* Many threads, signals and cancellations at once. How many calls fit in between differs from run
 * to run, so at exit the counts go to the file `counts`, as JSON. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/programs/fortran_routines.h"
#include "support/programs/steps.h"
#include "support/programs/tagged_dot.h"

#define AT_ONCE 4
#define CALLS_PER_THREAD 100
#define LOADS_PER_THREAD 10
#define STACK_SIZE (256 << 10)
#define SIGNAL_INTERVAL_NS 100000

/* Relaxed, or the counting itself would hide races from ThreadSanitizer. */
#define INCREMENT(counter) atomic_fetch_add_explicit(&(counter), 1, memory_order_relaxed)

static struct calls {
	atomic_long begun;
	atomic_long returned;
} dots, sums;

static struct usage {
	long mappings;
	long kib;
} in_crowd, at_exit;

static void counted_dot(void)
{
	INCREMENT(dots.begun);
	REQUIRE(tagged_dot(1) == 1);
	INCREMENT(dots.returned);
}

static struct usage measure_usage(void)
{
	FILE *maps = fopen("/proc/self/smaps", "re");
	struct usage usage = {0};
	char line[512];

	REQUIRE(maps != NULL);
	while (fgets(line, sizeof line, maps)) {
		if (strncmp(line, "Rss:", strlen("Rss:")) == 0) {
			usage.mappings++;
			usage.kib += number(line + strlen("Rss:"));
		}
	}
	fclose(maps);
	return usage;
}

static void run_threads(int count, void *(*body)(void *), const void *operand)
{
	pthread_t *threads = calloc(count, sizeof *threads);
	pthread_attr_t attributes;

	REQUIRE(threads && pthread_attr_init(&attributes) == 0);
	REQUIRE(pthread_attr_setstacksize(&attributes, 8 * STACK_SIZE) == 0);
	for (int i = 0; i < count; i++)
		REQUIRE(pthread_create(&threads[i], &attributes, body, (void *)operand) == 0);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	pthread_attr_destroy(&attributes);
	free(threads);
}

static void *call_briefly(void *unused)
{
	for (int i = 0; i < CALLS_PER_THREAD; i++)
		counted_dot();
	return unused;
}

static void *start_one_after_another(void *total)
{
	for (int i = number(total) / AT_ONCE; i > 0; i--)
		run_threads(1, call_briefly, NULL);
	return NULL;
}

STEP(come_and_go)
{
	run_threads(AT_ONCE, start_one_after_another, operand);
}

static pthread_barrier_t everyone;

static void *call_in_crowd(void *unused)
{
	call_briefly(NULL);
	if (pthread_barrier_wait(&everyone) != 0)
		in_crowd = measure_usage();
	pthread_barrier_wait(&everyone);
	return call_briefly(unused);
}

STEP(crowd)
{
	REQUIRE(pthread_barrier_init(&everyone, NULL, number(operand)) == 0);
	run_threads(number(operand), call_in_crowd, NULL);
}

/* Each thread loads a different library. ThreadSanitizer does not see the loader's lock, and would
 * report a race on a shared one. */
static void *load_call_unload(void *folder)
{
	static const char *const names[AT_ONCE] = {"one", "two", "text-symbols", "sysv-hash"};
	static atomic_int taken;
	const int zero = 0;
	char path[4096];

	snprintf(path, sizeof path, "%s/libblas-%s.so", (char *)folder, names[INCREMENT(taken)]);
	for (int i = 0; i < LOADS_PER_THREAD; i++) {
		void *library = dlopen(path, RTLD_NOW);

		REQUIRE(library != NULL);
		INCREMENT(dots.begun);
		((__typeof__(ddot_) *)dlsym(library, "ddot_"))(&zero, NULL, &zero, NULL, &zero);
		INCREMENT(dots.returned);
		dlclose(library);
	}
	return NULL;
}

STEP(reload)
{
	run_threads(AT_ONCE, load_call_unload, operand);
}

static bool handlers_jump;
static enum {
	SAME,
	LOWER,
	HIGHER
} handlers_stack;
static _Thread_local volatile int signals_left;
static _Thread_local sigjmp_buf restart;

static void call_from_handler(int signal_number)
{
	const int one = 1;
	const double value = 2;

	if (signals_left == 0)
		return;
	signals_left--;
	INCREMENT(sums.begun);
	REQUIRE(dasum_(&one, &value, &one) == value);
	INCREMENT(sums.returned);
	if (handlers_jump)
		siglongjmp(restart, signal_number);
}

static __attribute__((noinline)) void call_until_no_signals_are_left(timer_t timer)
{
	static const struct timespec interval = {0, SIGNAL_INTERVAL_NS};
	static const struct timespec never = {0, 0};

	/* Handlers that jump would pile up on the stack if the next signal came during the jump. */
	(void)sigsetjmp(restart, 1);
	timer_settime(timer, 0, &(struct itimerspec){handlers_jump ? never : interval, interval},
		      NULL);
	while (signals_left > 0) {
		counted_dot();
		/* ThreadSanitizer holds a signal back until the thread calls libc. */
		if (atomic_load_explicit(&dots.begun, memory_order_relaxed) % 256 == 0)
			(void)time(NULL);
	}
	timer_delete(timer);
}

/* Most of the loop's time is the tracer's, so most of the signals interrupt it. */
static void *call_under_signals(void *count)
{
	static char lower[AT_ONCE][STACK_SIZE];
	static atomic_int taken;
	char higher[STACK_SIZE];
	stack_t stack = {.ss_sp = handlers_stack == HIGHER ? higher : lower[taken++ % AT_ONCE],
			 .ss_size = STACK_SIZE};
	stack_t earlier;
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
				 .sigev_signo = SIGALRM,
				 ._sigev_un._tid = (pid_t)syscall(SYS_gettid)};
	timer_t timer;

	signals_left = number(count) / AT_ONCE;
	REQUIRE(sigaltstack(handlers_stack == SAME ? NULL : &stack, &earlier) == 0);
	REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	call_until_no_signals_are_left(timer);
	REQUIRE(sigaltstack(&earlier, NULL) == 0);
	return NULL;
}

STEP(signals)
{
	struct sigaction action = {.sa_handler = call_from_handler, .sa_flags = SA_ONSTACK};

	REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
	run_threads(AT_ONCE, call_under_signals, operand);
}

STEP(jump_from_handlers)
{
	handlers_jump = true;
}

STEP(choose_stack)
{
	handlers_stack = strcmp(operand, "higher") == 0 ? HIGHER : LOWER;
}

/* A thread that only computes has no cancellation point, so this is how it gets cancelled. */
static void *call_until_cancelled(void *unused)
{
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
	for (;;)
		counted_dot();
	return unused;
}

static void *cancel_one_after_another(void *total)
{
	for (int i = number(total) / AT_ONCE; i > 0; i--) {
		pthread_t thread;

		REQUIRE(pthread_create(&thread, NULL, call_until_cancelled, NULL) == 0);
		usleep(i * 37 % 400);
		REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
	}
	return NULL;
}

STEP(cancel)
{
	run_threads(AT_ONCE, cancel_one_after_another, operand);
}

static int raced_for;

/* Nothing but the tracer's lock, at each thread's first call, orders the two stores. */
static void *store_in_turn(void *unused)
{
	static atomic_int taken;

	if (INCREMENT(taken) == 0) {
		raced_for++;
		counted_dot();
	} else {
		while (atomic_load_explicit(&dots.returned, memory_order_relaxed) == 0)
			sched_yield();
		counted_dot();
		raced_for++;
	}
	pthread_barrier_wait(&everyone);
	return unused;
}

STEP(race)
{
	REQUIRE(pthread_barrier_init(&everyone, NULL, 2) == 0);
	run_threads(2, store_in_turn, NULL);
	REQUIRE(raced_for == 2);
}

STEP(fork_here)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0)
		_exit(0);
	REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"come-and-go", come_and_go}, {"crowd", crowd},
		{"reload", reload},	      {"signals", signals},
		{"jump", jump_from_handlers}, {"stack", choose_stack},
		{"cancel", cancel},	      {"race", race},
		{"fork", fork_here},	      {0},
	};

	(void)argc;
	take_steps(steps, argv);
	at_exit = measure_usage();

	FILE *file = fopen("counts", "we");

	REQUIRE(file != NULL);
	fprintf(file,
		"{\"ddot\": [%ld, %ld], \"dasum\": [%ld, %ld],"
		" \"in_crowd\": {\"mappings\": %ld, \"kib\": %ld},"
		" \"at_exit\": {\"mappings\": %ld, \"kib\": %ld}}\n",
		(long)dots.returned, (long)dots.begun, (long)sums.returned, (long)sums.begun,
		in_crowd.mappings, in_crowd.kib, at_exit.mappings, at_exit.kib);
	return fclose(file) != 0;
}
