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

export async function ask(url, options = {}) {
  let response;
  try {
    response = await fetch(url, { ...options, headers: { "X-Requested-With": "fetch" } });
  } catch {
    throw new Refusal("The door is not answering. Check whether it was done before you try again.");
  }
  if (response.status === 401) location.assign("/login");
  if (response.ok) return response;
  const { message, ...details } = await response.json().catch(() => ({}));
  throw new Refusal(message ?? response.statusText, { ...details, status: response.status });
}

export const post = async (url, body) => (await ask(url, { method: "POST", body })).json();
