// Gets the user in, by a form if the server asks for one.

import * as api from "./api.js";
import { byId } from "./dom.js";

/** @returns {Promise<api.Login>} */
export async function logIn() {
  const login = await api.logIn().catch(askUser);
  byId("version").textContent = login.version;
  byId("user").textContent = login.user;
  byId("sign-out").hidden = !login.user;
  byId("sign-out").addEventListener("click", api.logOut);
  return login;
}

/**
 * @param {api.Failure} refusal
 * @returns {Promise<api.Login>}
 */
function askUser(refusal) {
  const form = /** @type {HTMLFormElement} */ (byId("login"));
  form.hidden = false;
  form.user.focus();
  byId("login-error").textContent = refusal.needsLogin ? "" : refusal.message;
  return new Promise((resolve) => {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      try {
        resolve(await api.logIn({ user: form.user.value, password: form.password.value }));
        form.remove();
      } catch (error) {
        byId("login-error").textContent = /** @type {Error} */ (error).message;
      }
    });
  });
}
