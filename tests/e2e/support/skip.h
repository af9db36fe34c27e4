/* Skipping a test, in the unit suite and the end-to-end one. Two variables change what that means:
 *
 *	TEST_STRICT	A test fails if it is skipped for any cause but those of enum expected_skip.
 *	TEST_QUICK	A test that needs more than `scripts/setup quick` installs is left out, even
 *			where it could run. */
#ifndef DIAGTRACE_TEST_SKIP_H
#define DIAGTRACE_TEST_SKIP_H

/* The causes that scripts/setup cannot remove. */
enum expected_skip {
	OTHER_PROCESSOR, /* the test is of another architecture, or of a feature that this CPU lacks
			  */
	KERNEL_LIMIT,	 /* no ptrace, seccomp, user namespaces, FUSE, btrfs, ACLs or PR_SET_MDWE */
	PRIVILEGES,	 /* the test needs root, or needs to give up a power of root's */
	GPU_PRESENT,	 /* the test is of what happens without a GPU */
	NO_CUDA_TOOLKIT, /* no tier of scripts/setup installs it */
	SANITIZED_BUILD, /* the test limits the address space, which a sanitizer cannot start in */
};

#define SKIP_FORMAT(position) __attribute__((format(printf, position, (position) + 1), noreturn))

SKIP_FORMAT(2) void skip_as_expected(enum expected_skip cause, const char *format, ...);

/* For something that scripts/setup should have installed. */
SKIP_FORMAT(1) void skip_test(const char *format, ...);

/* For something that the CUDA toolkit provides. That is expected only if there is no toolkit. */
SKIP_FORMAT(1) void skip_without_cuda(const char *format, ...);

/* Ends the test silently under TEST_QUICK, and otherwise returns. */
void leave_out_of_quick_tier(void);

#endif
