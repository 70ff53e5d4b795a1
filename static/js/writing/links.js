// A move or a rename says what became of the links to the file.

// Takes the `links` of an answer, and returns what to add to the message about the change.
export const linkSummary = ({ updated = 0, broken = 0 } = {}) =>
  (updated ? `. ${updated} ${updated === 1 ? "link" : "links"} updated` : "") +
  (broken ? `. ${broken} ${broken === 1 ? "link now leads" : "links now lead"} nowhere` : "");
