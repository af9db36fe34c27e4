# usage: Rscript midway.R TRACER. The same work before and after the tracer is loaded and resumed.
work <- function() {
  a <- outer(1:20, 1:20, function(i, j) sin(i * j + i))
  chol(crossprod(a) + diag(20))
  invisible(svd(a %*% a))
}
work()
dyn.load(commandArgs(TRUE)[1])
invisible(.C("diagtrace_resume"))
work()
