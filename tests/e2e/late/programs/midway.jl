# usage: julia midway.jl TRACER. The same work before and after the tracer is loaded and resumed.
using Libdl, LinearAlgebra

function work()
    a = ones(20, 20)
    return dot(a * a, a)
end

work()
ccall(dlsym(dlopen(ARGS[1]), :diagtrace_resume), Cint, ())
work()
