// This turns push notifications on for the device, or says why it can't take them.
import { basePath } from "../app.js";
import { send } from "../writing/requests.js";

const section = document.querySelector("[data-push]");
const button = section.querySelector("button");
const problem = section.querySelector("[data-push-problem]");

const show = (state) => {
  button.hidden = state !== "off";
  for (const note of section.querySelectorAll("[data-push-state]")) note.hidden = note.dataset.pushState !== state;
};

const rowOf = async ({ endpoint }) => {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(endpoint)));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return document.querySelector(`[data-subscription="${hex}"]`);
};

const subscribe = async (pushManager) => {
  // iOS asks only in direct answer to a tap, so this comes before all else.
  if ((await Notification.requestPermission()) !== "granted") return show(Notification.permission === "denied" ? "denied" : "off");
  // An earlier subscription may have ended, or be for another key of the server's.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: section.dataset.push });
  const { endpoint, keys } = subscription.toJSON();
  await send("POST", `${basePath}/notifications/devices`, { endpoint, ...keys });
  location.replace(`${basePath}/notifications?outcome=added`);
};

const start = async () => {
  if (!isSecureContext) return show("insecure");
  if (!(navigator.serviceWorker && window.PushManager && window.Notification)) return show("unsupported");
  if (Notification.permission === "denied") return show("denied");
  const { pushManager } = await navigator.serviceWorker.ready;
  const subscription = await pushManager.getSubscription();
  const row = subscription && (await rowOf(subscription));
  if (row) row.querySelector("[data-note]").textContent = "This device";
  show(row ? "on" : "off");
  button.onclick = async () => {
    [button.disabled, problem.hidden] = [true, true];
    await subscribe(pushManager).catch(({ message }) => {
      Object.assign(problem, { hidden: false, textContent: `Notifications are not on. ${message}` });
    });
    button.disabled = false;
  };
};

start();
