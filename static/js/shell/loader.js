// `data-needs` names modules under static/js, which then load only on pages that have such an element.
import { createElement, on, onContent, staticPath } from "./page.js";

const { nonce } = document.querySelector("script[nonce]");
const requestedModules = new Set();

onContent(() => {
  for (const element of document.querySelectorAll("[data-needs]")) {
    for (const name of element.dataset.needs.split(" ").filter((each) => !requestedModules.has(each))) {
      requestedModules.add(name);
      // Unlike `import()`, a script element holds back the load event until the page's controls work.
      document.head.append(createElement("script", { type: "module", nonce, src: `${staticPath}js/${name}` }));
    }
  }
});

// Sharing loads with its first tap. In the installed iOS app it takes over downloads, as a plain link
// would open the file with no way back.
on("click", navigator.standalone ? "[data-share], [data-download]" : "[data-share]", async (control, event) => {
  event.preventDefault();
  (await import(`${staticPath}js/previews/share-sheet.js`)).share(control);
});
