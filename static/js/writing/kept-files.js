// The files of an upload are kept on the device until it ends, as a page that is loaded anew can't open them again.
const MAX_BYTES = 2 ** 30;
const KEEP_MS = 24 * 3600 * 1000;

// Resolves to what `use(store)` asked for, once that is done, or to undefined where storage is full or switched off.
const withStore = (use) =>
  new Promise((resolve, reject) => {
    const opening = indexedDB.open("leaf:uploads");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const asked = use(transaction.objectStore("files"));
      Object.assign(transaction, { oncomplete: () => resolve(asked.result), onabort: reject });
      opening.result.close();
    };
  }).catch(() => {});

// Each batch is stored under the time at which it was chosen. Resolves to the files that were kept, with gaps.
export const keepFiles = async (batch, files) => {
  let room = MAX_BYTES;
  const fitting = files.map((file) => {
    if (!file || file.size > room) return null;
    room -= file.size;
    return file;
  });
  const isStored = await withStore((store) => {
    // A tab that was closed has left its files.
    store.delete(IDBKeyRange.upperBound(Date.now() - KEEP_MS));
    return store.put(fitting, batch);
  });
  return isStored ? fitting : [];
};

export const keptFiles = async (batch) => (await withStore((store) => store.get(batch))) ?? [];
export const dropFiles = (batch) => withStore((store) => store.delete(batch));
