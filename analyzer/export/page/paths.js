// The tree of call paths, which the flame graph and the profile both show.

const [run] = data.run.items;

// A path always follows its parent in the list.
function buildTree() {
	const root = { name: "all", group: true, calls: 0, total: run.total, device_ns: run.device_ns, depth: 0, children: [] };
	const nodes = new Map([[undefined, root]]);
	for (const item of data.paths.items) {
		const parent = nodes.get(item.parent);
		const node = { ...item, parent, depth: parent.depth + 1, children: [] };
		nodes.set(item.id, node);
		parent.children.push(node);
	}
	return root;
}

// A log may time a call and not its caller, so a node is at least as heavy as its children.
function weigh(node) {
	node.children.forEach(weigh);
	const inside = (kind) => sum(node.children, (child) => child.weights[kind]);
	node.weights = {
		host: Math.max(node.total ?? 0, inside("host")),
		device: Math.max(node.device_ns ?? 0, inside("device")),
		calls: (node.group ? 0 : node.calls) + inside("calls"),
	};
}

const tree = buildTree();
weigh(tree);
const weightKinds = ["host", "device", "calls"].filter((kind) => tree.weights[kind] > 0);
const hasDeviceTime = weightKinds.includes("device");

// The run's time is given only where the host time of a path is a share of it.
const isShareOfRun = (kind) => kind === "host" && run.run_ns > 0;
const wholeOf = (kind) => (isShareOfRun(kind) ? run.run_ns : tree.weights[kind]);

function shareBar(part, whole, tone = "note") {
	const fill = element("div", { class: tone });
	fill.style.width = percentText(part, whole);
	return element("div", { class: "bar" }, fill);
}
