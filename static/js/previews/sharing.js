// In the installed iOS app, a download link would open the file with no way back.
leaf.on("click", navigator.standalone ? "[data-share], [data-download]" : "[data-share]", async (control, event) => {
  event.preventDefault();
  await leaf.load("lazy/share.js");
  leaf.share(control);
});
