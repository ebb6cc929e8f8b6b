// Adding a person: the choice of source, and the guided capture.

import { post, Refusal, sleep, thumbnail } from "./ask.js";
import { tell } from "./forms.js";

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function enrol(form) {
  const part = (selector) => form.querySelector(selector);
  const token = () => new URLSearchParams({ token: form.elements.token.value });
  let portraits = [];
  let running = null;

  function showSource() {
    const source = form.elements.source.value;
    for (const fields of form.querySelectorAll("[data-sources]")) {
      fields.hidden = fields.disabled = !fields.dataset.sources.includes(source);
    }
    if (source === "none") part("details").open = true;
  }

  function showStage(name) {
    for (const stage of form.querySelectorAll("[data-stage]")) {
      stage.hidden = stage.dataset.stage !== name;
    }
    if (name !== "ready") part(`[data-stage=${name}]`).scrollIntoView({ block: "center" });
  }

  async function capture() {
    if (running || !form.reportValidity()) return;
    const { signal } = (running = new AbortController());
    tell(form, null);
    portraits = [];
    try {
      await post(form.dataset.capture, new FormData(form));
      showStage("capturing");
      portraits = await follow(signal);
      part(".portraits").replaceChildren(...portraits.map(thumbnail));
      showStage("captured");
      part("[data-keep]").focus();
    } catch (refusal) {
      showStage("ready");
      if (!signal.aborted) tell(form, refusal.message);
    } finally {
      running = null;
    }
  }

  // No face opens the door during a capture, so one that nobody follows must end.
  async function cancel() {
    if (!running) return;
    running.abort();
    try {
      await post(form.dataset.cancel, token(), { keepalive: true });
      tell(form, "The capture is cancelled. Nothing was saved.", "");
    } catch (refusal) {
      tell(form, refusal.message);
    }
  }

  async function follow(signal) {
    for (;;) {
      const now = await post(form.dataset.progress, token(), { signal });
      const hint = capitalised(now.hint);
      if (now.done && !now.portraits.length) throw new Refusal(`${hint}.`);
      if (now.done) return now.portraits;
      if (part(".hint").textContent !== hint) part(".hint").textContent = hint;
      part("progress").value = now.progress;
      await sleep(200);
    }
  }

  form.addEventListener("formdata", ({ formData }) => {
    if (form.elements.source.value !== "camera") return;
    for (const base64 of portraits) {
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      formData.append("photos", new Blob([bytes]), "camera");
    }
  });
  form.addEventListener("change", ({ target }) => {
    if (target.name !== "source") return;
    cancel();
    showSource();
  });
  part("[data-stop]").addEventListener("click", cancel);
  addEventListener("pagehide", cancel);
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.toggleAttribute("open", true), true);
  // A form's own Enter would press its first button, which may be another source's.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input:not([type=file])")) return;
    event.preventDefault();
    [...form.querySelectorAll(".primary")].find((button) => button.offsetParent)?.click();
  });
  form.querySelectorAll("[data-start]").forEach((it) => it.addEventListener("click", capture));
  showSource();
  showStage("ready");
}
