// These concern the device itself: its time zone, installing the app, pairing, and signing out.
import { basePath, on, setCookie } from "./page.js";
import { askWorker } from "./service-worker.js";
import { toast } from "./toast.js";

// "Today" is the reader's today, so a cookie tells the server their time zone.
const updateZoneCookie = () => {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const isSet = () => document.cookie.split("; ").includes(`pocketleaf_zone=${timeZone}`);
  if (isSet()) return false;
  setCookie("pocketleaf_zone", timeZone, 31536000);
  return isSet();
};

// The zone's name takes a slow phone 60 ms, so a page whose times are right is drawn first.
const assumedOffset = document.querySelector("[data-utc-offset]")?.dataset.utcOffset;
if (Number(assumedOffset) === -new Date().getTimezoneOffset()) requestAnimationFrame(() => setTimeout(updateZoneCookie));
else if (updateZoneCookie() && assumedOffset) location.reload();

// The Install button shows once the browser offers to install. Over plain http, notes say why it can't.
for (const note of document.querySelectorAll("[data-if-insecure]")) note.hidden = isSecureContext;

addEventListener("beforeinstallprompt", (offer) => {
  const button = document.querySelector("[data-install]");
  if (button) Object.assign(button, { hidden: false, onclick: () => offer.prompt() });
});

// A pairing code fades when it expires.
for (const code of document.querySelectorAll("[data-expires-in]")) {
  setTimeout(() => code.classList.add("expired"), code.dataset.expiresIn * 1000);
}

// Signing out first clears the drafts and saved pages from this device.
on("submit", "[data-sign-out]", async (form, event) => {
  event.preventDefault();
  const keys = Object.keys(localStorage).filter((key) => key.startsWith("leaf:"));
  const unsent = keys.some((key) => key.startsWith("leaf:draft")) || (await askWorker("describe"))?.outbox.length;
  if (unsent && !confirm("Something that you wrote is only on this device. Sign out, and lose it?")) return;
  for (const key of keys) delete localStorage[key];
  for (const key of ["outcome", "clipboard", "tree", "uploads"]) sessionStorage.removeItem(key);
  indexedDB.deleteDatabase("leaf:uploads");
  await askWorker("clearDevice");
  fetch(`${basePath}/healthz`, { redirect: "manual" }).then(
    () => form.submit(),
    () => toast("This device is cleared, but signing out needs the connection.", "Close"),
  );
});
