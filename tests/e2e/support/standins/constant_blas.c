/* The smallest library that the tracer takes for a BLAS. ANSWER shows which copy served a call. */
#ifndef ANSWER
#define ANSWER 1
#endif

/* Not a traced name, so its address shows where the library was loaded. */
const char landmark = 0;

double ddot_(void)
{
	return ANSWER;
}
