// The profile, as a table whose rows open and close.

const PROFILE_BATCH = 200;
const SHARE_OPEN_AT_FIRST = 0.1;
const DEPTH_OPEN_AT_FIRST = 3;

function profileRow(node) {
	const kind = weightKinds[0];
	const name = element("td", { class: "text wide branch" }, node.name,
		node.unreturned ? element("span", { class: "badge error" }, ` ${countText(node.unreturned)} did not return`) : null);
	name.style.paddingLeft = `${0.3 + Math.min(node.depth - 1, 24)}rem`;
	const cell = (content) => element("td", {}, content);
	const row = element("tr", { tabindex: -1, "aria-level": node.depth }, name,
		cell(countText(node.calls)), cell(estimateText(node.total, node.estimated)), cell(estimateText(node.self, node.self_estimated)),
		hasDeviceTime ? cell(durationText(node.device_ns ?? null)) : null,
		cell(percentText(node.weights[kind], wholeOf(kind))),
		cell(shareBar(node.weights[kind], wholeOf(kind))));
	if (node.children.length > 0)
		row.setAttribute("aria-expanded", node.isOpen);
	return row;
}

function showProfile() {
	const body = find("#profile tbody");
	const actions = new WeakMap(); // by row
	let rows; // by node

	function addRows(parent) {
		for (const node of parent.children.slice(0, parent.shown)) {
			rows.set(node, body.appendChild(profileRow(node)));
			actions.set(rows.get(node), { node, activate: () => setOpen(node, !node.isOpen) });
			if (node.isOpen)
				addRows(node);
		}
		if (parent.children.length > parent.shown)
			addMoreRow(parent);
	}

	function addMoreRow(parent) {
		const left = parent.children.length - parent.shown;
		const row = element("tr", { tabindex: -1, "aria-level": parent.depth + 1, class: "more-paths" },
			element("td", { class: "text faint", colspan: 7 }, `Show more in ${parent.name} (${countText(left)} left)`));
		function activate() {
			const next = parent.children[parent.shown];
			parent.shown += PROFILE_BATCH;
			draw();
			rows.get(next).focus();
		}
		actions.set(body.appendChild(row), { node: { parent, children: [] }, activate });
	}

	function draw() {
		const scroller = find("#profile .scroller");
		const scrolled = scroller.scrollTop;
		rows = new Map();
		body.replaceChildren();
		addRows(tree);
		moveTabStop(body, body.firstChild);
		scroller.scrollTop = scrolled;
	}

	function setOpen(node, isOpen) {
		node.isOpen = isOpen && node.children.length > 0;
		draw();
		rows.get(node).focus();
	}

	function openWhere(opens) {
		function visit(node) {
			node.isOpen = node.children.length > 0 && opens(node);
			node.shown = PROFILE_BATCH;
			node.children.forEach(visit);
		}
		visit(tree);
		draw();
	}

	body.addEventListener("click", ({ target }) => actions.get(target.closest("tr"))?.activate());
	body.addEventListener("focusin", ({ target }) => moveTabStop(body, target));
	onKeys(body, {
		Enter: (row) => actions.get(row).activate(),
		" ": (row) => actions.get(row).activate(),
		ArrowUp: (row) => row.previousSibling?.focus(),
		ArrowDown: (row) => row.nextSibling?.focus(),
		Home: () => body.firstChild.focus(),
		End: () => body.lastChild.focus(),
		ArrowRight(row) {
			const { node } = actions.get(row);
			if (node.isOpen)
				row.nextSibling.focus();
			else if (node.children.length > 0)
				setOpen(node, true);
		},
		ArrowLeft(row) {
			const { node } = actions.get(row);
			if (node.isOpen)
				setOpen(node, false);
			else
				rows.get(node.parent)?.focus();
		},
	});
	find("#expand").addEventListener("click", () => openWhere(() => true));
	find("#collapse").addEventListener("click", () => openWhere(() => false));
	find("#profile .device").hidden = !hasDeviceTime;
	const kind = weightKinds[0];
	find("#share-heading").textContent = isShareOfRun(kind) ? "Of the run" : "Of this table";
	openWhere((node) => node.depth < DEPTH_OPEN_AT_FIRST && node.weights[kind] >= SHARE_OPEN_AT_FIRST * tree.weights[kind]);
}
