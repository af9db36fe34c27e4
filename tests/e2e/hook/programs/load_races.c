/* Loads and unloads libraries while other threads call, load or fork. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/programs/steps.h"
#include "support/programs/tagged_dot.h"

#define MAX_LOADERS 8
#define ROUNDS 500
#define RACING_FORKS 40

static pthread_t loaders[MAX_LOADERS];
static int loader_count;
static sem_t paused, resumed;
static atomic_bool forks_done;

static void *load_call_unload(void *path)
{
	const int zero = 0;

	for (int i = 0; i < ROUNDS; i++) {
		void *library = dlopen(path, RTLD_NOW);

		REQUIRE(library != NULL);
		((__typeof__(ddot_) *)dlsym(library, "ddot_"))(&zero, NULL, &zero, NULL, &zero);
		dlclose(library);
	}
	return NULL;
}

static void start(void *(*body)(void *), const char *path)
{
	REQUIRE(loader_count < MAX_LOADERS);
	REQUIRE(pthread_create(&loaders[loader_count++], NULL, body, (void *)path) == 0);
}

STEP(start_loader)
{
	start(load_call_unload, operand);
}

STEP(join_all)
{
	while (loader_count > 0)
		pthread_join(loaders[--loader_count], NULL);
}

static void fork_and_call(void (*leave)(int))
{
	int status = 0;
	pid_t child = fork();

	if (child == 0)
		leave(tagged_dot(2) != 2);
	REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* The constructor of pausing_blas.c calls this too. */
void pause_loading(void)
{
	sem_post(&paused);
	sem_wait(&resumed);
}

static void fork_while_paused(void *(*body)(void *), const char *path)
{
	REQUIRE(sem_init(&paused, 0, 0) == 0 && sem_init(&resumed, 0, 0) == 0);
	start(body, path);
	sem_wait(&paused);
	fork_and_call(exit);
	sem_post(&resumed);
	join_all("");
	tagged_dot(1);
}

static void *load(void *path)
{
	REQUIRE(dlopen(path, RTLD_NOW) != NULL);
	return NULL;
}

STEP(fork_during_constructor)
{
	fork_while_paused(load, operand);
}

static int pause_at_first_object(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)object;
	(void)size;
	(void)unused;
	pause_loading();
	return 1;
}

static void *walk_objects(void *unused)
{
	dl_iterate_phdr(pause_at_first_object, NULL);
	return unused;
}

/* Forks while another thread holds the lock on the loader's list of objects. The child inherits the
 * lock, but not the thread that would release it. */
STEP(fork_during_walk)
{
	fork_while_paused(walk_objects, NULL);
}

static void *reload_until_done(void *path)
{
	while (!forks_done) {
		void *library = dlopen(path, RTLD_NOW);

		REQUIRE(library != NULL && dlclose(library) == 0);
	}
	return NULL;
}

/* The children leave by _exit, since the loader's own state may be half changed in them. */
STEP(fork_during_reloads)
{
	start(reload_until_done, operand);
	for (int i = 0; i < RACING_FORKS; i++)
		fork_and_call(_exit);
	forks_done = true;
	join_all("");
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"start", start_loader},
		{"join", join_all},
		{"fork-during-constructor", fork_during_constructor},
		{"fork-during-walk", fork_during_walk},
		{"fork-during-reloads", fork_during_reloads},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
