/* The library of data/toy.api. Each function's argument decides its status. */
#include <stddef.h>

int toy_send(int code)
{
	return code;
}

void toy_send_f(int code, int *ierror)
{
	*ierror = code;
}

void *toy_plan(int size)
{
	static int plan;

	return size > 0 ? &plan : NULL;
}

int toy_count(int count)
{
	return count;
}

void toy_solve(void (*step)(void))
{
	step();
	__asm__ volatile(""); /* not a tail call */
}
