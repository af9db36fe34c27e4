/* A program that is well under way when a step loads the tracer. It makes its calls through
 * addresses that it looked up beforehand. A dot product's length tells who asked for it. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/programs/steps.h"

#define LARGEST_PAGE 65536
#define MOST_THREADS 8

typedef double dot_function(const int *n, const double *x, const int *incx, const double *y,
			    const int *incy);

static void *library;
static dot_function *volatile saved_dot;
static pthread_t threads[MOST_THREADS];
static int thread_count;
static pthread_barrier_t has_started;
static bool should_finish;

static void *must_open(const char *path, int flags)
{
	void *handle = dlopen(path, flags);

	if (!handle)
		require(false, dlerror());
	return handle;
}

static void dots(int length, int count)
{
	const double one = 1;
	const int no_stride = 0;

	for (int i = 0; i < count; i++)
		REQUIRE(saved_dot(&length, &one, &no_stride, &one, &no_stride) == length);
}

STEP(open_library)
{
	library = must_open(operand, RTLD_NOW);
	saved_dot = (dot_function *)dlsym(library, "ddot_");
}

STEP(load)
{
	must_open(operand, RTLD_NOW);
}

STEP(dot)
{
	dots(number(operand), 1);
}

/* Leaves the function's address on a read-only page, and on one that cannot be read. */
STEP(protect)
{
	static char room[3 * LARGEST_PAGE];
	char *pages = room + -(size_t)room % LARGEST_PAGE;

	*(dot_function *volatile *)pages = saved_dot;
	*(dot_function *volatile *)(pages + LARGEST_PAGE) = saved_dot;
	REQUIRE(mprotect(pages, LARGEST_PAGE, PROT_READ) == 0);
	REQUIRE(mprotect(pages + LARGEST_PAGE, LARGEST_PAGE, PROT_NONE) == 0);
}

static bool is_finishing(void)
{
	return __atomic_load_n(&should_finish, __ATOMIC_ACQUIRE);
}

static void *keep_calling(void *unused)
{
	pthread_barrier_wait(&has_started);
	while (!is_finishing())
		dots(10000, 1);
	dots(7, 100);
	return unused;
}

static void *truncate_with_signals_blocked(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	pthread_barrier_wait(&has_started);
	while (!is_finishing())
		usleep(1000);
	dots(7, 1000);
	REQUIRE(truncate("trace.bin", 0) == 0);
	dots(8, 1000);
	pthread_sigmask(SIG_BLOCK, NULL, &all);
	puts(sigismember(&all, SIGBUS) ? "still blocked" : "unblocked");
	return unused;
}

static void start(void *(*routine)(void *))
{
	pthread_barrier_init(&has_started, NULL, 2);
	REQUIRE(pthread_create(&threads[thread_count++], NULL, routine, NULL) == 0);
	pthread_barrier_wait(&has_started);
	pthread_barrier_destroy(&has_started);
}

STEP(start_busy)
{
	start(keep_calling);
}

STEP(start_truncating)
{
	start(truncate_with_signals_blocked);
}

STEP(finish)
{
	__atomic_store_n(&should_finish, true, __ATOMIC_RELEASE);
	while (thread_count > 0)
		pthread_join(threads[--thread_count], NULL);
}

static void say_handled(int signal_number)
{
	(void)signal_number;
	if (write(STDOUT_FILENO, "handled\n", 8) != 8)
		_exit(1);
}

STEP(handle_bus_errors)
{
	puts(signal(SIGBUS, say_handled) == say_handled ? "was ours" : "was not ours");
}

STEP(raise_bus_error)
{
	raise(SIGBUS);
}

STEP(dot_in_child)
{
	int status;

	if (fork() == 0) {
		dots(number(operand), 1);
		_exit(0);
	}
	REQUIRE(wait(&status) > 0 && status == 0);
}

/* For record/standins/threaded_lapack.c: six pieces, on three of OpenMP's threads. */
STEP(solve)
{
	void (*dpotrf)(const char *, const int *, double *, const int *, int *) =
		dlsym(library, "dpotrf_");

	dpotrf("O", &(int){6}, &(double){0}, &(int){3}, &(int){0});
}

static void *libpython;

static void *dot_for_python(void *self, void *length)
{
	(void)self;
	dots((int)((long (*)(void *))dlsym(libpython, "PyLong_AsLong"))(length), 1);
	return ((void *(*)(long))dlsym(libpython, "PyLong_FromLong"))(0);
}

/* Importing ctypes instead would keep libpython loaded for good. */
static void add_builtin_dot(void)
{
	static struct method {
		const char *name;
		void *(*function)(void *self, void *argument);
		int flags;
		const char *help;
	} methods[2] = {{"dot", dot_for_python, 8 /* METH_O */, NULL}};
	void *(*import)(const char *) = dlsym(libpython, "PyImport_AddModule");
	int (*add)(void *, struct method *) = dlsym(libpython, "PyModule_AddFunctions");

	REQUIRE(add(import("builtins"), methods) == 0);
}

/* Runs script.py in this libpython, and unloads that again. */
STEP(python)
{
	libpython = must_open(operand, RTLD_NOW);

	int (*run_file)(FILE *, const char *) = dlsym(libpython, "PyRun_SimpleFile");
	FILE *script = fopen("script.py", "r");

	REQUIRE(script);
	dots(100, 1);
	((void (*)(void))dlsym(libpython, "Py_Initialize"))();
	add_builtin_dot();
	REQUIRE(run_file(script, "script.py") == 0);
	((void (*)(void))dlsym(libpython, "Py_Finalize"))();
	fclose(script);
	REQUIRE(dlclose(libpython) == 0);
	puts(dlopen(operand, RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"open", open_library},
		{"load", load},
		{"dot", dot},
		{"protect", protect},
		{"busy", start_busy},
		{"truncating", start_truncating},
		{"finish", finish},
		{"handle", handle_bus_errors},
		{"raise", raise_bus_error},
		{"fork", dot_in_child},
		{"solve", solve},
		{"python", python},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
