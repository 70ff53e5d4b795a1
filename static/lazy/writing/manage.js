// Rename, move, copy, delete and pin: for the `data-item` around a button, or for all that is selected.
{
  const { at, send, nameOf, folderOf, sheet } = leaf;
  const what = (items) => (items.length === 1 ? nameOf(items[0]) : `${items.length} items`);
  const isShown = (item) => decodeURIComponent(location.pathname).replace(/\/$/, "") === `${leaf.base}/files/${item}`;
  const selection = () => document.querySelector("[data-selection]");
  const boxes = () => [...selection().querySelectorAll("[type=checkbox]")];
  const holdOn = (event) => event.preventDefault();

  // The message, and the requests that undo it, are shown by the page that comes next.
  const finish = async (message, undo, url) => {
    sessionStorage.outcome = JSON.stringify({ message, undo });
    await send("GET", `${leaf.base}/settled`).catch(() => {});
    if (url) location.replace(url);
    else location.reload();
  };

  // `step` gives the request that undoes it. One that fails does not stop the rest.
  const forEach = async (items, doing, done, step) => {
    const [undo, problems, succeeded] = [[], [], []];
    const working = leaf.make("div", { role: "status" }, leaf.make("span"));
    addEventListener("beforeunload", holdOn);
    for (const [number, item] of items.entries()) {
      working.firstChild.textContent = `${doing} ${items.length > 1 ? `${number + 1} of ${items.length}` : nameOf(item)}…`;
      document.getElementById("toast").replaceChildren(working);
      try {
        undo.unshift(await step(item, problems));
        succeeded.push(item);
      } catch (error) {
        problems.push(error.message);
        if (!error.status || error.status === 401 || error.status > 500) break;
      }
    }
    removeEventListener("beforeunload", holdOn);
    if (!succeeded.length) return leaf.toast(problems[0], "Close", () => {});
    const count = succeeded.length < items.length ? `${succeeded.length} of ${items.length}` : what(items);
    const rest = problems.length ? `. Left out: ${problems[0]}` : "";
    const gone = done !== "Copied" && items.find(isShown);
    const next = gone ? `${at("files", folderOf(gone))}/` : selection()?.dataset.selection;
    await finish(`${done} ${count}${rest}`, undo.filter(Boolean), next);
  };

  const carry = (route, items, words, undoing) =>
    sheet.askFolder(`${words[0]} ${what(items)}`, `${words[0]} here`, folderOf(items[0]), (to) =>
      forEach(items, words[1], words[2], async (item, problems) => {
        const answer = await send("POST", at(route, item), { to });
        problems.push(...answer.left_out);
        return !answer.joined && undoing(item, answer.location);
      }),
    );

  const setPin = (item, pinned) =>
    send("POST", at("pin", item), { pinned }).then(
      () => finish(`${pinned ? "Pinned to Files:" : "Unpinned"} ${nameOf(item)}`, [["POST", at("pin", item), { pinned: !pinned }]]),
      (error) => leaf.toast(error.message, "Close", () => {}),
    );

  const actions = {
    more: ([item]) => sheet.fetch(nameOf(item), at("actions", item)),
    pin: ([item]) => setPin(item, true),
    unpin: ([item]) => setPin(item, false),
    move: (items) => carry("move", items, ["Move", "Moving", "Moved"], (was, is) => ["POST", at("move", is), { to: folderOf(was) }]),
    copy: (items) => carry("copy", items, ["Copy", "Copying", "Copied"], (_, is) => ["DELETE", at("api/v1/files", is)]),
    delete: (items) =>
      forEach(items, "Deleting", "In the trash:", async (item) => {
        const { trash } = await send("DELETE", at("api/v1/files", item));
        return ["POST", at("api/v1/trash", `${trash}/restore`)];
      }),
    rename: ([item]) =>
      sheet.askName("Rename", "Rename", nameOf(item), async (name) => {
        const answer = await send("POST", at("rename", item), { name });
        const undo = [["POST", at("rename", answer.location), { name: nameOf(item) }]];
        await finish(`Renamed to ${nameOf(answer.location)}`, undo, isShown(item) && answer.url);
      }),
    "new-folder": ([folder]) =>
      sheet.askName("New folder", "Create", "", async (name) => {
        location.assign(`${(await send("POST", at("new-folder", folder), { name })).url}/`);
        sheet.close();
      }),
    "new-file": ([folder]) =>
      sheet.askName("New note", "Start writing", "", async (name) => {
        location.assign((await send("GET", `${at("new-file", folder)}?${new URLSearchParams({ name })}`)).url);
        sheet.close();
      }),
  };

  leaf.on("click", "[data-act]", (button) => {
    const item = button.closest("[data-item]")?.dataset.item;
    actions[button.dataset.act](item ? [item] : boxes().filter((box) => box.checked).map((box) => box.value));
  });

  const countSelected = () => {
    const count = boxes().filter((box) => box.checked).length;
    selection().querySelector("h1").textContent = count ? `${count} selected` : "Select";
    selection().querySelector("[data-all]").textContent = count && count === boxes().length ? "None" : "All";
    for (const button of selection().querySelectorAll("[data-act]")) button.disabled = !count;
  };
  leaf.on("change", "[data-selection]", countSelected);
  leaf.on("click", "[data-all]", () => {
    const checked = !boxes().every((box) => box.checked);
    for (const box of boxes()) box.checked = checked;
    countSelected();
  });
  if (selection()) countSelected();

  const undoAll = async (requests) => {
    let next;
    try {
      for (const request of requests) {
        const answer = await send(...request);
        if (request[1] === at("rename", decodeURIComponent(location.pathname).replace(`${leaf.base}/files/`, ""))) next = answer.url;
      }
      await finish("Undone", [], next);
    } catch (error) {
      await finish(`Not undone. ${error.message}`, []);
    }
  };
  const { message, undo } = JSON.parse(sessionStorage.outcome ?? "{}");
  delete sessionStorage.outcome;
  if (message) leaf.toast(message, undo.length && "Undo", () => undoAll(undo));
}
