#include "bench/base/shared_memory.h"

#include "common/base/allocate.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define POOL_SIZE ((size_t)1 << 20)

void *allocate_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	return checked(memory == MAP_FAILED ? NULL : memory);
}

const char *share_text(const char *text)
{
	static char *pool;
	if (!pool)
		pool = allocate_shared(POOL_SIZE);
	if (!text)
		return NULL;
	char *place = pool;
	while (*place && strcmp(place, text) != 0)
		place += strlen(place) + 1;
	size_t size = strlen(text) + 1;
	return place + size < pool + POOL_SIZE ? memcpy(place, text, size) : NULL;
}

pid_t fork_dependent(void)
{
	pid_t parent = getpid();
	fflush(NULL);
	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(EXIT_FAILURE);
	}
	return child;
}
