filled = @(rows, columns) mod(reshape(1:rows * columns, rows, columns), 7) + 50 * eye(rows, columns);
show = @(label, value) printf("%s%s\n", label, sprintf(" %.17g", value));

show("product", filled(6, 4) * filled(4, 5));
show("transposed", filled(8, 3)' * filled(8, 10));
show("lu", lu(filled(12, 11)));
[~, failed_at] = chol(diag([4, 1, -1, 1]) + zeros(4));
show("chol", failed_at);
