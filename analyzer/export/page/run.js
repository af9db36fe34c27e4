// The page of a run. This draws the overview, the findings and the system report, and then calls
// the other scripts to draw their sections.

// Splits a line of the text report into its label and the rest. A continuation line starts with
// spaces, and gets an empty label.
const labelled = (line) => /^( {0,2}\S*) +(.*)$/.exec(line)?.slice(1) ?? ["", line];

const factList = (pairs) => element("dl", {}, ...pairs.flatMap(([label, value]) =>
	[element("dt", {}, label.trim()), element("dd", { class: "code" }, value)]));

function showOverview() {
	const notice = (text) => element("p", { class: "notice" }, text);
	const overview = find("#overview");
	if (data.time.total > 0)
		overview.append(element("p", {}, `The run took ${durationText(run.wall_ns)}.`));
	// The profile's count includes nested calls, and would seem to contradict the one just below.
	for (const line of data.overview.items) {
		if (/^\d+ traced call/.test(line) && weightKinds.length > 0)
			find("#profile h2").after(element("p", {}, line));
		else
			overview.append(element("p", {}, line));
	}
	if (run.summaries > 0)
		overview.append(notice(`${counted(run.summaries, "trace")} kept some or all calls only as a summary. ` +
			"Counts and times by call path are still exact."));
	if (run.select !== null)
		overview.append(notice(`Only calls that match ${run.select} are shown.`));
	if (run.levels)
		overview.append(notice(`Only calls down to level ${run.levels} are shown.`));
}

function findingNode(finding) {
	const pairs = finding.lines.map(labelled);
	if (finding.line !== undefined)
		pairs.push(["repeat", element("div", { class: "command" }, copyButton(finding.line), finding.line)]);
	return element("article", { class: `finding ${finding.severity}` },
		element("p", {}, element("span", { class: "badge" }, finding.severity), ` ${finding.message} `,
			element("span", { class: "faint" },
				finding.count > 1 ? `(and ${countText(finding.count - 1)} more like it) ` : null, `[${finding.kind}]`)),
		pairs.length > 0 ? factList(pairs) : null);
}

function showFindings() {
	batchedList(find("#finding-list"), find("#more-findings"), 10, findingNode)(data.findings.items);
	if (data.findings.items.some((finding) => finding.severity === "error"))
		find("#time").before(find("#findings"));
	if (data.findings.total === 0)
		find("#findings").append(element("p", { class: "faint" }, "No findings."));
	noteLeftOut("#findings", data.findings, "finding", "They are the least grave; diag-analyze check has them.");
}

function showSystem() {
	const sections = new Map();
	for (const [section, key, value] of data.system.items)
		(sections.get(section) ?? sections.set(section, []).get(section)).push([key, value || "none"]);
	find("#system").append(filled(factList(data.header.items.filter(line => !isAboutMissingCalls(line)).map(labelled)), { id: "system-header" }, []));
	for (const [name, pairs] of sections)
		find("#system").append(element("details", {}, element("summary", {}, name), factList(pairs)));
	noteLeftOut("#system", data.header, "opening line", "diag-analyze report has them.");
	noteLeftOut("#system", data.system, "fact", "diag-analyze sysinfo has them.");
}

const isAboutMissingCalls = line => /^(Incomplete: |Recording was paused)/.test(line);
const title = labelled(data.header.items.find(line => !isAboutMissingCalls(line)) ?? "")[1];
find("#title").textContent = title;
find("#title").after(...data.header.items.filter(isAboutMissingCalls)
	.map(line => element("p", { class: "missing" }, line)));
showOverview();
showTime();
showLines();
showFindings();
for (const [section, root, paths, show, command] of [
	["#flame", flameTree, flamePaths, showFlameGraph, "export --format folded"],
	["#profile", tree, data.paths, showProfile, "profile --all"],
]) {
	find(section).hidden = weightKindsOf(root).length === 0;
	if (!find(section).hidden)
		show();
	noteLeftOut(section, paths, "call path",
		`They are the cheapest, and their time counts in their callers'; diag-analyze ${command} has them.`);
}
showShapes();
showRates();
find("#ranks").hidden = data.ranks.total === 0;
if (data.ranks.total > 0)
	showRanks();
showSystem();
finishPage(title, data.redacted
	? "User names, host names, home folders and source text were removed. Read this page before you share it."
	: "Read this page before you share it: --redact removes user names, host names, home folders and source text.");
