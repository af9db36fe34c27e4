% A tour of Octave's linear algebra, in real and complex arithmetic.
plain = reshape(sin((1:81) .^ 2), 9, 9);
for each = {plain, plain + i * plain'}
	a = each{1};
	b = a * a + eye(9);
	definite = a' * a + eye(9);
	{inv(a), det(a), a \ b, definite \ b, triu(a) \ b, a(:, 1:6) \ b, inv(definite), pinv(a)};
	{rcond(a), expm(a), sylvester(a, b, a), cholinv(definite), inv(triu(a)), balance(a)};
	[~, ~] = eig(a);
	[~, ~] = eig(a, b);
	[~, ~] = eig(definite);
	[~, ~] = eig(a + a', definite);
	[~, ~] = hess(a);
	[~, ~, ~] = qr(a(:, 1:6));
	[~, ~, ~, ~] = qz(a, b);
	[u, s] = schur(a, "a");
	[~, ~] = ordschur(u, s, [0 0 0 0 0 0 0 0 1]);
	for driver = {"gesvd", "gesdd", "gejsv"}
		svd_driver(driver{1});
		[~, ~, ~] = svd(a(:, 1:6));
	end
end
