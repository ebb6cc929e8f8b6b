// The page on which an invited member sends their own face. It needs no sign-in.

const main = document.querySelector("main");
const form = main.querySelector("form");
const picker = form.querySelector("[type=file]");
const { fewest, most, limit } = form.dataset;
// A phone's camera gives one photo at a time, so each choice adds to the last.
const photos = [];

const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

function tell(message, tone = "bad") {
  const notices = message ? [element("p", message, `notice ${tone}`)] : [];
  main.querySelector(".outcome").replaceChildren(...notices);
  notices[0]?.scrollIntoView({ block: "nearest" });
}

async function ask(url, options) {
  const headers = { "X-Requested-With": "fetch", "X-Invitation": encodeURI(location.hash.slice(1)) };
  const response = await fetch(url, { ...options, headers, credentials: "omit" }).catch(() => {
    throw new Error("The door is not answering. Check that you are on its network, and try again.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.message ?? "That did not work. Try again.");
  return answer;
}

function listPhotos() {
  const rows = photos.map((photo, place) => {
    const remove = Object.assign(element("button", "Remove", "quiet"), { type: "button" });
    remove.addEventListener("click", () => {
      photos.splice(place, 1);
      listPhotos();
    });
    const row = element("li", "");
    row.append(element("div", `${place + 1}: ${photo.name}`), remove);
    return row;
  });
  form.querySelector("[data-photos]").replaceChildren(...rows);
}

async function send() {
  if (photos.length < fewest || photos.length > most) {
    throw new Error(`Choose ${fewest} to ${most} photos.`);
  }
  if (photos.reduce((sum, photo) => sum + photo.size, 0) > limit) {
    throw new Error(`Those are too large. The limit is ${limit / 2 ** 20} MB in all.`);
  }
  tell("Sending…", "");
  await ask(form.dataset.check); // an upload is refused by hanging up, which gives no reason
  const body = new FormData(form);
  for (const photo of photos) body.append("photos", photo);
  const receipt = await ask(form.action, { method: "POST", body });
  if (!receipt.accepted) {
    const problems = Object.entries(receipt.left_out).map(([name, why]) => `${name}: ${why}`);
    const advice = `The door needs ${fewest} photos that it can use, and has kept nothing.`;
    throw new Error([advice, ...problems, `Tries left: ${receipt.tries_left}.`].join("\n"));
  }
  form.hidden = true;
  history.replaceState(null, "", location.pathname);
  tell("Thank you. This face will open the door once an administrator has approved it.", "ok");
}

picker.addEventListener("change", () => {
  photos.push(...picker.files);
  picker.value = "";
  listPhotos();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await send().catch((error) => tell(error.message));
  form.ariaBusy = null;
});

addEventListener("hashchange", () => location.reload());

try {
  const { name, terms } = await ask(form.dataset.check);
  form.querySelector("[data-name]").textContent = name;
  form.querySelector("[data-terms]").replaceChildren(...terms.map((term) => element("li", term)));
  form.hidden = false;
} catch (error) {
  tell(error.message);
}
