// The table of shapes.

const rateText = (gflops) => (gflops ? threeDigits(gflops) : "–");
const shapeCost = (shape) => Math.max(shape.total ?? 0, shape.device_ns ?? 0);

function shapeCell(shape) {
	if (find("#as-lines").checked && shape.line)
		return shape.line;
	return element("span", {}, element("strong", {}, shape.name), ` ${shape.args}`);
}

// A word like n=64 matches that argument alone, and not n=640 or min=64.
function shapeMatcher(query) {
	const words = query.toLowerCase().split(/\s+/);
	const settings = words.filter((word) => /.=./.test(word));
	const matches = matcherFor(query);
	return (shape) => matches(`${shape.name} ${shape.args}`) &&
		settings.every((setting) => ` ${shape.args.toLowerCase()} `.includes(` ${setting} `));
}

function showShapes() {
	const shapes = data.shapes.items;
	const show = sortableTable("#shapes", [
		{ title: "Bench", kind: "action", cell: (shape) => copyButton(shape.line) },
		{ title: "Shape", kind: "text wide shape", ascends: true, value: (shape) => shape.name, cell: shapeCell },
		{ title: "Level", ascends: true, value: (shape) => shape.level, cell: (shape) => shape.level },
		{ title: "Calls", value: (shape) => shape.calls, cell: (shape) => countText(shape.calls) },
		timeColumn("Total", (shape) => shape.total),
		timeColumn("Mean", (shape) => (shape.total !== null && shape.calls ? Math.round(shape.total / shape.calls) : null)),
		timeColumn("Min", (shape) => shape.min),
		timeColumn("Max", (shape) => shape.max),
		...(hasDeviceTime ? [timeColumn("Device", (shape) => shape.device_ns)] : []),
		{ title: "GFLOP/s", value: (shape) => shape.gflops, cell: (shape) => rateText(shape.gflops) },
	]);
	function filter() {
		const matches = shapeMatcher(find("#search").value);
		const chosen = shapes.filter((shape) => matches(shape) && (shape.level <= 1 || !find("#only-own").checked));
		find("#shape-count").textContent = `${countText(chosen.length)} of ${counted(shapes.length, "shape")}`;
		show(chosen);
	}
	find("#shapes .controls").addEventListener("input", filter);
	filter();
	noteLeftOut("#shapes", data.shapes, "shape", "They are the cheapest; diag-analyze shapes --all has them.");
}
