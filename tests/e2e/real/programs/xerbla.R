# R's own xerbla leaves LAPACK by longjmp. The product afterwards is made deeper in the C stack,
# where a tracer that missed the jump would take it for a nested call.
dyn.load(La_library())
cat(tryCatch(.Fortran("dgetrf", m = -1L, n = 2L, a = double(4), lda = 2L, ipiv = integer(2),
		      info = 0L), error = conditionMessage), "\n")

deep <- function(levels) if (levels == 0) matrix(1, 6, 4) %*% matrix(1, 4, 5) else deep(levels - 1)
cat(sum(deep(20)), "\n")
