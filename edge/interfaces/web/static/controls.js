// Small conveniences in forms and lists.

// "Any time" would override the hours of the first group that someone is put in.
export function followGroups(form) {
  const count = () => form.querySelectorAll("[data-gives-hours]:checked").length;
  form.addEventListener("change", ({ target }) => {
    const isFirst = target.matches("[data-gives-hours]:checked") && count() === 1;
    const { hours } = form.elements;
    if (isFirst && ["always", "never"].includes(hours.value)) hours.value = "groups";
  });
}

export function instantFilters(form) {
  form.addEventListener("change", ({ target }) => target.matches("select") && form.requestSubmit());
}

export function tickAll(all) {
  const boxes = [...all.form.querySelectorAll("[type=checkbox][name]")];
  all.form.addEventListener("change", ({ target }) => {
    if (target === all) boxes.forEach((box) => (box.checked = all.checked));
    else all.checked = boxes.every((box) => box.checked);
  });
}

export function copyButton(button) {
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(button.dataset.copy).then(
      () => (button.textContent = "Copied"),
      () => getSelection().selectAllChildren(button.previousElementSibling),
    ),
  );
}
