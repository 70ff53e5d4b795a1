// "Today" is the reader's today, so the server is told their zone.
{
  const cookie = `pocketleaf_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  const told = () => document.cookie.split("; ").includes(cookie);
  if (!told()) {
    document.cookie = `${cookie}; Path=${leaf.base || "/"}; Max-Age=31536000; SameSite=Lax`;
    const assumed = document.querySelector("[data-utc-offset]")?.dataset.utcOffset;
    if (told() && assumed && Number(assumed) !== -new Date().getTimezoneOffset()) location.reload();
  }
}
