// Requests that change something. A failure is an Error with a message for the person, and a `status` (0: no answer).
{
  const failure = (message, status, more) => Object.assign(new Error(message), more, { status });

  leaf.at = (route, place) => `${leaf.base}/${route}/${place.split("/").map(encodeURIComponent).join("/")}`;
  leaf.nameOf = (place) => place.slice(place.lastIndexOf("/") + 1);
  leaf.folderOf = (place) => place.slice(0, place.lastIndexOf("/"));
  leaf.make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  leaf.failureOf = (status, text) => {
    if (!status) return failure("Pocketleaf can't be reached.", 0);
    if (status === 401) return failure("You are signed out.", 401);
    try {
      const answer = JSON.parse(text);
      return failure(answer.error, status, answer);
    } catch {
      return failure(status === 413 ? "This is too large for the server or its proxy." : `The server answered with error ${status}.`, status);
    }
  };

  leaf.send = async (method, url, fields, headers) => {
    const body = fields instanceof FormData ? fields : fields && new URLSearchParams(fields);
    // A proxy's redirect to its own sign-in page must never count as success.
    const options = { method, body, redirect: "manual", headers: { Accept: "application/json", ...headers } };
    let response, text;
    try {
      response = await fetch(url, options);
      text = await response.text();
    } catch {
      throw leaf.failureOf(0);
    }
    if (!response.ok) throw leaf.failureOf(response.type === "opaqueredirect" ? 401 : response.status, text);
    if (response.headers.get("Content-Type")?.includes("json")) return JSON.parse(text);
    // So is a proxy's sign-in page that is sent in place of the answer.
    if (/^\s*<(!doctype|html)/i.test(text)) throw leaf.failureOf(401);
    return text;
  };

  // Shows a form's `data-problem`, or hides it.
  leaf.showProblem = (form, error, comfort = "") => {
    const problem = form.querySelector("[data-problem]");
    problem.hidden = !error;
    problem.firstChild.textContent = error ? `Not saved. ${error.message} ${comfort}` : "";
    problem.querySelector("[data-sign-in]").hidden = error?.status !== 401;
  };
}
