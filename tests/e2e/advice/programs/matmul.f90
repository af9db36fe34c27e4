! Multiplies for a fixed CPU time.
program products
  real(8) :: a(300, 300), b(300, 300), seconds
  call random_number(a)
  seconds = 0
  do while (seconds < 0.3)
    b = matmul(a, a)
    a(1, 1) = b(2, 2) / 300
    call cpu_time(seconds)
  end do
  print *, a(1, 1) > 0
end program
