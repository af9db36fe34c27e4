using LinearAlgebra

filled(rows, columns) = [(i + 3j) % 7 + 50.0 * (i == j) for i in 1:rows, j in 1:columns]

println(filled(6, 4) * filled(4, 5))
println(dot(collect(0.0:6.0), collect(0.0:6.0)))
println(filled(9, 9) \ filled(9, 2))
println(cholesky(diagm([4.0, 1.0, -1.0, 1.0]); check = false).info)
