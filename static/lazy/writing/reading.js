// A file that can be changed, in the reading view: its tasks tick, a draft is mentioned, and an edit shows.
{
  let turn = Promise.resolve();
  const tasks = (page) => [...page.querySelectorAll("[data-task]")].filter((task) => !task.closest(".embed"));
  const show = (task, done) => {
    task.classList.toggle("done", done);
    task.parentElement.ariaChecked = String(done);
  };

  leaf.onContent(() => {
    for (const task of [...document.querySelectorAll("[data-tickable]")].flatMap(tasks)) {
      if (task.closest(".tick")) continue;
      const words = task.parentElement.innerText.replace("✓", "").trim().split("\n")[0];
      const button = leaf.make("button", { className: "tick", role: "checkbox", ariaLabel: words || "Task" });
      task.replaceWith(button);
      button.append(task);
      task.ariaHidden = "true";
      show(task, task.matches(".done"));
    }
  });

  leaf.on("click", ".tick", (button) => {
    const [page, task] = [button.closest("[data-tickable]"), button.firstChild];
    const alike = tasks(page).filter((other) => other.dataset.task === task.dataset.task);
    const done = !task.matches(".done");
    const fields = { task: task.dataset.task, position: alike.indexOf(task), among: alike.length, done };
    show(task, done);
    // One after another, so that the last tap is the one that counts.
    turn = turn
      .then(() => leaf.send("POST", leaf.at("tick", page.dataset.tickable), fields))
      .catch((error) => {
        show(task, !done);
        leaf.toast(`Not saved. ${error.message}`, "Reload", () => location.reload());
      });
  });

  const mentionDraft = () => {
    const page = document.querySelector("[data-tickable]");
    if (!page || page.querySelector(".has-draft") || !leaf.draft(page, page.dataset.tickable).read()) return;
    const link = leaf.make("a", { href: leaf.at("edit", page.dataset.tickable), textContent: "Go on editing" });
    page.prepend(leaf.make("p", { className: "notice warning has-draft" }, "You have changes that are not saved. ", link));
  };
  leaf.onContent(mentionDraft);

  const refresh = () => {
    mentionDraft();
    if (sessionStorage.stale !== location.pathname) return;
    delete sessionStorage.stale;
    location.reload();
  };
  addEventListener("pageshow", refresh);
  refresh();
}
