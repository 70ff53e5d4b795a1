// A QR code fades when it has run out.
for (const code of document.querySelectorAll("[data-lasts]")) {
  setTimeout(() => code.classList.add("expired"), code.dataset.lasts * 1000);
}
