#include <stdio.h>

int main(void)
{
	puts("ready");
	fflush(stdout);
	return getchar() != EOF;
}
