// Plots with two logarithmic axes.

// SVG's namespace is a URL. It is taken from the parser and not written out, so that anyone can
// search the page and see that it refers to no other site.
const svgNamespace = new DOMParser().parseFromString("<svg>", "text/html").body.firstChild.namespaceURI;

const drawn = (tag, attributes = {}, ...children) =>
	filled(document.createElementNS(svgNamespace, tag), attributes, children);

// Drops trailing zeros from the label of a tick: 2.00 ms becomes 2 ms.
const withoutZeros = (text) => text.replace(/(\.\d*?)0+(?!\d)/, "$1").replace(/\.(?!\d)/, "");

function logTicks(low, high, most) {
	const decades = Math.log10(high / low);
	const multiples = decades < 0.7 ? [1, 1.5, 2, 3, 4, 5, 6, 8] : decades * 3 <= most ? [1, 2, 5] : [1];
	const step = Math.ceil(decades / most);
	const ticks = [];
	for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += step)
		ticks.push(...multiples.map((multiple) => multiple * 10 ** power));
	return ticks.filter((tick) => tick >= low && tick <= high);
}

function logAxis(values, from, to, pixelsPerTick) {
	const least = values.reduce((a, b) => Math.min(a, b));
	const most = values.reduce((a, b) => Math.max(a, b));
	const margin = Math.max((most / least) ** 0.05, most / least < 1.5 ? 1.3 : 1);
	const [low, high] = [least / margin, most * margin];
	return {
		ticks: logTicks(low, high, Math.abs(to - from) / pixelsPerTick),
		place: (value) => from + ((to - from) * Math.log(value / low)) / Math.log(high / low),
	};
}

// `x` and `y` are {values, label, text}. Gives an SVG element with the axes drawn, and for each
// axis a function from a value to its coordinate.
function logPlot(width, height, x, y) {
	const [left, right, top, bottom] = [62, width - 14, 22, height - 38];
	const across = logAxis(x.values, left, right, 46);
	const up = logAxis(y.values, bottom, top, 24);
	const svg = drawn("svg", { class: "plot", viewBox: `0 0 ${width} ${height}` });
	for (const tick of across.ticks) {
		const at = across.place(tick);
		svg.append(drawn("line", { class: "grid", x1: at, x2: at, y1: top, y2: bottom }),
			drawn("text", { x: at, y: bottom + 16, "text-anchor": "middle" }, withoutZeros(x.text(tick))));
	}
	for (const tick of up.ticks) {
		const at = up.place(tick);
		svg.append(drawn("line", { class: "grid", x1: left, x2: right, y1: at, y2: at }),
			drawn("text", { x: left - 7, y: at + 4, "text-anchor": "end" }, withoutZeros(y.text(tick))));
	}
	svg.append(drawn("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
		drawn("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, x.label),
		drawn("text", { x: left, y: 12, "text-anchor": "middle" }, y.label));
	return { svg, x: across.place, y: up.place };
}
