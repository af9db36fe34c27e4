# A tour of R's linear algebra, in real and complex arithmetic.
real <- matrix(sin((1:81)^2), 9, 9)
for (a in list(real, real + 1i * t(real))) {
	definite <- a %*% Conj(t(a)) + diag(9)
	factors <- qr(a[, 1:6], LAPACK = TRUE)
	list(solve(a), svd(a[, 1:6]), eigen(a), eigen(definite), rcond(a), qr.Q(factors),
		qr.coef(factors, a[, 1:2]), rcond(a, triangular = TRUE))
}
upper <- chol(crossprod(real) + diag(9))
invisible(list(det(real), chol2inv(upper), backsolve(upper, real), norm(real, "I"),
	chol(crossprod(real), pivot = TRUE)))
