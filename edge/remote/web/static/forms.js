// Forms are sent from here, so that a refusal keeps what was typed and chosen.

import { post, Refusal, thumbnail } from "./ask.js";

export function tell(form, message, tone = "bad") {
  const notice = document.createElement("p");
  notice.className = `notice ${tone}`;
  notice.textContent = message ?? "";
  form.querySelector(".outcome").replaceChildren(...(message ? [notice] : []));
  notice.scrollIntoView({ block: "nearest" });
}

export function enhance(form) {
  form.addEventListener("input", () => {
    checkRepeats(form);
    if (!form.ariaBusy) tell(form, null); // an offer was for the form as it stood
  });
  form.querySelector("[data-more-hours]")?.addEventListener("click", addHours);
  if ("download" in form.dataset) return;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const button = event.submitter;
    const question = button?.dataset.question ?? form.dataset.question;
    if (form.ariaBusy || (question && !confirm(question))) return;
    const body = new FormData(form);
    if (button?.name) body.set(button.name, button.value);
    send(form, button?.getAttribute("formaction") ?? form.action, body);
  });
}

async function send(form, url, body) {
  form.ariaBusy = "true";
  tell(form, form.dataset.busy, "");
  try {
    checkSize(body, Number(form.dataset.limit));
    const answer = await post(url, body);
    if ("stay" in form.dataset) document.dispatchEvent(new Event("doorchange"));
    else location.assign(answer.location);
  } catch (refusal) {
    tell(form, refusal.message, refusal.offer ? "warn" : "bad");
    if (refusal.offer) offer(form, refusal, url, body);
  } finally {
    form.ariaBusy = null;
  }
}

function offer(form, { offer: label, confirms, pictures }, url, body) {
  const portraits = Object.assign(document.createElement("div"), { className: "portraits" });
  portraits.append(...pictures.map(thumbnail));
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.textContent = label;
  button.addEventListener("click", () => {
    for (const doubt of confirms) body.append("confirmed", doubt);
    send(form, url, body);
  });
  form.querySelector(".outcome").append(...(pictures.length ? [portraits] : []), button);
  button.scrollIntoView({ block: "nearest" });
}

// The server refuses by hanging up, which a browser reports without the reason.
function checkSize(body, limit) {
  const size = [...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (size > limit) throw new Refusal(`That is too large. The limit is ${limit / 2 ** 20} MB.`);
}

function checkRepeats(form) {
  for (const again of form.querySelectorAll("[data-repeats]")) {
    const same = again.value === form.elements[again.dataset.repeats].value;
    again.setCustomValidity(same ? "" : "The two differ.");
  }
}

function addHours({ target: button }) {
  const last = button.previousElementSibling;
  const row = last.cloneNode(true);
  const number = ++row.querySelector("[name=row]").value;
  for (const input of row.querySelectorAll("input:not([name=row])")) {
    input.name = input.name.replace(/\d+$/, number);
    input.checked = false;
  }
  last.after(row);
  row.querySelector("[type=checkbox]").focus();
}
