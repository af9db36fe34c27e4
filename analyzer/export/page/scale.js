// The page of `scale`: a plot for each fit.

const valueText = (fit) => (fit.metric === "time" ? durationText : amountText);
const growthText = (fit) => `O(n^${(fit.exponent ?? NaN).toFixed(1).replace("-0.0", "0.0")})`;

function fitPlot(fit) {
	const points = fit.points.filter(([n, value]) => n > 0 && value > 0);
	if (points.length === 0 || fit.log_factor === null)
		return null;
	const sizes = points.map(([n]) => n);
	const ends = [Math.min(...sizes), Math.max(...sizes)];
	const fitted = ends.map((n) => Math.exp(fit.log_factor + fit.exponent * Math.log(n)));
	const plot = logPlot(340, 220, { values: sizes, label: "N", text: amountText },
		{ values: [...points.map(([, value]) => value), ...fitted], label: fit.metric, text: valueText(fit) });
	plot.svg.append(drawn("line", {
		class: "fitted",
		x1: plot.x(ends[0]), y1: plot.y(fitted[0]), x2: plot.x(ends[1]), y2: plot.y(fitted[1]),
	}));
	for (const [n, value] of points)
		plot.svg.append(drawn("circle", { cx: plot.x(n), cy: plot.y(value), r: 3.5 },
			drawn("title", {}, `N = ${countText(n)}: ${valueText(fit)(value)}`)));
	return filled(plot.svg, { role: "img", "aria-label": `${fit.name} ${fit.metric} against N` }, []);
}

function fitValues(fit) {
	const thinned = fit.points.length < fit.point_count ? `${fit.points.length} of ` : "";
	const rows = fit.points.map(([n, value]) => element("tr", {},
		element("td", {}, countText(n ?? NaN)),
		element("td", {}, fit.metric === "time" ? durationText(value) : countText(value ?? NaN))));
	return element("details", {},
		element("summary", {}, thinned + counted(fit.point_count, "point"),
			fit.r2 === null ? null : `, R² ${fit.r2.toFixed(3)}`),
		element("table", {}, element("tr", {}, element("th", {}, "N"), element("th", {}, fit.metric)), ...rows));
}

const failsGate = (fit) => fit.gated && fit.exceeds;

function fitCard(fit) {
	const tone = failsGate(fit) ? "error" : fit.exceeds ? "warning" : "note";
	return element("article", { class: `card ${tone}` },
		element("h3", {}, element("span", { class: "badge" }, growthText(fit)), ` ${fit.name} `,
			element("span", { class: "faint" }, fit.metric, failsGate(fit) ? ", fails the gate" : null)),
		fitPlot(fit), fitValues(fit));
}

function showFits() {
	const fits = data.fits.items;
	const show = batchedList(find("#plots"), find("#more-fits"), 24, fitCard);
	function filter() {
		const matches = matcherFor(find("#search").value);
		const metric = find("#metric").value;
		const chosen = fits.filter((fit) => matches(`${fit.name} ${fit.metric}`) &&
			(!metric || fit.metric === metric) && (fit.exceeds || !find("#only-over").checked));
		find("#fit-count").textContent = `${countText(chosen.length)} of ${counted(fits.length, "fit")}`;
		show(chosen);
	}
	for (const metric of new Set(fits.map((fit) => fit.metric)))
		find("#metric").append(element("option", {}, metric));
	find("#fits .controls").addEventListener("input", filter);
	filter();
	noteLeftOut("#fits", data.fits, "fit", "--format json has them all.");
}

function showUnfitted() {
	find("#unfitted").hidden = data.unfitted.total === 0;
	for (const { name, metric, reason } of data.unfitted.items)
		find("#unfitted tbody").append(element("tr", {},
			...[name, metric, reason].map((text) => element("td", { class: "text" }, text))));
	noteLeftOut("#unfitted", data.unfitted, "row", "--format json has them all.");
}

const [run] = data.run.items;
const failures = data.fits.items.filter(failsGate).length;
find("#command").textContent = run.command;
find("#verdict").textContent = `${counted(failures, "gated fit")} at or over the threshold of ` +
	`${run.threshold}. Both axes are logarithmic, so the slope of a line is its exponent.`;
showFits();
showUnfitted();
finishPage("growth with N", "");
