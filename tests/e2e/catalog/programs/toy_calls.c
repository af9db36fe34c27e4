/* Calls each function of the toy libraries so that it succeeds. With an argument, it then makes
 * calls that fail. */

int toy_send(int code);
void toy_send_f(int code, int *ierror);
void *toy_plan(int size);
int toy_count(int count);
double dasum_(const int *n, const double *x, const int *incx);

int main(int argc, char **argv)
{
	(void)argv;
	int one = 1;
	double x = 1;
	int ierror;
	dasum_(&one, &x, &one);
	toy_send(0);
	toy_send_f(0, &ierror);
	toy_plan(8);
	toy_count(9);
	if (argc > 1) {
		/* One call site, so that only their statuses tell these failures apart. */
		for (volatile int code = 3; code <= 4; code++)
			toy_send(code);
		toy_send_f(-5, &ierror);
		toy_plan(0);
	}
	return 0;
}
