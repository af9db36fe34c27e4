/* A library that the catalog does not know, with a function for each way of passing values. */
#ifndef DIAGTRACE_TEST_ANYTHING_H
#define DIAGTRACE_TEST_ANYTHING_H

#include <complex.h>
#include <stdbool.h>

struct pair {
	long first, second;
};

struct quad {
	double parts[4];
};

/* On x86-64 it is passed as 32 stack words. */
struct words {
	long each[32];
};

typedef double vector2 __attribute__((vector_size(16)));

long any_words(struct words words);
double any_variadic(int count, ...);
struct pair any_pair(long first, long second);
struct quad any_quad(struct quad quad);
long double complex any_long_complex(long double real, long double imaginary);
vector2 any_vector2(vector2 a, vector2 b);

#ifdef __x86_64__
typedef double vector4 __attribute__((vector_size(32)));
typedef double vector8 __attribute__((vector_size(64)));

/* The ninth goes on the stack, aligned to its size. */
#define NINE(type) type a, type b, type c, type d, type e, type f, type g, type h, type i
__attribute__((target("avx"))) vector4 any_vector4(NINE(vector4));
__attribute__((target("avx512f"))) vector8 any_vector8(NINE(vector8));
#endif

int any_indirect(int number);
int any_errno(int next);
int any_depth(int levels);
void any_callback(void (*callback)(void));
int any_leaf(void);
int any_leaf_alias(void);
int any_compared(void);
bool any_is_compared(int (*function)(void));

#endif
