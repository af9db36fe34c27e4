// node perfetto_query.js ENGINE_FOLDER TRACE SQL
// Imports a trace with the WebAssembly build of Perfetto's trace processor, and prints each text
// cell of the query's result. The field numbers are those of its trace_processor.proto.
"use strict";
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [folder, trace, sql] = process.argv.slice(2);
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
const field = (number, bytes) =>
	Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);
const request = (method, ...fields) => field(1, Buffer.concat([Buffer.from([2 * 8, method]), ...fields]));

// The contents of the length-delimited fields at a path of numbers. All others here are varints.
function fieldsAt(bytes, number, ...deeper) {
	const found = [];
	let at = 0;
	const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());
	while (at < bytes.length) {
		const [tag, value] = [next(), next()];
		if (tag === number * 8 + 2)
			found.push(bytes.subarray(at, at + value));
		at += tag % 8 === 2 ? value : 0;
	}
	return deeper.length ? found.flatMap((inner) => fieldsAt(inner, ...deeper)) : found;
}

function ask() {
	const replies = [];
	const port = { postMessage: (bytes) => replies.push(bytes) };
	globalThis.onmessage({ data: port });
	port.onmessage({ data: request(APPEND, field(101, fs.readFileSync(trace))) });
	port.onmessage({ data: request(FINALIZE) });
	port.onmessage({ data: request(QUERY, field(103, field(1, Buffer.from(sql)))) });
	const stream = Buffer.concat(replies);
	for (const error of [...fieldsAt(stream, 1, 201, 2), ...fieldsAt(stream, 1, 203, 2)])
		throw new Error(error.toString());
	for (const cells of fieldsAt(stream, 1, 203, 3, 5))
		process.stdout.write(cells.toString().replaceAll("\0", "\n"));
}

// The engine expects to be a browser's worker.
Object.assign(globalThis, {
	self: globalThis,
	location: { href: "" },
	WorkerGlobalScope: class {},
	XMLHttpRequest: class {
		open(method, name) {
			this.response = fs.readFileSync(path.join(folder, name));
		}
		send() {}
	},
});
const script = fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8");
vm.runInThisContext(`(function (process) { ${script}\n })`)();
setImmediate(ask);
