# Each product has as many rows as the number of its line.
using LinearAlgebra
const wide = ones(4, 4)

@inline inlined() = ones(@__LINE__, 4) * wide
function fit()
    ones(@__LINE__, 4) * wide
    inlined()
    lu(ones(@__LINE__, 4); check = false)
end
fit()
ones(@__LINE__, 4) * wide
in_task() = ones(@__LINE__, 4) * wide
wait(Threads.@spawn in_task())
for i in 1:2
    ones(@__LINE__, 4) * wide
end
