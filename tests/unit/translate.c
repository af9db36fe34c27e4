/* Calls are written "name key=value ...", and a value that is left out is unknown. */
#include "model/translate/translate.h"

#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"
#include "common/catalog/replay_rules.h"
#include "seeded.h"

#include <stdlib.h>
#include <string.h>

#define NONE "no equivalent"

static void parse_call(const char *text, struct call_draft *draft)
{
	size_t length = strcspn(text, " ");
	cr_assert(draft_start_named(draft, (struct span){text, length}), "%s", text);
	while (text[length]) {
		text += length + 1;
		length = strcspn(text, " ");
		size_t key = strcspn(text, "=");
		cr_assert(draft_parse(
				  draft,
				  routine_field(draft->function->routine, (struct span){text, key}),
				  (struct span){text + key + 1, length - key - 1}),
			  "%s", text);
	}
}

/* A value that was lost shows as ?, and one that is left to the client does not show. */
static char *call_text(const struct call_draft *draft, uint64_t hidden)
{
	const struct routine *routine = draft->function->routine;
	struct memstream text;
	fputs(routine->name, memstream_open(&text));
	FOR_EACH_FIELD(field, routine) {
		if (!field_is_in_shape(routine, field) || (hidden >> field->word & 1))
			continue;
		struct value value = field_value(routine, field, draft->inputs);
		struct short_text buffer;
		fprintf(text.stream, " %s=%s", field->name,
			value.kind == VALUE_UNKNOWN ? "?" : value_text(&value, &buffer));
	}
	return memstream_close(&text);
}

static bool translate_draft(const struct call_draft *draft, enum bench_target target,
			    struct translation *result)
{
	return translate(draft->function->routine, draft->inputs, 0, target, result);
}

static void expect_translation(enum bench_target target, const char *call, const char *expected)
{
	struct call_draft draft;
	struct translation result;
	parse_call(call, &draft);
	cr_assert(needs_translation(draft.function->routine, target), "%s", call);
	char *actual = translate_draft(&draft, target, &result)
			       ? call_text(&result.draft, result.left_to_client)
			       : strdup(NONE);
	cr_expect_str_eq(actual, expected, "%s\ngave     %s\nexpected %s", call, actual, expected);
	free(actual);
}

#define to_rocm(call, expected) expect_translation(BENCH_TARGET_ROCM, call, expected)
#define to_diag(call, expected) expect_translation(BENCH_TARGET_DIAG, call, expected)

static void both_ways(const char *call, const char *rocm_call)
{
	to_rocm(call, rocm_call);
	to_diag(rocm_call, call);
}

#define GEMM "transa=N transb=T m=2 n=3 k=4 alpha=1.5"
#define TRIANGLE "side=L uplo=U transa=T diag=N m=2 n=3 alpha=2 lda=4 ldb=5"
#define CUBLAS_TRIANGLE "side=L uplo=U trans=T diag=N m=2 n=3 alpha=2 lda=4 ldb=5"
#define ROC(type) "rocblas_datatype_" #type

Test(translate, level_1_names)
{
	both_ways("csscal n=5 sa=2 incx=3", "rocblas_csscal n=5 alpha=2 incx=3");
	both_ways("izamax n=5 incx=3", "rocblas_izamax n=5 incx=3");
	both_ways("drotmg dd1=1 dd2=2 dx1=3 dy1=4", "rocblas_drotmg d1=1 d2=2 x1=3 y1=4");
	to_rocm("cblas_zdotc_sub n=5 incx=1 incy=2", "rocblas_zdotc n=5 incx=1 incy=2");
	to_rocm("cblas_srotmg d1=1 d2=2 b1=3 b2=4", "rocblas_srotmg d1=1 d2=2 x1=3 y1=4");
	to_rocm("cublasDznrm2 n=5 incx=2", "rocblas_dznrm2 n=5 incx=2");
	to_rocm("cublasDrot n=5 incx=1 incy=2 c=3 s=4", "rocblas_drot n=5 incx=1 incy=2 c=3 s=4");
	to_rocm("dsdot n=5 incx=1 incy=1", NONE);
}

Test(translate, batches)
{
	both_ways(
		"cublasHgemmStridedBatched " GEMM " lda=5 stridea=20 ldb=6 strideb=0 beta=0 ldc=7 "
		"stridec=21 batchcount=9",
		"rocblas_hgemm_strided_batched " GEMM " lda=5 stride_a=20 ldb=6 stride_b=0 beta=0 "
		"ldc=7 stride_c=21 batch_count=9");
	both_ways("cublasHSSgemvBatched trans=T m=2 n=3 alpha=1 lda=4 incx=1 beta=0 incy=2 "
		  "batchcount=9",
		  "rocblas_hssgemv_batched trans=T m=2 n=3 alpha=1 lda=4 incx=1 beta=0 incy=2 "
		  "batch_count=9");
	to_diag("rocblas_dtrsm_strided_batched " TRIANGLE " stride_a=8 stride_b=15 batch_count=9",
		"cublasDtrsmBatched " CUBLAS_TRIANGLE " batchcount=9");
	to_diag("rocblas_daxpy_batched n=5 alpha=1 incx=1 incy=1 batch_count=9", NONE);
}

Test(translate, batched_solvers)
{
	both_ways("cublasDgetrfBatched n=4 lda=5 batchsize=9",
		  "rocsolver_dgetrf_batched m=4 n=4 lda=5 stridep=4 batch_count=9");
	both_ways("cublasSgetriBatched n=4 lda=5 ldc=6 batchsize=9",
		  "rocsolver_sgetri_outofplace_batched n=4 lda=5 stridep=4 ldc=6 batch_count=9");
	both_ways("cublasZgeqrfBatched m=3 n=4 lda=5 batchsize=9",
		  "rocsolver_zgeqrf_batched m=3 n=4 lda=5 stridep=3 batch_count=9");
	both_ways("cublasSgelsBatched trans=N m=4 n=3 nrhs=2 lda=5 ldc=6 batchsize=9",
		  "rocsolver_sgels_batched trans=N m=4 n=3 nrhs=2 lda=5 ldb=6 batch_count=9");
	both_ways("cusolverDnCpotrfBatched uplo=L n=4 lda=5 batchsize=9",
		  "rocsolver_cpotrf_batched uplo=L n=4 lda=5 batch_count=9");
	to_diag("rocsolver_dgetrf_batched m=5 n=4 lda=5 stridep=4 batch_count=9", NONE);
}

/* Forms that cuSOLVER's and cuBLAS's manuals rule out. */
Test(translate, batched_solvers_that_nvidia_does_not_support)
{
	to_diag("rocsolver_dpotrs_batched uplo=L n=4 nrhs=1 lda=5 ldb=6 batch_count=9",
		"cusolverDnDpotrsBatched uplo=L n=4 nrhs=1 lda=5 ldb=6 batchsize=9");
	to_diag("rocsolver_dpotrs_batched uplo=L n=4 nrhs=2 lda=5 ldb=6 batch_count=9", NONE);
	to_diag("rocsolver_sgels_batched trans=T m=4 n=3 nrhs=2 lda=5 ldb=6 batch_count=9", NONE);
	to_diag("rocsolver_sgels_batched trans=N m=3 n=4 nrhs=2 lda=5 ldb=6 batch_count=9", NONE);
}

#define CUBLAS_EX(in, out) \
	GEMM " atype=" #in " lda=5 btype=" #in " ldb=6 beta=0 ctype=" #out " ldc=7"
#define ROCBLAS_EX(in, out, ldd) \
	"rocblas_gemm_ex " GEMM " a_type=" ROC(in) " lda=5 b_type=" ROC( \
		in) " ldb=6 beta=0 c_type=" ROC(out) " ldc=7 d_type=" ROC(out) " ldd=" #ldd \
									       " compute_type="

Test(translate, gemm_ex_types)
{
	both_ways("cublasGemmEx " CUBLAS_EX(CUDA_R_16BF,
					    CUDA_R_32F) " computetype=CUBLAS_COMPUTE_32F",
		  ROCBLAS_EX(bf16_r, f32_r, 7) ROC(f32_r));
	both_ways(
		"cublasGemmEx " CUBLAS_EX(CUDA_C_64F, CUDA_C_64F) " computetype=CUBLAS_COMPUTE_64F",
		ROCBLAS_EX(f64_c, f64_c, 7) ROC(f64_c));
	both_ways(
		"cublasGemmEx " CUBLAS_EX(CUDA_R_8I, CUDA_R_32I) " computetype=CUBLAS_COMPUTE_32I",
		ROCBLAS_EX(i8_r, i32_r, 7) ROC(i32_r));
	to_rocm("cublasGemmEx " CUBLAS_EX(CUDA_R_32F, CUDA_R_32F) " computetype=CUBLAS_COMPUTE_32F_"
								  "FAST_TF32 algo=99 math_mode=19",
		ROCBLAS_EX(f32_r, f32_r, 7) ROC(f32_r) " math_mode=rocblas_xf32_xdl_math_op");
	to_rocm("cublasGemmEx " CUBLAS_EX(CUDA_R_16F, CUDA_R_16F) " computetype=2",
		ROCBLAS_EX(f16_r, f16_r, 7) ROC(f16_r));
	to_rocm("cublasSgemmEx " CUBLAS_EX(CUDA_R_16F, CUDA_R_16F),
		ROCBLAS_EX(f16_r, f16_r, 7) ROC(f32_r));
	to_rocm("cublasSgemmEx " CUBLAS_EX(CUDA_R_8I, CUDA_R_32F), NONE);
}

Test(translate, level_1_ex_types)
{
	to_diag("rocblas_haxpy n=5 alpha=2 incx=1 incy=3",
		"cublasAxpyEx n=5 alpha=2 alphatype=CUDA_R_32F xtype=CUDA_R_16F incx=1 "
		"ytype=CUDA_R_16F "
		"incy=3 executiontype=CUDA_R_32F");
	to_diag("rocblas_bfdot n=5 incx=1 incy=3",
		"cublasDotEx n=5 xtype=CUDA_R_16BF incx=1 ytype=CUDA_R_16BF incy=3 "
		"resulttype=CUDA_R_16BF "
		"executiontype=CUDA_R_32F");
	to_rocm("cublasIamaxEx n=5 xtype=CUDA_C_32F incx=2", "rocblas_icamax n=5 incx=2");
	to_rocm("cublasCopyEx n=5 xtype=CUDA_R_16F incx=1 ytype=CUDA_R_32F incy=1", NONE);
}

Test(translate, results_out_of_place)
{
	both_ways("dtrmm " TRIANGLE, "rocblas_dtrmm " TRIANGLE " ldc=5");
	both_ways("cublasDtrmm " CUBLAS_TRIANGLE " ldc=6", "rocblas_dtrmm " TRIANGLE " ldc=6");
	to_diag("rocblas_dtrmm " TRIANGLE, "dtrmm " TRIANGLE);
	to_diag(ROCBLAS_EX(f32_r, f32_r, 8) ROC(f32_r), NONE);
}

#define MATMUL(p, lt, blas, epilogue) \
	"alpha=1 beta=0 transa=T transb=N m=2 n=3 k=4 atype=" p "_R_8F_E4M3 btype=" p \
	"_R_8F_E5M2 " \
	"ctype=" p "_R_16F dtype=" p "_R_16F lda=5 ldb=6 ldc=7 ldd=8 batchcount=9 stridea=10 " \
	"strideb=11 stridec=12 strided=13 ordera=" lt "_ORDER_COL orderb=" lt "_ORDER_COL " \
	"orderc=" lt "_ORDER_COL orderd=" lt "_ORDER_COL computetype=" blas "_COMPUTE_32F " \
	"scaletype=" p "_R_32F epilogue=" lt "_EPILOGUE_" epilogue \
	" scalea=SCALE_SCALAR_32F scaleb=SCALE_OUTER_VEC_32F scalec=SCALE_NONE scaled=SCALE_NONE " \
	"amaxd=1 batchmode=" lt "_BATCH_MODE_STRIDED"
#define CUBLASLT(epilogue) \
	"cublasLtMatmul " MATMUL("CUDA", "CUBLASLT", "CUBLAS", \
				 epilogue) " scaleout=SCALE_NONE scaleaux=SCALE_NONE"
#define HIPBLASLT(epilogue) \
	"hipblasLtMatmul " MATMUL("HIP", "HIPBLASLT", "HIPBLAS", \
				  epilogue) " biasstride=0 otherattribute=0"

Test(translate, lt_matmul)
{
	both_ways(CUBLASLT("GELU_BIAS"), HIPBLASLT("GELU_BIAS"));
	both_ways(
		CUBLASLT("RELU pointer_mode=CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"),
		HIPBLASLT(
			"RELU pointer_mode=HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"));
	to_rocm(CUBLASLT("RELU") " computetype=CUBLAS_COMPUTE_32F_PEDANTIC", HIPBLASLT("RELU"));
	to_diag(HIPBLASLT("RELU") " atype=HIP_R_8F_E4M3_FNUZ", CUBLASLT("RELU"));
	to_diag(HIPBLASLT("RELU") " scaletype=HIP_R_64F", CUBLASLT("RELU"));
	to_diag(HIPBLASLT("BIAS") " biasstride=2", NONE);
	to_rocm(CUBLASLT("RELU") " pointer_mode=CUBLASLT_POINTER_MODE_DEVICE_VECTOR", NONE);
	to_rocm(CUBLASLT("RELU") " ordera=CUBLASLT_ORDER_COL32", NONE);
	to_diag(HIPBLASLT("SWISH_EXT"), NONE);
}

#define FLOAT_GEMM " transa=N transb=T m=2 n=3 k=4 alpha=1 lda=5 ldb=6 beta=0 ldc=7"

Test(translate, a_product_of_floats_keeps_its_reduced_precision)
{
	both_ways("cublasSgemm" FLOAT_GEMM " math_mode=CUBLAS_TF32_TENSOR_OP_MATH",
		  "rocblas_sgemm" FLOAT_GEMM " math_mode=rocblas_xf32_xdl_math_op");
	to_rocm("cublasSgemm" FLOAT_GEMM " math_mode=19",
		"rocblas_sgemm" FLOAT_GEMM " math_mode=rocblas_xf32_xdl_math_op");
	to_rocm("cublasSgemm" FLOAT_GEMM " math_mode=CUBLAS_PEDANTIC_MATH",
		"rocblas_sgemm" FLOAT_GEMM);
	to_rocm("cublasDgemm" FLOAT_GEMM " math_mode=CUBLAS_TF32_TENSOR_OP_MATH",
		"rocblas_dgemm" FLOAT_GEMM);
}

Test(translate, cusolver)
{
	to_rocm("cusolverDnZunmqr side=R trans=C m=2 n=3 k=1 lda=4 ldc=5 lwork=99",
		"rocsolver_zunmqr side=R trans=C m=2 n=3 k=1 lda=4 ldc=5");
	to_rocm("cusolverDnXgetrf m=2 n=3 datatypea=CUDA_C_32F lda=4 computetype=CUDA_C_32F",
		"rocsolver_cgetrf m=2 n=3 lda=4");
	to_rocm("cusolverDnXgetrf m=2 n=3 lda=4", NONE);
	to_rocm("cusolverDnDDgels m=4 n=3 nrhs=2 ldda=5 lddb=6 lddx=7",
		"rocsolver_dgels trans=N m=4 n=3 nrhs=2 lda=5 ldb=6");
	to_rocm("cusolverDnDSgesv n=3 nrhs=2 ldda=5 lddb=6 lddx=7", NONE);
}

Test(translate, eigenvalue_and_svd_drivers)
{
	to_diag("rocsolver_zheevd evect=rocblas_evect_original uplo=L n=4 lda=5",
		"zheevd jobz=V uplo=L n=4 lda=5");
	to_diag("rocsolver_dsygv itype=rocblas_eform_bax evect=rocblas_evect_none uplo=U n=4 lda=5 "
		"ldb=6",
		"dsygv itype=3 jobz=N uplo=U n=4 lda=5 ldb=6");
	to_diag("rocsolver_sgesvdx left_svect=rocblas_svect_singular "
		"right_svect=rocblas_svect_none "
		"srange=rocblas_srange_index m=5 n=4 lda=5 vl=0 vu=0 il=1 iu=2 ldu=6 ldv=7",
		"sgesvdx jobu=V jobvt=N range=I m=5 n=4 lda=5 vl=0 vu=0 il=1 iu=2 ldu=6 ldvt=7");
	to_diag("rocsolver_dsyevx evect=rocblas_evect_none erange=rocblas_erange_value uplo=U n=4 "
		"lda=5 "
		"vl=1 vu=2 il=0 iu=0 abstol=0 ldz=1",
		"dsyevx jobz=N range=V uplo=U n=4 lda=5 vl=1 vu=2 il=0 iu=0 abstol=0 ldz=1");
	to_diag("rocsolver_dsyevj evect=rocblas_evect_none uplo=U n=4 lda=5 max_sweeps=9", NONE);
}

Test(translate, legacy_cublas)
{
	static const char *const cases[][2] = {
		{"cublasDtrmm",
		 "rocblas_dtrmm side=? uplo=? transa=? diag=? m=? n=? alpha=? lda=? ldb=? ldc=?"},
		{"cublasZrot", "rocblas_zrot n=? incx=? incy=? c=? s=?"},
		{"cublasDrotg", "rocblas_drotg a=? b=?"},
		{"cublasZrotg", "rocblas_zrotg a=? b=?"},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct call_draft draft;
		struct translation result;
		cr_assert(draft_start(&draft, catalog_find(cases[i][0], strlen(cases[i][0]))));
		cr_assert(translate_draft(&draft, BENCH_TARGET_ROCM, &result), "%s", cases[i][0]);
		char *actual = call_text(&result.draft, result.left_to_client);
		cr_expect_str_eq(actual, cases[i][1], "%s", actual);
		free(actual);
	}
}

Test(translate, other_routines_of_the_same_name_and_bad_options_are_refused)
{
	to_rocm("dlarfb side=L trans=N direct=F storev=C m=4 n=3 k=2 ldv=4 ldt=2 ldc=4", NONE);
	to_diag("rocsolver_dlarfb side=L trans=N m=4 n=3 k=2 ldv=4 ldt=2 lda=4", NONE);
	to_diag("rocsolver_dgetrf_npvt m=4 n=4 lda=4", NONE);
	to_rocm("dgemv trans=X m=2 n=3", NONE);
	/* To cuBLAS 111 is nothing, though to rocBLAS it is N. */
	to_rocm("cublasDgemv trans=111 m=2 n=3", NONE);
}

Test(translate, unknown_values_stay_unknown)
{
	to_rocm("cblas_dgemm layout=CblasRowMajor transa=T m=2 k=4 lda=5 beta=1",
		"rocblas_dgemm transa=? transb=T m=? n=2 k=4 alpha=? lda=? ldb=5 beta=1 ldc=?");
	to_rocm("cblas_zgemv layout=CblasRowMajor m=2 n=3 alpha=1,2 lda=4 incx=2 beta=0,0 incy=3",
		"rocblas_zgemv trans=? m=3 n=2 alpha=? lda=4 incx=? beta=? incy=3");
	to_rocm("LAPACKE_dgetrf matrix_layout=LAPACK_ROW_MAJOR n=3 lda=3",
		"rocsolver_dgetrf m=? n=3 lda=?");
	to_rocm("cblas_dgemm transa=T m=2", NONE);
}

Test(translate, what_varies_follows_its_argument)
{
	struct call_draft draft;
	struct translation result;
	parse_call("daxpy n=3 da=4", &draft);
	uint64_t varying = (uint64_t)1 << draft_field(&draft, "da")->word;
	cr_assert(translate(draft.function->routine, draft.inputs, varying, BENCH_TARGET_ROCM,
			    &result));
	cr_assert_neq(result.varying, varying);
	cr_assert_eq(result.varying, (uint64_t)1 << draft_field(&result.draft, "alpha")->word);
}

static struct value random_value(const struct field *field, uint64_t *seed)
{
	if (field->type == FIELD_LETTER) {
		const char *letters = strcmp(field->name, "uplo") == 0	 ? "UL"
				      : strcmp(field->name, "side") == 0 ? "LR"
				      : strcmp(field->name, "diag") == 0 ? "NU"
									 : "NTC";
		return (struct value){VALUE_LETTER,
				      .integer = letters[random_below(seed, strlen(letters))]};
	}
	int64_t number = (int64_t)random_below(seed, 2000) - 9;
	if (field->type != FIELD_C32 && field->type != FIELD_C64)
		return integer_value(number);
	return (struct value){VALUE_COMPLEX, .real = (double)number / 8,
			      .imaginary = (double)random_below(seed, 9)};
}

static bool survives_round_trip(const struct catalog_function *function, uint64_t *seed)
{
	struct call_draft draft;
	struct translation there;
	struct translation back;
	draft_start(&draft, function);
	FOR_EACH_FIELD(field, draft.function->routine)
		if (field->role == FIELD_INPUT && random_below(seed, 8) > 0)
			draft_set(&draft, field, random_value(field, seed));
	if (!translate_draft(&draft, BENCH_TARGET_ROCM, &there))
		return false;
	CHECK(translate_draft(&there.draft, BENCH_TARGET_DIAG, &back), "%s",
	      catalog_text(function->name));

	const struct field *lwork = draft_field(&draft, "lwork");
	char *before = call_text(&draft, lwork ? (uint64_t)1 << lwork->word : 0);
	char *after = call_text(&back.draft, back.left_to_client);
	/* A variant such as dgetrf2 comes back as the routine that it is a variant of. */
	bool is_variant =
		strstr(before, "trf2 ") || strstr(before, "3m ") || strstr(before, "gemmtr ");
	CHECK(strcmp(is_variant ? strchr(before, ' ') : before,
		     is_variant ? strchr(after, ' ') : after) == 0,
	      "%s came back as %s", before, after);
	free(before);
	free(after);
	return true;
}

static bool is_blas_that_rocblas_lacks(const char *name)
{
	static const char *const parts[] = {"abs1", "dsdot", "axpby", "lsame", "xerbla"};

	for (size_t i = 0; i < COUNT(parts); i++)
		if (strstr(name, parts[i]))
			return true;
	return false;
}

Test(translate, cpu_calls_come_back_from_rocm_unchanged)
{
	uint64_t seed = 4;
	unsigned solvers = 0;
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		const char *family = catalog_text(catalog_families[function->family].name);
		const char *name = catalog_text(function->name);
		/* The CPU vendors' batches and low-precision products are never a target. */
		if (catalog_find_rule(function, RULE_BATCH) ||
		    catalog_find_rule(function, RULE_VARIANT) || strstr(name, "_pack"))
			continue;
		if (strcmp(family, "lapack") == 0)
			solvers += survives_round_trip(function, &seed);
		else if (strcmp(family, "blas") == 0 && !is_blas_that_rocblas_lacks(name))
			for (int round = 0; round < 20; round++)
				CHECK(survives_round_trip(function, &seed), "%s", name);
	}
	/* Nine LU and Cholesky routines and four QR ones, in four precisions, at the least. */
	cr_assert_geq(solvers, 13 * 4);
}
