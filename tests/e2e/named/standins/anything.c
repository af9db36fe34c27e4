#include "anything.h"

#include <errno.h>
#include <stdarg.h>

long any_words(struct words words)
{
	long sum = 0;
	for (int i = 0; i < 32; i++)
		sum += (i + 1) * words.each[i];
	return sum;
}

/* Takes `count` pairs of a long and a double. */
double any_variadic(int count, ...)
{
	va_list list;
	double sum = 0;
	va_start(list, count);
	for (int i = 1; i <= count; i++) {
		sum += (double)(i * va_arg(list, long));
		sum += i * va_arg(list, double);
	}
	va_end(list);
	return sum;
}

struct pair any_pair(long first, long second)
{
	return (struct pair){second, first};
}

struct quad any_quad(struct quad quad)
{
	return (struct quad){{quad.parts[3], quad.parts[2], quad.parts[1], quad.parts[0]}};
}

long double complex any_long_complex(long double real, long double imaginary)
{
	return real / 3 + imaginary / 7 * I;
}

vector2 any_vector2(vector2 a, vector2 b)
{
	return a + 2 * b;
}

#ifdef __x86_64__
__attribute__((target("avx"))) vector4 any_vector4(NINE(vector4))
{
	return a + b + c + d + e + f + g + h + i;
}

__attribute__((target("avx512f"))) vector8 any_vector8(NINE(vector8))
{
	return a + b + c + d + e + f + g + h + i;
}
#endif

static int doubled(int number)
{
	return 2 * number;
}

__attribute__((used)) static int (*resolve(void))(int)
{
	return doubled;
}

int any_indirect(int number) __attribute__((ifunc("resolve")));

int any_errno(int next)
{
	int before = errno;
	errno = next;
	return before;
}

int any_depth(int levels)
{
	int (*volatile self)(int) = any_depth;
	return levels > 1 ? self(levels - 1) + 1 : 1;
}

void any_callback(void (*callback)(void))
{
	callback();
	errno = 0;
}

int any_leaf(void)
{
	return 7;
}

int any_leaf_alias(void) __attribute__((alias("any_leaf")));

int any_compared(void)
{
	return 8;
}

bool any_is_compared(int (*function)(void))
{
	return function == any_compared;
}
