// Signing out first clears the drafts and saved pages from this device.
import { on } from "./dom.js";
import { basePath } from "./page.js";
import { askWorker } from "./service-worker.js";
import { toast } from "./toast.js";

on("submit", "[data-sign-out]", async (form, event) => {
  event.preventDefault();
  const keys = Object.keys(localStorage).filter((key) => key.startsWith("leaf:"));
  const unsent = keys.some((key) => key.startsWith("leaf:draft")) || (await askWorker("describe"))?.outbox.length;
  if (unsent && !confirm("Something that you wrote is only on this device. Sign out, and lose it?")) return;
  for (const key of keys) delete localStorage[key];
  sessionStorage.removeItem("outcome");
  await askWorker("clearDevice");
  fetch(`${basePath}/healthz`, { redirect: "manual" }).then(
    () => form.submit(),
    () => toast("This device is cleared, but signing out needs the connection.", "Close"),
  );
});
