// What is wrong with the screen's layout, as a list of sentences.
() => {
  const faults = new Set();
  const name = (element) => `<${element.localName}> "${element.textContent.replace(/\s+/g, " ").trim().slice(0, 30)}"`;
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.add("the screen scrolls sideways");

  // A table may scroll inside its frame, and a face's label follows the face.
  const shown = [...document.body.querySelectorAll(":not(.table *, .faces *, .skip, option, svg *)")]
    .filter((element) => element.checkVisibility());
  for (const element of shown) {
    const { left, right } = element.getBoundingClientRect();
    if (left < -1 || right > width + 1) faults.add(`${name(element)} leaves the screen`);
    const scrolls = element.matches("input, select, textarea, .table, .me");
    if (!scrolls && element.clientWidth && element.scrollWidth > element.clientWidth + 1) {
      faults.add(`${name(element)} is too narrow for what it holds`);
    }
    if (element.title) faults.add(`${name(element)} needs a hover`);

    for (const text of [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)) {
      for (const { 0: word, index } of text.data.matchAll(/(?<!\S)\p{L}{2,12}(?=[.,:;?]?(\s|$))/gu)) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
        if (lines.size > 1) faults.add(`"${word}" is broken across lines in ${name(element)}`);
      }
    }
  }
  return [...faults];
}
