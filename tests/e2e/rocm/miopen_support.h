/* The lines for the calls that miopen_calls.c makes, in the order and spelling of MIOpen's source.
 */
#ifndef DIAGTRACE_TEST_MIOPEN_SUPPORT_H
#define DIAGTRACE_TEST_MIOPEN_SUPPORT_H

#include "support/harness.h"

#include <string.h>

#define DRIVER "./bin/MIOpenDriver "

#define GROUPED_LINE \
	"convfp16 -n 8 -c 16 -H 28 -W 30 -k 32 -y 3 -x 5 -p 1 -q 2 -u 2 -v 1 -l 1 -j 2 " \
	"--in_layout NHWC --fil_layout NHWC --out_layout NHWC -m conv -g 4 -F 1 -t 1"
#define DEEP_LINE \
	"convbfp16 -n 2 -c 3 --in_d 9 -H 10 -W 11 -k 6 --fil_d 2 -y 3 -x 4 --pad_d 0 -p 1 -q 2 " \
	"--conv_stride_d 1 -u 2 -v 3 --dilation_d 3 -l 2 -j 1 --spatial_dim 3 --fil_layout NDHWC " \
	"-m conv -g 1 -F 2 -t 1 -S 0"
/* MIOpen logs -k 5, which its driver refuses for two groups. */
#define TRANSPOSED_LINE \
	"conv -n 4 -c 6 -H 7 -W 7 -k 10 -y 2 -x 2 -p 0 -q 0 -u 2 -v 2 -l 1 -j 1 " \
	"-m trans -g 2 -F 4 -t 1"
#define POOLING_2D_LINE \
	"poolfp16 -M 0 --input 8x32x14x26,11648x1x832x32 -y 3 -x 2 -p 1 -q 0 -v 2 -u 4 " \
	"-m avg_in -F 1 -t 1"
#define POOLING_3D_LINE \
	"pool -M 1 --input 3x4x5x6x7,840x210x42x7x1 -Z 2 -y 3 -x 4 -o 0 -p 1 -q 2 -s 3 -v 2 -u 1 " \
	"-m max -F 0 -t 1"
#define LINES_BUT_SOFTMAX \
	GROUPED_LINE, DEEP_LINE, TRANSPOSED_LINE, POOLING_2D_LINE, POOLING_3D_LINE, \
		"bnormfp16 -n 8 -c 32 -H 14 -W 26 -m 1 --forw 1 -b 0 -s 1 -r 1 --layout NHWC", \
		"bnormfp16 -n 8 -c 32 -H 14 -W 26 -m 1 --forw 2 -b 0 -r 1 --layout NHWC", \
		"bnorm -n 3 -c 4 -D 5 -H 6 -W 7 -m 0 --forw 0 -b 1", \
		"activ -n 4 -c 6 -H 7 -W 7 -m 8 --forw 1 -A 0.01 -B 0 -G -2.5"
#define SOFTMAX_FORWARD "softmaxfp16 -n 9 -c 100 -H 1 -W 1 -F 1 -a 1 -m 1"
#define SOFTMAX_BACKWARD "softmaxfp16 -n 9 -c 100 -H 1 -W 1 -F 2 -a 2 -m 0"
#define ALL_LINES \
	LINES_BUT_SOFTMAX, SOFTMAX_FORWARD " -A 0.500000 -B 0.000000", \
		SOFTMAX_BACKWARD " -A 0.500000 -B 0.000000"

/* Fails unless the script has just these commands, in any order, with one call each. */
static inline void assert_driver_lines(const char *script, const char *const *lines)
{
	size_t count = 0;
	for (; lines[count]; count++)
		assert_contains(script, formatted(DRIVER "%s  # calls=1", lines[count]));
	cr_assert_eq(count_occurrences(script, "\n"), count, "%s", script);
}

#endif
