// Hands a file to the share sheet, where "Save to Files" is. Failing that, its link, or a view that can be closed.
{
  // The sheet takes only a file that is in memory.
  const MAX_BYTES = 150e6;

  const fetchFile = async (url) => {
    const response = await fetch(url);
    if (!response.ok) throw new Error("That didn't load.");
    const name = decodeURIComponent(response.headers.get("content-disposition").split("UTF-8''")[1]);
    const type = response.headers.get("content-type").split(";")[0];
    const reader = response.body.getReader();
    const chunks = [];
    let size = 0;
    while (Math.max(size, response.headers.get("content-length")) <= MAX_BYTES) {
      const { value, done } = await reader.read();
      if (done) return new File(chunks, name, { type });
      chunks.push(value);
      size += value.length;
    }
    reader.cancel();
    return null;
  };

  // A sheet opens only just after a tap, so a slow fetch needs a second one.
  const offer = (data, otherwise) => {
    const failed = (then) => (error) => error.name === "AbortError" || then();
    const again = () => leaf.toast("It is ready.", "Share", () => navigator.share(data).catch(failed(otherwise)));
    navigator.share(data).catch(failed(navigator.userActivation?.isActive ? otherwise : again));
  };

  leaf.share = async (control) => {
    const address = control.dataset.share ?? control.href;
    const link = control.dataset.link && new URL(control.dataset.link, location).href;
    const withoutFile = () => {
      if (!link) leaf.toast("This opens outside the app.", "Open", () => open(address, "_blank"));
      else if (navigator.share) offer({ title: control.dataset.name, url: link }, () => leaf.copy(link));
      else leaf.copy(link);
    };
    if (!navigator.canShare) return withoutFile();
    const waiting = leaf.toast("Getting the file…", "Hide", () => {});
    try {
      const file = await fetchFile(address);
      waiting.remove();
      if (file && navigator.canShare({ files: [file] })) offer({ files: [file] }, withoutFile);
      else withoutFile();
    } catch {
      leaf.toast("That didn't load.");
    }
  };
}
