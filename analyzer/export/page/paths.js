// The tree of call paths, for the profile, and the same under the user's lines, for the flame graph.

const [run] = data.run.items;

// The list has each path after its parent, so one pass is enough.
function buildTree(paths, total) {
	const root = { name: "all", group: true, calls: 0, total, device_ns: run.device_ns, depth: 0, children: [] };
	const nodes = new Map([[undefined, root]]);
	for (const item of paths.items) {
		const parent = nodes.get(item.parent);
		const node = { ...item, parent, depth: parent.depth + 1, children: [] };
		nodes.set(item.id, node);
		parent.children.push(node);
	}
	return root;
}

// A log may give the time of a call but not of its caller. So a node's weight is raised to the sum
// of its children's, which keeps each frame of the flame graph as wide as those beneath it.
function weigh(node) {
	node.children.forEach(weigh);
	const inside = (kind) => sum(node.children, (child) => child.weights[kind]);
	node.weights = {
		host: Math.max(node.total ?? 0, inside("host")),
		device: Math.max(node.device_ns ?? 0, inside("device")),
		calls: (node.group ? 0 : node.calls) + inside("calls"),
	};
}

const tree = buildTree(data.paths, run.total);
weigh(tree);
const flamePaths = data.line_paths.total > 0 ? data.line_paths : data.paths;
const flameTree = buildTree(flamePaths, run.total);
weigh(flameTree);
const weightKindsOf = (root) => ["host", "device", "calls"].filter((kind) => root.weights[kind] > 0);
const weightKinds = weightKindsOf(tree);
const hasDeviceTime = weightKinds.includes("device");

// Percentages are of the whole run if that makes sense, and otherwise of the traced total.
// `run_ns` is 0 if it does not: when threads overlap, or when an input is a log.
// Sampled times are estimates, so their sum may be a little more than the run.
const SAMPLING_SLACK = 1.1;
const isShareOfRun = (kind, root = tree) =>
	kind === "host" && run.run_ns > 0 && root.weights.host <= SAMPLING_SLACK * run.run_ns;
const wholeOf = (kind, root = tree) => Math.max(isShareOfRun(kind, root) ? run.run_ns : 0, root.weights[kind]);

function shareBar(part, whole, tone = "note") {
	const fill = element("div", { class: tone });
	fill.style.width = percentText(part, whole);
	return element("div", { class: "bar" }, fill);
}
