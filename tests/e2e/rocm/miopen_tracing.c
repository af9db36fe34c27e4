/* MIOpen's descriptors and bench lines, on a stand-in. */
#include "miopen_support.h"
#include "support/subjects.h"

#define PROGRAM "miopen-calls"

Test(miopen_tracing, a_convolution_has_its_whole_shape_in_every_direction)
{
	assert_calls(
		trace_steps(PROGRAM, "grouped deep transposed", ""), "miopenCreate",
		"miopenFindConvolutionForwardAlgorithm n=8 k=32 group_count=4",
		"miopenConvolutionForward @libMIOpen-standin.so alpha=0.5 beta=0 "
		"algo=miopenConvolutionFwdAlgoImplicitGEMM workspacesize=4096 datatype=miopenHalf "
		"spatial_dim=2 n=8 c=16 in_d=1 in_h=28 in_w=30 k=32 fil_h=3 fil_w=5 out_h=14 "
		"out_w=26 pad_d=0 pad_h=1 pad_w=2 stride_h=2 stride_w=1 dilation_h=1 dilation_w=2 "
		"mode=miopenConvolution group_count=4 in_layout=miopenTensorNHWC "
		".result=miopenStatusSuccess",
		"miopenConvolutionBackwardDataImmediate solution_id=85 datatype=miopenBFloat16 "
		"spatial_dim=3 c=3 in_d=9 k=6 fil_d=2 out_d=6 dilation_d=3 group_count=1 "
		"in_layout=miopenTensorNCDHW fil_layout=miopenTensorNDHWC",
		"miopenConvolutionBackwardWeights mode=miopenTranspose c=6 k=10 in_h=7 out_h=14");
}

Test(miopen_tracing, gives_the_lines_that_miopen_logs)
{
	trace_steps(PROGRAM, "grouped deep transposed batch-norm pooling activation softmax", "");
	struct outcome outcome = analyze("bench", "trace.bin");
	assert_driver_lines(outcome.out, LIST(ALL_LINES));
	assert_lacks(outcome.out, "unknown=");
}

Test(miopen_tracing, a_descriptor_holds_what_was_last_set_with_success)
{
	assert_calls(trace_steps(PROGRAM, "changes", "3\n"), "miopenCreate",
		     "miopenSoftmaxForward datatype=miopenFloat n=2 c=3 in_h=4 in_w=5 alpha=0.5 "
		     "stream=null",
		     "miopenSoftmaxForward datatype=miopenDouble n=6 c=7 in_h=1 in_w=1 alpha=null "
		     "stream=\"0x5700\"",
		     "miopenSoftmaxForward datatype=null n=null alpha=null");
	assert_contains(analyze("bench", "trace.bin").out,
			" unknown=alpha,beta,datatype,spatial_dim,n,c,in_h,in_w\n");
}

Test(miopen_tracing, a_line_has_the_types_and_the_output_padding_or_is_not_given)
{
	trace_steps(PROGRAM, "unusual-types padded-output", "");
	const char *script = analyze("bench", "trace.bin").out;
	assert_contains(script,
			DRIVER "bnormfp16fp32 -n 2 -c 3 -H 4 -W 5 -m 1 --forw 2 -b 0 -r 1  #");
	assert_contains(script, "# no equivalent: miopenBatchNormalizationForwardInference_V2 ");
	assert_contains(script, "# no equivalent: miopenActivationForward ");
	assert_contains(script, " -m trans -g 1 -F 1 -t 1 -X 1  #");
}

#define POOLING_CALL \
	"miopenPoolingForward in_stride_n=840 in_stride_c=1 in_stride_d=168 " \
	"index_mode=miopenPoolingWorkspaceIndexImage"

Test(miopen_tracing, what_the_driver_cannot_repeat_is_listed_in_comments)
{
	assert_calls(trace_steps(PROGRAM, "beyond-the-driver", ""), "miopenCreate",
		     "miopenSoftmaxForward spatial_dim=3", (POOLING_CALL),
		     "miopenConvolutionForward in_layout=miopenTensorNCHWc4");
	const char *script = analyze("bench", "trace.bin").out;
	assert_lacks(script, DRIVER);
	for (const char *const *name = LIST("Softmax", "Pooling", "Convolution"); *name; name++)
		assert_contains(script, formatted("miopen%sForward ", *name));
}
