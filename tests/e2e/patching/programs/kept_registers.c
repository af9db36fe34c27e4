/* Prints every register after direct calls to a ddot_ that leaves most of them alone. */
#include <stdint.h>
#include <stdio.h>

#define WORDS (16 + 32 * 8)

void call_with_registers(const uint64_t *in, uint64_t *out, long vector_bytes);

int main(void)
{
	static const int one = 1;
	static const double x = 3;
	static const double y = 5;
	static uint64_t in[WORDS] = {(uintptr_t)&one, (uintptr_t)&x, (uintptr_t)&one, (uintptr_t)&y,
				     (uintptr_t)&one};
	static uint64_t out[WORDS];
	const int arguments = 5;
	long vector_bytes = __builtin_cpu_supports("avx512f") ? 64
			    : __builtin_cpu_supports("avx")   ? 32
							      : 16;

	for (uint64_t call = 1; call <= 3; call++) {
		for (int i = arguments; i < WORDS; i++)
			in[i] = (call * WORDS + i) * 0x9e3779b97f4a7c15;
		call_with_registers(in, out, vector_bytes);
		for (int i = 0; i < WORDS; i++)
			printf("%lx\n", i < arguments ? out[i] - in[i] : out[i]);
	}
	return 0;
}
