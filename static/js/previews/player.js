// A player remembers its position, plays a folder in order, and says when the browser can't play a file.
import { onContent } from "../app.js";
import { readPositions, savePosition } from "./bookmark.js";

const KEY = "leaf:positions";
// A position this near to the start or the end is not worth returning to.
const EDGE_SECONDS = 5;
const AUDIO_CODECS = { ac3: "ac-3", eac3: "ec-3", dts: "dtsc", truehd: "mlpa" };
let started;

const start = (player) => {
  const media = player.querySelector("video, audio");
  const title = player.querySelector("h2");
  const unplayable = player.querySelector("[data-unplayable]");
  const tracks = [...player.querySelectorAll("[data-source]")];
  const skip = (step) => play(tracks[tracks.findIndex((track) => track.ariaCurrent) + step]);

  // The element is reused, as a phone lets only that go on playing with its screen off.
  const play = (track) => {
    if (!track) return;
    const { source } = track.dataset;
    for (const each of tracks) each.ariaCurrent = each === track ? "true" : null;
    for (const stale of player.querySelectorAll(".facts, .cover, [data-unplayable] span")) stale.remove();
    title.textContent = track.textContent;
    unplayable.querySelector("a").href = `${source}${source.includes("?") ? "&" : "?"}download=1`;
    unplayable.hidden = true;
    media.src = source;
    media.play().catch(() => {});
  };

  const onLoaded = () => {
    const position = readPositions(KEY)[media.src];
    if (position) media.currentTime = position;
    // A browser that knows only the sound of a film plays it without complaint.
    unplayable.hidden = media.videoWidth !== 0;
    const codec = AUDIO_CODECS[player.dataset.sound];
    player.querySelector("[data-silent]").hidden = !codec || Boolean(media.canPlayType(`audio/mp4; codecs="${codec}"`));
  };
  const onError = () => {
    unplayable.hidden = media.error.code < MediaError.MEDIA_ERR_DECODE;
  };

  media.addEventListener("loadedmetadata", onLoaded);
  media.addEventListener("error", onError);
  media.addEventListener("ended", () => skip(1));
  media.addEventListener("play", () => {
    if (!navigator.mediaSession || !title) return;
    navigator.mediaSession.metadata = new MediaMetadata({ title: title.textContent });
    navigator.mediaSession.setActionHandler("previoustrack", () => skip(-1));
    navigator.mediaSession.setActionHandler("nexttrack", () => skip(1));
  });
  media.addEventListener("timeupdate", () => {
    const { currentTime: time, duration } = media;
    if (media.readyState) savePosition(KEY, media.src, time > EDGE_SECONDS && time < duration - EDGE_SECONDS && time);
  });
  for (const track of tracks) {
    track.addEventListener("click", (event) => {
      event.preventDefault();
      play(track);
    });
  }
  if (media.error) onError();
  else if (media.readyState) onLoaded();
};

onContent(() => {
  const player = document.querySelector(".player");
  if (player && player !== started) start(player);
  started = player;
});
