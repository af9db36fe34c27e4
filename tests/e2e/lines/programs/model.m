% Each product has as many rows as the number of its line.
1;
function fit ()
  ones (__LINE__, 2) * ones (2);
  for i = 1:2
    ones (__LINE__, 2) * ones (2);
  end
  null (ones (__LINE__, 2));
end
fit ();
ones (__LINE__, 2) * ones (2);
product = @(rows) ones (rows, 2) * ones (2);
product (12);
cellfun (product, {12}, "UniformOutput", false);
eval (sprintf ("ones (%d, 2) * ones (2);", __LINE__));
