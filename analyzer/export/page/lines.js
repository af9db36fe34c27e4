// Where the time went, and the user's lines.

const LINE_BATCH = 10;
const UNFILLED_TIME = /^(not traced|GPU idle|GPU not known|before the GPU)/;

// The rows are those of the text report: a time, a share and a name. A line that ends in a colon
// heads the rows after it, and any other is a remark.
function showTime() {
	find("#time").hidden = data.time.total === 0;
	for (const text of data.time.items) {
		const [, time, share, name] = /^ *([\d.]+ ?\w+) +([<>]?\d+%) +(.*)$/.exec(text) ?? [];
		if (name === undefined) {
			find(text.endsWith(":") ? "#time-rows" : "#time")
				.append(element("p", { class: "faint" }, text.trim()));
			continue;
		}
		find("#time-rows").append(element("div", { class: "costed" },
			element("span", { class: "number" }, time.replace(/(\d)([a-z])/, "$1 $2").replace("us", "µs")),
			element("span", { class: "number faint" }, share),
			shareBar(Math.min(100, /\d+/.exec(share)[0]), 100, UNFILLED_TIME.test(name) ? "untraced" : "note"),
			element("span", { class: "subject" }, name)));
	}
}

function rateWithUnit(gflops) {
	if (gflops >= 1000)
		return `${threeDigits(gflops / 1000)} TFLOP/s`;
	return gflops ? `${threeDigits(gflops)} GFLOP/s` : null;
}

const listed = (...parts) => parts.filter(Boolean).join(", ");

function lineShape(shape) {
	const command = shape.line === undefined
		? shape.args
		: element("div", { class: "command" }, copyButton(shape.line), shape.line);
	return element("li", {},
		shape.words, shape.words && ": ",
		element("span", { class: "faint" },
			listed(counted(shape.calls, "call"), durationText(shapeCost(shape)), rateWithUnit(shape.gflops))),
		element("div", { class: "code" }, command));
}

function lineFunction(line, called) {
	const shapes = line.shapes.filter((shape) => shape.name === called.name);
	return element("div", { class: "called" },
		element("h3", {}, called.name, " ", element("span", { class: "faint" },
			listed(counted(called.calls, "call"), durationText(called.cost), rateWithUnit(called.gflops)))),
		element("ul", {}, ...shapes.map(lineShape)));
}

function lineContents(line) {
	const remark = (text) => element("p", { class: "faint" }, text);
	const leftOut = (shown, total, noun) =>
		shown < total ? remark(`Left out: the cheapest ${counted(total - shown, noun)}; diag-analyze lines --format json has all.`) : null;
	const calls = line.calls > 0 ? `${durationText(line.traced)} in ${counted(line.calls, "traced call")}` : "no traced call";
	return element("div", { class: "line-contents" },
		remark((line.file === null ? "" : `${line.file}: `) + listed(
			line.wall > 0 && `${durationText(line.wall)} by samples`, calls,
			line.device_ns && `${durationText(line.device_ns)} on the device`)),
		...line.functions.map((called) => lineFunction(line, called)),
		leftOut(line.functions.length, line.function_count, "function"),
		leftOut(line.shapes.length, line.shape_count, "shape"));
}

// A call that takes under a tenth of its line's time, as at an import, does not describe the line.
function mainCall(line) {
	const [called] = line.functions;
	if (!called || called.cost < line.cost / 10)
		return null;
	return element("span", { class: "main-call faint" }, listed(
		`${called.name}${called.words && ": "}${called.words}${called.shapes > 1 ? ` and ${countText(called.shapes - 1)} more` : ""}`,
		counted(called.calls, "call"), rateWithUnit(called.gflops)));
}

function lineBar(line, whole) {
	const traced = Math.max(line.traced, line.device_ns ?? 0);
	const bar = shareBar(traced, whole);
	bar.append(shareBar(line.cost - traced, whole, "untraced").firstChild);
	return bar;
}

function showLines() {
	const lines = data.lines.items;
	find("#lines").hidden = data.lines.total === 0;
	// Lines on several threads, or on a GPU, can take longer together than the run did.
	const total = sum(lines, (line) => line.cost);
	const isOfRun = run.lifetimes_ns > 0 && total <= SAMPLING_SLACK * run.lifetimes_ns;
	const whole = isOfRun ? Math.max(run.lifetimes_ns, lines[0]?.cost ?? 0) : total;
	find("#lines-key").textContent = `Shares are of ${isOfRun ? "the run" : "all these lines"}. ` +
		(lines.some((line) => line.wall > 0) ? "Blue is time in traced calls, and grey is the rest. " : "Only traced calls count. ") +
		"A line opens to its calls.";
	function lineNode(line) {
		const details = element("details", { class: "line" }, element("summary", { class: "costed" },
			element("span", { class: "number" }, durationText(line.cost)),
			element("span", { class: "number faint" }, percentText(line.cost, whole)),
			lineBar(line, whole),
			element("span", { class: "subject" }, element("strong", {}, line.label),
				line.text === null ? null : element("code", { class: "code" }, line.text), mainCall(line))));
		details.append(lineContents(line));
		return details;
	}
	batchedList(find("#line-list"), find("#more-lines"), LINE_BATCH, lineNode)(lines);
	noteLeftOut("#lines", data.lines, "line", "They are the cheapest; diag-analyze lines --all has them.");
}
