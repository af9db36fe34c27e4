// How the time in traced calls is shared among ranks.

function spreadText(spread, index) {
	const excess = percentText(spread.max - spread.mean, spread.mean);
	return `${index === 0 ? "Time in traced calls" : "Device time"}: min ${durationText(spread.min)}, ` +
		`mean ${durationText(spread.mean)}, max ${durationText(spread.max)}. ` +
		`Most ${index === 0 ? "time in traced calls" : "device time"}: rank ${spread.rank} on ${spread.host}, ${excess} over the mean.`;
}

function showRanks() {
	const [host, device] = data.spreads.items;
	const [spread, timeOf] = device?.max > host.max ? [device, (rank) => rank.device_ns ?? 0] : [host, (rank) => rank.total];
	find("#spreads").append(...data.spreads.items.map((each, index) => element("p", {}, spreadText(each, index))));
	if (run.job_size > data.ranks.total)
		find("#spreads").append(element("p", { class: "notice" },
			`Only ${countText(data.ranks.total)} of the job's ${counted(run.job_size, "rank")} are among the inputs.`));
	const show = sortableTable("#ranks", [
		{ title: "Rank", ascends: true, value: (rank) => rank.rank, cell: (rank) => rank.rank },
		{ title: "Host", kind: "text", ascends: true, value: (rank) => rank.host, cell: (rank) => rank.host },
		timeColumn("Traced", (rank) => rank.total),
		...(device ? [timeColumn("Device", (rank) => rank.device_ns)] : []),
		{ title: "Of the mean", value: timeOf, cell: (rank) => percentText(timeOf(rank), spread.mean) },
		{
			title: "Against the max",
			kind: "text wide",
			cell: (rank) => shareBar(timeOf(rank), spread.max, rank.rank === spread.rank ? "warning" : "note"),
		},
	]);
	show(data.ranks.items);
	noteLeftOut("#ranks", data.ranks, "rank", "They have the least time in traced calls, and count in the min and the mean.");
}
