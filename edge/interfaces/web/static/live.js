// What keeps itself up to date. Nothing is asked for while nobody can see it.

import { ask, jpegUrl, sleep } from "./ask.js";

const FRAME_MILLISECONDS = 120;
const STALE_MILLISECONDS = 3000;
const UNKNOWN_MILLISECONDS = 4000;
const patiently = () => ({ signal: AbortSignal.timeout(8000) });

export function watchCamera(view) {
  const [image, faces, excuse] = view.children;
  let onScreen = false;
  let after = 0;
  let shownAt = 0;
  new IntersectionObserver((seen) => (onScreen = seen.at(-1).isIntersecting)).observe(view);

  // The boxes are placed in shares of the view, so it must keep the picture's shape.
  image.addEventListener("load", () => view.style.setProperty("--shape", image.naturalWidth / image.naturalHeight));

  // An old frame must never pass for the door as it is now.
  setInterval(() => {
    if (performance.now() - shownAt > STALE_MILLISECONDS) show(null);
  }, 500);

  function show(frame) {
    image.hidden = !frame;
    excuse.hidden = Boolean(frame);
    faces.replaceChildren(...(frame?.faces ?? []).map(faceBox));
    after = frame?.time ?? 0;
    if (!frame) return;
    image.src = jpegUrl(frame.jpeg);
    shownAt = performance.now();
  }

  (async () => {
    for (;;) {
      const pace = sleep(FRAME_MILLISECONDS);
      if (onScreen && !document.hidden) {
        try {
          const frame = await (await ask(`${view.dataset.view}?after=${after}`, patiently())).json();
          if (frame) show(frame);
        } catch {
          await sleep(1000);
        }
      }
      await pace;
    }
  })();
}

function faceBox({ box, person, refusal }) {
  const frame = document.createElement("div");
  const [left, top, width, height] = box.map((share) => `${100 * share}%`);
  Object.assign(frame.style, { left, top, width, height });
  frame.className = refusal ? "bad" : person ? "ok" : "";
  if (person || refusal) {
    const label = frame.appendChild(document.createElement("span"));
    label.textContent = [person, refusal].filter(Boolean).join(": ");
  }
  return frame;
}

export async function followDoor(panel) {
  const shown = new Map();
  const [state, offline] = ["state", "offline"].map((id) => document.getElementById(id));
  let knownAt = Date.now(); // unlike performance.now, it runs on while a phone sleeps
  let asked = 0;
  let heard = 0;

  // An old state must never pass for the door as it is now.
  function showIfKnown() {
    // As tall as what it replaces, or Unlock could move under a finger that means Lockdown.
    if (!state.hidden) offline.style.minHeight = `${state.offsetHeight}px`;
    offline.hidden = Math.abs(Date.now() - knownAt) < UNKNOWN_MILLISECONDS;
    state.hidden = !offline.hidden;
  }

  async function refresh() {
    const [turn, askedAt] = [++asked, Date.now()];
    const notices = [...panel.querySelectorAll(".outcome > *")];
    const html = await ask(panel.dataset.now, patiently())
      .then((response) => response.text())
      .catch(() => null);
    if (turn < heard) return;
    [heard, knownAt] = [turn, html ? askedAt : 0];
    if (html) show(html, notices);
    showIfKnown();
  }

  function show(html, notices) {
    for (const part of [...new DOMParser().parseFromString(html, "text/html").body.children]) {
      if (shown.get(part.id) === part.innerHTML) continue; // or focus and selection would go
      shown.set(part.id, part.innerHTML);
      document.getElementById(part.id).replaceChildren(...part.childNodes);
    }
    const { mode } = state.querySelector("[data-mode]").dataset;
    for (const notice of notices) {
      const during = notice.parentElement?.dataset.during;
      if (during && during !== mode) notice.remove();
    }
  }

  setInterval(showIfKnown, 500);
  document.addEventListener("doorchange", refresh);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  for (;;) {
    if (!document.hidden) await refresh();
    await sleep(1000);
  }
}

export async function loadOnce(place) {
  try {
    place.innerHTML = await (await ask(place.dataset.load)).text();
  } catch (refusal) {
    if (refusal.status === 429) setTimeout(loadOnce, 1000, place);
    else place.textContent = refusal.message;
  }
}
