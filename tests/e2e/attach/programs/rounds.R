# Solves one system until the file "stop" exists, and counts the answers that differ from the first.
a <- matrix(sin((1:6400)^2), 80)
first <- solve(a, a[1, ])
wrong <- 0
cat("ready\n")
flush(stdout())
while (!file.exists("stop"))
  wrong <- wrong + !identical(solve(a, a[1, ]), first)
cat("wrong", wrong, sprintf("%a\n", sum(first)))
