// A QR code fades when it expires.
for (const code of document.querySelectorAll("[data-expires-in]")) {
  setTimeout(() => code.classList.add("expired"), code.dataset.expiresIn * 1000);
}
