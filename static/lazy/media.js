// Players: the position is remembered, a folder plays in order, and what can't be played says so.
{
  const KEPT_POSITIONS = 100;
  const EDGE_SECONDS = 5;
  const SOUNDS = { ac3: "ac-3", eac3: "ec-3", dts: "dtsc", truehd: "mlpa" };

  const positions = () => {
    try {
      return JSON.parse(localStorage["leaf:positions"]);
    } catch {
      return {};
    }
  };

  const remember = (media) => {
    const kept = positions();
    delete kept[media.src];
    if (media.currentTime > EDGE_SECONDS && media.currentTime < media.duration - EDGE_SECONDS) kept[media.src] = media.currentTime;
    try {
      localStorage["leaf:positions"] = JSON.stringify(Object.fromEntries(Object.entries(kept).slice(-KEPT_POSITIONS)));
    } catch {
      // Storage is full or switched off.
    }
  };

  const start = (player) => {
    const media = player.querySelector("video, audio");
    const unplayable = player.querySelector("[data-unplayable]");
    const tracks = [...player.querySelectorAll("[data-source]")];
    const neighbour = (step) => tracks[tracks.findIndex((track) => track.ariaCurrent) + step];
    const announce = () => {
      if (!navigator.mediaSession || !player.querySelector("h2")) return;
      navigator.mediaSession.metadata = new MediaMetadata({ title: player.querySelector("h2").textContent });
      navigator.mediaSession.setActionHandler("previoustrack", () => play(neighbour(-1)));
      navigator.mediaSession.setActionHandler("nexttrack", () => play(neighbour(1)));
    };

    // In the same element: a phone lets only that go on playing with its screen off.
    const play = (track) => {
      if (!track) return;
      for (const each of tracks) each.ariaCurrent = each === track ? "true" : null;
      for (const stale of player.querySelectorAll(".facts, .cover, [data-unplayable] span")) stale.remove();
      player.querySelector("h2").textContent = track.textContent;
      unplayable.querySelector("a").href = track.dataset.source + (track.dataset.source.includes("?") ? "&" : "?") + "download=1";
      unplayable.hidden = true;
      media.src = track.dataset.source;
      media.play().catch(() => {});
    };

    const loaded = () => {
      const position = positions()[media.src];
      if (position) media.currentTime = position;
      // A browser that knows only the sound of a film plays it without complaint.
      unplayable.hidden = media.videoWidth !== 0;
      const sound = SOUNDS[player.dataset.sound];
      player.querySelector("[data-silent]").hidden = !sound || Boolean(media.canPlayType(`audio/mp4; codecs="${sound}"`));
    };
    const failed = () => (unplayable.hidden = media.error.code < MediaError.MEDIA_ERR_DECODE);

    media.addEventListener("loadedmetadata", loaded);
    media.addEventListener("error", failed);
    media.addEventListener("play", announce);
    media.addEventListener("timeupdate", () => media.readyState && remember(media));
    media.addEventListener("ended", () => play(neighbour(1)));
    if (media.error) failed();
    else if (media.readyState) loaded();

    for (const track of tracks) {
      track.addEventListener("click", (event) => {
        event.preventDefault();
        play(track);
      });
    }
  };

  const started = new WeakSet();
  leaf.onContent(() => {
    const player = document.querySelector(".player");
    if (!player || started.has(player)) return;
    started.add(player);
    start(player);
  });
}
