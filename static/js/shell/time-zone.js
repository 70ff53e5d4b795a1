// "Today" is the reader's today, so a cookie tells the server their time zone.
import { basePath } from "./page.js";

const zoneCookie = `pocketleaf_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
const hasZoneCookie = () => document.cookie.split("; ").includes(zoneCookie);

if (!hasZoneCookie()) {
  // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store API is missing over plain http.
  document.cookie = `${zoneCookie}; Path=${basePath || "/"}; Max-Age=31536000; SameSite=Lax`;
  const assumed = document.querySelector("[data-utc-offset]")?.dataset.utcOffset;
  if (hasZoneCookie() && assumed && Number(assumed) !== -new Date().getTimezoneOffset()) location.reload();
}
