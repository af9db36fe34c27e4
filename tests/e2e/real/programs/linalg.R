filled <- function(rows, columns)
	matrix(seq_len(rows * columns) %% 7, rows, columns) + 50 * diag(1, rows, columns)
show <- function(label, value) cat(label, sprintf("%a", value), "\n")

show("product", filled(6, 4) %*% filled(4, 5))
show("crossprod", crossprod(filled(8, 3)))
show("solve", solve(filled(9, 9), filled(9, 2), tol = 0))
cat(tryCatch(chol(diag(c(4, 1, -1, 1))), error = conditionMessage), "\n")
