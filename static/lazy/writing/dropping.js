// Files and folders that are dragged onto a folder's page.
{
  const folder = () => document.querySelector("[data-uploads]")?.dataset.item;
  const carriesFiles = (event) => folder() && event.dataTransfer.types.includes("Files");
  const highlight = (on) => document.getElementById("list").classList.toggle("drop-here", on);

  const within = async (entry) => {
    const path = entry.fullPath.slice(1);
    if (entry.isFile) return [[path, await new Promise((resolve, reject) => entry.file(resolve, reject))]];
    const [reader, members] = [entry.createReader(), []];
    // A folder is read a hundred names at a time.
    for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) members.push(...some);
    return members.length ? (await Promise.all(members.map(within))).flat() : [[path, null]];
  };

  for (const type of ["dragenter", "dragover"]) {
    document.addEventListener(type, (event) => carriesFiles(event) && (event.preventDefault(), highlight(true)));
  }
  document.addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  document.addEventListener("drop", async (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    highlight(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const read = (item, entry = item.webkitGetAsEntry()) => (entry ? within(entry) : [[item.getAsFile().name, item.getAsFile()]]);
    try {
      leaf.upload(folder(), (await Promise.all(items.map((item) => read(item)))).flat());
    } catch (error) {
      leaf.toast(`Nothing was uploaded: ${error.message}`, "Close", () => {});
    }
  });
}
