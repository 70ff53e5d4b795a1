// The Install button shows once the browser offers to install. Over plain http, notes say why it can't.
for (const note of document.querySelectorAll("[data-if-insecure]")) note.hidden = isSecureContext;

addEventListener("beforeinstallprompt", (offer) => {
  const button = document.querySelector("[data-install]");
  if (button) Object.assign(button, { hidden: false, onclick: () => offer.prompt() });
});
