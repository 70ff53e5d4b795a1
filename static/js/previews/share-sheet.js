// A file goes to the phone's share sheet, where "Save to Files" is. Failing that, its link is shared or opened.
import { copyText, toast } from "../app.js";

// The sheet takes only a file that is in memory.
const MAX_BYTES = 150e6;

// Resolves to null if the file is too large.
const fetchFile = async (url) => {
  const response = await fetch(url);
  if (!response.ok) throw new Error("That didn't load.");
  const name = decodeURIComponent(response.headers.get("content-disposition").split("UTF-8''")[1]);
  const type = response.headers.get("content-type").split(";")[0];
  const reader = response.body.getReader();
  const chunks = [];
  let size = 0;
  while (Math.max(size, response.headers.get("content-length")) <= MAX_BYTES) {
    const { value, done } = await reader.read();
    if (done) return new File(chunks, name, { type });
    chunks.push(value);
    size += value.length;
  }
  reader.cancel();
  return null;
};

// A sheet opens only just after a tap, so a slow fetch needs a second one.
const openShareSheet = (data, fallBack) => {
  const attempt = (onFailure) => navigator.share(data).catch((error) => error.name === "AbortError" || onFailure());
  const askForTap = () => toast("It is ready.", "Share", () => attempt(fallBack));
  attempt(navigator.userActivation?.isActive ? fallBack : askForTap);
};

export const share = async (control) => {
  const address = control.dataset.share ?? control.href;
  const link = control.dataset.link && new URL(control.dataset.link, location).href;
  const shareLink = () => {
    if (!link) toast("This opens outside the app.", "Open", () => open(address, "_blank"));
    else if (navigator.share) openShareSheet({ title: control.dataset.name, url: link }, () => copyText(link));
    else copyText(link);
  };
  if (!navigator.canShare) return shareLink();
  const waiting = toast("Getting the file…", "Hide");
  try {
    const file = await fetchFile(address);
    waiting.remove();
    if (file && navigator.canShare({ files: [file] })) openShareSheet({ files: [file] }, shareLink);
    else shareLink();
  } catch {
    toast("That didn't load.");
  }
};
