#include "inside_dgemv.h"

#include "fortran_routines.h"

static _Thread_local void (*next_action)(void);

void xerbla_(const char *name, const int *position, size_t name_length)
{
	(void)name;
	(void)position;
	(void)name_length;
	next_action();
}

void inside_dgemv(void (*action)(void))
{
	const int illegal = -1;
	const int one = 1;
	double value = 1;

	next_action = action;
	dgemv_("N", &illegal, &one, &value, &value, &one, &value, &one, &value, &value, &one, 1);
}
