#define CHECK(call) check(call, #call)
static void check(int status, const char *call)
{
	if (status != 0) {
		fprintf(stderr, "status %d from %s\n", status, call);
		exit(1);
	}
}
