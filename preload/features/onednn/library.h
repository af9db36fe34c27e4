/* The loaded oneDNN's own functions, and the text that is made from their answers. */
#ifndef DIAGTRACE_FEATURES_ONEDNN_LIBRARY_H
#define DIAGTRACE_FEATURES_ONEDNN_LIBRARY_H

#include "features/onednn/onednn_abi.h"
#include "features/state/rule_value.h"

#define ONEDNN_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);

/* A program that links oneDNN in may have dropped any of the functions, which is then NULL. */
struct onednn {
	int release;
	ONEDNN_COMMON_FUNCTIONS(ONEDNN_MEMBER)
	struct {
		ONEDNN_2_FUNCTIONS(ONEDNN_MEMBER)
	} v2;
	struct {
		ONEDNN_3_FUNCTIONS(ONEDNN_MEMBER)
	} v3;
};

/* The library that serves the call. NULL unless it is of release 2 or 3, and has the functions
 * that describe a primitive. */
const struct onednn *onednn_of(const struct rule_call *call);

struct description {
	size_t length;
	bool is_spoilt; /* it is too long, or a question had no answer */
	char text[2048];
};

__attribute__((format(printf, 2, 3))) void describe(struct description *out, const char *format,
						    ...);

/* The preload does no floating point, so the analyzer turns these bits into a number. */
void describe_float(struct description *out, const char *before, uint32_t bits);

/* As a state rule's text. It is unknown if it is spoilt. */
struct rule_value description_value(const struct description *out);

#endif
