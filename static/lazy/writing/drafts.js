// What is being typed stays on this device until the server has it.
leaf.draft = (form, name) => {
  const key = `leaf:draft ${leaf.base} ${form.dataset.account} ${name}`;
  let unkept = false;
  addEventListener("beforeunload", (event) => unkept && event.preventDefault());
  const draft = {
    read() {
      try {
        return JSON.parse(localStorage.getItem(key));
      } catch {
        return null;
      }
    },
    // False if the browser has no room for it.
    keep(value) {
      try {
        if (value) localStorage.setItem(key, JSON.stringify(value));
        else localStorage.removeItem(key);
        unkept = false;
      } catch {
        unkept = Boolean(value);
      }
      return !unkept;
    },
    comfort: () => (unkept ? "Keep this page open." : "Your text is kept on this device."),
  };
  return draft;
};
