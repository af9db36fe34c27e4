// GFLOP/s against size, with a colour for each of the costliest functions.

const SERIES_HUES = [217, 24, 150, 330, 268, 48, 188];
const MOST_DOTS = 2000;

function seriesOf(shapes) {
	const costs = new Map();
	for (const shape of shapes)
		costs.set(shape.name, (costs.get(shape.name) ?? 0) + shapeCost(shape));
	const others = { name: "others", look: { class: "series others" }, isShown: true };
	return new Map([...costs].sort((a, b) => b[1] - a[1]).map(([name], index) => [name,
		index < SERIES_HUES.length
			? { name, look: { class: "series", style: `--hue: ${SERIES_HUES[index]}` }, isShown: true }
			: others]));
}

const dotText = (shape) => `${rateText(shape.gflops)} GFLOP/s, ${counted(shape.calls, "call")}, ` +
	`${durationText(shapeCost(shape))}: ${shape.name} ${shape.args}`;

function showRates() {
	const rated = data.shapes.items.filter((shape) => shape.gflops > 0 && shape.flops > 0);
	const series = seriesOf(rated);
	const holder = find("#rate-plot");
	const detail = find("#rate-detail");
	let dots = [];

	function draw() {
		const size = find("#size").value;
		const all = rated.filter((shape) => shape[size] > 0 && series.get(shape.name).isShown);
		const shapes = all.slice(0, MOST_DOTS);
		detail.textContent = all.length > shapes.length ? `The costliest ${counted(MOST_DOTS, "shape")} are drawn.` : "";
		if (shapes.length === 0) {
			holder.replaceChildren(element("p", { class: "faint" }, "Nothing to draw."));
			return;
		}
		const plot = logPlot(Math.max(holder.clientWidth, 300), 320,
			{ values: shapes.map((shape) => shape[size]), label: find("#size").selectedOptions[0].text, text: amountText },
			{ values: shapes.map((shape) => shape.gflops), label: "GFLOP/s", text: rateText });
		dots = shapes.map((shape) => drawn("circle", {
			...series.get(shape.name).look,
			cx: plot.x(shape[size]),
			cy: plot.y(shape.gflops),
			r: 3 + 7 * Math.sqrt(shapeCost(shape) / shapeCost(shapes[0])),
			tabindex: -1,
			role: "img",
		}, drawn("title", {}, dotText(shape))));
		plot.svg.append(...dots);
		holder.replaceChildren(plot.svg);
		dots.sort((a, b) => a.getAttribute("cx") - b.getAttribute("cx") || b.getAttribute("cy") - a.getAttribute("cy"));
		moveTabStop(holder, dots[0]);
	}

	for (const one of new Set(series.values())) {
		const button = element("button", { ...one.look, type: "button", "aria-pressed": true }, one.name);
		button.addEventListener("click", () => {
			button.setAttribute("aria-pressed", (one.isShown = !one.isShown));
			draw();
		});
		find("#legend").append(button);
	}
	for (const type of ["mouseover", "focusin"])
		holder.addEventListener(type, ({ target }) => target.matches("circle") && (detail.textContent = target.textContent));
	holder.addEventListener("focusin", ({ target }) => moveTabStop(holder, target));
	const step = (distance) => (dot) => dots[dots.indexOf(dot) + distance]?.focus();
	onKeys(holder, { ArrowLeft: step(-1), ArrowDown: step(-1), ArrowRight: step(1), ArrowUp: step(1) });
	find("#size").addEventListener("change", draw);
	addEventListener("resize", draw);
	if (!rated.some((shape) => shape.size > 0))
		find("#size").value = "flops";
	if (rated.length > 0)
		draw();
	else
		find("#rates").replaceChildren(find("#rates h2"),
			element("p", { class: "faint" }, "No call has both a count of operations and a time for its work."));
}
