// Forms are sent from here, so that a refusal keeps what was typed and chosen.
//
// data-stay          The page is not loaded again afterwards.
// data-urgent        It is sent until the door answers. The value is the alert if that fails.
// data-reason        Its question also asks for a reason, for the audit trail.
// data-edits         It holds changes that another form would lose. The value names them.
// data-after-saving  This button lets someone in, so it waits until such changes are saved.

import { insist, post, Refusal, thumbnail } from "./ask.js";

const loaded = new Map();
const contents = (form) =>
  JSON.stringify([...new FormData(form)].map(([key, value]) => [key, value.name ?? value]));

// With `during`, the message goes when the door leaves that mode.
export function tell(form, message, tone = "bad", during = "") {
  const notice = document.createElement("p");
  notice.className = `notice ${tone}`;
  notice.textContent = message ?? "";
  const outcome = form.querySelector(".outcome");
  outcome.replaceChildren(...(message ? [notice] : []));
  outcome.dataset.during = during;
  notice.scrollIntoView({ block: "nearest" });
}

export function enhance(form) {
  if ("edits" in form.dataset) loaded.set(form, contents(form));
  form.addEventListener("input", () => {
    form.dataset.changed = "";
    checkRepeats(form);
    if (!form.ariaBusy) tell(form, null); // an offer was for the form as it stood
  });
  form.querySelector("[data-more-hours]")?.addEventListener("click", addHours);
  if ("download" in form.dataset) return;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const button = event.submitter;
    const body = new FormData(form);
    if ((form.ariaBusy && !form.dataset.urgent) || !mayProceed(form, button, body)) return;
    if (button?.name) body.set(button.name, button.value);
    send(form, button?.getAttribute("formaction") ?? form.action, body);
  });
}

function mayProceed(form, button, body) {
  const unsaved = [...loaded]
    .filter(([other, was]) => other !== form && contents(other) !== was)
    .map(([other]) => other.dataset.edits)
    .join(" and ");
  if (unsaved && button?.hasAttribute("data-after-saving")) {
    tell(form, `Nothing was done. First save your changes to ${unsaved}, or reload to drop them.`);
    return false;
  }
  const loss = unsaved && `Your changes to ${unsaved} are not saved, and would be lost.`;
  const question = form.dataset.question ?? (loss && "Go on?");
  const asked = `${loss} ${question}`.trim();
  if (!("reason" in form.dataset)) return !question || confirm(asked);
  const reason = prompt(`${asked}\n\nReason (optional):`);
  if (reason) body.set("reason", reason);
  return reason !== null;
}

async function send(form, url, body) {
  const sent = contents(form);
  form.ariaBusy = "true";
  tell(form, null);
  // Most answers come at once, and the buttons must not move under a finger.
  const waiting = setTimeout(tell, 500, form, form.dataset.busy, "");
  try {
    checkSize(body, Number(form.dataset.limit));
    if (body.has("backup")) await checkBackup(body.get("backup"));
    const answer = await (form.dataset.urgent ? insist : post)(url, body);
    if ("stay" in form.dataset) tell(form, null);
    else location.assign(answer.location);
  } catch (refusal) {
    if (refusal.offer && contents(form) !== sent) {
      tell(form, "Nothing was saved, because you changed the form meanwhile. Send it again.");
    } else {
      tell(form, refusal.message, refusal.offer ? "warn" : "bad", refusal.during);
      if (refusal.offer) offer(form, refusal, url, body);
    }
    if (form.dataset.urgent) alert(`${form.dataset.urgent} ${refusal.message}`);
  } finally {
    clearTimeout(waiting);
    form.ariaBusy = null;
    document.dispatchEvent(new Event("doorchange"));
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

// For the same reason.
async function checkBackup(file) {
  const start = await file.slice(0, 32).text();
  if (!["age-encryption.org/v1", "facelatch-backup"].some((mark) => start.startsWith(mark))) {
    throw new Refusal("That file is no backup. Choose a file that “Download backup” gave you.");
  }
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
