// What is typed into the correction form outlives a reload and a new sign-in.
import { on, onContent } from "../app.js";

const draftKey = (field) => `correction ${field.form.action} ${field.form.version.value} ${field.name}`;

on("input", ".correction textarea", (field) => sessionStorage.setItem(draftKey(field), field.value));
onContent(() => {
  for (const field of document.querySelectorAll(".correction:not([data-drafted]) textarea")) {
    field.value = sessionStorage.getItem(draftKey(field)) ?? field.value;
  }
});

// The caret starts at the end of a single statement, and at the start of a whole entry.
on("focusin", "#corrected:not([data-entered])", (field) => {
  field.dataset.entered = "";
  if (!field.required) field.setSelectionRange(field.value.length, field.value.length);
});
