// The server fills in the app's version, the room for saved pages, and the assets to keep.
export const { VERSION, LIMIT_BYTES, ASSETS } = "{{ settings }}";
export const SCOPE = self.registration.scope;
