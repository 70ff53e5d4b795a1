// One file is sent by the tus protocol, in pieces, and goes on where the server has got to.
import { basePath, tryOrNull } from "../app.js";
import { folderOf, nameOf, requestError } from "./requests.js";

// Proxies cut a request after a minute or refuse a large one, so a piece is sized to take a few seconds.
const PIECE_MS = 5000;
const [MIN_PIECE, FIRST_PIECE] = [2 ** 15, 2 ** 17];
const SILENCE_MS = 45000;
let [pieceBytes, maxPieceBytes] = [FIRST_PIECE, 2 ** 26];

// The same file, chosen again for the same place, finds its unfinished upload by this key.
const keyOf = ({ path, file }) => `leaf:upload ${JSON.stringify([path, file.size, file.lastModified])}`;
const base64 = (text) => btoa(String.fromCodePoint(...new TextEncoder().encode(text)));

// Only XMLHttpRequest reports the progress of an upload. Resolves to the request once it has succeeded.
const request = (job, method, url, headers = {}, body = null, onProgress = null) =>
  new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    let watchdog;
    job.request = sending;
    sending.open(method, url);
    for (const header of Object.entries({ "Tus-Resumable": "1.0.0", ...headers })) sending.setRequestHeader(...header);
    sending.upload.onprogress = ({ loaded, total }) => {
      // A line that has gone dead reports nothing. Once all is sent, the server may take long to store it.
      clearTimeout(watchdog);
      if (loaded < total) watchdog = setTimeout(() => sending.abort(), SILENCE_MS);
      onProgress?.(loaded);
    };
    sending.onloadend = () => {
      clearTimeout(watchdog);
      const isSuccess = sending.status >= 200 && sending.status < 300;
      // A proxy's sign-in page must never count as success.
      if (isSuccess && sending.getResponseHeader("Tus-Resumable")) resolve(sending);
      else reject(requestError(isSuccess ? 401 : sending.status, sending.response));
    };
    sending.send(body);
  });

const offsetIn = (answer) => Number(answer.getResponseHeader("Upload-Offset"));

const create = async (job) => {
  const { path, file, ifTaken } = job;
  const fields = { folder: folderOf(path), filename: nameOf(path), mtime: Math.max(file.lastModified / 1000, 0), if_taken: ifTaken ?? "refuse" };
  const metadata = Object.entries(fields).map(([name, value]) => `${name} ${base64(value)}`);
  const headers = { "Upload-Length": file.size, "Upload-Metadata": metadata.join(",") };
  const answer = await request(job, "POST", `${basePath}/api/v1/uploads`, headers).catch((error) => {
    throw Object.assign(error, { isTaken: error.status === 409 });
  });
  job.url = answer.getResponseHeader("Location");
  if (file.size > FIRST_PIECE) tryOrNull(() => localStorage.setItem(keyOf(job), job.url));
  return answer;
};

const resume = async (job) => {
  const earlier = !job.url && tryOrNull(() => localStorage.getItem(keyOf(job)));
  job.url ||= earlier;
  const answer = job.url && (await request(job, "HEAD", job.url).catch((error) => (error.status === 404 ? null : Promise.reject(error))));
  // An earlier upload that came to its end says nothing of whether its file is still there.
  if (answer && !(earlier && offsetIn(answer) === job.file.size)) return answer;
  job.url = null;
  return create(job);
};

// Safari sends a picked file as empty from a page with a service worker, but not a slice of it.
const sendPiece = async (job, offset, size, onProgress) => {
  const [piece, started] = [job.file.slice(offset, offset + size), performance.now()];
  const headers = { "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
  const answer = await request(job, "PATCH", job.url, headers, piece, (loaded) => onProgress(offset + loaded));
  if (offsetIn(answer) <= offset) throw Object.assign(new Error("The browser could not read this file."), { status: 400 });
  const fitting = (piece.size * PIECE_MS) / (performance.now() - started);
  if (piece.size === size) pieceBytes = Math.round(Math.max(Math.min(fitting, 4 * size, maxPieceBytes), MIN_PIECE));
  return answer;
};

// Resolves to the path that the file got. `onProgress` is given the bytes that are sent.
export const sendFile = async (job, onProgress) => {
  let answer = await resume(job);
  while (offsetIn(answer) < job.file.size) {
    const [offset, size] = [offsetIn(answer), pieceBytes];
    job.stored = offset;
    if (job.state !== "sending") throw requestError(0);
    answer = await sendPiece(job, offset, size, onProgress).catch((error) => {
      // Without room for the pieces, the server passes a whole file on to its source.
      if (error.status === 507 && !offset && size < job.file.size) return sendPiece(job, 0, Infinity, onProgress);
      const half = Math.max(Math.floor(size / 2), MIN_PIECE);
      pieceBytes = Math.min(half, FIRST_PIECE);
      if (error.status !== 413 || size <= MIN_PIECE) throw error;
      maxPieceBytes = half;
      return resume(job);
    });
  }
  tryOrNull(() => localStorage.removeItem(keyOf(job)));
  return decodeURIComponent(answer.getResponseHeader("Pocketleaf-Location"));
};

// Has the server drop what it holds of a file.
export const cancelFile = (job) => {
  job.request?.abort();
  if (job.file) tryOrNull(() => localStorage.removeItem(keyOf(job)));
  if (job.url) request({}, "DELETE", job.url).catch(() => {});
};
