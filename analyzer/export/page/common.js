// Helpers for both pages: that of a run, and that of `scale`.
// Text from the data reaches the document only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);

function filled(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.append(...children.filter((child) => child !== null));
	return node;
}

const element = (tag, attributes = {}, ...children) =>
	filled(document.createElement(tag), attributes, children);

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const countText = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const percentText = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

const threeDigits = (value) => (value < 999.5 ? value.toPrecision(3) : countText(Math.round(value)));

function withUnit(value, units) {
	let unit = 0;
	for (; value >= 999.5 && unit < units.length - 1; unit++)
		value /= 1000;
	return (unit === 0 && Number.isInteger(value) ? value : threeDigits(value)) + units[unit];
}

const durationText = (ns) => (ns === null ? "–" : withUnit(ns, [" ns", " µs", " ms", " s"]));
const amountText = (value) => withUnit(value, ["", "k", "M", "G", "T", "P", "E"]);

function matcherFor(query) {
	const words = query.toLowerCase().split(/\s+/).filter(Boolean);
	return (text) => {
		const lower = text.toLowerCase();
		return words.every((word) => lower.includes(word));
	};
}

function noteLeftOut(section, list, noun, advice) {
	if (list.items.length === list.total)
		return;
	const text = `To keep this page small, it leaves out ${countText(list.total - list.items.length)} ` +
		`of ${counted(list.total, noun)}. ${advice}`;
	find(`${section} h2`).after(element("p", { class: "notice left-out" }, text));
}

// Fills `holder` a batch at a time, since a browser takes seconds to lay out thousands of rows.
// Gives a function that takes the items to show.
function batchedList(holder, moreButton, batch, nodeFor) {
	let items = [];
	function showMore() {
		const shown = holder.children.length;
		holder.append(...items.slice(shown, shown + batch).map(nodeFor));
		moreButton.hidden = holder.children.length === items.length;
		moreButton.textContent = `Show more (${countText(items.length - holder.children.length)} left)`;
	}
	moreButton.addEventListener("click", showMore);
	return (newItems) => {
		items = newItems;
		holder.replaceChildren();
		showMore();
	};
}

// The Tab key stops at only one item of a group, and the arrow keys move among the others.
// This makes `item` the one that it stops at.
function moveTabStop(group, item) {
	group.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
	item.setAttribute("tabindex", 0);
}

// `actions` maps a key's name to its handler. Keys with modifiers are left to the browser.
function onKeys(node, actions) {
	node.addEventListener("keydown", (event) => {
		if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key))
			return;
		event.preventDefault();
		actions[event.key](event.target);
	});
}

function setUpTheme() {
	const system = matchMedia("(prefers-color-scheme: dark)");
	const root = document.documentElement;
	function setDark(dark) {
		root.dataset.theme = dark ? "dark" : "light";
		find("#theme").textContent = dark ? "Light theme" : "Dark theme";
	}
	setDark(system.matches);
	system.addEventListener("change", () => setDark(system.matches));
	find("#theme").addEventListener("click", () => setDark(root.dataset.theme !== "dark"));
}

function finishPage(title, footnote) {
	document.title = `diagtrace: ${title}`;
	setUpTheme();
	for (const section of document.querySelectorAll("section:not([hidden])"))
		find("nav").append(element("a", { href: `#${section.id}` }, section.getAttribute("aria-label")));
	find("footer").append(`Written by diag-analyze ${data.version}. ${footnote}`);
	document.addEventListener("keydown", (event) => {
		if (event.key !== "/" || event.target.matches("[type=search]"))
			return;
		event.preventDefault();
		find("#search").focus();
	});
}

// Tiny nested calls are all counted, but only some are timed.
const estimateText = (ns, isEstimated) => `${isEstimated ? "~" : ""}${durationText(ns)}`;
