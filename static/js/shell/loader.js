// `data-needs` names modules under static/js, which then load only on pages that have such an element.
import { createElement, on, onContent, staticPath, tryOrNull, wideScreen } from "./page.js";

const { nonce } = document.querySelector("script[nonce]");
const requestedModules = new Set();

const loadModule = (name) => {
  if (requestedModules.has(name)) return;
  requestedModules.add(name);
  // Unlike `import()`, a script element holds back the load event until the page's controls work.
  document.head.append(createElement("script", { type: "module", nonce, src: `${staticPath}js/${name}` }));
};

// Sheets are popovers, which came with iOS 17.
if (!("popover" in document.body)) loadModule("../vendor/popover/popover.min.js");

// A phone is spared the modules of what only a desktop shows.
const loadNeeded = () => {
  for (const element of document.querySelectorAll("[data-needs]")) {
    if (wideScreen.matches || !element.closest(".wide")) element.dataset.needs.split(" ").forEach(loadModule);
  }
};
onContent(loadNeeded);
wideScreen.addEventListener("change", loadNeeded);

// The page before may have left unfinished uploads, or a message about a change.
if (document.getElementById("list")) {
  if (tryOrNull(() => sessionStorage.uploads)) loadModule("writing/upload.js");
  if (tryOrNull(() => sessionStorage.outcome)) loadModule("writing/changes.js");
}

on("click", "[data-go-to]", async (button) => button.onclick || (await import(`${staticPath}js/desktop/go-to.js`)).goTo());

// Sharing loads with its first tap. In the installed iOS app it takes over downloads, as a plain link
// would open the file with no way back.
on("click", navigator.standalone ? "[data-share], [data-download]" : "[data-share]", async (control, event) => {
  event.preventDefault();
  (await import(`${staticPath}js/previews/share-sheet.js`)).share(control);
});
