"""Defines the devices that tests use, and the checks that every screen has to pass."""

from axe_playwright_python.sync_playwright import Axe

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 640}}
DESKTOP = {"viewport": {"width": 1360, "height": 820}}

_TOUCH_PROBLEMS = """() => {
  const problems = [];
  const say = (what, element) => problems.push(`${what}: ${element.outerHTML.slice(0, 100)}`);
  for (const control of document.querySelectorAll("a[href], button, input, select, textarea, summary")) {
    const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
    const style = getComputedStyle(control);
    const inSentence = style.display === "inline" && control.closest("p, li, td, th, dd");
    if (!control.checkVisibility({ opacityProperty: true }) || width <= 1 || inSentence) continue;
    const isForMouse = control.closest(".branch") && !matchMedia("(pointer: coarse)").matches;
    if (Math.min(width, height) < (isForMouse ? 24 : 47.5)) say(`${width} x ${height}`, control);
    const typed = control.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=file])");
    if (typed && parseFloat(style.fontSize) < 16) say("small letters", control);
  }
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) problems.push(`overflows by ${scrollWidth - clientWidth} px`);
  return problems;
}"""

_ASK_WORKER = """async (command) => {
  const worker = (await navigator.serviceWorker.getRegistration())?.active;
  const { port1, port2 } = new MessageChannel();
  worker?.postMessage([command], [port2]);
  return worker && new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}"""


def ask_worker(page, command):
    """Return the service worker's answer to a command, or None if there is no worker yet."""
    return page.evaluate(_ASK_WORKER, command)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).filter(visible=True)


def slow(page):
    """Delay each of the page's requests by 200 ms."""
    network = page.context.new_cdp_session(page)
    conditions = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", conditions)
    return page


def tap_twice(page, target):
    """Press twice on the spot where a button is, whatever is there the second time."""
    control = button(page, target) if isinstance(target, str) else target
    control.hover()
    box = control.bounding_box()
    page.mouse.dblclick(box["x"] + 20, box["y"] + 20, delay=40)


def wait_for_text(page, selector, text):
    """Look at each frame. `expect` pauses ever longer between looks, and is slow on a large page."""
    page.wait_for_function(
        "([part, text]) => document.querySelector(part)?.textContent.includes(text)", arg=[selector, text]
    )


def touch_problems(page):
    """List controls under 48 px, fields that make iOS zoom, and sideways overflow."""
    return page.evaluate(_TOUCH_PROBLEMS)


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        f"{violation['id']}: {node['html'][:100]}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
