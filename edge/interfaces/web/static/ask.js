// Asking the door's server.

export class Refusal extends Error {
  constructor(message, details) {
    super(message);
    Object.assign(this, details);
  }
}

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export const jpegUrl = (base64) => `data:image/jpeg;base64,${base64}`;

export const thumbnail = (base64, index) =>
  Object.assign(new Image(), { src: jpegUrl(base64), alt: `Portrait ${index + 1}` });

// The door refuses a form that reaches it late, so each says when it was sent, on the door's own
// steady clock. An answer's time on the way only ever makes a form seem older.
const seconds = () => Date.now() / 1000;
let doorAhead = document.querySelector("[name=issued]").value - seconds();
let insisting = 0;

export async function ask(url, options = {}) {
  let response;
  try {
    response = await fetch(url, { ...options, headers: { "X-Requested-With": "fetch" } });
  } catch {
    throw new Refusal("The door is not answering. Check whether it was done before you try again.");
  }
  const doorTime = response.headers.get("X-Steady-Time");
  if (doorTime) doorAhead = doorTime - seconds();
  if (response.status === 401 && !insisting) location.assign("/login");
  if (response.ok) return response;
  const { message, ...details } = await response.json().catch(() => ({}));
  throw new Refusal(message ?? response.statusText, { ...details, status: response.status });
}

export async function post(url, body, options = {}) {
  body.set("issued", seconds() + doorAhead);
  if (body.has("phone_time")) body.set("phone_time", seconds());
  return (await ask(url, { ...options, method: "POST", body })).json();
}

// Until the door answers. Meanwhile the page stays, even if its session has ended.
export async function insist(url, body) {
  insisting++;
  try {
    for (;;) {
      try {
        return await post(url, body, { keepalive: true });
      } catch (refusal) {
        if (refusal.status < 500) throw refusal;
      }
      await sleep(1000);
    }
  } finally {
    insisting--;
  }
}
