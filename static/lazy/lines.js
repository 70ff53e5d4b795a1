leaf.on("click", "[data-copy-lines]", (button) => leaf.copy(button.previousElementSibling.textContent));
