// Every page loads this script. The server joins it with the files below, so that the shell costs one request.
// Modules outside shell/ are loaded on demand, and import the shell from here.
export * from "./shell/page.js";
export * from "./shell/toast.js";
export * from "./shell/clipboard.js";
export * from "./shell/swap.js";
export * from "./shell/service-worker.js";
export * from "./shell/list-position.js";
export * from "./shell/columns.js";
import "./shell/loader.js";
import "./shell/taps.js";
import "./shell/forms.js";
import "./shell/navigation.js";
import "./shell/keyboard.js";
import "./shell/device.js";
import "./shell/badge.js";
import "./shell/reader.js";
