// Text that is selected in a message is what its Remember this link carries.
const MAX_LENGTH = 600;
// A tap on the link ends the selection before it counts as a click.
const LINGER_MS = 500;
let timer;

const carry = (message, text) => {
  const link = message.querySelector(":scope > .remember");
  if (!link) return;
  const address = new URL(link.href);
  if (text) address.searchParams.set("text", text);
  else address.searchParams.delete("text");
  link.href = address;
  message.classList.toggle("selected", Boolean(text));
};

const release = () => {
  for (const message of document.querySelectorAll(".message.selected")) carry(message, "");
};

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = selection.toString().trim();
  const message = text && selection.anchorNode.parentElement?.closest(".message");
  clearTimeout(timer);
  if (!message) timer = setTimeout(release, LINGER_MS);
  else {
    release();
    // A longer one would not fit in an address, so the whole message is offered.
    carry(message, text.length <= MAX_LENGTH ? text : "");
  }
});
