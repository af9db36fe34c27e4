// The flame graph, with callers above their callees.

const FRAME_HEIGHT = 22;
const NARROWEST_FRAME = 0.001;

function hueOf(name) {
	let hash = 0;
	for (const character of name)
		hash = (hash * 31 + character.codePointAt(0)) % 9973;
	return (hash * 7) % 48;
}

function frameText(node, kind) {
	const parts = [`${percentText(node.weights[kind], wholeOf(kind, flameTree))} of ${isShareOfRun(kind, flameTree) ? "the run" : "this graph"}`];
	if (node.calls > 0)
		parts.push(counted(node.calls, "call"));
	if (node.total || (!node.parent && node.weights.host))
		parts.push(`total ${estimateText(node.parent ? node.total : node.weights.host, node.estimated)}`);
	if (node.self && node.calls > 0)
		parts.push(`self ${durationText(node.self)}`);
	if (node.device_ns)
		parts.push(`device ${durationText(node.device_ns)}`);
	return `${node.name}: ${parts.join(", ")}`;
}

function showFlameGraph() {
	const holder = find("#frames");
	const weight = find("#weight");
	const nodes = new WeakMap();
	let frames; // by node
	let rows; // of nodes, by depth
	let zoomed = flameTree;

	function addFrame(node, left, width, kindOfFrame) {
		const text = frameText(node, weight.value);
		const frame = element("div",
			{ class: `frame ${kindOfFrame}`, role: "button", tabindex: -1, title: text, "aria-label": text },
			width > 0.015 ? node.name : null);
		frame.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
			`top: ${node.depth * FRAME_HEIGHT}px; --hue: ${hueOf(node.name)}`;
		nodes.set(frame, node);
		frames.set(node, frame);
		(rows[node.depth] ??= []).push(node);
		holder.append(frame);
	}

	function addFrames(node, left, width) {
		addFrame(node, left, width, !node.parent ? "above" : node.group ? "group" : node.calls === 0 && node.children.length === 0 ? "untraced" : "");
		const kind = weight.value;
		for (const child of [...node.children].sort((a, b) => b.weights[kind] - a.weights[kind])) {
			const childWidth = child.weights[kind] / zoomed.weights[kind];
			if (childWidth >= NARROWEST_FRAME)
				addFrames(child, left, childWidth);
			left += childWidth;
		}
	}

	const describe = (node) => (find("#frame-detail").textContent = frameText(node, weight.value));

	function draw(node) {
		[zoomed, frames, rows] = [node, new Map(), []];
		holder.replaceChildren();
		for (let above = node.parent; above; above = above.parent)
			addFrame(above, 0, 1, "above");
		addFrames(node, 0, 1);
		holder.style.height = `${rows.length * FRAME_HEIGHT}px`;
		find("#zoom-out").disabled = node === flameTree;
		moveTabStop(holder, frames.get(node));
		describe(node);
	}

	const focus = (node) => frames.get(node)?.focus();

	function zoom(node) {
		draw(node);
		focus(node);
	}

	function step(frame, distance) {
		const row = rows[nodes.get(frame).depth];
		focus(row[row.indexOf(nodes.get(frame)) + distance]);
	}

	const onFrame = (type, act) =>
		holder.addEventListener(type, ({ target }) => nodes.has(target) && act(nodes.get(target)));
	onFrame("click", zoom);
	onFrame("mouseover", describe);
	onFrame("focusin", (node) => {
		moveTabStop(holder, frames.get(node));
		describe(node);
	});
	onKeys(holder, {
		Enter: (frame) => zoom(nodes.get(frame)),
		" ": (frame) => zoom(nodes.get(frame)),
		Escape: () => zoom(zoomed.parent ?? flameTree),
		Home: () => zoom(flameTree),
		ArrowUp: (frame) => focus(nodes.get(frame).parent),
		ArrowDown(frame) {
			const node = nodes.get(frame);
			focus(rows[node.depth + 1]?.find((below) => below.parent === node));
		},
		ArrowLeft: (frame) => step(frame, -1),
		ArrowRight: (frame) => step(frame, 1),
	});
	find("#zoom-out").addEventListener("click", () => zoom(flameTree));
	weight.addEventListener("change", () => draw(flameTree));
	for (const kind of weightKindsOf(flameTree))
		weight.append(element("option", { value: kind }, kind === "calls" ? kind : `${kind} time`));
	draw(flameTree);
}
