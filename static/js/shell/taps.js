// The second tap of a double tap on a button presses nothing: neither an action again, nor what has taken its place.
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 32;
// Other buttons, such as the arrows between matches, are meant to be tapped quickly.
const ACTS = "[type=submit], [data-action], [role=checkbox]";
let [isTouch, firstTap] = [false, null];

// Without such a listener, iOS before 18.3 does not close a sheet at a tap beside it.
document.addEventListener("pointerdown", ({ pointerType }) => {
  isTouch = pointerType === "touch";
});

const ignoreSecondTap = (event) => {
  // A key's click has no count.
  if (!event.isTrusted || !event.detail) return;
  const [button, { timeStamp, x, y }] = [event.target.closest("button"), event];
  // iOS counts every tap as a first one.
  const isSecond =
    firstTap &&
    (isTouch || event.detail > 1) &&
    timeStamp - firstTap.timeStamp < DOUBLE_TAP_MS &&
    Math.hypot(x - firstTap.x, y - firstTap.y) < DOUBLE_TAP_PX;
  if (isSecond && (button !== firstTap.button || button.matches(ACTS))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else firstTap = button && { button, timeStamp, x, y };
};
addEventListener("click", ignoreSecondTap, { capture: true });
