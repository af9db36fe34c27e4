/* Calls the BLAS between the things that happen to a process: threads, fork, exec and death. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inside_dgemv.h"
#include "protections.h"
#include "steps.h"
#include "tagged_dot.h"

#define MAX_THREADS 16
#define CALLS_PER_THREAD 20000

STEP(dot)
{
	printf("%g\n", tagged_dot(number(operand)));
}

/* The tags go round from 1 to 7, so that a lost or repeated record breaks the pattern. */
STEP(dots)
{
	double sum = 0;

	for (int i = 0, count = number(operand); i < count; i++)
		sum += tagged_dot(1 + i % 7);
	printf("%.0f\n", sum);
}

static pthread_barrier_t all_started;

static void *call_repeatedly(void *tag)
{
	pthread_barrier_wait(&all_started);
	for (int i = 0; i < CALLS_PER_THREAD; i++)
		REQUIRE(tagged_dot(*(int *)tag) == *(int *)tag);
	return NULL;
}

STEP(concurrent_threads)
{
	pthread_t threads[MAX_THREADS];
	int tags[MAX_THREADS];
	int count = number(operand);

	REQUIRE(count <= MAX_THREADS && pthread_barrier_init(&all_started, NULL, count) == 0);
	for (int i = 0; i < count; i++) {
		tags[i] = i + 1;
		REQUIRE(pthread_create(&threads[i], NULL, call_repeatedly, &tags[i]) == 0);
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void run_in_thread(void *(*body)(void *))
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void *call_once(void *unused)
{
	tagged_dot(1);
	return unused;
}

STEP(brief_threads)
{
	for (int i = number(operand); i > 0; i--)
		run_in_thread(call_once);
}

static void call_from_destructor(void *unused)
{
	(void)unused;
	tagged_dot(2);
}

/* The pthread key is made after the first call, so its destructor runs after any of the
 * tracer's. */
static void *call_now_and_when_ending(void *unused)
{
	pthread_key_t key;

	tagged_dot(1);
	REQUIRE(pthread_key_create(&key, call_from_destructor) == 0);
	REQUIRE(pthread_setspecific(key, "") == 0);
	return unused;
}

STEP(thread_destructor)
{
	run_in_thread(call_now_and_when_ending);
}

static void stay_for_ever(void)
{
	pthread_barrier_wait(&all_started);
	for (;;)
		pause();
}

static void *stay_inside_call(void *unused)
{
	inside_dgemv(stay_for_ever);
	return unused;
}

STEP(stuck_thread)
{
	pthread_t thread;

	REQUIRE(pthread_barrier_init(&all_started, NULL, 2) == 0);
	REQUIRE(pthread_create(&thread, NULL, stay_inside_call, NULL) == 0);
	pthread_barrier_wait(&all_started);
}

static void *call_for_ever(void *unused)
{
	tagged_dot(7);
	pthread_barrier_wait(&all_started);
	while (tagged_dot(7) == 7)
		continue;
	return unused;
}

STEP(busy_thread)
{
	pthread_t thread;

	REQUIRE(pthread_barrier_init(&all_started, NULL, 2) == 0);
	REQUIRE(pthread_create(&thread, NULL, call_for_ever, NULL) == 0);
	pthread_barrier_wait(&all_started);
}

static int levels_left;

static void nest_further(void)
{
	if (levels_left-- > 0)
		inside_dgemv(nest_further);
}

STEP(nest)
{
	levels_left = number(operand);
	nest_further();
}

static void call_at_exit(void)
{
	printf("%g\n", tagged_dot(9));
}

STEP(at_exit)
{
	REQUIRE(atexit(call_at_exit) == 0);
}

static void report_on(pid_t child)
{
	int status = 0;

	REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
	printf("child: %d\n", status);
}

/* The child goes on with the steps up to the next "parent", and the parent from there. */
static void divide_steps(pid_t child)
{
	if (child == 0)
		return;
	report_on(child);
	while (*remaining_steps && strcmp(*remaining_steps++, "parent") != 0)
		continue;
}

static void fork_steps(void)
{
	divide_steps(fork());
}

/* This runs no pthread_atfork handlers. */
STEP(raw_fork)
{
	divide_steps((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

STEP(fork_here)
{
	fork_steps();
}

STEP(fork_inside_call)
{
	inside_dgemv(fork_steps);
}

STEP(end_child)
{
	exit(0);
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): programs do
 * this, whatever POSIX allows. */
STEP(vfork_and_call)
{
	pid_t child = vfork();

	if (child == 0)
		_exit(tagged_dot(number(operand)) == 0);
	report_on(child);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

/* Each form starts `sh -c 'echo $0 $1 $GIVEN' one two`. */
static void exec_by_form(const char *form, const char *path)
{
	char *argv[] = {"sh", "-c", "echo $0 $1 $GIVEN", "one", "two", NULL};
	char *given[] = {"GIVEN=three", NULL};

	if (strcmp(form, "execl") == 0)
		execl(path, argv[0], argv[1], argv[2], argv[3], argv[4], NULL);
	else if (strcmp(form, "execlp") == 0)
		execlp(strrchr(path, '/') + 1, argv[0], argv[1], argv[2], argv[3], argv[4], NULL);
	else if (strcmp(form, "execle") == 0)
		execle(path, argv[0], argv[1], argv[2], argv[3], argv[4], NULL, given);
	else
		fexecve(open(path, O_RDONLY | O_CLOEXEC), argv, given);
}

STEP(exec_shell)
{
	exec_by_form(operand, "/bin/sh");
	require(false, "exec");
}

STEP(fail_to_exec)
{
	exec_by_form(operand, "/no such program");
	puts(strerror(errno));
}

STEP(exec_remaining_steps)
{
	*--remaining_steps = "process";
	execv("/proc/self/exe", remaining_steps);
	require(false, "exec");
}

STEP(shell)
{
	REQUIRE(system(operand) == 0); /* NOLINT(cert-env33-c): the test wrote the command. */
}

static void kill_self(void)
{
	raise(SIGKILL);
}

static void exit_at_once(void)
{
	_exit(5);
}

static void exit_normally(void)
{
	exit(6);
}

STEP(die_inside_call)
{
	inside_dgemv(strcmp(operand, "kill") == 0    ? kill_self
		     : strcmp(operand, "_exit") == 0 ? exit_at_once
		     : strcmp(operand, "exit") == 0  ? exit_normally
						     : abort);
}

STEP(succeed_at_once)
{
	_exit(0);
}

static void *call_after_joining(void *first_thread)
{
	pthread_join(*(pthread_t *)first_thread, NULL);
	usleep(20000);
	tagged_dot(1);
	return NULL;
}

STEP(outlive_main)
{
	static pthread_t first_thread;
	pthread_t thread;

	first_thread = pthread_self();
	REQUIRE(pthread_create(&thread, NULL, call_after_joining, &first_thread) == 0);
	pthread_exit(NULL);
}

STEP(crash)
{
	const int n = 8;
	const int stride = 1;

	ddot_(&n, NULL, &stride, NULL, &stride);
}

STEP(change_folder)
{
	REQUIRE(chdir(operand) == 0);
}

STEP(close_all)
{
	for (int descriptor = 3; descriptor < 1024; descriptor++)
		close(descriptor);
}

STEP(close_errors)
{
	close(STDERR_FILENO);
}

STEP(create_file)
{
	printf("descriptor %d\n", open(operand, O_RDWR | O_CREAT, 0666));
}

STEP(limit_file_size)
{
	rlim_t size = number(operand);

	REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}) == 0);
}

STEP(send_errors_to)
{
	REQUIRE(dup2(open(operand, O_WRONLY | O_CREAT, 0666), STDERR_FILENO) >= 0);
}

STEP(break_error_pipe)
{
	int ends[2] = {-1, -1};

	REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
}

STEP(sleep_ms)
{
	usleep(1000 * number(operand));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"dot", dot},
		{"dots", dots},
		{"threads", concurrent_threads},
		{"brief-threads", brief_threads},
		{"thread-destructor", thread_destructor},
		{"stuck-thread", stuck_thread},
		{"atexit", at_exit},
		{"fork", fork_here},
		{"fork-inside", fork_inside_call},
		{"parent", end_child},
		{"vfork", vfork_and_call},
		{"exec", exec_remaining_steps},
		{"exec-shell", exec_shell},
		{"fail-to-exec", fail_to_exec},
		{"shell", shell},
		{"die-inside", die_inside_call},
		{"crash", crash},
		{"exit-at-once", succeed_at_once},
		{"outlive-main", outlive_main},
		{"chdir", change_folder},
		{"close-all", close_all},
		{"close-stderr", close_errors},
		{"create", create_file},
		{"limit-file-size", limit_file_size},
		{"sleep-ms", sleep_ms},
		{"protections", print_protections},
		{"busy-thread", busy_thread},
		{"nest", nest},
		{"raw-fork", raw_fork},
		{"stderr", send_errors_to},
		{"break-stderr", break_error_pipe},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
