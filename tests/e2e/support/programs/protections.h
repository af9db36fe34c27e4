/* A step that shows whether the tracer has left any page with changed permissions. */
#ifndef DIAGTRACE_TEST_PROTECTIONS_H
#define DIAGTRACE_TEST_PROTECTIONS_H

#include "steps.h"

/* Prints the protection of each page of the mapped files whose path contains the operand, as the
 * digit that chmod would use. Going by page hides where the kernel has split a mapping. */
STEP(print_protections)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[4096];

	REQUIRE(maps != NULL);
	printf("pages ");
	while (fgets(line, sizeof(line), maps)) {
		char *rest;
		unsigned long page = strtoul(line, &rest, 16);
		unsigned long end = strtoul(rest + 1, &rest, 16);

		for (; page < end && strstr(rest, operand); page += 4096)
			printf("%d",
			       4 * (rest[1] == 'r') + 2 * (rest[2] == 'w') + (rest[3] == 'x'));
	}
	printf("\n");
	fclose(maps);
}

#endif
