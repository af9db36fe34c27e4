// Tables that sort by any column.

const TABLE_BATCH = 100;

// A column is {title, cell, value?, kind?}, where `kind` is the class of its cells. Unknown
// values sort last in both directions. Gives a function that takes the items to show.
function sortableTable(section, columns) {
	const rowFor = (item) =>
		element("tr", {}, ...columns.map((column) => element("td", { class: column.kind ?? "" }, column.cell(item))));
	const show = batchedList(find(`${section} tbody`), find(`${section} .more`), TABLE_BATCH, rowFor);
	let items = [];
	let order = () => 0;

	function sortBy(column, heading) {
		const before = heading.getAttribute("aria-sort");
		const ascends = before ? before === "descending" : column.ascends;
		find(`${section} [aria-sort]`)?.removeAttribute("aria-sort");
		heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
		order = (left, right) => {
			const [a, b] = [column.value(left) ?? null, column.value(right) ?? null];
			if (a === null || b === null)
				return (a === null) - (b === null);
			return ((a > b) - (a < b)) * (ascends ? 1 : -1);
		};
		show([...items].sort(order));
	}

	for (const column of columns) {
		const label = column.value ? element("button", { type: "button" }, column.title) : column.title;
		const heading = element("th", { class: column.kind ?? "", scope: "col" }, label);
		if (column.value)
			label.addEventListener("click", () => sortBy(column, heading));
		find(`${section} thead tr`).append(heading);
	}
	return (newItems) => {
		items = newItems;
		show([...items].sort(order));
	};
}

const timeColumn = (title, value) => ({ title, value, cell: (item) => durationText(value(item) ?? null) });
