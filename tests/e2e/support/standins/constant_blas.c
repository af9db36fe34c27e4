/* The least that can be called a BLAS. Its answer shows which copy served a call. */
#ifndef ANSWER
#define ANSWER 1
#endif

/* Not a traced name, so its address shows where the library was loaded. */
const char landmark = 0;

double ddot_(void)
{
	return ANSWER;
}
