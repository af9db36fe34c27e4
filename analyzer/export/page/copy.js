// Buttons that copy a bench line.

// This uses execCommand because a page that is served over plain HTTP has no navigator.clipboard.
function copyText(text) {
	function supply(event) {
		event.clipboardData.setData("text/plain", text);
		event.preventDefault();
	}
	document.addEventListener("copy", supply);
	const copied = document.execCommand("copy");
	document.removeEventListener("copy", supply);
	return copied;
}

// `line` is undefined for a call that has none, and null if it was too long for the page.
function copyButton(line) {
	if (!line)
		return line === null ? element("span", { class: "faint" }, "too long") : null;
	const button = element("button", { type: "button", class: "copy", title: line }, "Copy");
	button.addEventListener("click", () => {
		button.textContent = find("#announcement").textContent = copyText(line) ? "Copied" : "Not copied";
		button.focus();
	});
	button.addEventListener("blur", () => (button.textContent = "Copy"));
	return button;
}
