/* Calls the functions of prologues.S, and unwinds the stack through one of them. */
#include <pthread.h>
#include <stdio.h>

typedef int index_function(const int *n, const void *x, const int *incx);
index_function isamax_, idamax_, icamax_, izamax_;

static const int one = 1;
static const double x[16];

/* icamax_ calls this. */
int unwind_or_return(const int *n)
{
	if (*n == 0)
		pthread_exit(NULL);
	return *n;
}

static void announce(const int *kept)
{
	printf("cleaned up %d\n", *kept);
}

static void *leave_by_unwinding(void *unused)
{
	__attribute__((cleanup(announce))) int kept = icamax_(&(int){6}, x, &one);
	icamax_(&(int){0}, x, &one);
	printf("returned %d\n", kept);
	return unused;
}

int main(void)
{
	printf("%d\n", isamax_(&(int){2}, x, &one));
	printf("%d\n", idamax_(&(int){3}, x, &one));
	printf("%d\n", idamax_(&(int){0}, x, &one));
	printf("%d\n", izamax_(&(int){4}, x, &one));
	pthread_t thread;
	return pthread_create(&thread, NULL, leave_by_unwinding, NULL) ||
	       pthread_join(thread, NULL);
}
