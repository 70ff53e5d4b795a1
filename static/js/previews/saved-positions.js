// This device remembers where the most recent films, sounds, PDFs and books were left.
const MAX_POSITIONS = 100;

export const readPositions = (key) => {
  try {
    return JSON.parse(localStorage[key]);
  } catch {
    return {};
  }
};

// Saves one file's position, or drops it if there is none.
export const savePosition = (key, file, position) => {
  const entries = Object.entries(readPositions(key)).filter(([other]) => other !== file);
  if (position) entries.push([file, position]);
  try {
    localStorage[key] = JSON.stringify(Object.fromEntries(entries.slice(-MAX_POSITIONS)));
  } catch {
    // Storage is full or switched off.
  }
};
