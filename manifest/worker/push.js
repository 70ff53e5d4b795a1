// A push message is declarative: Safari shows it by itself, and other browsers hand it to these listeners.
import { SCOPE } from "./settings.js";

const readPush = (event) => {
  try {
    return event.data.json();
  } catch {
    return {};
  }
};

// Every push has to show something, or the browser ends the subscription.
export const showPush = (event) => {
  const { notification: { title = "Pocketleaf", body, navigate } = {}, app_badge: count } = readPush(event);
  const shown = self.registration.showNotification(title, { body, icon: `${SCOPE}icons/any-192.png`, data: navigate });
  event.waitUntil(Promise.allSettled([shown, count === undefined || navigator.setAppBadge?.(count)]));
};

export const openNotification = (event) => {
  const { data: address } = event.notification;
  event.notification.close();
  // An open window may hold unsaved text, so none is sent elsewhere.
  event.waitUntil(self.clients.openWindow(address?.startsWith(SCOPE) ? address : SCOPE));
};

// A device that is signed out keeps no subscription, no message and no count.
export const stopPush = () =>
  Promise.allSettled([
    self.registration.pushManager?.getSubscription().then((subscription) => subscription?.unsubscribe()),
    self.registration.getNotifications?.().then((shown) => shown.map((each) => each.close())),
    navigator.clearAppBadge?.(),
  ]);
