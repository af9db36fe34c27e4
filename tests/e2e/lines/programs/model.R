# Each product has as many rows as the number of its line.
ones <- function(rows) matrix(1, rows, 2)
two <- ones(2)
fit <- function() {
  x <- ones(6)
  x %*% two
  solve(diag(7) + 1, ones(7))
  NULL
}
# R compiles a function when it has been called twice.
for (i in 1:4) fit()
ones(12) %*% two
model <- list(predict = function() {
  lapply(1:2, function(i)
  {
    ones(16) %*% two
  })
  ones(18) %*% two
})
model$predict()
compiled <- compiler::cmpfun(function() {
  for (i in 1:2) {
    ones(23) %*% two
    solve(diag(24) + 1, ones(24))
  }
})
compiled()
solve(diag(28) + 1, ones(28))
