// An empty feed has no place to keep, so its first changes are shown without a tap.
leaf.onContent(() => document.querySelector(".pill[data-at-once]")?.click());
