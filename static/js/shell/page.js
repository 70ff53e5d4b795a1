// These say where the app is served, how wide the window is, and how this page was reached.
export const { base: basePath, static: staticPath } = document.documentElement.dataset;
export const wideScreen = matchMedia("(min-width: 1000px)");
export const navigationType = performance.getEntriesByType("navigation")[0]?.type;

// Adds to the state of the current history entry, and changes its address if one is given.
export const updateHistory = (state, url) => history.replaceState({ ...history.state, ...state }, "", url);
