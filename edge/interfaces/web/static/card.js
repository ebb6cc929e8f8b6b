// The door must stop waiting when the owner leaves, or it would take the next card from anyone.

import { post } from "./ask.js";

const form = document.querySelector("[data-card-wait]");
const button = form.querySelector("[data-cancel]");

function cancel() {
  if (!form.ariaBusy) return;
  // If this fails, the wait still ends by itself.
  post(form.dataset.cardWait, new FormData(form), { keepalive: true }).catch(() => {});
}

button.addEventListener("click", cancel);
addEventListener("pagehide", cancel);
new MutationObserver(() => (button.hidden = !form.ariaBusy)).observe(form, {
  attributeFilter: ["aria-busy"],
});
